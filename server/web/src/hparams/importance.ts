// Ranks hyperparameters by how much a metric depends on them. docs/hparams.md states the method.
import { bisectLeft, bisectRight, mean } from "d3-array";
import type { SettingValue } from "../core/wire";
import { formatValue } from "./fields";
import { type Feature, MAX_BINS, scoreFeatures } from "./forest";
import type { Field, Goal } from "./types";

export const MIN_TRIALS = 10;
/** Below this share of explained variance, no effect counts as clear. */
export const MIN_EXPLAINED = 0.1;
/** Shuffling a column of noise can cost this share of the variance, however many trials there are. */
const MIN_RISE = 0.02;
/** More trials place an optimum more finely. */
const trendBins = (trials: number) => Math.max(5, Math.min(Math.floor(trials / 100), 15));

export interface Effect {
  id: string;
  title: string;
  /** Its part of all importance, from 0 to 1. */
  share: number;
  clear: boolean;
  direction: string;
  /** The mean rank, from 0 for the worst to 1 for the best, at each of a few rising values. */
  trend: number[];
}

export interface Ranking {
  trials: number;
  explained: number;
  effects: Effect[];
  /** Set if there are few trials for so many hyperparameters. */
  rough: boolean;
  /** Why there are no effects. */
  obstacle?: "too few" | "flat metric" | "nothing varies";
}

/** Ranks keep one diverged trial from outweighing the rest. A NaN or an infinity ranks worst. */
function ranksOf(values: number[], goal: Goal): Float64Array {
  const scores = Float64Array.from(values, (value) =>
    Number.isFinite(value) ? (goal === "low" ? -value : value) : -Infinity,
  );
  const sorted = scores.toSorted();
  return scores.map((score) => (bisectLeft(sorted, score) + bisectRight(sorted, score)) / 2 / sorted.length);
}

/** Bin 0 holds missing values. Numbers get bins of about equal counts, and other values one each, the commonest first. */
function binned(values: (SettingValue | undefined)[], limit: number): Feature & { distinct: number } {
  const counts = new Map<SettingValue | undefined, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const numbers = Float64Array.from([...counts.keys()].filter((value) => typeof value === "number")).sort();
  const others = [...counts].filter(([value]) => value !== undefined && typeof value !== "number");
  const binOf = new Map<SettingValue | undefined, number>();
  const room = limit - Math.min(others.length, limit >> 1);
  const total = numbers.reduce((sum, value) => sum + (counts.get(value) ?? 0), 0);
  let below = 0;
  numbers.forEach((value, index) => {
    binOf.set(value, 1 + (numbers.length <= room ? index : Math.floor((room * below) / total)));
    below += counts.get(value) ?? 0;
  });
  others.sort((a, b) => b[1] - a[1]);
  for (const [index, [value]] of others.entries()) {
    binOf.set(value, Math.min(1 + Math.min(numbers.length, room) + index, limit));
  }
  const bins = new Uint8Array(values.length).map((_, row) => binOf.get(values[row]) ?? 0);
  return { bins, ordered: numbers.length > others.length, distinct: counts.size };
}

function trendOf(values: (SettingValue | undefined)[], ranks: Float64Array, numeric: boolean) {
  const { bins } = binned(values, numeric ? trendBins(values.length) : MAX_BINS - 1);
  const members = Array.from({ length: MAX_BINS }, (): number[] => []);
  for (let row = 0; row < bins.length; row++) members[bins[row]].push(row);
  return members
    .filter((rows) => rows.length)
    .map((rows) => {
      const inside = rows.map((row) => values[row]);
      if (numeric) inside.sort((a, b) => (a as number) - (b as number));
      return { value: inside[inside.length >> 1], rank: mean(rows, (row) => ranks[row]) ?? 0, count: rows.length };
    });
}

function directionOf(trend: ReturnType<typeof trendOf>, numeric: boolean, importance: number): string {
  // Ranks have a variance of 1/12, and shuffling a lone effect costs twice the variance that it explains.
  const alone = 24 * trend.reduce((sum, { rank, count }) => sum + count * (rank - 0.5) ** 2, 0);
  if (alone / trend.reduce((sum, { count }) => sum + count, 0) < importance / 5) return "depends on others";
  const byRank = (bins: typeof trend) => bins.toSorted((a, b) => b.rank - a.rank);
  const top = byRank(trend)[0];
  const present = trend.filter(({ value }) => value !== undefined);
  const span = (bins: typeof trend) => byRank(bins)[0].rank - byRank(bins)[bins.length - 1].rank;
  if (top.value === undefined && span(present) < span(trend) / 2) return "best when not set";
  const [best, worst] = [byRank(present)[0], byRank(present)[present.length - 1]];
  if (!numeric) {
    // Of three optimisers, two that tie are no winner; the news is the third.
    const ranks = byRank(present).map(({ rank }) => rank);
    const worstStandsOut = ranks.length > 2 && ranks[ranks.length - 2] - worst.rank > 2 * (best.rank - ranks[1]);
    return worstStandsOut ? `worst: ${formatValue(worst.value)}` : `best: ${formatValue(best.value)}`;
  }
  if (span(present) < span(trend) / 4) return "best when set";
  const [first, last, margin] = [present[0].rank, present[present.length - 1].rank, span(present) / 5];
  if (best.rank - Math.max(first, last) > margin) return `best near ${formatValue(best.value, 2)}`;
  if (Math.min(first, last) - worst.rank > margin) return `worst near ${formatValue(worst.value, 2)}`;
  return last > first ? "higher is better" : "lower is better";
}

/** Yields often, so that the caller can let the page draw. */
export function* rankHParams(
  hparams: readonly Field[],
  metric: Field,
  goal: Goal,
  among: readonly number[],
): Generator<void, Ranking> {
  const rows = among.filter((row) => metric.values[row] !== undefined);
  const empty = { trials: rows.length, explained: 0, effects: [], rough: true };
  if (rows.length < MIN_TRIALS) return { ...empty, obstacle: "too few" };
  const ranks = ranksOf(
    rows.map((row) => metric.values[row] as number),
    goal,
  );
  if (ranks.every((rank) => rank === ranks[0])) return { ...empty, obstacle: "flat metric" };

  const candidates = [];
  for (const field of hparams) {
    const values = rows.map((row) => field.values[row]);
    const feature = binned(values, MAX_BINS - 1);
    const namesTrials = !feature.ordered && feature.distinct > 0.8 * rows.length;
    if (feature.distinct > 1 && !namesTrials) candidates.push({ field, values, ...feature });
    yield;
  }
  if (!candidates.length) return { ...empty, obstacle: "nothing varies" };

  const { explained, rises } = yield* scoreFeatures(candidates, ranks);
  const total = rises.reduce((sum, rise) => sum + Math.max(rise.mean, 0), 0) || 1;
  const effects: Effect[] = [];
  for (const [index, { field, values }] of candidates.entries()) {
    const rise = rises[index];
    const clear = explained >= MIN_EXPLAINED && rise.mean > Math.max(3 * rise.error, MIN_RISE);
    const trend = clear ? trendOf(values, ranks, field.numeric) : [];
    effects.push({
      id: field.id,
      title: field.title,
      share: Math.max(rise.mean, 0) / total,
      clear,
      direction: clear ? directionOf(trend, field.numeric, rise.mean) : "no clear effect",
      trend: field.numeric ? trend.filter(({ value }) => value !== undefined).map(({ rank }) => rank) : [],
    });
    yield;
  }
  effects.sort((a, b) => b.share - a.share);
  return { trials: rows.length, explained, effects, rough: rows.length < Math.max(30, 5 * candidates.length) };
}
