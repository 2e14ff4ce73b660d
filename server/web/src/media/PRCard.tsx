import { minIndex } from "d3-array";
import { Scan } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { CardFrame } from "../cards/CardFrame";
import type { CardProps } from "../cards/kinds";
import type { Zoom } from "../chart/gestures";
import type { Shape } from "../chart/shapes";
import { Button } from "../components/controls";
import { Notice } from "../components/layout";
import { formatCount } from "../core/format";
import type { Size } from "../core/hooks";
import type { ThemeColors } from "../core/theme";
import { own } from "../core/view";
import type { MediaPRCurve } from "../core/wire";
import { runColor } from "../runs/groups";
import type { ShownRun } from "../runs/model";
import { hoveredRun } from "../runs/selection";
import { chosenStep, countUpTo, sentence, useRuns, useRunsQuery } from "./data";
import { frame, line, type Scene, within } from "./frame";
import { Plot } from "./Plot";
import { READOUT_HEAD, readout } from "./prReadout";
import { RunSliders } from "./RunSliders";
import { Legend, RunsTable } from "./RunsTable";
import { StepBar } from "./StepBar";
import { Pending } from "./Tiles";

interface Drawn {
  run: ShownRun;
  color: string;
  step: string;
  curve: MediaPRCurve;
}

const HEAD = ["Step", ...READOUT_HEAD];

const cellsOf = ({ step, curve }: Drawn, at: number) => [formatCount(BigInt(step)), ...readout(curve, at)];

function prScene(all: Drawn[], zoom: Zoom, hovered: string | undefined, size: Size, colors: ThemeColors): Scene {
  const box = frame(
    size,
    { domain: zoom.x ?? [0, 1.01], unit: "number" },
    { domain: zoom.y ?? [0, 1.03], unit: "number" },
    colors,
  );
  const traces = all.map((drawn) => ({
    drawn,
    points: drawn.curve.recall.map((recall, at) => [
      box.x.toPixel(Number(recall)),
      box.y.toPixel(Number(drawn.curve.precision[at])),
    ]),
  }));
  const label = { kind: "text", color: colors.muted } as const;
  const shapes = traces.flatMap(({ drawn: { run, color }, points }): Shape[] => {
    const alpha = hovered && hovered !== run.name ? 0.2 : 1;
    // The last point is marked, which also shows a curve that is only one point.
    const [x, y] = points[points.length - 1];
    return [
      line(points.flat(), color, all.length > 40 ? 1 : 1.7, alpha),
      { kind: "dot", x, y, radius: 2.4, color, alpha },
    ];
  });
  shapes.unshift(
    { ...label, text: "Recall →", x: box.plot.right - 8, y: box.plot.bottom - 9, align: "end" },
    { ...label, text: "↑ Precision", x: box.plot.left + 6, y: box.plot.bottom - 9, align: "start" },
  );
  const probe = (x: number, y: number) => {
    const distance = (point: number[]) => Math.hypot(point[0] - x, point[1] - y);
    const hits = traces
      .map(({ drawn, points }) => {
        const at = Math.max(minIndex(points, distance), 0);
        return { drawn, at, point: points[at] };
      })
      .sort((a, b) => distance(a.point) - distance(b.point));
    const dots = hits.slice(0, 12).flatMap(({ drawn, point: [x, y] }): Shape[] => [
      { kind: "dot", x, y, radius: 4.6, color: colors.surface },
      { kind: "dot", x, y, radius: 3.4, color: drawn.color },
    ]);
    const rows = hits.map(({ drawn, at }) => ({ run: drawn.run, cells: cellsOf(drawn, at) }));
    return hits.length ? { shapes: dots, tip: <RunsTable head={HEAD} rows={rows} /> } : undefined;
  };
  return { ...box, shapes: within(box, shapes), probe };
}

export function PRCard({ card, expanded }: CardProps) {
  const runs = useRuns(card);
  const [zoom, setZoom] = useState<Zoom>({});
  const timeline = useRunsQuery("media.steps", card, runs);
  const at = chosenStep(card);
  const [runAt, setRunAt] = useState<Record<string, number>>();
  useEffect(() => setRunAt(undefined), [at]);
  const { data, error, loading } = useRunsQuery("media.prCurves", card, runs, { at, runAt });
  const steps = timeline.data?.steps ?? [];
  const drawn = runs.flatMap((run): Drawn[] => {
    const { curve, step = "" } = own(data, run.name) ?? {};
    return curve ? [{ run, curve, step, color: runColor(run.name) }] : [];
  });
  const hovered = drawn.find(({ run }) => run.name === hoveredRun.value)?.run.name;
  const damaged = Object.entries(data ?? {}).find(([, { problem }]) => problem);
  const area = (run: ShownRun) => {
    const found = own(data, run.name);
    return (
      <span class="media-area number" title="The area under the curve, as average precision">
        {found?.curve ? `area ${Number(found.area).toFixed(3)}` : data && "no curve at this step"}
      </span>
    );
  };
  // A run names its step only where that is not the slider's.
  const note = (run: ShownRun) => {
    const step = own(data, run.name)?.step;
    const named = step && !loading && timeline.data && (steps.length < 2 || steps[countUpTo(steps, at) - 1] !== step);
    return (
      <>
        {area(run)}
        {named && <span class="media-area muted number">step {formatCount(BigInt(step))}</span>}
      </>
    );
  };
  return (
    <CardFrame
      card={card}
      expanded={expanded}
      actions={(zoom.x || zoom.y) && <Button icon={Scan} title="Fit to the data" pressed onClick={() => setZoom({})} />}
    >
      {data && runs.length > 0 ? (
        <Plot
          label={card.title}
          busy={loading}
          draw={(size, colors) => prScene(drawn, zoom, hovered, size, colors)}
          inputs={[data, runs, zoom, hovered, drawn.map(({ color }) => color).join()]}
          onZoom={(change) => setZoom(change ? { x: change.x ?? zoom.x, y: change.y ?? zoom.y } : {})}
        />
      ) : (
        <Pending error={error} empty={runs.length === 0} />
      )}
      {damaged && (
        <Notice tone="bad">
          {damaged[0]}: {sentence(damaged[1].problem ?? "")}
        </Notice>
      )}
      {expanded ? (
        <RunSliders
          card={card}
          runs={runs}
          note={area}
          stepOf={(run) => own(runAt, run.name) ?? at}
          onChoose={(run, step) => setRunAt({ ...runAt, [run.name]: step })}
        />
      ) : (
        <Legend runs={runs} note={note} />
      )}
      <StepBar card={card} steps={steps} />
    </CardFrame>
  );
}
