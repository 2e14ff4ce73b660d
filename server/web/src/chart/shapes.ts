// A chart is a list of shapes, so that the screen and a downloaded figure are the same drawing.
import { escapeXml } from "../core/download";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface Paint {
  color: string;
  alpha?: number;
}

export type Shape =
  /** Pairs of x and y; a pair of NaN lifts the pen. Without a width it is filled. */
  | (Paint & { kind: "path"; points: ArrayLike<number>; width?: number; dash?: readonly number[] })
  | (Paint & { kind: "dot"; x: number; y: number; radius: number })
  | (Paint & {
      kind: "text";
      x: number;
      y: number;
      text: string;
      align: "start" | "middle" | "end";
      size?: number;
      bold?: boolean;
      upright?: boolean;
    })
  | { kind: "clip"; box: Box; shapes: Shape[] }
  | { kind: "shift"; x: number; y: number; shapes: Shape[] };

const FONT_SIZE = 10.5;

export function rectangle({ left, top, right, bottom }: Box, color: string, alpha?: number): Shape {
  return { kind: "path", points: [left, top, right, top, right, bottom, left, bottom], color, alpha };
}

let ruler: OffscreenCanvasRenderingContext2D | null | undefined;

export function textWidth(text: string, font: string, size = FONT_SIZE): number {
  ruler ??= globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1).getContext("2d");
  if (!ruler) return text.length * size * 0.6;
  ruler.font = `${size}px ${font}`;
  return ruler.measureText(text).width;
}

/** Shortens text from its start, since names differ at their ends. */
export function fitText(text: string, width: number, font: string): string {
  let kept = text.slice(-200);
  if (kept === text && textWidth(text, font) <= width) return text;
  while (kept.length > 1 && textWidth(`…${kept}`, font) > width) kept = kept.slice(1);
  return `…${kept.toWellFormed()}`;
}

function trace(points: ArrayLike<number>, pen: Pick<CanvasPath, "moveTo" | "lineTo">): void {
  for (let i = 0, lifted = true; i < points.length; i += 2) {
    const gap = Number.isNaN(points[i] + points[i + 1]);
    if (!gap && lifted) pen.moveTo(points[i], points[i + 1]);
    else if (!gap) pen.lineTo(points[i], points[i + 1]);
    lifted = gap;
  }
}

export function paint(context: CanvasRenderingContext2D, shapes: readonly Shape[], font: string): void {
  context.lineJoin = "bevel";
  context.textBaseline = "middle";
  for (const shape of shapes) {
    if ("shapes" in shape) {
      context.save();
      if (shape.kind === "shift") context.translate(shape.x, shape.y);
      else {
        const { left, top, right, bottom } = shape.box;
        context.beginPath();
        context.rect(left, top, right - left, bottom - top);
        context.clip();
      }
      paint(context, shape.shapes, font);
      context.restore();
      continue;
    }
    context.globalAlpha = shape.alpha ?? 1;
    context.fillStyle = context.strokeStyle = shape.color;
    context.beginPath();
    if (shape.kind === "text") {
      context.font = `${shape.bold ? 600 : 400} ${shape.size ?? FONT_SIZE}px ${font}`;
      context.textAlign = shape.align === "middle" ? "center" : shape.align;
      context.fillText(shape.text, shape.x, shape.y);
    } else if (shape.kind === "dot") {
      context.arc(shape.x, shape.y, shape.radius, 0, 2 * Math.PI);
      context.fill();
    } else {
      trace(shape.points, context);
      context.lineWidth = shape.width ?? 1;
      context.setLineDash([...(shape.dash ?? [])]);
      if (shape.width) context.stroke();
      else context.fill();
    }
  }
}

const round = (value: number) => Math.round(value * 100) / 100;

function markup(shape: Shape): string {
  if ("shapes" in shape) {
    const inner = shape.shapes.map(markup).join("\n");
    if (shape.kind === "shift") return `<g transform="translate(${shape.x} ${shape.y})">\n${inner}\n</g>`;
    const { left, top, right, bottom } = shape.box;
    const outline = `<rect x="${left}" y="${top}" width="${right - left}" height="${bottom - top}"/>`;
    return `<clipPath id="plot">${outline}</clipPath><g clip-path="url(#plot)">\n${inner}\n</g>`;
  }
  const color = escapeXml(shape.color);
  const opacity = shape.alpha === undefined ? "" : ` opacity="${shape.alpha}"`;
  if (shape.kind === "path") {
    let d = "";
    const command = (letter: string) => (x: number, y: number) => {
      d += `${letter}${round(x)} ${round(y)}`;
    };
    trace(shape.points, { moveTo: command("M"), lineTo: command("L") });
    const dash = shape.dash ? ` stroke-dasharray="${shape.dash.join(" ")}"` : "";
    const look = shape.width ? `fill="none" stroke="${color}" stroke-width="${shape.width}"${dash}` : `fill="${color}"`;
    return `<path d="${d}" ${look}${opacity}/>`;
  }
  const [x, y] = [round(shape.x), round(shape.y)];
  if (shape.kind === "dot") return `<circle cx="${x}" cy="${y}" r="${shape.radius}" fill="${color}"${opacity}/>`;
  const size = shape.size ?? FONT_SIZE;
  const style = `${shape.bold ? ' font-weight="600"' : ""}${shape.upright ? ` transform="rotate(-90 ${x} ${y})"` : ""}`;
  const place = `x="${x}" y="${round(y + size * 0.35)}" text-anchor="${shape.align}"`;
  return `<text ${place} font-size="${size}" fill="${color}"${style}>${escapeXml(shape.text)}</text>`;
}

export function toSvg(shapes: readonly Shape[], width: number, height: number, font: string): string {
  const size = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${escapeXml(font)}" stroke-linejoin="round">`;
  return `${head}\n${shapes.map(markup).join("\n")}\n</svg>\n`;
}
