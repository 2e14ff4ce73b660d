import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";

/** Pixels that a pointer must travel before its click becomes a drag. */
const SLOP = 4;

/**
 * Follows a pointer from its pointerdown until it is released. `move` gets each
 * step of a drag; `end` learns whether there was one, or only a click.
 */
export function followDrag(
  down: PointerEvent,
  move: (dx: number, dy: number, event: PointerEvent) => void,
  end?: (dragged: boolean, event: PointerEvent) => void,
): void {
  const listening = new AbortController();
  let last = down;
  const onMove = (event: PointerEvent) => {
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (event.pointerId !== down.pointerId || (last === down && Math.hypot(dx, dy) < SLOP)) return;
    last = event;
    move(dx, dy, event);
  };
  const onEnd = (event: PointerEvent) => {
    listening.abort();
    end?.(last !== down || event.type === "pointercancel", event);
  };
  addEventListener("pointermove", onMove, listening);
  addEventListener("pointerup", onEnd, listening);
  addEventListener("pointercancel", onEnd, listening);
}

/** Where an event happened within an element. */
export function offsetIn(element: Element | null, event: MouseEvent): { x: number; y: number } {
  const { left = 0, top = 0 } = element?.getBoundingClientRect() ?? {};
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Turns the wheel, and a touchpad's pinch, into zooming about the pointer. */
export function useWheelZoom(ref: RefObject<Element | null>, zoom: (factor: number, x: number, y: number) => void) {
  const latest = useRef(zoom);
  latest.current = zoom;
  useEffect(() => {
    const element = ref.current;
    const onWheel = (event: Event) => {
      const wheel = event as WheelEvent;
      const { x, y } = offsetIn(element, wheel);
      const pixels = wheel.deltaY * (wheel.deltaMode ? 30 : 1) * (wheel.ctrlKey ? 4 : 1);
      wheel.preventDefault();
      latest.current(Math.exp(-Math.max(-200, Math.min(pixels, 200)) / 500), x, y);
    };
    element?.addEventListener("wheel", onWheel, { passive: false });
    return () => element?.removeEventListener("wheel", onWheel);
  }, [ref]);
}

/** The direction of each arrow key. */
export const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The factor by which each zoom key zooms. */
export const ZOOM_KEYS: Record<string, number | undefined> = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 };
