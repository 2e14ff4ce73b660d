// What the projector.* methods take and return; internal/analysis/projector describes the fields.

export type EmbeddingRef = { run: string; id: string } | { opened: string };

export interface Embedding {
  id: string;
  title: string;
  step?: string;
}

export interface Column {
  name: string;
  values: string[];
}

export interface SpriteGrid {
  width: number;
  height: number;
  columns: number;
}

export interface Dataset {
  /** Which embedding this is. */
  embedding: EmbeddingRef;
  key: string;
  points: number;
  total: number;
  dims: number;
  columns: Column[];
  mismatched: boolean;
  sprite: SpriteGrid | null;
  spriteUrl?: string;
  notes: string[];
}

export interface Neighbour {
  index: number;
  distance: number;
}

export interface Progress {
  searching: boolean;
  done: number;
  total: number;
  finished: boolean;
}

/** Points with a place in the picture. */
export interface Cloud {
  /** The dataset's row of each point. */
  rows: ArrayLike<number> & Iterable<number>;
  /** x, y and z of each point. */
  positions: Float32Array;
}

export function decodePositions(base64: string): Float32Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}
