// Turns the server's columns and metrics into fields over rows.
import { deviation, mean } from "d3-array";
import { formatNumber, naturalCompare } from "../core/format";
import type { Field, Goal, Measure, Metric, Row, Trial, Value, WireColumn } from "./types";

const KIND_ORDER = ["number", "boolean", "string"];

/** Numbers, then booleans, then text. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a !== typeof b) return KIND_ORDER.indexOf(typeof a) - KIND_ORDER.indexOf(typeof b);
  return typeof a === "string" ? naturalCompare(a, b as string) : Number(a > b) - Number(a < b);
}

export function formatValue(value: Value | undefined, digits = 4): string {
  return typeof value === "number" ? formatNumber(value, digits) : String(value ?? "");
}

export function hparamField(column: WireColumn, rows: readonly Row[]): Field {
  const used = new Uint8Array(column.levels.length);
  const values = rows.map(({ trials }) => {
    const code = column.codes[trials[0]];
    if (code < 0) return undefined;
    used[code] = 1;
    return column.levels[code];
  });
  const levels = used.includes(0) ? column.levels.filter((_, code) => used[code]) : column.levels;
  const numeric = levels.every((level) => typeof level === "number");
  const domain = column.choices?.join(", ") ?? column.interval?.join(" to ");
  return {
    id: `h:${column.name}`,
    title: column.displayName || column.name,
    hint: [column.name, column.description, domain && `Declared: ${domain}`].filter(Boolean).join("\n"),
    values,
    levels: numeric ? levels : levels.toSorted(compareValues),
    numeric,
    interval: column.interval,
  };
}

export function textField(id: string, title: string, values: string[]): Field {
  return { id, title, values, levels: [...new Set(values)].sort(), numeric: false };
}

export const measureId = ({ metric, statistic, at }: Measure) => `m:${statistic}:${metric}${at ? `@${at}` : ""}`;

export function measureTitle({ metric, statistic, at }: Measure, metrics: readonly Metric[]): string {
  const title = (name?: string) => metrics.find((known) => known.name === name)?.displayName || name;
  if (at) return `${title(metric)} at ${statistic === "atMin" ? "min" : "max"} ${title(at)}`;
  return statistic === "last" ? `${title(metric)}` : `${title(metric)} (${statistic})`;
}

/** A group's value is the mean of its finite ones, or else the first that is not finite. */
export function metricField(
  measure: Measure,
  metrics: readonly Metric[],
  byTrial: readonly (number | undefined)[],
  rows: readonly Row[],
): Field {
  const spread: Field["spread"] = rows.some(({ trials }) => trials.length > 1) ? [] : undefined;
  const values = rows.map(({ trials }) => {
    if (!spread) return byTrial[trials[0]];
    const all = trials.flatMap((trial) => byTrial[trial] ?? []);
    const finite = all.filter(Number.isFinite);
    spread.push({ deviation: deviation(finite) ?? Number.NaN, n: finite.length });
    return mean(finite) ?? all[0];
  });
  const levels = [...Float64Array.from(new Set(values.filter(Number.isFinite) as number[])).sort()];
  const title = measureTitle(measure, metrics);
  const description = metrics.find(({ name }) => name === measure.metric)?.description;
  const hint = [title, description].filter(Boolean).join("\n");
  return { id: measureId(measure), title, hint, values, levels, numeric: true, measure, spread };
}

export const varies = ({ levels, values }: Field) => levels.length > 1 || values.includes(undefined);

const SEED = /(^|[^a-z])(seed|random_state|rng|rep|repeat|replicate)(_?(everything|id|idx|index|value))?$/i;
const LABEL =
  /(^|[^a-z])(dir|path|folder|file|name|id|uuid|version|timestamp|date|time|logdir|outdir|output|comment)$/i;
const words = (name: string) => name.replace(/([a-z])([A-Z])/g, "$1_$2");

const isSeed = (name: string) => SEED.test(words(name));

/** A column such as output_dir, which names each trial and sets nothing. */
function isLabel({ name, levels, codes }: WireColumn): boolean {
  const present = codes.filter((code) => code >= 0).length;
  return levels.length === present && LABEL.test(words(name)) && !/(model|arch|data|optim)\w*name$/i.test(name);
}

export type Grouping = "" | "seed" | "logged";

/** With "seed", trials share a row if they differ only in seeds and labels; with "logged", if their writer grouped them. */
export function groupTrials(trials: readonly Trial[], columns: readonly WireColumn[], grouping: Grouping): Row[] {
  if (!grouping) return trials.map(({ name }, index) => ({ name, trials: [index] }));
  const settings = columns.filter((column) => !isSeed(column.name) && !isLabel(column));
  const groups = new Map<string, number[]>();
  trials.forEach(({ group }, index) => {
    const key =
      grouping === "seed" ? settings.map(({ codes }) => codes[index]).join() : group ? `=${group}` : `${index}`;
    if (!groups.get(key)?.push(index)) groups.set(key, [index]);
  });
  return [...groups.values()].map((members) => ({
    name: groupName(members.map((index) => trials[index].name)),
    trials: members,
  }));
}

function groupName(names: string[]): string {
  if (names.length === 1) return names[0];
  const unseeded = new Set(names.map((name) => name.replace(/(seed|rep|repeat)([=_-]?)\d+/i, "$1$2*")));
  return unseeded.size === 1 ? [...unseeded][0] : `${names[0]} +${names.length - 1}`;
}

const LOWER_IS_BETTER =
  /loss|error|perplexity|latency|regret|(^|[^a-z])(err|ppl|r?mse|mae|mape|[wc]er|nll|fid|kl|bpc|bpb|ece|cost|time|runtime|memory)($|[^a-z])/i;

export const guessGoal = (metric: string): Goal => (LOWER_IS_BETTER.test(words(metric)) ? "low" : "high");

const BOOKKEEPING =
  /(^|\/)(epoch|step|global_step|lr|lr-.*|learning_rate|done)$|time|iteration|per_second|grad_norm|flos|learning_rate/i;

/** The likeliest objectives first: those that were declared, measure held-out data, and are in most trials. */
export function rankMetrics(metrics: readonly Metric[], trials: number): Metric[] {
  const score = ({ name, declared, dataset, trials: having }: Metric) =>
    (4 * having) / trials +
    Number(declared ?? false) * 2 +
    Number(dataset === "validation" || /(^|[^a-z])(val|valid|validation|eval|dev)($|[^a-z])/i.test(name)) +
    Number(/loss|acc|score|reward|return|f1|auc/i.test(name)) / 2 -
    Number(BOOKKEEPING.test(name)) * 5;
  return metrics
    .map((metric) => ({ metric, score: score(metric) }))
    .sort((a, b) => b.score - a.score)
    .map(({ metric }) => metric);
}
