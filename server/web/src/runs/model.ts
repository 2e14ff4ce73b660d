// Runs as the user sees them: with split-off runs folded in, requeues joined, and their labels.
import { computed } from "@preact/signals";
import { board, type Run, runNames, runs, serverNow } from "../core/board";
import { naturalCompare } from "../core/format";
import { store, storedValues } from "../core/stored";
import { isStringList, own, viewSetting } from "../core/view";

/** "" shows the points that count. */
export type RunMode = "" | "all" | "attempts";

export interface ShownRun {
  name: string;
  /** The user's name for it, or else its own. */
  title: string;
  /** The server's runs that make it up: several if it is joined. */
  folders: string[];
  folded: string[];
  start: number;
  labels: Labels;
}

export interface Labels {
  name?: string;
  note?: string;
  color?: string;
  hidden?: boolean;
}

/** A run in a request; see metrics.RunSpec. */
export interface RunSpec {
  name: string;
  joined?: string[];
  folded?: string[];
  mode?: RunMode;
  group?: string;
}

export const runModes = viewSetting<Record<string, RunMode>>("runModes", {});
/** Patterns such as "exp/version_*" whose runs are shown as one. */
export const joins = viewSetting<string[]>("joins", [], isStringList);
export const foldRuns = viewSetting("foldRuns", true);

const REQUEUE = /(^|\/)((?:version|attempt|try|restart|job|slurm)[-_]?|)\d[\d_:.T-]*(?=\/|$)(?!.*\/version_\d)/;

/** The name shared by the attempts of a job that was requeued into new folders, or "". */
export function joinPattern(name: string): string {
  return REQUEUE.test(name) ? name.replace(REQUEUE, "$1$2*") : "";
}

/** Changes only with what the list of runs depends on, and not with every new point. */
const identities = computed(() =>
  JSON.stringify(
    runNames.value.map((name) => {
      const { key, start, parent } = runs.value.get(name) as Run;
      return [name, key, start, parent];
    }),
  ),
);

const keyCounts = computed(() => {
  void identities.value;
  const counts = new Map<string, number>();
  for (const { key } of runs.peek().values()) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
});

/** Where a run's labels are stored. A run and its copy share a key, and are told apart by name. */
function labelKeys(name: string): { shared: string; own: string; copied: boolean } {
  const key = runs.peek().get(name)?.key ?? "";
  return { shared: `run/${key}`, own: `run/${key}@${name}`, copied: !key || (keyCounts.value.get(key) ?? 0) > 1 };
}

function labelsOf(name: string): Labels {
  const keys = labelKeys(name);
  const read = (field: string) =>
    storedValues.value[`${keys.own}/${field}`] ?? storedValues.value[`${keys.shared}/${field}`];
  const text = (field: string) => (typeof read(field) === "string" && (read(field) as string)) || undefined;
  const color = /^#[0-9a-f]{6}$/i.exec(text("color") ?? "")?.[0];
  return { name: text("name"), note: text("note"), color, hidden: read("hidden") === true };
}

export function setLabel<K extends keyof Labels>(run: ShownRun, field: K, value: Labels[K]): Promise<void> {
  const keys = labelKeys(run.folders[0]);
  const [ownKey, sharedKey] = [`${keys.own}/${field}`, `${keys.shared}/${field}`];
  if (keys.copied) return store({ [ownKey]: value ?? "" });
  return store({ [sharedKey]: value || null, ...(ownKey in storedValues.peek() && { [ownKey]: null }) });
}

const rootName = computed(() => board.value?.roots[0]?.path.split("/").at(-1) || ".");

export const shownRuns = computed<readonly ShownRun[]>(() => {
  void identities.value;
  const all = runs.peek();
  const joined = new Set(joins.value);
  const shownName = (name: string) => (joined.size && joined.has(joinPattern(name)) ? joinPattern(name) : name);
  const foldsInto = ({ parent }: Run) =>
    foldRuns.value && parent && all.has(parent) && !all.get(parent)?.parent && parent;
  const byName = new Map<string, ShownRun>();
  const listed = runNames.peek().map((name) => all.get(name) as Run);
  for (const run of listed.filter((run) => !foldsInto(run))) {
    const name = shownName(run.name);
    const earlier = byName.get(name);
    earlier?.folders.push(run.name);
    if (earlier) continue;
    const labels = labelsOf(run.name);
    const title = labels.name ?? (name === "." ? rootName.value : name.replace(/\/\.$/, ""));
    byName.set(name, { name, title, folders: [run.name], folded: [], start: run.start, labels });
  }
  for (const run of listed) {
    const parent = foldsInto(run);
    if (parent) byName.get(shownName(parent))?.folded.push(run.name);
  }
  const shown = [...byName.values()];
  return joined.size ? shown.sort((a, b) => naturalCompare(a.name, b.name)) : shown;
});

export const shownByName = computed(() => new Map(shownRuns.value.map((run) => [run.name, run])));

/** The shown run that holds each of the server's runs. */
export const shownByFolder = computed(
  () => new Map(shownRuns.value.flatMap((run) => [...run.folders, ...run.folded].map((name) => [name, run] as const))),
);

/** Patterns that two or more runs share. */
export const joinable = computed(() => {
  const counts = new Map<string, number>();
  for (const pattern of runNames.value.map(joinPattern)) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
  return [...counts].filter(([pattern, count]) => pattern && count > 1).map(([pattern]) => pattern);
});

export function specOf(run: ShownRun): RunSpec {
  return {
    name: run.name,
    joined: run.folders[0] === run.name ? undefined : run.folders,
    folded: run.folded.length ? run.folded : undefined,
    mode: own(runModes.value, run.name) || undefined,
  };
}

export function hasTag(run: ShownRun, runsWithTag: ReadonlySet<string>): boolean {
  return run.folders.some((name) => runsWithTag.has(name)) || run.folded.some((name) => runsWithTag.has(name));
}

/** Writers flush every two minutes by default. */
export const RUNNING_SECONDS = 300;

export interface RunStatus {
  running: boolean;
  /** Seconds since the newest event; undefined if there is none. */
  age?: number;
  step: string;
  notFinite?: string;
}

export function statusOf(run: ShownRun): RunStatus {
  const parts = run.folders.flatMap((name) => runs.value.get(name) ?? []);
  const newest = parts.reduce<Run | undefined>((a, b) => (a && a.latest > b.latest ? a : b), undefined);
  const age = newest?.latest ? Math.max(serverNow() - newest.latest, 0) : undefined;
  return {
    running: age !== undefined && age < RUNNING_SECONDS,
    age,
    step: newest?.step ?? "0",
    notFinite: newest?.notFinite,
  };
}
