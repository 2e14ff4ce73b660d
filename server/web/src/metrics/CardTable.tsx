import { bisectCenter, bisectLeft, bisectRight } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Range } from "../chart/axis";
import { LineKey, nText, placeOn, relativeText, stepText, valueAt, wallAt } from "../chart/ChartTooltip";
import type { StyledLine } from "../chart/lines";
import { endOf } from "../chart/members";
import { useLines } from "../chart/useLines";
import { type Column, Table } from "../components/Table";
import { digitsToTellApart, formatNumber, formatTime } from "../core/format";
import { isStringList, viewSetting } from "../core/view";
import type { MetricsSpec } from "../core/wire";
import { hoveredRun } from "../runs/selection";

export const VALUE_COLUMNS = {
  smoothed: "Smoothed",
  value: "Value",
  step: "Step",
  min: "Min",
  max: "Max",
  change: "Change",
  relative: "Relative",
  time: "Time",
};

export const valueColumns = viewSetting<string[]>(
  "valueColumns",
  ["smoothed", "value", "step", "min", "max"],
  isStringList,
);

interface Row {
  line: StyledLine;
  /** The point at the end of the chosen steps, or else the line's result. */
  index: number;
  min: number;
  max: number;
  change: number;
}

function rowOf(line: StyledLine, steps?: Range | null): Row {
  const ranged = steps && steps[0] < steps[1];
  const [start, end] = ranged ? [bisectLeft(line.x, steps[0]), bisectRight(line.x, steps[1])] : [0, line.x.length];
  const last = steps ? end - 1 : endOf(line);
  const index = steps && (!ranged || start === end) ? bisectCenter([...line.x], steps[1]) : last;
  // A group's extremes are those of the stretch with as many members as its value has.
  const isAlike = (at: number) => !line.members || !line.n || line.n[start + at] >= line.n[index];
  const values = [...(line.raw ?? line.y).subarray(start, end)].filter(
    (value, at) => Number.isFinite(value) && isAlike(at),
  );
  const [min, max] = values.length ? [Math.min(...values), Math.max(...values)] : [Number.NaN, Number.NaN];
  return { line, index, min, max, change: valueAt({ line, index }) - valueAt({ line, index: start }) };
}

/** Each line's exact values: at the chosen step, over the chosen range, or at its end. */
export function CardTable({ spec, steps, axis }: { spec: MetricsSpec | null; steps?: Range | null; axis: string }) {
  // One column that spans the steps holds just the points that are needed. A group's n changes along the way.
  const width = spec?.runs.some((run) => run.group) ? 200 : 1;
  const { lines } = useLines(
    spec && { ...spec, logX: false, width, range: steps ? [steps[0] - 0.25, steps[1] + 0.25] : undefined },
  );
  const rows = useMemo(() => lines.filter(({ faint }) => !faint).map((line) => rowOf(line, steps)), [lines, steps]);
  const digits = digitsToTellApart(rows.map(valueAt));
  const number = (value: (row: Row) => number) => ({ value, render: (row: Row) => formatNumber(value(row), digits) });
  const [smoothed, grouped] = [lines.some((line) => line.raw), lines.some((line) => line.members)];
  const place = placeOn(axis);
  const cells: Record<string, Partial<Column<Row>>> = {
    smoothed: {
      value: ({ line, index }) => line.raw && line.y[index],
      render: ({ line, index }) => (line.raw ? formatNumber(line.y[index], digits) : ""),
    },
    value: { ...number(valueAt), title: smoothed ? "Raw" : "Value" },
    step:
      grouped && axis !== "step"
        ? {
            title: place.title,
            value: ({ line, index }) => line.x[index],
            render: place.text,
            width: axis === "wall" ? 124 : 96,
          }
        : {
            value: ({ line, index }) => Number((line.step ?? line.x)[index]),
            render: (row) => stepText(row, axis),
            width: 66,
          },
    min: number((row) => row.min),
    max: number((row) => row.max),
    change: number((row) => row.change),
    relative: { value: wallAt, render: relativeText },
    time: {
      value: wallAt,
      render: (row) => (wallAt(row) === undefined ? "" : formatTime(wallAt(row) ?? 0)),
      width: 124,
    },
  };
  const columns: Column<Row>[] = [
    {
      id: "run",
      title: "Run",
      width: 130,
      value: ({ line }) => line.title,
      cellHint: ({ line }) => line.run,
      render: ({ line }) => (
        <span class="row">
          <LineKey line={line} />
          <span class="ellipsis">{line.title}</span>
        </span>
      ),
    },
    ...(grouped
      ? [
          {
            id: "n",
            title: "n",
            numeric: true,
            width: 56,
            value: ({ line, index }: Row) => line.n?.[index],
            render: nText,
          },
        ]
      : []),
    ...Object.entries(VALUE_COLUMNS)
      .filter(([id]) => valueColumns.value.includes(id) && (id !== "smoothed" || smoothed))
      .map(([id, title]) => ({ id, title, numeric: true, width: 48 + 7 * digits, ...cells[id] })),
  ];
  return (
    <div class="card-table">
      <Table
        label="Values"
        columns={columns}
        rows={rows}
        onRowHover={(row) => (hoveredRun.value = row?.line.run ?? null)}
      />
    </div>
  );
}
