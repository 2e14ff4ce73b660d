import type { ComponentChildren } from "preact";
import { Swatch } from "../components/controls";
import { formatCount } from "../core/format";
import { runColor } from "../runs/groups";
import type { ShownRun } from "../runs/model";
import { RunName } from "./Tiles";

const MOST_ROWS = 12;

export interface RunRow {
  run: ShownRun;
  cells: (string | number)[];
}

/** A tooltip's table, with a row for each of the first runs. */
export function RunsTable({ head, rows }: { head: string[]; rows: RunRow[] }) {
  return (
    <table class="media-tip">
      <tr>
        {["Run", ...head].map((title) => (
          <th key={title}>{title}</th>
        ))}
      </tr>
      {rows.slice(0, MOST_ROWS).map(({ run, cells }) => (
        <tr key={run.name}>
          <td>
            <span class="row">
              <Swatch color={runColor(run.name)} />
              <span class="ellipsis">{run.title}</span>
            </span>
          </td>
          {cells.map((cell, column) => (
            <td key={head[column]}>{cell}</td>
          ))}
        </tr>
      ))}
      {rows.length > MOST_ROWS && (
        <tr>
          <td class="muted">{formatCount(rows.length - MOST_ROWS)} more</td>
        </tr>
      )}
    </table>
  );
}

/** Names the first runs under a chart that overlays them. */
export function Legend({ runs, note }: { runs: readonly ShownRun[]; note?: (run: ShownRun) => ComponentChildren }) {
  return (
    <ul class="chart-legend">
      {runs.slice(0, MOST_ROWS).map((run) => (
        <li key={run.name} class="row">
          <RunName run={run} />
          {note?.(run)}
        </li>
      ))}
      {runs.length > MOST_ROWS && <li>{formatCount(runs.length - MOST_ROWS)} more</li>}
    </ul>
  );
}
