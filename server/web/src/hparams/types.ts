import type { Problem } from "../core/board";
import type { JsonNumber } from "../core/format";
import type { HParamValue } from "../runs/hparams";

export type Value = HParamValue;

/** See trialRow in internal/api/hparams.go. */
export interface Trial {
  name: string;
  group?: string;
  status: "unknown" | "success" | "failure" | "running";
  ended?: number;
  runs: string[];
  /** The last supplied every key that the others do not list. */
  sources: { name: string; keys?: string[] }[];
}

export interface WireColumn {
  name: string;
  displayName?: string;
  description?: string;
  choices?: Value[];
  interval?: [number, number];
  levels: Value[];
  codes: number[];
}

export interface Metric {
  name: string;
  group: string;
  tag: string;
  displayName?: string;
  description?: string;
  declared?: boolean;
  dataset?: string;
  trials: number;
}

export interface TrialTable {
  experiment: { name: string; description: string; user: string };
  trials: Trial[];
  columns: WireColumn[];
  metrics: Metric[];
  problems: Problem[];
}

export const STATISTICS = ["last", "min", "max", "atMin", "atMax"] as const;
export type Statistic = (typeof STATISTICS)[number];
export type MetricValues = { trials: string[] } & Partial<Record<Statistic, (JsonNumber | null)[]>>;

/** A metric as one number a trial. `at` is the other metric of atMin and atMax. */
export interface Measure {
  metric: string;
  statistic: Statistic;
  at?: string;
}

export type Goal = "low" | "high";

/** One trial, or several that repeat each other. */
export interface Row {
  name: string;
  trials: number[];
}

/** A column of the table, and an axis of the plots. */
export interface Field {
  id: string;
  title: string;
  hint?: string;
  /** By row; undefined where it is missing. */
  values: (Value | undefined)[];
  /** Its distinct values in order, without those that are not finite. */
  levels: Value[];
  numeric: boolean;
  /** The declared interval. */
  interval?: [number, number];
  measure?: Measure;
  /** By row, for the mean of a group: the sample deviation, and the number of finite values. */
  spread?: { deviation: number; n: number }[];
}
