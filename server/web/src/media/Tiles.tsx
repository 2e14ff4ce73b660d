// Runs and samples side by side in a card. Only the tiles in view exist, so thousands of runs cost no more than a few.
import { bisectRight, cumsum } from "d3-array";
import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { Swatch } from "../components/controls";
import { EmptyState, Loading, Notice } from "../components/layout";
import { px, useSize } from "../core/hooks";
import { own } from "../core/view";
import { runColor } from "../runs/groups";
import type { ShownRun } from "../runs/model";
import { hoveredRun } from "../runs/selection";
import { sentence } from "./data";
import { GAP, type TileRules, tile } from "./tiling";

export interface Place {
  run: ShownRun;
  sample: number;
  /** How many samples the run has. */
  samples: number;
  index: number;
}

/** Runs are asked for in blocks, so that a little scrolling asks for nothing new. */
const RUN_BLOCK = 8;

export function useTiles(runs: readonly ShownRun[], rules: TileRules, samples?: Record<string, number>) {
  const ref = useRef<HTMLDivElement>(null);
  const room = useSize(ref);
  const [topRow, setTopRow] = useState(0);
  const ends = useMemo(() => cumsum(runs, (run) => own(samples, run.name) || 1), [runs, samples]);
  const count = ends.at(-1) ?? 0;
  const runAt = (index: number) => bisectRight(ends, index);
  const placeOf = (index: number): Place => {
    const at = runAt(index);
    const start = ends[at - 1] ?? 0;
    return { run: runs[at], sample: index - start, samples: ends[at] - start, index };
  };
  const tiling = tile(count, room, { ...rules, group: ends[0] });
  const rows = Math.ceil(room.height / (tiling.height + GAP)) + 1;
  const firstRow = Math.max(0, Math.min(topRow, Math.ceil(count / tiling.columns) - rows));
  const from = firstRow * tiling.columns;
  const to = room.width ? Math.min(count, from + rows * tiling.columns) : from;
  const [first, last] = [runAt(from), runAt(to - 1)];
  return {
    ref,
    tiling,
    count,
    placeOf,
    /** Where a run's sample is now, which changes as others arrive. */
    find(name: string, sample: number): Place | undefined {
      const at = runs.findIndex((run) => run.name === name);
      const index = (ends[at - 1] ?? 0) + sample;
      return at >= 0 && index < ends[at] ? placeOf(index) : undefined;
    },
    places: Array.from({ length: to - from }, (_, offset) => placeOf(from + offset)),
    runsInView: to > from ? runs.slice(first - (first % RUN_BLOCK), last - (last % RUN_BLOCK) + RUN_BLOCK) : [],
    onScroll: () => setTopRow(Math.floor((ref.current?.scrollTop ?? 0) / (tiling.height + GAP))),
  };
}

export type TileGrid = ReturnType<typeof useTiles>;

interface TilesProps {
  grid: TileGrid;
  error?: string;
  ready?: boolean;
  children: (place: Place) => ComponentChildren;
}

export function Tiles({ grid, error, ready = true, children }: TilesProps) {
  const { columns, width, height } = grid.tiling;
  const shown = ready && !error && grid.count > 0;
  return (
    <div ref={grid.ref} class="media-tiles" onScroll={grid.onScroll}>
      {shown ? (
        <div style={px({ height: Math.ceil(grid.count / columns) * (height + GAP) - GAP })}>
          {grid.places.map((place) => {
            const [column, row] = [place.index % columns, Math.floor(place.index / columns)];
            return (
              <figure
                key={`${place.sample} ${place.run.name}`}
                class="media-tile"
                style={px({ left: column * (width + GAP), top: row * (height + GAP), width, height })}
              >
                {children(place)}
              </figure>
            );
          })}
        </div>
      ) : (
        <Pending error={error} empty={grid.count === 0} />
      )}
    </div>
  );
}

/** Stands in for a card's content. */
export function Pending({ error, empty }: { error?: string; empty?: boolean }) {
  if (empty) return <EmptyState title="Nothing to show">Select a run that has this tag.</EmptyState>;
  return error ? <Fault cause={error} /> : <Loading />;
}

export function Fault({ cause }: { cause: string }) {
  return (
    <div class="media-fault">
      <Notice tone="bad">{sentence(cause)}</Notice>
    </div>
  );
}

export function RunName({ run, detail }: { run: ShownRun; detail?: string }) {
  return (
    <span
      class={hoveredRun.value === run.name ? "media-run row hovered" : "media-run row"}
      title={detail ? `${run.fullTitle}\n${detail}` : run.fullTitle}
      onPointerEnter={() => (hoveredRun.value = run.name)}
      onPointerLeave={() => (hoveredRun.value = null)}
    >
      <Swatch color={runColor(run.name)} />
      <span class="ellipsis">
        <bdi>{run.title}</bdi>
      </span>
    </span>
  );
}

export function Caption({ run, title, children }: { run: ShownRun; title?: string; children?: ComponentChildren }) {
  return (
    <figcaption class="media-caption row" title={title}>
      <RunName run={run} detail={title} />
      {children}
    </figcaption>
  );
}
