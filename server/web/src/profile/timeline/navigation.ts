import { useEffect } from "preact/hooks";
import type { ProfileLayout } from "../../core/wire";
import { timelineRange } from "../state";
import { confine, padded, pan, type Range, zoom } from "./geometry";

/** Reads and moves the stretch of time on screen, which lives in the URL. */
export class Camera {
  /** Where zooming holds still, from 0 (left) to 1. It follows the pointer. */
  anchor = 0.5;

  constructor(readonly layout: ProfileLayout) {}

  get range(): Range {
    const [start = -Infinity, end = Infinity] = timelineRange.value;
    return confine({ start, end }, this.layout);
  }

  set range(next: Range) {
    const { start, end } = confine(next, this.layout);
    timelineRange.value = [start, end].map((time) => Math.round(time * 10) / 10);
  }

  zoom(factor: number) {
    this.range = zoom(this.range, factor, this.anchor);
  }

  pan(share: number) {
    this.range = pan(this.range, share);
  }

  fit(range: Range, margin = 0.04) {
    this.range = padded(range, margin);
  }

  reset() {
    timelineRange.value = [];
  }

  /** Brings a span into view, zooming in only if it would be too thin to see. */
  reveal(span: Range) {
    const { start, end } = this.range;
    const length = span.end - span.start;
    if (length > 0 && length < (end - start) / 200) this.fit(span, 10);
    else if (span.start < start || span.start > end) this.pan((span.start - start) / (end - start) - 0.3);
  }

  /** The step that fills most of the screen, or -1. */
  get step(): number {
    const { start, end } = this.range;
    return this.layout.steps.findIndex(
      (step) => Math.min(step.end, end) - Math.max(step.start, start) > (end - start) / 2,
    );
  }

  showStep(index: number) {
    const step = this.layout.steps[index];
    if (step) this.fit(step);
  }
}

/** How long a tap of a key counts as holding it. */
const TAP_MS = 110;

const MOVES: Record<string, (camera: Camera, ms: number) => void> = {
  w: (camera, ms) => camera.zoom(2 ** (-ms / 220)),
  s: (camera, ms) => camera.zoom(2 ** (ms / 220)),
  a: (camera, ms) => camera.pan(-ms / 1100),
  d: (camera, ms) => camera.pan(ms / 1100),
};

const SAME_AS: Record<string, string> = { ArrowLeft: "a", ArrowRight: "d" };
const keyOf = ({ key }: KeyboardEvent) => SAME_AS[key] ?? key.toLowerCase();

/** WASD moves smoothly for as long as it is held; each of `actions` runs once a press. */
export function useKeys(camera: Camera, actions: { current: Record<string, () => void> }) {
  useEffect(() => {
    const heldUntil = new Map<string, number>();
    let frame = 0;
    const glide = () => {
      const now = performance.now();
      for (const [key, time] of heldUntil) {
        if (now <= time) continue;
        MOVES[key](camera, Math.min(now - time, TAP_MS));
        heldUntil.set(key, now);
      }
      frame = heldUntil.size ? requestAnimationFrame(glide) : 0;
    };
    const press = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest("input, textarea, select, dialog");
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = keyOf(event);
      if (!MOVES[key]) return actions.current[key]?.();
      if (heldUntil.has(key)) return;
      MOVES[key](camera, TAP_MS);
      heldUntil.set(key, performance.now() + TAP_MS);
      frame ||= requestAnimationFrame(glide);
    };
    const listening = new AbortController();
    addEventListener("keydown", press, { signal: listening.signal });
    addEventListener("keyup", (event) => heldUntil.delete(keyOf(event)), { signal: listening.signal });
    addEventListener("blur", () => heldUntil.clear(), { signal: listening.signal });
    return () => {
      listening.abort();
      cancelAnimationFrame(frame);
    };
  }, [camera, actions]);
}
