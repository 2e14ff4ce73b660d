// Runs that stopped before their planned end or their siblings', and of which nothing says that they finished or failed.
import { groups } from "d3-array";
import { runs as serverRuns } from "../core/board";
import { formatCount } from "../core/format";
import { type ShownRun, statusOf } from "../runs/model";

/** The share of its siblings' steps below which a run is short. */
const SHORT = 0.9;

/** Seeds are meant to be equally long. Other runs are only if at least half of them are. */
function usualEnd(steps: number[], areSeeds: boolean): number {
  const sorted = steps.filter((step) => step > 0).sort((a, b) => a - b);
  if (areSeeds) return sorted.at(-1) ?? 0;
  const middle = sorted[sorted.length >> 1];
  const alike = sorted.filter((step) => Math.abs(step - middle) <= 0.02 * middle);
  return alike.length > 1 && 2 * alike.length >= sorted.length ? middle : 0;
}

export function stoppedShort(runs: readonly ShownRun[]) {
  const phaseOf = (run: ShownRun) => serverRuns.peek().get(run.folders[0])?.phase;
  // Keras's validation run ends with its training run.
  const own = runs.some((run) => phaseOf(run) === "train") ? runs.filter((run) => phaseOf(run) !== "validation") : runs;
  const all = own.map((run) => ({ run, status: statusOf(run) }));
  const endOf = (some: typeof all, areSeeds: boolean) =>
    usualEnd(
      some.map(({ status }) => Number(status.step)),
      areSeeds,
    );
  const common = endOf(all, false);
  return groups(all, ({ run }) => run.seedFamily).flatMap(([family, members]) => {
    const usual = family && members.length > 1 ? endOf(members, true) : common;
    return members.flatMap(({ run, status: { outcome, reason = "", shortOf, estimated, step } }) => {
      const at = Number(step);
      const planned = shortOf && ` of ${estimated ? "about " : ""}${formatCount(shortOf)}`;
      const behind = at > 0 && at < SHORT * usual && `, others reach ${formatCount(usual)}`;
      if (!["unknown", "cancelled"].includes(outcome) || !(planned || behind)) return [];
      return [{ run, text: `at step ${formatCount(at)}${planned || behind}`, details: reason }];
    });
  });
}
