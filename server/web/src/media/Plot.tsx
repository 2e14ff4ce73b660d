import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Range, Scale } from "../chart/axis";
import { type Drag, dragBox, isClick, type Zoom } from "../chart/gestures";
import { paint, rectangle } from "../chart/shapes";
import { Tooltip } from "../components/overlays";
import { ARROWS, offsetIn, ZOOM_KEYS } from "../core/gestures";
import { prepareCanvas, type Size, useSize } from "../core/hooks";
import { type ThemeColors, themeColors } from "../core/theme";
import type { Scene } from "./frame";

function between(scale: Scale, from: number, to: number): Range | undefined {
  const [low, high] = [scale.toValue(from), scale.toValue(to)].sort((a, b) => a - b);
  return high - low > Math.abs(high) * 1e-11 && Number.isFinite(high - low) ? [low, high] : undefined;
}

interface PlotProps {
  label: string;
  draw(size: Size, colors: ThemeColors): Scene;
  /** The scene is drawn again when one of these changes. */
  inputs: readonly unknown[];
  marked?: number | null;
  /** Set while what is drawn is about to be replaced. */
  busy?: boolean;
  /** Null resets. */
  onZoom(zoom: Zoom | null): void;
  onPick?(step: number): void;
}

/** Draws a scene, and handles hovering, picking, and zooming on both axes. */
export function Plot({ label, draw, inputs, marked, busy, onZoom, onPick }: PlotProps) {
  const ref = useRef<HTMLDivElement>(null);
  const base = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const [size, colors] = [useSize(ref), themeColors.value];
  const [pointer, setPointer] = useState<[number, number]>();
  const [drag, setDrag] = useState<Drag>();
  const scene = useMemo(() => draw(size, colors), [size, colors, ...inputs]);
  const { plot } = scene;
  const dragged = drag && !isClick(drag) ? dragBox(drag, plot) : undefined;
  const probe = useMemo(() => pointer && scene.probe(...pointer), [scene, pointer]);

  useLayoutEffect(() => {
    if (base.current && size.width) paint(prepareCanvas(base.current, size), scene.shapes, colors.font);
  }, [scene]);
  useLayoutEffect(() => {
    const mark = typeof marked === "number" ? (scene.mark?.(marked) ?? []) : [];
    const shapes = [...mark, ...(dragged ? [rectangle(dragged, colors.accent, 0.16)] : (probe?.shapes ?? []))];
    if (overlay.current)
      paint(prepareCanvas(overlay.current, size), [{ kind: "clip", box: plot, shapes }], colors.font);
  }, [scene, probe, drag, marked]);

  const place = (event: MouseEvent): [number, number] => {
    const { x, y } = offsetIn(ref.current, event);
    return [x, y];
  };
  const zoomAround = ([x, y]: [number, number], factor: number) =>
    onZoom({
      x: between(scene.x, x + (plot.left - x) / factor, x + (plot.right - x) / factor),
      y: between(scene.y, y + (plot.top - y) / factor, y + (plot.bottom - y) / factor),
    });
  const pick = () => probe?.step !== undefined && onPick?.(probe.step);
  const onPointerUp = () => {
    setDrag(undefined);
    if (!dragged) return drag && pick();
    const { left, right, top, bottom } = dragged;
    onZoom({
      x: left === plot.left && right === plot.right ? undefined : between(scene.x, left, right),
      y: top === plot.top && bottom === plot.bottom ? undefined : between(scene.y, top, bottom),
    });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const at = pointer ?? [(plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2];
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey) return;
    if (arrow) setPointer([at[0] + 6 * arrow[0], at[1] + 6 * arrow[1]]);
    else if (factor) zoomAround(at, factor ** 2);
    else if (event.key === "0") onZoom(null);
    else if (event.key === "Enter") pick();
    else return;
    event.preventDefault();
  };
  const origin = pointer && ref.current?.getBoundingClientRect();
  return (
    <div ref={ref} class="chart">
      <canvas ref={base} class="chart-canvas media-plot" aria-busy={busy} />
      <canvas
        ref={overlay}
        class="chart-canvas chart-input"
        aria-label={`${label}. Arrow keys move the cursor; plus and minus zoom; 0 resets.`}
        tabIndex={0}
        onPointerDown={(event) => {
          if (event.button) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag({ from: place(event), to: place(event) });
        }}
        onPointerMove={(event) => {
          setPointer(place(event));
          if (drag) setDrag({ ...drag, to: place(event) });
        }}
        onPointerUp={onPointerUp}
        onPointerCancel={() => setDrag(undefined)}
        onPointerLeave={() => setPointer(undefined)}
        onBlur={() => setPointer(undefined)}
        onDblClick={() => onZoom(null)}
        onKeyDown={onKeyDown}
        onWheel={(event) => {
          if (!event.altKey && !event.ctrlKey) return;
          event.preventDefault();
          zoomAround(place(event), Math.exp(-Math.max(-0.5, Math.min(0.5, event.deltaY / 300))));
        }}
      />
      {origin && probe && !dragged && (
        <Tooltip x={origin.left + pointer[0]} y={origin.top + pointer[1]}>
          {probe.tip}
        </Tooltip>
      )}
    </div>
  );
}
