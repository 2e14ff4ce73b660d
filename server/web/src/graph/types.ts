import type { GraphSource } from "../core/wire";

export type GraphRef = (GraphSource & { run: string; revision: string; profile?: GraphSource }) | { opened: string };

/** Stands in a link for whatever lies outside the scope. */
export const BORDER = -1;

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;
