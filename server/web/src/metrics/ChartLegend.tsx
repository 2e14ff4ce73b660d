import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { showRunList } from "../cards/settings";
import { LineKey } from "../chart/ChartTooltip";
import type { StyledLine } from "../chart/lines";
import { describeN } from "../chart/members";
import { groupTitle } from "../runs/groups";
import { shownByName } from "../runs/model";
import { hoveredRun } from "../runs/selection";

const MAX_LEGEND = 12;

/** Names the tags that the title does not, and the colours that the run list does not: groups', or all while it is closed. */
export function ChartLegend({
  lines,
  names,
  title,
  width,
}: {
  lines: readonly StyledLine[];
  names: readonly string[];
  title: string;
  width: number;
}) {
  const named = names.length > 1 || names[0] !== title;
  const colors = new Map<string, StyledLine>();
  const dashes = new Map<string, StyledLine>();
  for (const line of lines.filter(({ faint }) => !faint)) {
    const variant = [named && names[line.quantity], line.label].filter(Boolean).join(" · ");
    if (variant && !dashes.has(variant)) dashes.set(variant, line);
    if ((line.members || !showRunList.value) && !colors.has(line.run)) colors.set(line.run, line);
  }
  const entries = [
    ...[...dashes].map(([text, { dash }]) => ({ text, run: null, color: "currentColor", dash })),
    ...[...colors.values()].map((line) => ({
      text: line.members
        ? `${groupTitle(line.run)} (${describeN(line)})`
        : (shownByName.value.get(line.run)?.title ?? line.run),
      run: line.run,
      color: line.color,
      dash: undefined,
    })),
  ];
  // It drops one entry after another, before anything is painted, until the rest and their count fit.
  const ref = useRef<HTMLUListElement>(null);
  const layout = JSON.stringify([width, entries.length, entries.slice(0, MAX_LEGEND).map(({ text }) => text)]);
  const [fitted, setFitted] = useState({ layout, room: MAX_LEGEND });
  const room = Math.min(fitted.layout === layout ? fitted.room : MAX_LEGEND, entries.length);
  useLayoutEffect(() => {
    const list = ref.current;
    if (list && room > 1 && list.scrollHeight > list.clientHeight + 1) setFitted({ layout, room: room - 1 });
  }, [layout, room]);
  if (!entries.length) return null;
  const rest = entries.slice(room);
  return (
    <ul ref={ref} class="chart-legend" onPointerLeave={() => (hoveredRun.value = null)}>
      {entries.slice(0, room).map((entry) => (
        <li
          key={entry.run ?? entry.text}
          class="row"
          title={entry.run ?? entry.text}
          onPointerEnter={() => (hoveredRun.value = entry.run)}
        >
          <LineKey line={entry} />
          <span class="ellipsis">{entry.text}</span>
        </li>
      ))}
      {rest.length > 0 && (
        <li
          class="row"
          title={rest
            .slice(0, 40)
            .map(({ text }) => text)
            .join("\n")}
        >
          and {rest.length} more
        </li>
      )}
    </ul>
  );
}
