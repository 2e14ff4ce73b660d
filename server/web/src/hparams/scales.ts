// Places a field's values between 0 and 1.
import { bisectLeft, bisectRight } from "d3-array";
import { scaleLinear } from "d3-scale";
import { makeScale, padded, ticksOf } from "../chart/axis";
import { digitsToTellApart } from "../core/format";
import type { SettingValue } from "../core/wire";
import { compareValues, formatLevel, formatValue } from "./fields";
import type { Filter } from "./filters";
import type { Field } from "./types";

export const SCALE_KINDS = ["linear", "log", "quantile"] as const;
export type ScaleKind = (typeof SCALE_KINDS)[number];

export interface Axis {
  field: Field;
  kind: ScaleKind | "levels";
  /** By row; NaN for a value that is missing or has no place. */
  places: Float32Array;
  hasGaps: boolean;
  ticks(count: number): { place: number; text: string }[];
  /** The bounds that a brush between two places sets, or null if it can hold no value. */
  bounds(from: number, to: number): Filter | null;
  /** Where a brush with a filter's bounds lies. */
  extent(filter: Filter): [number, number];
}

/** A logarithmic scale suits values that span orders of magnitude, if it puts their median nearer the middle. */
export function guessScale({ levels, measure }: Field): ScaleKind {
  const [low, median, high] = [0, levels.length >> 1, -1].map((at) => levels.at(at) as number);
  const offCentre = (warp: (value: number) => number) =>
    Math.abs((warp(median) - warp(low)) / (warp(high) - warp(low)) - 0.5);
  return low > 0 && high / low >= (measure ? 100 : 8) && offCentre(Math.log) < offCentre(Number) ? "log" : "linear";
}

function thinned<T>(all: readonly T[], count: number): T[] {
  const stride = Math.ceil(all.length / Math.max(count, 1));
  return all.filter((_, index) => index % stride === 0);
}

function placesOf(field: Field, place: (value: SettingValue) => number) {
  const places = new Float32Array(field.values.length);
  field.values.forEach((value, row) => {
    places[row] = value === undefined ? Number.NaN : place(value);
  });
  return { field, places, hasGaps: places.some(Number.isNaN) };
}

function levelAxis(field: Field): Axis {
  const { levels } = field;
  const places = new Map(levels.map((level, index) => [level, (index + 0.5) / levels.length]));
  const below = (bound: SettingValue, orEqual: number) =>
    levels.filter((level) => compareValues(level, bound) < orEqual).length / levels.length;
  return {
    ...placesOf(field, (value) => places.get(value) ?? Number.NaN),
    kind: "levels",
    ticks: (count) =>
      thinned([...places], 2 * count).map(([level, place]) => ({ place, text: formatLevel(field, level) })),
    bounds(from, to) {
      const inside = [...places].filter(([, place]) => place >= from && place <= to);
      return inside.length ? { from: inside[0][0], to: inside[inside.length - 1][0] } : null;
    },
    extent: ({ from, to }) => [from === undefined ? 0 : below(from, 0), to === undefined ? 1 : below(to, 1)],
  };
}

interface Mapping {
  toPixel(value: number): number;
  toValue(place: number): number;
  ticks(count: number): { value: number; text: string }[];
}

function labelled(values: number[]) {
  const digits = digitsToTellApart(values, 3);
  return values.map((value) => ({ value, text: formatValue(value, digits) }));
}

function quantileMapping(field: Field): Mapping {
  const levels = field.levels as number[];
  const sorted = Float64Array.from(field.values.filter(Number.isFinite) as number[]).sort();
  const ranks = levels.map((level) => (bisectLeft(sorted, level) + bisectRight(sorted, level)) / 2 / sorted.length);
  const scale = scaleLinear(levels, ranks);
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))];
  return {
    toPixel: (value) => (Number.isFinite(value) ? scale(value) : Number.NaN),
    toValue: scale.invert,
    ticks: (count) => labelled([...new Set(Array.from({ length: count + 1 }, (_, i) => at(i / count)))]),
  };
}

function plainMapping(field: Field, log: boolean): Mapping {
  const placed = (value: number) => !log || value > 0;
  const levels = (field.levels as number[]).filter(placed);
  const ends = [...levels.slice(0, 1), ...levels.slice(-1), ...(field.interval ?? []).filter(placed)];
  const scale = makeScale(padded([Math.min(...ends), Math.max(...ends)], 0.04, log), [0, 1], log);
  const ticks = (count: number) => {
    const apart = (level: number, i: number) => !i || scale.toPixel(level) - scale.toPixel(levels[i - 1]) > 0.3 / count;
    if (!field.measure && levels.length <= 2 * count && levels.every(apart)) return labelled(levels);
    return ticksOf(scale, !field.measure && levels.every(Number.isInteger) ? "count" : "number", count);
  };
  return { ...scale, ticks };
}

export function makeAxis(field: Field, chosen?: ScaleKind): Axis {
  if (!field.numeric) return levelAxis(field);
  const kind = chosen && SCALE_KINDS.includes(chosen) ? chosen : guessScale(field);
  const { toPixel, toValue, ticks } =
    kind === "quantile" && field.levels.length > 1 ? quantileMapping(field) : plainMapping(field, kind === "log");
  /** The shortest number that lies within a fraction of a pixel. */
  const round = (place: number) => {
    const exact = toValue(place);
    let digits = 2;
    while (digits < 17 && !(Math.abs(toPixel(Number(exact.toPrecision(digits))) - place) < 0.002)) digits++;
    return Number(exact.toPrecision(digits));
  };
  const edge = (bound: SettingValue | undefined, open: number) =>
    typeof bound === "number" ? Math.max(0, Math.min(1, toPixel(bound) || 0)) : open;
  return {
    ...placesOf(field, (value) => toPixel(value as number)),
    kind,
    ticks: (count) => ticks(count).map(({ value, text }) => ({ place: toPixel(value), text })),
    // A brush that reaches an end stays open there, for the trials still to come.
    bounds: (from, to) => ({ from: from > 0 ? round(from) : undefined, to: to < 1 ? round(to) : undefined }),
    extent: ({ from, to }) => [edge(from, 0), edge(to, 1)],
  };
}
