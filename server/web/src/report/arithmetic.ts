// Smoothing, groups and reduction as in internal/analysis/metrics. On a whole curve they give the server's numbers.
// On a reduced one, the points that were left out count as so many copies of their mean.
import { bisector, deviation, mean, median } from "d3-array";
import type { Range } from "../chart/axis";
import type { MetricsSpec } from "../core/wire";
import type { Row } from "./contents";

/** Takes in a value so many times, and returns the result after the last. */
type Smoother = (value: number, times: number) => number;

function debiasedAverage(weight: number): Smoother {
  let [average, power] = [0, 1];
  return (value, times) => {
    const decay = weight ** times;
    power *= decay;
    average += (value - average) * ((1 - decay) / (1 - power));
    return average;
  };
}

/** It adds the window up afresh whenever that has turned over, so a huge value leaves no lasting residue. */
function runningMean(window: number): Smoother {
  let held: { value: number; times: number }[] = [];
  let [first, count, sum] = [0, 0, 0];
  return (value, times) => {
    held.push({ value, times });
    [count, sum] = [count + times, sum + value * times];
    let afresh = false;
    while (count > window) {
      const oldest = held[first];
      const dropped = Math.min(oldest.times, count - window);
      [count, sum] = [count - dropped, sum - oldest.value * dropped];
      afresh ||= Math.abs(oldest.value * dropped) > 1e3 * Math.abs(sum);
      oldest.times -= dropped;
      if (!oldest.times) first++;
    }
    if (afresh || first > held.length / 2) {
      [held, first] = [held.slice(first), 0];
      sum = held.reduce((total, one) => total + one.value * one.times, 0);
    }
    return sum / count;
  };
}

function smootherOf({ kind, weight = 0, window = 0 }: NonNullable<MetricsSpec["smoothing"]>): Smoother | undefined {
  if (kind === "ema") return weight > 0 ? debiasedAverage(weight) : undefined;
  if (kind === "mean") return window > 1 ? runningMean(window) : undefined;
  if (kind !== "min" && kind !== "max") return undefined;
  let best = kind === "min" ? Infinity : -Infinity;
  return (value) => {
    best = Math[kind](best, value);
    return best;
  };
}

const DENSE_POINTS = 200;

/** The smoothing of a curve of so many points, if it changes anything. */
export function smoothingOf(how: MetricsSpec["smoothing"], points: number): MetricsSpec["smoothing"] {
  return how && smootherOf(how) && !(how.onlyDense && points < DENSE_POINTS) ? how : undefined;
}

export function smooth(rows: Row[], how: MetricsSpec["smoothing"]): void {
  const take = how && smootherOf(how);
  if (!take) return;
  for (const row of rows) {
    if (row.skipped) {
      // Halfway through is the best guess at the whole stretch.
      const half = Math.ceil(row.skipped / 2);
      row.level = take(row.mean, half);
      if (row.skipped > half) take(row.mean, row.skipped - half);
    }
    if (Number.isFinite(row.raw)) row.y = take(row.raw, 1);
  }
}

const byX = bisector((row: Row) => row.x);

/** A curve's value at any x from its first to its last, and else undefined. */
export function valueAt(rows: readonly Row[], x: number, column: "y" | "raw"): number | undefined {
  const next = byX.right(rows, x);
  const [before, after] = [rows[next - 1], rows[next]];
  if (before?.x === x) return before[column];
  if (!before || !after) return undefined;
  if (after.skipped) return column === "y" ? after.level : after.mean;
  return before[column] + ((x - before.x) / (after.x - before.x)) * (after[column] - before[column]);
}

/** Keeps, of each pixel column and of either side of the range, the rows that decide how it looks. */
export function reduce(rows: readonly Row[], { range, width, logX }: MetricsSpec): Row[] {
  if (!rows.length) return [];
  const columns = width || 1000;
  const [from, to]: Range = range ?? [rows[0].x, rows[rows.length - 1].x];
  const warp = logX ? Math.log : (x: number) => x;
  const start = warp(logX && from <= 0 ? Math.min(1, to / 1e3) : from);
  const columnOf = ({ x }: Row) => {
    const place = ((warp(x) - start) / (warp(to) - start)) * columns;
    return place >= 0 ? Math.min(Math.floor(place), columns) : -1;
  };
  const scores = [
    (row: Row) => row.y,
    (row: Row) => -row.y,
    (row: Row) => row.raw,
    (row: Row) => -row.raw,
    (row: Row) => row.high,
    (row: Row) => -row.low,
  ];
  const kept: Row[] = [];
  for (let first = 0, end = 1; first < rows.length; first = end++) {
    for (const column = columnOf(rows[first]); end < rows.length && columnOf(rows[end]) === column; ) end++;
    const inColumn = rows.slice(first, end);
    const finite = inColumn.filter((row) => Number.isFinite(row.raw));
    const fullest = inColumn.reduce((most, { n }) => Math.max(most, n), 0);
    const chosen = new Set([
      inColumn.find(({ n }) => n === fullest),
      inColumn.findLast(({ n }) => n === fullest),
      inColumn.reduce((fewest, row) => (row.n < fewest.n ? row : fewest)),
      rows[first],
      rows[end - 1],
      ...scores.map((score) => finite.reduce((best, row) => (score(row) > score(best) ? row : best), finite[0])),
      ...[Number.NaN, Infinity, -Infinity].map((odd) => inColumn.find((row) => Object.is(row.raw, odd))),
    ]);
    kept.push(...inColumn.filter((row) => chosen.has(row)));
  }
  return kept;
}

/** Beyond this many values, a group is evaluated only where some member peaks in a pixel column. */
const GROUP_WORK = 400_000;

/** The group at every x that a member has. A member counts from its first point to its last. */
export function combine(members: readonly Row[][], spec: MetricsSpec): Row[] {
  const all = members.flat().sort((a, b) => a.x - b.x);
  const placesOf = (rows: Row[]) => [...new Set(rows.map(({ x }) => x))];
  let grid = placesOf(all);
  if (grid.length * members.length > GROUP_WORK) grid = placesOf(reduce(all, spec));
  const finalScores = members.every((rows) => rows.length === 1); // They compare, whatever their steps.
  const center = (values: number[]) => (spec.center === "median" ? median : mean)(values) ?? Number.NaN;
  return (finalScores ? grid.slice(-1) : grid).map((x) => {
    const sample = (column: "y" | "raw") =>
      members
        .map((rows) => (finalScores ? rows[0][column] : valueAt(rows, x, column)))
        .filter((value): value is number => Number.isFinite(value));
    const values = sample("y");
    const [y, n] = [center(values), values.length];
    const spread = spec.band === "none" ? 0 : (deviation(values) ?? 0) / (spec.band === "sem" ? Math.sqrt(n) : 1);
    const [low, high] =
      spec.band === "minmax" && n ? [Math.min(...values), Math.max(...values)] : [y - spread, y + spread];
    return { x, y, raw: center(sample("raw")), step: 0n, wall: 0, low, high, n, skipped: 0, mean: 0, level: 0 };
  });
}
