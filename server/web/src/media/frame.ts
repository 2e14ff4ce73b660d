// The axes and grid around a histogram or a PR curve.
import type { ComponentChildren } from "preact";
import { makeScale, type Range, type Scale, ticksOf, type Unit } from "../chart/axis";
import { type Box, type Shape, textWidth } from "../chart/shapes";
import type { Size } from "../core/hooks";
import type { ThemeColors } from "../core/theme";

export interface Frame {
  plot: Box;
  x: Scale;
  y: Scale;
  shapes: Shape[];
}

/** What lies under the pointer. */
export interface Probe {
  shapes: Shape[];
  tip: ComponentChildren;
  /** The step that a click chooses. */
  step?: number;
}

export interface Scene extends Frame {
  probe(x: number, y: number): Probe | undefined;
  /** Marks the chosen step. */
  mark?(step: number): Shape[];
}

export interface Axis {
  domain: Range;
  unit: Unit;
}

export const line = (points: ArrayLike<number>, color: string, width = 1, alpha?: number): Shape => ({
  kind: "path",
  points,
  color,
  width,
  alpha,
});

/** With `headroom`, y runs downwards and starts that far below the top. */
export function frame(size: Size, across: Axis, up: Axis, colors: ThemeColors, headroom?: number): Frame {
  const [top, bottom] = [6, size.height - 18];
  const y = makeScale(up.domain, headroom === undefined ? [bottom, top] : [top + headroom, bottom], false);
  const yTicks = ticksOf(y, up.unit, Math.max(2, Math.floor((bottom - top - (headroom ?? 0)) / 36)));
  const left = Math.ceil(Math.max(12, ...yTicks.map(({ text }) => textWidth(text, colors.font)))) + 8;
  const plot = { left, top, right: size.width - 6, bottom };
  const x = makeScale(across.domain, [plot.left, plot.right], false);
  const shapes: Shape[] = [];
  for (const { value, text } of yTicks) {
    const at = Math.round(y.toPixel(value)) + 0.5;
    shapes.push(line([left, at, plot.right, at], colors.grid));
    shapes.push({ kind: "text", x: left - 6, y: at, text, align: "end", color: colors.muted });
  }
  let free = 0;
  for (const { value, text } of ticksOf(x, across.unit, Math.max(3, Math.floor((plot.right - left) / 64)))) {
    const [at, half] = [Math.round(x.toPixel(value)) + 0.5, textWidth(text, colors.font) / 2];
    const middle = Math.min(at, size.width - half);
    shapes.push(line([at, top, at, bottom], colors.grid));
    if (middle - half < free) continue;
    shapes.push({ kind: "text", x: middle, y: bottom + 11, text, align: "middle", color: colors.muted });
    free = middle + half + 6;
  }
  shapes.push(line([left, bottom + 0.5, plot.right, bottom + 0.5], colors.borderStrong));
  return { plot, x, y, shapes };
}

/** A frame's shapes, with others drawn inside it. */
export const within = ({ plot, shapes }: Frame, inner: Shape[]): Shape[] => [
  ...shapes,
  { kind: "clip", box: plot, shapes: inner },
];
