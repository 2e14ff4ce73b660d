import { Checkbox } from "../components/controls";
import { offeredJoins } from "../core/board";
import { plural } from "../core/format";
import type { RunsJoin } from "../core/wire";
import { isJoined, setJoined } from "./joins";

const MOST_LISTED = 50;
const MOST_NAMED = 8;

/** The evidence for a join, and its runs. */
export function describeJoin({ proven, evidence, runs }: RunsJoin): string {
  const more = runs.length > MOST_NAMED ? [`and ${runs.length - MOST_NAMED} more`] : [];
  const claim = proven ? "One job, requeued." : "These may be separate jobs.";
  return [`${claim} ${evidence}`, ...runs.slice(0, MOST_NAMED), ...more].join("\n");
}

export function JoinChoice({ join, label }: { join: RunsJoin; label: string }) {
  return (
    <Checkbox
      label={label}
      title={describeJoin(join)}
      checked={isJoined(join)}
      onChange={(on) => setJoined([join], on)}
    />
  );
}

function JoinList({ title, joins, withAll }: { title: string; joins: RunsJoin[]; withAll?: boolean }) {
  if (!joins.length) return null;
  return (
    <>
      <h4>{title}</h4>
      {withAll && joins.length > 1 && (
        <Checkbox label="All of them" checked={joins.every(isJoined)} onChange={(on) => setJoined(joins, on)} />
      )}
      {joins.slice(0, MOST_LISTED).map((join) => (
        <JoinChoice key={join.name} join={join} label={`${join.name} (${plural(join.runs.length, "run")})`} />
      ))}
      {joins.length > MOST_LISTED && <p class="muted">and {joins.length - MOST_LISTED} more, in their runs' details</p>}
    </>
  );
}

/** Every join on offer. An unproven one is a claim of the user's own, so each takes its own tick. */
export function JoinChoices() {
  const all = offeredJoins.value;
  return (
    <>
      <JoinList title="Join requeues as one run" joins={all.filter(({ proven }) => proven)} withAll />
      <JoinList title="Join with no sign of a resume" joins={all.filter(({ proven }) => !proven)} />
    </>
  );
}
