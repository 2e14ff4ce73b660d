import { Badge } from "../components/controls";
import type { JoblogOutcome } from "../core/wire";

const TONES: Record<JoblogOutcome, "good" | "warn" | "bad" | undefined> = {
  failed: "bad",
  "out of memory": "bad",
  "node failure": "bad",
  "timed out": "warn",
  preempted: "warn",
  running: "good",
  finished: "good",
  pending: undefined,
  cancelled: undefined,
  unknown: undefined,
};

export const endedBadly = (outcome: JoblogOutcome) => TONES[outcome] === "bad" || TONES[outcome] === "warn";

export function OutcomeBadge({ outcome, title }: { outcome: JoblogOutcome; title?: string }) {
  return (
    <Badge tone={TONES[outcome]} title={title}>
      {outcome}
    </Badge>
  );
}
