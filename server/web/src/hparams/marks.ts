// Draws rows as lines or dots. A crowd is written straight into pixels, since a canvas
// without a GPU strokes thousands of lines far too slowly for a brush.
import { prepareCanvas, type Size } from "../core/hooks";
import type { Colouring } from "./colours";

/** The most rows that are drawn with smooth edges. */
const CROWD = 400;

/** Each row has a y on every axis. All lie inside the canvas. */
export interface Polylines {
  xs: number[];
  ys: Float32Array[];
}

export interface Points {
  xs: Float32Array;
  ys: Float32Array;
}

const packed = new Map<string, number>();

let swatch: OffscreenCanvasRenderingContext2D | null | undefined;

function pack(colour: string): number {
  if (!packed.has(colour)) {
    swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const context = swatch as OffscreenCanvasRenderingContext2D;
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    packed.set(colour, new Int32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0]);
  }
  return packed.get(colour) as number;
}

function paintPixels(canvas: HTMLCanvasElement, { width, height }: Size, draw: (pixels: Int32Array) => void): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const image = new ImageData(width, height);
  draw(new Int32Array(image.data.buffer));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** Sets one pixel for each step along the longer side, in 16.16 fixed point. */
function plotSegment(pixels: Int32Array, width: number, x0: number, y0: number, dx: number, dy: number, ink: number) {
  const rise = Math.abs(dy);
  const down = dy < 0 ? -width : width;
  const steep = rise > dx;
  const steps = steep ? rise : dx;
  const along = steep ? down : 1;
  const across = steep ? 1 : down;
  const slope = (((steep ? dx : rise) << 16) / steps) | 0;
  for (let step = 0, at = y0 * width + x0, drift = 1 << 15; step < steps; step++, at += along, drift += slope) {
    pixels[at + (drift >> 16) * across] = ink;
  }
}

function plotLines(pixels: Int32Array, size: Size, { xs, ys }: Polylines, rows: readonly number[], colours: Colouring) {
  const inks = colours.palette.map(pack);
  const { width, height } = size;
  for (let axis = 1; axis < xs.length; axis++) {
    const [left, right, from, to] = [xs[axis - 1] | 0, xs[axis] | 0, ys[axis - 1], ys[axis]];
    // Of the rows that share a segment, as those of a grid search do, only the last shows.
    const last = new Int32Array(height * height);
    for (const row of rows) last[(from[row] | 0) * height + (to[row] | 0)] = row;
    for (const row of rows) {
      const y0 = from[row] | 0;
      const y1 = to[row] | 0;
      if (last[y0 * height + y1] === row)
        plotSegment(pixels, width, left, y0, right - left, y1 - y0, inks[colours.shades[row]]);
    }
  }
}

export function strokeRow(
  context: CanvasRenderingContext2D,
  { xs, ys }: Polylines,
  row: number,
  colour: string,
  width: number,
) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
  context.beginPath();
  for (let axis = 0; axis < xs.length; axis++) context.lineTo(xs[axis], ys[axis][row]);
  context.stroke();
}

export function drawLines(
  canvas: HTMLCanvasElement,
  size: Size,
  lines: Polylines,
  rows: readonly number[],
  colours: Colouring,
): void {
  if (rows.length > CROWD / 2) {
    paintPixels(canvas, size, (pixels) => plotLines(pixels, size, lines, rows, colours));
    return;
  }
  const context = prepareCanvas(canvas, size);
  context.globalAlpha = 0.85;
  for (const row of rows)
    strokeRow(context, lines, row, colours.palette[colours.shades[row]], rows.length > 60 ? 1 : 1.5);
}

export function fillDot(context: CanvasRenderingContext2D, x: number, y: number, radius: number, colour: string): void {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

export function drawDots(
  canvas: HTMLCanvasElement,
  size: Size,
  { xs, ys }: Points,
  rows: readonly number[],
  colours: Colouring,
): void {
  const { palette, shades } = colours;
  const small = size.width < 300;
  if (xs.length <= (small ? CROWD : 4 * CROWD)) {
    const context = prepareCanvas(canvas, size);
    const radius = (small ? 2.8 : 4) / (xs.length > 150 ? 1.5 : 1);
    for (const row of rows) fillDot(context, xs[row], ys[row], radius, palette[shades[row]]);
    return;
  }
  const inks = palette.map(pack);
  const side = small ? 2 : 3;
  paintPixels(canvas, size, (pixels) => {
    for (const row of rows) {
      const corner = ((ys[row] | 0) - 1) * size.width + (xs[row] | 0) - 1;
      for (let y = 0; y < side; y++)
        for (let x = 0; x < side; x++) pixels[corner + y * size.width + x] = inks[shades[row]];
    }
  });
}
