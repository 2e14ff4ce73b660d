import type { CardSpec, Section } from "./cards";
import type { CardOptions } from "./settings";

export const GAP = 10;
const HEADER_HEIGHT = 26;
/** From this width on, two losses or scores share a row. */
const PAIR_WIDTH = 460;

/** Where a card sits. */
export interface Slot {
  card: CardSpec;
  section: string;
  index: number;
  left: number;
  width: number;
  height: number;
  span: number;
  columns: number;
}

export interface GridRow {
  height: number;
  header?: Section;
  slots: Slot[];
}

export interface GridSize {
  width: number;
  height: number;
  /** The least width and the usual height of a card. */
  card: readonly [number, number];
}

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Gives the whole width to a row that ends early, so that a training curve stays beside its validation curve. */
function spread({ slots }: GridRow, width: number): void {
  const edge = (index: number) => Math.round((index * (width + GAP)) / slots.length);
  for (const [index, slot] of slots.entries())
    [slot.left, slot.width] = [edge(index), edge(index + 1) - edge(index) - GAP];
}

/** Flows cards into rows that fill the width. A few cards grow to fill the height too. */
export function layOut(
  sections: readonly Section[],
  size: GridSize,
  optionsOf: (id: string) => CardOptions,
): GridRow[] {
  // In a notebook's frame, two narrow cards are better than one wide one.
  const least = size.width >= 1.7 * size.card[0] ? 2 : 1;
  const most = Math.max(least, Math.floor((size.width + GAP) / (size.card[0] + GAP)));
  const rows: GridRow[] = [];
  for (const section of sections) {
    if (sections.length > 1 || !["general", "results"].includes(section.id) || !section.open)
      rows.push({ height: HEADER_HEIGHT, header: section, slots: [] });
    if (!section.open) continue;
    const count = section.cards.length;
    const resized = section.cards.some(({ id }) => optionsOf(id).span);
    // Four cards in three columns look better as two rows of two.
    const even = Math.ceil(count / Math.ceil(count / most));
    const pairs = section.cards.map(({ info }, index) => {
      const next = section.cards[index + 1]?.info;
      return Boolean(!resized && info?.besideNext && next?.rank === (info.rank ?? 0) + 1);
    });
    const columns = resized
      ? most
      : Math.max(even, section.id === "results" && count > 1 && size.width >= PAIR_WIDTH ? 2 : 1);
    let used = columns;
    section.cards.forEach((card, index) => {
      const options = optionsOf(card.id);
      const span = clamp(Math.round(Number(options.span)) || 1, 1, columns);
      const partsPair = pairs[index] && used > 0 && used + 1 === columns;
      if (partsPair) spread(rows[rows.length - 1], size.width);
      if (used + span > columns || partsPair) {
        rows.push({ height: 0, slots: [] });
        used = 0;
      }
      const pitch = (size.width + GAP) / columns;
      const [left, right] = [Math.round(used * pitch), Math.round((used + span) * pitch) - GAP];
      const height = Number(options.height) ? clamp(Number(options.height), 140, 2000) : 0;
      rows[rows.length - 1].slots.push({
        card,
        section: section.id,
        index,
        left,
        width: right - left,
        height,
        span,
        columns,
      });
      used += span;
    });
  }
  const cardRows = rows.filter((row) => !row.header);
  const room = (size.height - (rows.length - cardRows.length) * HEADER_HEIGHT) / cardRows.length - GAP;
  for (const row of cardRows) {
    const usual = Math.floor(clamp(room, size.card[1], Math.max(size.card[1], row.slots[0].width * 0.9)));
    for (const slot of row.slots) slot.height ||= usual + (optionsOf(slot.card.id).table && usual < 380 ? 130 : 0);
    row.height = Math.max(...row.slots.map(({ height }) => height)) + GAP;
  }
  return rows;
}

/** How far down each card begins, by its section and id, from the top down. */
export function topsOf(rows: readonly GridRow[]): Map<string, number> {
  const tops = new Map<string, number>();
  let top = 0;
  for (const { slots, height } of rows) {
    for (const { section, card } of slots) tops.set(`${section} ${card.id}`, top);
    top += height;
  }
  return tops;
}
