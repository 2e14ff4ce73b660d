import type { ProfileLayout, ProfileTrackInfo, ProfileViewport } from "../../core/wire";

export const ROW = 17;
export const RULER = 38;
const HEADING = 22;
const TRACK_GAP = 5;
const NARROWEST_NS = 20;

export type Range = { start: number; end: number };

/** One horizontal band: a process's heading, or a track with as many rows as are shown. */
export type Band = { key: string; title: string; top: number; height: number; folded: boolean } & (
  | { track: null }
  | { track: number; rows: number }
);

export type Box = { track: number; row: number; span: number; name: string; count: number } & Range;

export function stackBands(tracks: ProfileTrackInfo[], folded: ReadonlySet<string>): Band[] {
  const bands: Band[] = [];
  let top = 0;
  const add = (band: Band) => {
    bands.push(band);
    top += band.height;
  };
  tracks.forEach(({ process, name, rows }, track) => {
    const processKey = `process ${process}`;
    if (process !== tracks[track - 1]?.process) {
      add({ key: processKey, title: process, top, height: HEADING, folded: folded.has(processKey), track: null });
    }
    if (folded.has(processKey)) return;
    const key = `track ${track}`;
    const shown = folded.has(key) ? 1 : rows;
    add({ key, title: name, top, height: shown * ROW + TRACK_GAP, folded: shown < rows, track, rows: shown });
  });
  return bands;
}

export const bandsWithin = (bands: Band[], top: number, bottom: number) =>
  bands.filter((band) => band.top + band.height > top && band.top <= bottom);

export const tracksOf = (bands: Band[]) => bands.flatMap((band) => (band.track === null ? [] : [band.track]));

export const rowTop = (band: Band, row: number) =>
  band.top + 2 + ROW * (band.track === null ? 0 : Math.min(row, band.rows - 1));

/** Keeps a range near the capture and wide enough to draw. */
export function confine({ start, end }: Range, layout: ProfileLayout): Range {
  const whole = Math.max(layout.duration, NARROWEST_NS);
  const margin = whole * 0.01;
  const width = Math.min(Math.max(end - start, NARROWEST_NS), whole + 2 * margin);
  const from = Math.min(Math.max(start, -margin), whole + margin - width);
  return { start: from, end: from + width };
}

/** Scales a range's width by `factor`, holding still the instant at `anchor`, from 0 (left) to 1. */
export function zoom({ start, end }: Range, factor: number, anchor: number): Range {
  const width = Math.max((end - start) * factor, NARROWEST_NS);
  const from = start + (end - start - width) * anchor;
  return { start: from, end: from + width };
}

/** Moves a range by a share of its width. */
export function pan({ start, end }: Range, share: number): Range {
  const shift = (end - start) * share;
  return { start: start + shift, end: end + shift };
}

export function padded({ start, end }: Range, share: number): Range {
  const margin = Math.max(end - start, NARROWEST_NS) * share;
  return { start: start - margin, end: end + margin };
}

/** The stretch to ask the server for. It has room around the range, and changes only now and then while panning or zooming. */
export function fetchWindow({ start, end }: Range, width: number) {
  const size = 2 ** (Math.ceil(2 * Math.log2(end - start)) / 2);
  const from = (Math.floor((2 * start) / size) / 2 - 0.25) * size;
  return { start: Math.floor(from), end: Math.ceil(from + 2 * size), pixels: Math.round(3 * width) };
}

/** Finds the box nearest to a time, within `slack` nanoseconds. */
export function boxAt(viewport: ProfileViewport, track: number, row: number, time: number, slack: number): Box | null {
  const boxes = viewport.tracks.find((view) => view.track === track)?.rows[row] ?? [];
  let found: Box | null = null;
  let nearest = slack;
  for (let i = 0; i < boxes.length; i += 5) {
    const [start, duration, name, count, span] = boxes.slice(i, i + 5);
    const distance = Math.max(start - time, time - start - duration, 0);
    if (distance <= nearest) {
      nearest = distance;
      found = { track, row, span, count, start, end: start + duration, name: viewport.names[name] };
    }
  }
  return found;
}
