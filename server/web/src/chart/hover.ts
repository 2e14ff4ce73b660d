import { bisectCenter } from "d3-array";
import type { LineScene } from "./lineScene";
import type { StyledLine } from "./lines";

/** A line's point nearest to the cursor. */
export interface Hit {
  line: StyledLine;
  index: number;
  x: number;
  y: number;
  /** From the pointer, in pixels. */
  distance: number;
}

/** How far, in pixels, the pointer may be from a spike and still pick it. */
const SNAP = 3;

function nearest(line: StyledLine, scene: LineScene, px: number, py: number): Hit {
  const values = line.raw ?? line.y;
  const centre = bisectCenter(line.x as ArrayLike<number> as number[], scene.x.toValue(px));
  const xAt = (index: number) => scene.x.toPixel(line.x[index]);
  const gapTo = (pixel: number) => (Number.isNaN(pixel) ? 1e4 : Math.abs(pixel - py));
  const cost = (index: number) =>
    4 * Math.abs(xAt(index) - px) +
    Math.min(gapTo(scene.y.toPixel(values[index])), gapTo(scene.y.toPixel(line.y[index])));
  let index = centre;
  for (const direction of Number.isNaN(py) ? [] : [-1, 1]) {
    for (let i = centre + direction; Math.abs(xAt(i) - px) <= SNAP; i += direction)
      if (cost(i) < cost(index)) index = i;
  }
  return {
    line,
    index,
    x: xAt(index),
    y: scene.y.toPixel(line.y[index]),
    distance: cost(index) - 3 * Math.abs(xAt(index) - px),
  };
}

/** Every line's point at a pixel. Without `py`, the one nearest in x alone. */
export function hitsAt(lines: readonly StyledLine[], scene: LineScene, px: number, py = Number.NaN): Hit[] {
  return lines.flatMap((line) => (line.faint ? [] : nearest(line, scene, px, py)));
}
