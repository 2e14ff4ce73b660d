import { Columns3, Download } from "lucide";
import { useMemo } from "preact/hooks";
import { aliases, tagFilter } from "../cards/settings";
import { Button, Checkbox, Select, Swatch } from "../components/controls";
import { Notice } from "../components/layout";
import { Popover } from "../components/overlays";
import { type Column, sortRows, Table } from "../components/Table";
import { TagPicker } from "../components/TagPicker";
import { scalarTags } from "../core/catalog";
import { download, toCsv } from "../core/download";
import { digitsToTellApart, formatNumber, matcher } from "../core/format";
import { useQuery } from "../core/query";
import type { Result } from "../core/rpc";
import { isStringList, own, toggled, viewSetting } from "../core/view";
import { runColor } from "../runs/groups";
import { hparamNames, hparamOf } from "../runs/hparams";
import { type ShownRun, specOf, statusOf } from "../runs/model";
import { StatusMark } from "../runs/RunList";
import { openedRun } from "../runs/RunPanel";
import { hoveredRun, selectedRuns } from "../runs/selection";

const STATISTICS = ["last", "min", "max"] as const;
type Statistic = (typeof STATISTICS)[number];

const orAutomatic = (value: string[] | null) => value === null || isStringList(value);
const tableTags = viewSetting<string[] | null>("tableTags", null, orAutomatic);
const tableHParams = viewSetting<string[] | null>("tableHParams", null, orAutomatic);
const tableStatistics = viewSetting<string[]>("tableStatistics", [...STATISTICS], isStringList);
const baseline = viewSetting<string>("baseline", "");
const tableSort = viewSetting<{ id: string; descending: boolean }>("tableSort", { id: "run", descending: false });

function commonestTags(): string[] {
  const matches = matcher(tagFilter.value);
  const found = [...scalarTags.value.values()].filter(({ tag }) => matches(tag));
  return found
    .sort((a, b) => b.runs.size - a.runs.size)
    .slice(0, 3)
    .map(({ tag }) => tag);
}

function metricColumn(
  data: Result<"metrics.summary"> | undefined,
  runs: readonly ShownRun[],
  tag: string,
  statistic: Statistic,
): Column<ShownRun> {
  const statisticOf = (name: string) => {
    const summary = own(own(data, name), tag);
    return summary && Number(summary[statistic]);
  };
  const digits = Math.min(digitsToTellApart(runs.map(({ name }) => statisticOf(name) ?? Number.NaN)), 15);
  const base = statisticOf(baseline.value);
  const render = ({ name }: ShownRun) => {
    const value = statisticOf(name);
    if (value === undefined) return "";
    const difference = base === undefined || name === baseline.value ? undefined : value - base;
    return (
      <>
        {formatNumber(value, digits)}
        {base !== undefined && (
          <span class="table-difference">
            {difference === undefined ? "baseline" : `${difference < 0 ? "" : "+"}${formatNumber(difference, 3)}`}
          </span>
        )}
      </>
    );
  };
  const title = `${tag} · ${statistic}`;
  const width = Math.max(base === undefined ? 96 : 160, Math.min(30 + 6.5 * title.length, 220));
  return { id: `${statistic}:${tag}`, title, numeric: true, width, value: ({ name }) => statisticOf(name), render };
}

/** The selected runs' last, lowest and highest values, beside their hyperparameters. */
export function RunTable() {
  const runs = selectedRuns.value;
  const allTags = [...scalarTags.value.keys()];
  const tags = tableTags.value ?? commonestTags();
  const hparams = tableHParams.value ?? hparamNames.value.varying.slice(0, 3);
  const { data, error } = useQuery(
    "metrics.summary",
    { runs: runs.map(specOf), tags, aliases: aliases.value },
    { restMs: 1000 },
  );
  const statistics = STATISTICS.filter((statistic) => tableStatistics.value.includes(statistic));
  const columns: Column<ShownRun>[] = [
    {
      id: "run",
      title: "Run",
      width: Math.min(
        runs.reduce((most, { title }) => Math.max(most, 90 + 6.5 * title.length), 140),
        320,
      ),
      value: (run) => run.title,
      render: (run) => (
        <span class="row">
          <Swatch color={runColor(run.name)} />
          <span class="ellipsis grow">{run.title}</span>
          <StatusMark run={run} />
        </span>
      ),
    },
    {
      id: "step",
      title: "Step",
      numeric: true,
      width: 76,
      value: (run) => Number(statusOf(run).step),
      render: (run) => statusOf(run).step,
    },
    ...hparams.map((name) => ({
      id: `hparam:${name}`,
      title: name,
      width: 90,
      numeric: runs.some((run) => typeof hparamOf(run, name) === "number"),
      value: (run: ShownRun) => hparamOf(run, name),
    })),
    ...tags.flatMap((tag) => statistics.map((statistic) => metricColumn(data, runs, tag, statistic))),
  ];
  const baselines = useMemo(
    () => [["", "None"] as const, ...runs.map(({ name, title }) => [name, title] as const)],
    [runs],
  );
  const sortValue = columns.find(({ id }) => id === tableSort.value.id)?.value ?? (() => 0);
  const exportCsv = () =>
    download(
      "runs.csv",
      toCsv([
        columns.map(({ title }) => String(title)),
        ...sortRows(runs, sortValue, tableSort.value.descending).map((run) => columns.map(({ value }) => value?.(run))),
      ]),
      "text/csv",
    );
  return (
    <section class="run-table" aria-label="Table of runs">
      <div class="toolbar">
        <Popover title="Choose the columns" icon={Columns3} text="Columns">
          <div class="row">
            {STATISTICS.map((statistic) => (
              <Checkbox
                key={statistic}
                label={statistic}
                checked={statistics.includes(statistic)}
                onChange={() => (tableStatistics.value = toggled(tableStatistics.value, statistic))}
              />
            ))}
          </div>
          <TagPicker
            label="Search tags"
            choices={allTags}
            chosen={tags}
            onChange={(chosen) => (tableTags.value = chosen)}
          />
          {hparamNames.value.all.length > 0 && (
            <TagPicker
              label="Search hyperparameters"
              choices={hparamNames.value.all}
              chosen={hparams}
              onChange={(chosen) => (tableHParams.value = chosen)}
            />
          )}
        </Popover>
        <Select
          label="Baseline"
          value={baseline.value}
          options={baselines}
          onChange={(name) => (baseline.value = name)}
        />
        <span class="grow" />
        <Button icon={Download} title="Download the table as CSV" onClick={exportCsv} />
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <Table
        label="Runs"
        pinFirst
        columns={columns}
        rows={runs}
        sort={tableSort.value}
        onSort={(sort) => (tableSort.value = sort)}
        selected={({ name }) => name === baseline.value}
        onRowClick={({ folders }) => (openedRun.value = folders[0])}
        onRowHover={(run) => (hoveredRun.value = run?.name ?? null)}
      />
    </section>
  );
}
