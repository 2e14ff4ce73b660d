// What a chart's picture does not say by itself.
import { TriangleAlert } from "lucide";
import type { LineScene } from "../chart/lineScene";
import type { StyledLine } from "../chart/lines";
import { Badge, Button, Select } from "../components/controls";
import { Popover } from "../components/overlays";
import { formatCount, plural } from "../core/format";
import { own } from "../core/view";
import { runModes } from "../runs/model";
import { RUN_MODES, setRunMode } from "../runs/RunPanel";

interface RemarksProps {
  lines: readonly StyledLine[];
  scene?: LineScene;
  notes: readonly string[];
  onClip(): void;
}

function describe({ title, count, superseded, restarts, writers }: StyledLine): string {
  const parts = [
    restarts && plural(restarts.length, "restart"),
    superseded && `${formatCount(superseded)} of ${formatCount(superseded + count)} points superseded`,
    writers && "parallel writers, drawn as their mean and range",
  ];
  return `${title}: ${parts.filter(Boolean).join("; ") || "shown in full"}.`;
}

function Restarts({ lines }: { lines: readonly StyledLine[] }) {
  const modeOf = (line: StyledLine) => own(runModes.value, line.run) ?? "";
  const affected = lines.filter(
    (line) =>
      !line.faint &&
      !line.members &&
      (line.restarts || line.writers || (line.superseded ?? 0) > line.count || modeOf(line)),
  );
  if (!affected.length) return null;
  const mostly = affected.some((line) => (line.superseded ?? 0) > line.count);
  const text = mostly
    ? "mostly superseded"
    : affected.some((line) => line.writers)
      ? "parallel writers"
      : affected.some(modeOf)
        ? "attempts"
        : "restarted";
  return (
    <span class={mostly ? "card-remark warn" : "card-remark"}>
      <Popover title="Restarts and writers" text={text}>
        {affected.slice(0, 8).map((line) => (
          <p key={line.title}>{describe(line)}</p>
        ))}
        {affected.length > 8 && <p class="muted">and {affected.length - 8} more</p>}
        <Select
          label="Show"
          value={modeOf(affected[0])}
          options={RUN_MODES}
          onChange={(mode) =>
            setRunMode(
              affected.map(({ run }) => run),
              mode,
            )
          }
        />
      </Popover>
    </span>
  );
}

export function ChartRemarks({ lines, scene, notes, onClip }: RemarksProps) {
  const notFinite = lines.some((line) => !line.faint && (line.diverged || !line.y.every(Number.isFinite)));
  const found = lines.flatMap(({ title, findings = [] }) =>
    findings.flatMap(({ kind, text }) => (kind === "not finite" ? [] : { kind, text: `${title}: ${text}` })),
  );
  return (
    <>
      {found.length > 0 && (
        <Badge tone="warn" title={found.map(({ text }) => text).join("\n")}>
          ◆ {[...new Set(found.map(({ kind }) => kind))].join(", ")}
        </Badge>
      )}
      {notFinite && (
        <Badge
          tone="bad"
          title="A cross marks NaN, and an arrow an infinity. In a group, such values are left out of n."
        >
          NaN / ∞
        </Badge>
      )}
      {scene?.clipped && (
        <Badge tone="warn" title="Small arrows mark points beyond the y axis">
          clipped
        </Badge>
      )}
      {scene?.flattened && (
        <span class="card-remark">
          <Button title="Clip the outliers that flatten this chart" onClick={onClip}>
            clip outliers
          </Button>
        </span>
      )}
      {scene?.notPositive && (
        <Badge tone="warn" title="A logarithmic axis has no place for them">
          ≤ 0 not drawn
        </Badge>
      )}
      {lines.some((line) => line.arrival) && (
        <Badge title="Every point was logged at the same step, so x counts the points. Pass a step to the writer.">
          in order of arrival
        </Badge>
      )}
      {lines.length > 0 && lines.every((line) => line.faint) && (
        <Badge tone="warn" title="The job went back to before all of these points, so none of them counts">
          superseded
        </Badge>
      )}
      <Restarts lines={lines} />
      {notes.length > 0 && (
        <span class="card-warning">
          <Popover title="Warnings" icon={TriangleAlert}>
            {notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </Popover>
        </span>
      )}
    </>
  );
}
