import type { Size } from "../core/hooks";

export const GAP = 6;
const CAPTION = 20;

export interface TileRules {
  least: Size;
  /** The content's width over its height. */
  aspect: number;
  /** Rows should not break up groups of this many tiles. */
  group?: number;
}

export interface Tiling extends Size {
  columns: number;
}

/** Makes the tiles' content as large as it can be. If they cannot all fit, the rest are scrolled to. */
export function tile(count: number, room: Size, { least, aspect, group = 1 }: TileRules): Tiling {
  const share = (length: number, parts: number) => Math.floor((length + GAP) / parts) - GAP;
  const fitting = (length: number, size: number) => Math.max(1, Math.floor((length + GAP) / (size + GAP)));
  const most = Math.max(1, Math.min(count, fitting(room.width, least.width)));
  let [best, bestScore]: [Tiling | undefined, number] = [undefined, -Infinity];
  for (let columns = 1; columns <= most; columns++) {
    const [width, height] = [share(room.width, columns), share(room.height, Math.ceil(count / columns) || 1)];
    const tidy = count > group && (columns % group === 0 || (columns > 1 && group % columns === 0));
    const score = Math.min(width / aspect, height - CAPTION) * (tidy ? 1.3 : 1);
    if ((height >= least.height || columns >= count) && score > bestScore) {
      [best, bestScore] = [{ columns, width, height }, score];
    }
  }
  if (best) return best;
  const columns = group <= most ? most - (most % group) : most;
  const width = share(room.width, columns);
  // Less than the whole height, so that the next row shows there is more.
  const height = Math.min(Math.max(width / aspect + CAPTION, least.height), room.height * 0.85);
  return { columns, width, height: Math.max(Math.round(height), 2 * CAPTION) };
}
