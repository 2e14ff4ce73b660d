// Pointer, wheel and keyboard input on a line chart.
import type { Range } from "./axis";
import type { LineScene } from "./lineScene";
import type { Box } from "./shapes";

export interface Drag {
  from: [number, number];
  to: [number, number];
  /** Panning works from the scales as they were when it began. */
  pan?: LineScene;
}

export interface Zoom {
  x?: Range;
  y?: Range;
}

const LEAST_DRAG = 5;
/** A drag flatter than this zooms x alone. */
const LEAST_Y_DRAG = 24;

export const isClick = ({ from, to }: Drag) => Math.hypot(to[0] - from[0], to[1] - from[1]) < LEAST_DRAG;

export function dragBox({ from, to }: Drag, plot: Box): Box {
  const clampX = (x: number) => Math.max(plot.left, Math.min(plot.right, x));
  const clampY = (y: number) => Math.max(plot.top, Math.min(plot.bottom, y));
  const wide = Math.abs(to[0] - from[0]) >= LEAST_DRAG;
  const tall = Math.abs(to[1] - from[1]) >= LEAST_Y_DRAG || !wide;
  return {
    left: wide ? clampX(Math.min(from[0], to[0])) : plot.left,
    right: wide ? clampX(Math.max(from[0], to[0])) : plot.right,
    top: tall ? clampY(Math.min(from[1], to[1])) : plot.top,
    bottom: tall ? clampY(Math.max(from[1], to[1])) : plot.bottom,
  };
}

function between(toValue: (pixel: number) => number, from: number, to: number): Range | undefined {
  const [low, high] = [toValue(from), toValue(to)];
  if (!(high - low > Math.abs(high) * 1e-14) || !Number.isFinite(high - low)) return undefined;
  // Short numbers make short links.
  const digits = Math.min(17, Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) + 5);
  return [Number(low.toPrecision(digits)), Number(high.toPrecision(digits))];
}

export function zoomToBox(box: Box, { x, y, plot }: LineScene): Zoom {
  return {
    x: box.left === plot.left && box.right === plot.right ? undefined : between(x.toValue, box.left, box.right),
    y: box.top === plot.top && box.bottom === plot.bottom ? undefined : between(y.toValue, box.bottom, box.top),
  };
}

export function panBy(pixels: number, { x, plot }: LineScene): Zoom {
  return { x: between(x.toValue, plot.left - pixels, plot.right - pixels) };
}

/** A factor below 1 zooms in. */
export function zoomAround(pixel: number, factor: number, { x, plot }: LineScene): Zoom {
  return { x: between(x.toValue, pixel + (plot.left - pixel) * factor, pixel + (plot.right - pixel) * factor) };
}
