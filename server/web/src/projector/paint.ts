// Draws one frame of the scatter plot on a 2D canvas.

import type { Size } from "../core/hooks";
import type { ThemeColors } from "../core/theme";
import type { ProjectorSprite } from "../core/wire";
import { type Camera, toScreen } from "./camera";
import { DIMMED, MARKED, paintDots, paintOrder } from "./dots";
import type { Cloud } from "./types";

/** With more points than this in view, sprites would be slow and hide each other. */
export const MAX_SPRITES = 5000;
const MAX_LABELS = 300;
const LABEL_CELL = 13;

export interface Scene {
  rows: Cloud["rows"];
  /** Normalized positions. */
  points: Float32Array;
  dims: number;
  colours: Uint32Array;
  emphasis: Uint8Array;
  /** The point, not the row, whose neighbours are shown; or -1. */
  focus: number;
  /** Points to label, most important first. */
  labelled: number[];
  labelAll: boolean;
  labels: string[];
  sprite?: ProjectorSprite & { image: CanvasImageSource; framed: boolean };
  theme: ThemeColors;
}

/** Where a frame put things. */
export interface Frame {
  screen: Float32Array;
  order: Uint32Array;
  /** How far from a point's centre it was drawn. */
  reach: number;
}

/** "#rgb", "#rrggbb" or "rgb(r, g, b)" as little-endian RGBA. */
export function packColour(css: string): number {
  const hex = css.length === 4 ? css.replace(/\w/g, "$&$&") : css;
  const [r, g, b] = css.startsWith("#")
    ? (hex.match(/\w\w/g) ?? []).map((pair) => Number.parseInt(pair, 16))
    : (css.match(/\d+/g) ?? []).map(Number);
  return (0xff000000 | (b << 16) | (g << 8) | r) >>> 0;
}

const cssOf = (packed: number) => `rgb(${packed & 255},${(packed >> 8) & 255},${(packed >> 16) & 255})`;

export class Painter {
  private image?: ImageData;
  private screen = new Float32Array(0);

  paint(canvas: HTMLCanvasElement, size: Size, scene: Scene, camera: Camera): Frame {
    const density = Math.min(devicePixelRatio || 1, 2);
    const [across, down] = [Math.round(size.width * density), Math.round(size.height * density)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    if (this.image?.width !== across || this.image.height !== down) this.image = new ImageData(across, down);
    if (this.screen.length !== scene.points.length) this.screen = new Float32Array(scene.points.length);
    const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    context.setTransform(density, 0, 0, density, 0, 0);

    const screen = toScreen(scene.points, camera, scene.dims, size.width, size.height, this.screen);
    const order = paintOrder(screen, scene.emphasis, size.width, size.height);
    const spacing = Math.min(size.width, size.height) / Math.sqrt(order.length + 1);
    const withSprites = scene.sprite && order.length <= MAX_SPRITES;
    const reach = withSprites ? Math.max(5, Math.min(spacing / 4, 24)) : Math.max(1, Math.min(spacing / 4.2, 3.6));
    const frame = { screen, order, reach };
    if (withSprites) {
      context.fillStyle = scene.theme.surface;
      context.fillRect(0, 0, size.width, size.height);
      paintSprites(context, scene, frame);
    } else {
      const background = packColour(scene.theme.surface);
      paintDots(this.image, {
        ...scene,
        screen,
        order,
        background,
        density,
        radius: reach,
        fadeWithDepth: scene.dims === 3,
      });
      context.putImageData(this.image, 0, 0);
    }
    if (scene.dims === 3) paintCompass(context, scene.theme, camera, size);
    paintLabels(context, scene, frame, size);
    return frame;
  }
}

function paintSprites(context: CanvasRenderingContext2D, { sprite, rows, emphasis, colours }: Scene, frame: Frame) {
  if (!sprite) return;
  const scale = (2 * frame.reach) / Math.max(sprite.width, sprite.height);
  const [width, height] = [Math.round(sprite.width * scale), Math.round(sprite.height * scale)];
  context.imageSmoothingEnabled = scale < 1;
  for (const i of frame.order) {
    const [x, y] = [Math.round(frame.screen[3 * i] - width / 2), Math.round(frame.screen[3 * i + 1] - height / 2)];
    context.globalAlpha = emphasis[i] === DIMMED ? 0.08 : 1;
    if (sprite.framed) {
      context.fillStyle = cssOf(colours[i]);
      context.fillRect(x - 2, y - 2, width + 4, height + 4);
    }
    const [left, top] = [
      (rows[i] % sprite.columns) * sprite.width,
      Math.floor(rows[i] / sprite.columns) * sprite.height,
    ];
    context.drawImage(sprite.image, left, top, sprite.width, sprite.height, x, y, width, height);
  }
  context.globalAlpha = 1;
}

/** Shows which way the axes point. */
function paintCompass(context: CanvasRenderingContext2D, theme: ThemeColors, camera: Camera, size: Size) {
  const [box, left, top] = [92, size.width - 84, size.height - 84];
  const axes = Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1);
  const tips = toScreen(axes, { ...camera, zoom: 1, panX: 0, panY: 0 }, 3, box, box, new Float32Array(9));
  Object.assign(context, { font: `10px ${theme.font}`, textAlign: "center", textBaseline: "middle", lineWidth: 1 });
  Object.assign(context, { strokeStyle: theme.borderStrong, fillStyle: theme.muted });
  for (const [axis, name] of ["x", "y", "z"].entries()) {
    const [x, y] = [tips[3 * axis] - box / 2, tips[3 * axis + 1] - box / 2];
    context.stroke(new Path2D(`M${left + box / 2},${top + box / 2}l${x},${y}`));
    context.fillText(name, left + box / 2 + 1.3 * x, top + box / 2 + 1.3 * y);
  }
}

/** Writes as many labels as fit without touching. */
function paintLabels(context: CanvasRenderingContext2D, scene: Scene, { screen, order, reach }: Frame, size: Size) {
  const { theme, focus } = scene;
  if (focus >= 0) {
    Object.assign(context, { strokeStyle: theme.text, lineWidth: 2 });
    context.beginPath();
    context.arc(screen[3 * focus], screen[3 * focus + 1], 1.4 * reach + 4, 0, 2 * Math.PI);
    context.stroke();
  }
  Object.assign(context, {
    font: `500 11px ${theme.font}`,
    textAlign: "left",
    textBaseline: "middle",
    lineJoin: "round",
  });
  Object.assign(context, { strokeStyle: theme.surface, fillStyle: theme.text, lineWidth: 3 });
  const taken = new Set<number>();
  let written = 0;
  const write = (i: number) => {
    const [x, y] = [screen[3 * i] + (i === focus ? 1.4 * reach + 7 : reach + 3), screen[3 * i + 1]];
    const first = Math.floor(y / LABEL_CELL) * 1000 + Math.floor(x / LABEL_CELL);
    const text = scene.labels[scene.rows[i]]?.slice(0, 32);
    if (!text || taken.has(first) || x < 0 || y < 0 || x > size.width || y > size.height) return;
    const cells = Array.from(
      { length: Math.ceil(context.measureText(text).width / LABEL_CELL) + 1 },
      (_, k) => first + k,
    );
    if (cells.some((cell) => taken.has(cell))) return;
    for (const cell of [first - 1, ...cells]) for (const line of [-1000, 0, 1000]) taken.add(cell + line);
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
    written++;
  };
  for (const i of scene.labelled) if (written < MAX_LABELS) write(i);
  if (!scene.labelAll) return;
  const stride = Math.ceil(order.length / (10 * MAX_LABELS));
  for (let at = order.length - 1; at >= 0 && written < MAX_LABELS; at--) {
    const i = order[at];
    if (scene.emphasis[i] === MARKED || (scene.emphasis[i] !== DIMMED && i % stride === 0)) write(i);
  }
}

/** The point under a spot: the topmost that covers it, or else the nearest within a few pixels. */
export function pointAt({ screen, order, reach }: Frame, x: number, y: number): number {
  let [nearest, least] = [-1, (reach + 6) ** 2];
  for (let at = order.length - 1; at >= 0; at--) {
    const i = order[at];
    const square = (screen[3 * i] - x) ** 2 + (screen[3 * i + 1] - y) ** 2;
    if (square <= reach ** 2) return i;
    if (square < least) [nearest, least] = [i, square];
  }
  return nearest;
}
