import { useMemo, useRef, useState } from "preact/hooks";
import { BarChart } from "../chart/BarChart";
import { isOnePointEach } from "../chart/barScene";
import type { Zoom } from "../chart/gestures";
import { LineChart } from "../chart/LineChart";
import { lineScene } from "../chart/lineScene";
import { DASHES } from "../chart/lines";
import { useLines } from "../chart/useLines";
import { Select } from "../components/controls";
import { EmptyState, Loading, Notice } from "../components/layout";
import { scalarTags } from "../core/catalog";
import { useSize } from "../core/hooks";
import { themeColors } from "../core/theme";
import type { HparamsMetric, HparamsTrialRow, RunsSpec } from "../core/wire";
import { runColor } from "../runs/groups";
import { shownByFolder, specOf } from "../runs/model";
import { metrics } from "./model";

/** The run that holds a trial's curve of a metric, as the workspace shows it. */
export function runOf(trial: HparamsTrialRow, { group, tag }: HparamsMetric): RunsSpec | undefined {
  const having = scalarTags.value.get(tag)?.runs;
  const name = trial.runs
    .filter((run) => having?.has(run) && (!group || `/${run}`.endsWith(`/${group}`)))
    .sort((a, b) => a.length - b.length)
    .at(0);
  if (name === undefined) return undefined;
  const shown = shownByFolder.value.get(name);
  return shown?.folders.includes(name) ? { ...specOf(shown), folded: undefined } : { name };
}

/** A large sweep has more runs than there are colours, so dashes tell those that share one apart. */
export function looksOf(trials: HparamsTrialRow[], metric: HparamsMetric) {
  const looks = new Map<string, { color: string; dash?: readonly number[] }>();
  for (const name of new Set(trials.flatMap((trial) => runOf(trial, metric)?.name ?? []))) {
    const color = runColor(name);
    const earlier = [...looks.values()].filter((look) => look.color === color).length;
    looks.set(name, { color, dash: DASHES[earlier % DASHES.length] });
  }
  return looks;
}

/** One metric of some trials, by step and unsmoothed, so that it agrees with the table. */
export function Curves(props: { trials: HparamsTrialRow[]; metric: HparamsMetric; onMetric(name: string): void }) {
  const { metric } = props;
  const ref = useRef<HTMLDivElement>(null);
  const size = useSize(ref);
  const [zoom, setZoom] = useState<Zoom | null>(null);
  const specs = props.trials.flatMap((trial) => runOf(trial, metric) ?? []);
  const runs = [...new Map(specs.map((spec) => [spec.name, spec])).values()];
  const { error, ready, ...answer } = useLines({ runs, quantities: [{ tag: metric.tag }], range: zoom?.x, width: 600 });
  const lines = useMemo(() => {
    const looks = looksOf(props.trials, metric);
    return answer.lines.map((line) => ({ ...line, dash: line.dash ?? looks.get(line.run)?.dash }));
  }, [answer.lines, props.trials, metric]);
  const [colors, bars] = [themeColors.value, isOnePointEach(lines)];
  const scene = useMemo(
    () =>
      lines.length && size.width && !bars
        ? lineScene(lines, { xUnit: "count", xRange: zoom?.x, yRange: zoom?.y }, size, colors)
        : undefined,
    [lines, zoom, size, colors, bars],
  );
  const options = metrics.value.map(({ name, displayName }) => [name, displayName || name] as const);
  return (
    <div class="hparams-curves">
      <Select bare label="Metric of the curves" value={metric.name} options={options} onChange={props.onMetric} />
      <div ref={ref} class="chart">
        {error && <Notice tone="bad">{error}</Notice>}
        {!error && !ready && <Loading />}
        {ready && !lines.length && <EmptyState title="Not logged by these trials" />}
        {bars && size.width > 0 && <BarChart label={metric.name} lines={lines} size={size} />}
        {scene && (
          <LineChart
            label={metric.name}
            lines={lines}
            scene={scene}
            size={size}
            axis="step"
            onZoom={(change) => setZoom(change && { ...zoom, ...change })}
          />
        )}
      </div>
    </div>
  );
}
