import { decodeBase64 } from "../core/base64";
import type { ProjectorFrame } from "../core/wire";
export type EmbeddingRef = { run: string; id: string } | { opened: string };

export type Progress = Omit<ProjectorFrame, "positions">;

/** Points with a place in the picture. */
export interface Cloud {
  /** The dataset's row of each point. */
  rows: ArrayLike<number> & Iterable<number>;
  /** x, y and z of each point. */
  positions: Float32Array;
}

export function decodePositions(base64: string): Float32Array {
  return new Float32Array(decodeBase64(base64).buffer);
}
