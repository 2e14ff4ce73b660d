import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { call, messageOf, reconnections } from "../core/rpc";
import type { LoadedEmbedding, SheetColumn } from "../core/wire";
import { classesOf, search } from "./columns";
import { savedCloud, settings } from "./settings";
import { type Cloud, decodePositions, type EmbeddingRef, type Progress } from "./types";

export interface Projection {
  cloud?: Cloud;
  /** Set while the cloud is that of earlier settings. */
  loading?: boolean;
  explained?: number[];
  progress?: Progress;
  error?: string;
  /** What the user must do before there is a picture. */
  prompt?: string;
}

/** Steers a t-SNE or UMAP. The server works only while frames are asked for. */
export class Player {
  readonly paused = signal(false);
  readonly restarts = signal(0);
  private jolt = false;
  private wake?: () => void;

  pause(paused: boolean): void {
    this.paused.value = paused;
    if (!paused) this.wake?.();
  }

  perturb(): void {
    this.jolt = true;
    this.pause(false);
  }

  async play(params: object, abort: AbortSignal, show: (projection: Projection) => void): Promise<void> {
    this.paused.value = this.jolt = false;
    const { id: job, rows } = await call("projector.start", params, abort);
    abort.addEventListener("abort", () => {
      this.wake?.();
      call("projector.stop", { job }).catch(() => {}); // the server drops it soon in any case
    });
    const nextFrame = () => {
      const perturb = this.jolt;
      this.jolt = false;
      return call("projector.frame", { job, perturb }, abort);
    };
    while (!abort.aborted) {
      const { positions, ...progress } = await nextFrame();
      show({ progress, cloud: { rows, positions: decodePositions(positions) } });
      while ((this.paused.peek() || (progress.finished && !this.jolt)) && !abort.aborted) {
        await new Promise<void>((wake) => (this.wake = wake));
      }
    }
  }
}

interface Inputs {
  embedding: EmbeddingRef;
  dataset: LoadedEmbedding;
  /** The isolated rows, or none for all. */
  rows: readonly number[];
  label: SheetColumn;
  classes?: SheetColumn;
}

function layoutParams(classes?: SheetColumn) {
  const s = settings;
  const shared = {
    method: s.method.value,
    dims: Number(s.dims.value),
    metric: s.layoutMetric.value,
    seed: s.seed.value,
    sample: s.sample.value,
  };
  if (s.method.value === "umap")
    return { ...shared, neighbours: s.umapNeighbours.value, minDistance: s.minDistance.value };
  return {
    ...shared,
    perplexity: s.perplexity.value,
    learningRate: s.learningRate.value,
    supervision: classes ? s.supervision.value : 0,
  };
}

/** An end that is some point's whole label means those points alone: "1" is not also "10". */
function endRows(label: SheetColumn, end: string): number[] {
  const found = search(label, end);
  const exact = found.filter((row) => label.values[row] === end);
  return exact.length ? exact : found;
}

async function alongAxes(params: object, label: SheetColumn, ends: string[], abort: AbortSignal) {
  const [left, right, bottom, top] = ends.map((end) => endRows(label, end));
  const unmatched = ends.find((end, index) => end && ![left, right, bottom, top][index].length);
  if (unmatched) return { prompt: `No point's ${label.name} matches “${unmatched}”.` };
  if (!(ends[0] || ends[1]) || !(ends[2] || ends[3])) {
    return {
      prompt: `Give each axis a ${label.name}, or a regular expression, at one or both ends. An axis runs between the centroids of the points that match.`,
    };
  }
  const axes = [
    { from: left, to: right },
    { from: bottom, to: top },
  ];
  return { positions: await call("projector.axes", { ...params, axes }, abort) };
}

/** Keeps a picture of the dataset in step with the settings. */
export function useProjection({ embedding, dataset, rows, label, classes }: Inputs, player: Player): Projection {
  const [projection, setProjection] = useState<Projection>({ loading: true });
  const method = settings.method.value;
  const isLayout = method === "tsne" || method === "umap";
  const saved = isLayout ? savedCloud.value : null;
  const supervising = method === "tsne" && settings.supervision.value > 0 ? classes : undefined;
  const own = isLayout
    ? layoutParams(supervising)
    : method === "pca"
      ? { components: settings.components.value }
      : { ends: settings.ends.value };
  const params = { ...embedding, spherize: settings.spherize.value, ...own };
  const allRows = useMemo(() => Uint32Array.from({ length: dataset.points }, (_, row) => row), [dataset.points]);
  // A finished picture outlives a lost connection; a failed one is tried again.
  const [retries, setRetries] = useState(0);
  useEffect(() => void (projection.error && setRetries(retries + 1)), [reconnections.value]);

  useEffect(() => {
    if (saved) return setProjection({ cloud: saved });
    const running = new AbortController();
    const abort = running.signal;
    const show = (next: Projection) => void (abort.aborted || setProjection(next));
    const cloudOf = (positions: string) => ({
      rows: rows.length ? rows : allRows,
      positions: decodePositions(positions),
    });
    const project = async () => {
      if (isLayout)
        return player.play({ ...params, rows, classes: supervising && classesOf(supervising) }, abort, show);
      if (method === "pca") {
        const { positions, explained } = await call("projector.pca", { ...params, rows }, abort);
        return show({ cloud: cloudOf(positions), explained });
      }
      const { positions, prompt } = await alongAxes({ ...params, rows }, label, settings.ends.value, abort);
      show(positions ? { cloud: cloudOf(positions) } : { prompt });
    };
    setProjection((last) => ({ cloud: last.cloud, explained: last.explained, loading: true }));
    project().catch((error) => show({ error: messageOf(error) }));
    return () => running.abort();
  }, [
    JSON.stringify(params),
    dataset.key,
    rows,
    saved,
    supervising,
    method === "custom" && label,
    player.restarts.value,
    retries,
  ]);
  return projection;
}
