// Where the picture sits on the screen: screen = picture * scale + (x, y).

import type { Point, Rect, Size } from "./types";

export interface Viewport extends Point {
  scale: number;
}

const MARGIN = 24;
/** Below this, text cannot be read. */
const LEGIBLE = 0.8;

/** Shows the whole picture or, if `legible` and that would be too small, its top. */
export function fitted(picture: Size, screen: Size, legible = false): Viewport {
  const fit = Math.min(
    1.15,
    (screen.width - 2 * MARGIN) / picture.width,
    (screen.height - 2 * MARGIN) / picture.height,
  );
  const scale = Math.max(fit, legible ? LEGIBLE : 0.01);
  return {
    scale,
    x: (screen.width - picture.width * scale) / 2,
    y: Math.max(MARGIN, (screen.height - picture.height * scale) / 4),
  };
}

export function zoomedAbout(view: Viewport, factor: number, { x, y }: Point): Viewport {
  const scale = Math.min(4, Math.max(0.01, view.scale * factor));
  return { scale, x: x + ((view.x - x) * scale) / view.scale, y: y + ((view.y - y) * scale) / view.scale };
}

export function centredOn({ scale }: Viewport, { x, y }: Point, screen: Size): Viewport {
  return { scale, x: screen.width / 2 - x * scale, y: screen.height / 2 - y * scale };
}

const head = (box: Rect): Point => ({ x: box.x + box.width / 2, y: box.y });

/** Keeps the top of a box where it was on the screen, though the layout moved it. */
export function holding(view: Viewport, before: Rect, after: Rect): Viewport {
  const [from, to] = [head(before), head(after)];
  return { ...view, x: view.x + (from.x - to.x) * view.scale, y: view.y + (from.y - to.y) * view.scale };
}

/** Moves only if the top of the box is off the screen or too small to read. */
export function showing(view: Viewport, box: Rect, screen: Size): Viewport {
  const top = head(box);
  const [x, y] = [top.x * view.scale + view.x, top.y * view.scale + view.y];
  const inView = x > 2 * MARGIN && y > 0 && x < screen.width - 2 * MARGIN && y < screen.height - 2 * MARGIN;
  return inView && view.scale >= LEGIBLE
    ? view
    : centredOn({ ...view, scale: Math.max(view.scale, LEGIBLE) }, top, screen);
}
