// Which of the server's joins the view asks for.
import { computed } from "@preact/signals";
import { offeredJoins } from "../core/board";
import { isStringList, viewSetting } from "../core/view";
import type { RunsJoin } from "../core/wire";

/** Names or patterns of joins, such as "exp/version_*". */
const stored = viewSetting<string[]>("joins", [], isStringList);

/** Takes each join in turn, unless it shares a run with one that was taken. */
function withoutOverlaps(wanted: readonly RunsJoin[]): RunsJoin[] {
  const taken = new Set<string>();
  return wanted.filter(({ runs }) => {
    if (runs.some((name) => taken.has(name))) return false;
    for (const name of runs) taken.add(name);
    return true;
  });
}

/** As workspace.ChosenJoins: a pattern that names no join stands for the proven joins among its runs. */
export const chosenJoins = computed(() => {
  const [all, asked] = [offeredJoins.value, new Set(stored.value)];
  return withoutOverlaps([
    ...all.filter(({ name }) => asked.has(name)),
    ...all.filter(({ proven, pattern }) => proven && asked.has(pattern)),
  ]);
});

const chosenNames = computed(() => new Set(chosenJoins.value.map(({ name }) => name)));
export const isJoined = ({ name }: RunsJoin) => chosenNames.value.has(name);

/** A join that is turned on displaces those that share a run with it. */
export function setJoined(joins: readonly RunsJoin[], on: boolean): void {
  const changed = new Set(joins.map(({ name }) => name));
  const others = chosenJoins.value.filter(({ name }) => !changed.has(name));
  const known = new Set(offeredJoins.value.flatMap(({ name, pattern }) => [name, pattern]));
  stored.value = [
    ...stored.value.filter((entry) => !known.has(entry)), // Their runs may yet be read.
    ...withoutOverlaps(on ? [...joins, ...others] : others).map(({ name }) => name),
  ];
}
