import type { ComponentChildren } from "preact";
import type { CardSpec } from "../cards/cards";
import { Slider } from "../components/controls";
import { formatCount, formatDuration, formatTime } from "../core/format";
import { own } from "../core/view";
import type { ShownRun } from "../runs/model";
import { countUpTo, useRunsQuery } from "./data";
import { RunName } from "./Tiles";

const MOST_RUNS = 64;

interface RunSlidersProps {
  card: CardSpec;
  runs: readonly ShownRun[];
  note(run: ShownRun): ComponentChildren;
  stepOf(run: ShownRun): number | null;
  onChoose(run: ShownRun, step: number): void;
}

/** A legend in which each run has its own step, so that runs can be compared at their best. */
export function RunSliders({ card, runs, note, stepOf, onChoose }: RunSlidersProps) {
  const listed = runs.slice(0, MOST_RUNS);
  const { data } = useRunsQuery("media.list", card, listed);
  return (
    <ul class="media-sliders number">
      {listed.map((run) => {
        const list = own(data, run.name);
        if (!list?.steps.length) return null;
        const steps = [...new Set(list.steps)];
        const index = countUpTo(list.steps, stepOf(run)) - 1;
        const wall = Number(list.walls[index]);
        return (
          <li key={run.name}>
            <RunName run={run} />
            {note(run)}
            <Slider
              bare
              label={`Step of ${run.title}`}
              value={Math.max(steps.indexOf(list.steps[index]), 0)}
              max={steps.length - 1}
              onChange={(to) => onChoose(run, Number(steps[to]))}
            />
            <output class="ellipsis muted">
              {index >= 0 &&
                `Step ${formatCount(BigInt(list.steps[index]))} · ${formatTime(wall)} · +${formatDuration(wall - Number(list.walls[0]))}`}
            </output>
          </li>
        );
      })}
      {runs.length > MOST_RUNS && <li class="muted">{formatCount(runs.length - MOST_RUNS)} more</li>}
    </ul>
  );
}
