// Hyperparameters as columns, filters, colours and groups of runs.
import { computed } from "@preact/signals";
import { board, boardShape } from "../core/board";
import { naturalCompare } from "../core/format";
import { sharedQuery } from "../core/query";
import { own } from "../core/view";
import { type ShownRun, shownRuns } from "./model";

export type HParamValue = string | number | boolean;
type Values = Record<string, HParamValue>;

const available = computed(() => board.value?.tabs.includes("hparams") ?? false);
/** Each of the server's runs that belongs to a trial, with the trial's values. */
const query = sharedQuery<Record<string, Values>>("hparams.byRun", () => (available.value ? {} : null), {
  refreshOn: () => boardShape.value,
  pollMs: 20_000,
  restMs: 1000,
});
const byRun = computed(() => query.value.data);

/** Ray Tune's folder names round values and run into their neighbours. */
const RAY_FOLDER = /[^/]*_\d+_[^/=]+=[^/]*_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d[^/]*/g;

/** The plain key=value parts of a name, which add to what a run has logged. */
function fromPath(name: string): Values {
  const pairs = [...name.replace(RAY_FOLDER, "").matchAll(/(?:^|[/,])([A-Za-z_][\w.]*)=([^/,=]+)(?=$|[/,])/g)];
  return Object.fromEntries(pairs.map(([, key, text]) => [key, Number.isFinite(Number(text)) ? Number(text) : text]));
}

const values = computed(
  () =>
    new Map(
      shownRuns.value.map((run) => {
        const logged = [...run.folded, ...run.folders].map((name) => own(byRun.value, name));
        return [run.name, Object.assign(fromPath(run.name), ...logged) as Values];
      }),
    ),
);

export const hparamsOf = (run: ShownRun): Values => values.value.get(run.name) ?? {};
export const hparamOf = (run: ShownRun, name: string): HParamValue | undefined => own(hparamsOf(run), name);

/** The names of all hyperparameters, and of those that differ between runs. */
export const hparamNames = computed(() => {
  const seen = new Map<string, Set<HParamValue>>();
  for (const ofRun of values.value.values()) {
    for (const [name, value] of Object.entries(ofRun)) seen.set(name, (seen.get(name) ?? new Set()).add(value));
  }
  const all = [...seen.keys()].sort(naturalCompare);
  return { all, varying: all.filter((name) => (seen.get(name)?.size ?? 0) > 1) };
});
