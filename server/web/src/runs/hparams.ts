// Hyperparameters as columns, filters, colours and groups of runs.
import { computed } from "@preact/signals";
import { board, boardShape } from "../core/board";
import { distinctions } from "../core/catalog";
import { naturalCompare } from "../core/format";
import { sharedQuery } from "../core/query";
import { own } from "../core/view";
import type { SettingValue } from "../core/wire";
import { type ShownRun, shownRuns } from "./model";

type Values = Record<string, SettingValue>;

const connected = computed(() => board.value !== null);
/** The settings of each of the server's runs, from its logs, its files and its name. */
const query = sharedQuery("hparams.byRun", () => (connected.value ? {} : null), {
  refreshOn: () => boardShape.value,
  pollMs: 20_000,
  restMs: 1000,
});
export const hparamsReady = computed(() => !query.value.loading);
const byRun = computed(() => query.value.data);

/** As MergeSources in internal/runs: a later part wins, and a key with slashes is the same as with dots. */
export function mergeSettings(parts: readonly Values[]): Values {
  const dotted = (key: string) => key.replaceAll("/", ".");
  if (!parts.length) return {};
  return parts.reduce((earlier, later) => {
    const taken = new Set(Object.keys(later).map(dotted));
    return { ...Object.fromEntries(Object.entries(earlier).filter(([key]) => !taken.has(dotted(key)))), ...later };
  });
}

const values = computed(
  () =>
    new Map(
      shownRuns.value.map((run) => {
        const logged = [...run.folded, ...run.folders].map((name) => own(byRun.value, name));
        return [run.name, mergeSettings(logged.filter((part) => part !== undefined))];
      }),
    ),
);

export const hparamsOf = (run: ShownRun): Values => values.value.get(run.name) ?? {};
export const hparamOf = (run: ShownRun, name: string): SettingValue | undefined => own(hparamsOf(run), name);

/** The settings in which some runs differ, the most telling first. */
export function differingSettings(among: readonly ShownRun[]): string[] {
  const described = among.filter((run) => Object.keys(hparamsOf(run)).length > 0);
  return (distinctions.value?.settings ?? []).filter((name) =>
    described.some((run) => hparamOf(run, name) !== hparamOf(described[0], name)),
  );
}

/** The names of all hyperparameters, and of those that differ between runs. */
export const hparamNames = computed(() => {
  const seen = new Map<string, Set<SettingValue>>();
  for (const ofRun of values.value.values()) {
    for (const [name, value] of Object.entries(ofRun)) seen.set(name, (seen.get(name) ?? new Set()).add(value));
  }
  const all = [...seen.keys()].sort(naturalCompare);
  return { all, varying: all.filter((name) => (seen.get(name)?.size ?? 0) > 1) };
});
