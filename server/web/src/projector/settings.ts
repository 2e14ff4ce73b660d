import { batch, signal } from "@preact/signals";
import { viewChoice, viewSetting } from "../core/view";
import { HOME } from "./camera";
import type { Cloud } from "./types";

const within = (low: number, high: number) => (value: number) => value >= low && value <= high;
const whole = (low: number, high: number) => (value: number) => Number.isInteger(value) && within(low, high)(value);

/** Which values each numeric setting takes. */
export const VALID = {
  perplexity: within(1, 200),
  learningRate: within(0, 1e5),
  supervision: within(0, 1),
  umapNeighbours: whole(2, 200),
  minDistance: within(0, 1),
  sample: whole(4, 100_000),
  seed: whole(0, 2 ** 32),
  neighbours: whole(1, 1000),
};

const numeric = (name: keyof typeof VALID, fallback: number) => viewSetting(`projector.${name}`, fallback, VALID[name]);

export const run = viewSetting<string>("projector.run", "");
export const title = viewSetting<string>("projector.name", "");
/** "" for the newest. */
export const step = viewSetting<string>("projector.step", "");

/** What a bookmark keeps, besides the camera and the points. */
export const settings = {
  method: viewChoice("projector.method", ["pca", "tsne", "umap", "custom"]),
  dims: viewChoice("projector.dims", ["2", "3"]),
  spherize: viewSetting<boolean>("projector.spherize", false),
  components: viewSetting("projector.components", [0, 1, 2], (c) => c.length === 3 && c.every(whole(0, 9))),
  perplexity: numeric("perplexity", 30),
  learningRate: numeric("learningRate", 0),
  supervision: numeric("supervision", 0),
  umapNeighbours: numeric("umapNeighbours", 15),
  minDistance: numeric("minDistance", 0.1),
  sample: numeric("sample", 10_000),
  seed: numeric("seed", 0),
  layoutMetric: viewChoice("projector.layoutMetric", ["euclidean", "cosine"]),
  /** Searches for the left, right, bottom and top of a custom projection. */
  ends: viewSetting("projector.ends", ["", "", "", ""], (e) => e.length === 4 && e.every((s) => typeof s === "string")),
  /** A column's name; "" picks one, and "-" is none. */
  colourBy: viewSetting<string>("projector.color", ""),
  labelBy: viewSetting<string>("projector.label", ""),
  sprites: viewSetting<boolean>("projector.sprites", true),
  labels: viewSetting<boolean>("projector.labels", false),
  metric: viewChoice("projector.metric", ["cosine", "euclidean"]),
  neighbours: numeric("neighbours", 100),
};

export const query = viewSetting<string>("projector.search", "");
/** The row whose neighbours are shown, or -1. */
export const focus = viewSetting<number>("projector.point", -1, whole(-1, Infinity));
/** Rows picked as a group. */
export const picked = signal<readonly number[]>([]);
/** The only rows to project; empty for all. */
export const isolated = signal<readonly number[]>([]);
export const camera = signal(HOME);
export const hovered = signal(-1);
/** A bookmark's t-SNE or UMAP, shown in place of a new one. */
export const savedCloud = signal<Cloud | null>(null);
export const openedFiles = signal<{ key: string; name: string } | null>(null);

export function select(rows: readonly number[]): void {
  batch(() => {
    focus.value = rows.length === 1 ? rows[0] : -1;
    picked.value = rows.length === 1 ? [] : rows;
  });
}

/** Changes what is projected, or how. */
export function reproject(change: () => void): void {
  batch(() => {
    savedCloud.value = null;
    camera.value = { ...camera.value, zoom: 1, panX: 0, panY: 0 };
    change();
  });
}

export function forgetRows(): void {
  batch(() => {
    isolated.value = [];
    select([]);
  });
}

/** Changes the embedding, and forgets the rows of the last one. */
export function switchEmbedding(change: () => void): void {
  reproject(() => {
    openedFiles.value = null;
    step.value = query.value = "";
    forgetRows();
    change();
  });
}
