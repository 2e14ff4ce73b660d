// What is done with labels: colouring, searching, editing and saving.

import { scaleLinear } from "d3-scale";
import { matcher, naturalCompare } from "../core/format";
import type { SheetColumn } from "../core/wire";

/** More distinct numbers than this get a gradient. */
const MAX_NUMERIC_CLASSES = 20;
/** Viridis, without the ends that vanish on a dark or a light page. */
export const RAMP = ["#5b3d96", "#3b6ea5", "#21918c", "#4fbf68", "#d8c71b"];

export interface Category {
  name: string;
  count: number;
  colour: string;
}

export interface Colouring {
  colourOf(row: number): string;
  /** The commonest values, in natural order. */
  categories?: Category[];
  /** How many rarer values share the neutral colour. */
  others?: number;
  range?: [low: number, high: number];
}

function countsOf(values: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const value of values) if (value !== "") counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export function colouringOf({ values }: SheetColumn, palette: string[], neutral: string): Colouring {
  const counts = countsOf(values);
  const numbers = [...counts.keys()].map(Number).filter(Number.isFinite);
  if (numbers.length > MAX_NUMERIC_CLASSES && numbers.length >= 0.9 * counts.size) {
    const [low, high] = [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
    const ramp = scaleLinear(
      RAMP.map((_, i) => i / (RAMP.length - 1)),
      RAMP,
    );
    const shades = Array.from({ length: 65 }, (_, i) => ramp(i / 64));
    const shadeOf = (value: string) => shades[Math.round((64 * (Number(value) - low)) / (high - low))];
    return { range: [low, high], colourOf: (row) => (values[row] && shadeOf(values[row])) || neutral };
  }
  const categories = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, palette.length)
    .sort((a, b) => naturalCompare(a[0], b[0]))
    .map(([name, count], index) => ({ name, count, colour: palette[index] }));
  const colours = new Map(categories.map(({ name, colour }) => [name, colour]));
  return {
    categories,
    others: counts.size - categories.length,
    colourOf: (row) => colours.get(values[row]) ?? neutral,
  };
}

/** The first column that sorts the points into a few classes. */
export function classColumn(columns: SheetColumn[], most: number): SheetColumn | undefined {
  return columns.find(({ values }) => {
    const classes = countsOf(values).size;
    return classes > 1 && classes <= Math.min(most, values.length / 2);
  });
}

/** A number for each row's value, and -1 where it has none. */
export function classesOf({ values }: SheetColumn): number[] {
  const numbers = new Map([...countsOf(values).keys()].map((value, index) => [value, index]));
  return values.map((value) => numbers.get(value) ?? -1);
}

/** The rows that match, with exact matches first. */
export function search({ values }: SheetColumn, query: string, rows: Iterable<number> = values.keys()): number[] {
  if (!query) return [];
  const matches = matcher(query);
  const [exact, partial]: number[][] = [[], []];
  for (const row of rows) {
    if (values[row] === query) exact.push(row);
    else if (matches(values[row])) partial.push(row);
  }
  return exact.concat(partial);
}

export function withEdits(column: SheetColumn, edits?: ReadonlyMap<number, string>): SheetColumn {
  return edits ? { ...column, values: column.values.map((value, row) => edits.get(row) ?? value) } : column;
}

/** A metadata file: it has a header only if it has several columns. No label becomes a spreadsheet formula. */
export function toTsv(columns: SheetColumn[]): string {
  // A single column is read back line by line, quotes and all, unless a label takes several lines.
  const isQuoting = columns.length > 1 || columns[0].values.some((value) => /[\r\n]/.test(value));
  const cell = (value: string) => {
    const text = /^[=+\-@]./.test(value) && Number.isNaN(Number(value)) ? `'${value}` : value;
    return isQuoting && /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rows = columns[0].values.map((_, row) => columns.map(({ values }) => values[row]));
  if (columns.length > 1) rows.unshift(columns.map(({ name }) => name));
  return rows.map((row) => `${row.map(cell).join("\t")}\n`).join("");
}
