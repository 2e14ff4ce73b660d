// The rows and cells of the table of runs, which its CSV shares.
import { groups } from "d3-array";
import { type CellValue, sortRows } from "../components/Table";
import { groupOfRun, groupTitle } from "../runs/groups";
import { hparamOf } from "../runs/hparams";
import { describeNaN, type ShownRun, statusOf } from "../runs/model";
import { type Metric, type Reading, readingOf, type Statistic, type SummaryOf } from "./results";

/** A run, or a group with its runs. */
export interface RunRow {
  /** The full name. */
  name: string;
  title: string;
  runs: readonly ShownRun[];
  /** Unset for a group's row. */
  run?: ShownRun;
  group?: string;
}

export const rowOfRun = (run: ShownRun, group?: string): RunRow => ({
  name: run.name,
  title: run.title,
  runs: [run],
  run,
  group,
});

/** Sorts groups and lone runs among each other, and each group's runs below it. */
export function runRows(runs: readonly ShownRun[], value: (row: RunRow) => CellValue, descending: boolean): RunRow[] {
  const heads = groups(runs, (run) => groupOfRun.value.get(run.name) ?? run).map(
    ([group, members]): RunRow =>
      typeof group === "string" ? { name: group, title: groupTitle(group), runs: members, group } : rowOfRun(group),
  );
  return sortRows(heads, value, descending).flatMap((head) => {
    const members = head.run ? [] : head.runs.map((run) => rowOfRun(run, head.group));
    return [head, ...sortRows(members, value, descending)];
  });
}

/** A group has the values that all its runs share. */
function shared<T>({ runs }: RunRow, read: (run: ShownRun) => T): T | undefined {
  const first = read(runs[0]);
  return runs.every((run) => read(run) === first) ? first : undefined;
}

export const settingOf = (row: RunRow, name: string) => shared(row, (run) => hparamOf(run, name));
export const stepOf = (row: RunRow) => shared(row, (run) => statusOf(run).step);

function stateOf({ run }: RunRow): string {
  const status = run && statusOf(run);
  return status ? `${status.outcome}${describeNaN(status) ? ", NaN" : ""}` : "";
}

export interface ResultColumn {
  id: string;
  title: string;
  metric: Metric;
  read(row: RunRow): Reading;
}

/** A run's own row shows what it logged even if that does not count, and then has an n of 0. */
export function resultColumn(metric: Metric, statistic: Statistic, summaryOf: SummaryOf): ResultColumn {
  const logged = (run: ShownRun) => {
    const summary = summaryOf(run, metric);
    return summary && Number(summary[statistic]);
  };
  return {
    id: `${statistic}:${metric.title}`,
    title: `${metric.title} · ${statistic}`,
    metric,
    read: ({ run, runs }) => ({ ...readingOf(runs, logged), ...(run && { value: logged(run) }) }),
  };
}

export function differenceOf(column: ResultColumn, row: RunRow, baseline?: RunRow): number | undefined {
  const [value, base] = [column.read(row).value, baseline && column.read(baseline).value];
  return value === undefined || base === undefined ? undefined : value - base;
}

/** The table's cells, with every part of a cell in a column of its own. */
export function csvRows(
  rows: readonly RunRow[],
  settings: string[],
  results: ResultColumn[],
  baseline?: RunRow,
): CellValue[][] {
  type Field = [title: string, cell: (row: RunRow) => CellValue];
  const onlyIf = (wanted: unknown, ...fields: Field[]) => (wanted ? fields : []);
  const grouped = rows.some(({ run }) => !run);
  const fields: Field[] = [
    ["Run", ({ run }) => run?.name],
    ...onlyIf(
      rows.some(({ name, title }) => name !== title),
      ["Shown as", ({ title }) => title],
    ),
    ...onlyIf(grouped, ["Group", ({ group }) => group]),
    ["State", stateOf],
    ["Step", stepOf],
    ...settings.map((name): Field => [name, (row) => settingOf(row, name)]),
    ...results.flatMap((column): Field[] => [
      [column.title, (row) => column.read(row).value],
      ...onlyIf(
        grouped,
        [`${column.title} · std`, (row) => column.read(row).deviation],
        [`${column.title} · n`, (row) => (row.run ? undefined : column.read(row).n)],
      ),
      ...onlyIf(baseline, [`${column.title} − ${baseline?.name}`, (row) => differenceOf(column, row, baseline)]),
    ]),
  ];
  return [fields.map(([title]) => title), ...rows.map((row) => fields.map(([, cell]) => cell(row)))];
}
