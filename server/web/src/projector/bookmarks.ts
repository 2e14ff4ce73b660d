// Bookmarks are read and written in TensorBoard's format. What that cannot hold goes under "tbgo".

import { batch, type Signal } from "@preact/signals";
import { currentView, openView } from "../core/view";
import type { LoadedEmbedding } from "../core/wire";
import { type Camera, HOME } from "./camera";
import { camera, focus, isolated, picked, savedCloud, select, settings } from "./settings";
import type { Cloud } from "./types";

export interface Bookmark {
  label?: string;
  dataSetDimensions?: number[];
  selectedProjection?: string;
  selectedPoints?: number[];
  filteredPoints?: number[];
  /** Each row's coordinates, under keys such as "tsne-0". */
  projections?: (Record<string, number> | null)[];
  tbgo?: { view?: Record<string, string>; camera?: Camera };
  [tensorBoardSetting: string]: unknown;
}

/** As many as the server loads. */
const MAX_POINTS = 250_000;
const PREFIX = "projector.";
/** These say which embedding is shown, which is not a bookmark's business. */
const PLACE_KEYS = ["run", "name", "step"].map((key) => PREFIX + key);
const isBookmarked = (key: string) => key.startsWith(PREFIX) && !PLACE_KEYS.includes(key);

/** TensorBoard's names for settings, beside their keys in the URL. */
const SHARED: [theirs: string, key: string, setting: Signal<unknown>][] = [
  ["selectedProjection", "method", settings.method],
  ["tSNEPerplexity", "perplexity", settings.perplexity],
  ["umapNeighbors", "umapNeighbours", settings.umapNeighbours],
  ["umapMinDist", "minDistance", settings.minDistance],
  ["selectedColorOptionName", "color", settings.colourBy],
  ["selectedLabelOption", "label", settings.labelBy],
];
const ENDS = ["customXLeftText", "customXRightText", "customYDownText", "customYUpText"];

export function parseBookmarks(text: string): Bookmark[] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    throw new Error("The bookmarks file is not JSON.");
  }
  if (!Array.isArray(parsed) || parsed.some((item) => typeof item !== "object" || !item)) {
    throw new Error("The bookmarks file is not a list of saved views.");
  }
  return parsed;
}

export function capture(label: string, dataset: LoadedEmbedding, cloud?: Cloud): Bookmark {
  const [method, dims] = [settings.method.value, Number(settings.dims.value)];
  const projections: Record<string, number>[] = [];
  if (cloud && (method === "tsne" || method === "umap")) {
    for (let row = 0; row < dataset.points; row++) projections.push({});
    for (const [i, row] of [...cloud.rows].entries()) {
      for (let axis = 0; axis < dims; axis++)
        projections[row][`${method}-${axis}`] = Number(cloud.positions[3 * i + axis].toPrecision(6));
    }
  }
  return {
    label,
    dataSetDimensions: [dataset.points, dataset.dims],
    ...Object.fromEntries(SHARED.map(([theirs, , setting]) => [theirs, setting.value])),
    ...Object.fromEntries(ENDS.map((theirs, index) => [theirs, settings.ends.value[index]])),
    pcaComponentDimensions: settings.components.value.slice(0, dims),
    tSNEis3d: dims === 3,
    umapIs3d: dims === 3,
    selectedPoints: focus.value >= 0 ? [focus.value] : [...picked.value],
    filteredPoints: isolated.value.length ? [...isolated.value] : undefined,
    projections,
    tbgo: {
      view: Object.fromEntries(Object.entries(currentView()).filter(([key]) => isBookmarked(key))),
      camera: camera.value,
    },
  };
}

const listOf = <T>(value: T[] | undefined): T[] => (Array.isArray(value) ? value : []);

/** Spells a TensorBoard bookmark as URL settings, which check their own values. */
function viewOf(bookmark: Bookmark): Record<string, string> {
  const components = listOf(bookmark.pcaComponentDimensions as number[]);
  const solid = { pca: components.length === 3, tsne: bookmark.tSNEis3d, umap: bookmark.umapIs3d }[
    String(bookmark.selectedProjection)
  ];
  return {
    ...Object.fromEntries(SHARED.map(([theirs, key]) => [PREFIX + key, String(bookmark[theirs] ?? "")])),
    [`${PREFIX}dims`]: solid ? "3" : "2",
    [`${PREFIX}components`]: JSON.stringify([0, 1, 2].map((axis) => components[axis] ?? axis)),
    [`${PREFIX}ends`]: JSON.stringify(ENDS.map((theirs) => bookmark[theirs] ?? "")),
  };
}

function cloudOf(bookmark: Bookmark, points: number): Cloud | null {
  const [rows, positions]: number[][] = [[], []];
  const shown = new Set(listOf(bookmark.filteredPoints));
  for (const [row, place] of listOf(bookmark.projections).slice(0, points).entries()) {
    const [x, y, z = 0] = [0, 1, 2].map((axis) => place?.[`${bookmark.selectedProjection}-${axis}`] ?? undefined);
    if (![x, y, z].every(Number.isFinite) || (shown.size && !shown.has(row))) continue;
    rows.push(row);
    positions.push(Number(x), Number(y), z);
  }
  return rows.length ? { rows, positions: Float32Array.from(positions) } : null;
}

export function restore(bookmark: Bookmark, { points }: LoadedEmbedding): void {
  const [madeFor = points] = listOf(bookmark.dataSetDimensions);
  if (madeFor !== points) throw new Error(`This bookmark is for ${madeFor} points, and the embedding has ${points}.`);
  const rowsOf = (rows?: number[]) =>
    [...new Set(listOf(rows))].filter((row) => Number.isInteger(row) && row >= 0 && row < points);
  const saved = Object.entries(bookmark.tbgo?.view ?? viewOf(bookmark)).filter(
    ([key, value]) => isBookmarked(key) && typeof value === "string",
  );
  const eye = { ...HOME, ...bookmark.tbgo?.camera };
  openView(Object.fromEntries([...Object.entries(currentView()).filter(([key]) => !isBookmarked(key)), ...saved]));
  batch(() => {
    select(rowsOf(bookmark.selectedPoints));
    isolated.value = rowsOf(bookmark.filteredPoints);
    savedCloud.value = cloudOf(bookmark, points);
    camera.value = Object.values(eye).every(Number.isFinite) && eye.zoom > 0 ? eye : HOME;
  });
}

/** A bookmark as it is stored: a layout is one list of row, x, y and z for each point that has a place. */
export function packed({ projections, ...bookmark }: Bookmark): Bookmark {
  const cloud = cloudOf({ ...bookmark, projections }, Infinity);
  const place = (index: number) => [...(cloud?.positions.subarray(3 * index, 3 * index + 3) ?? [])];
  const layout = [...(cloud?.rows ?? [])].flatMap((row, index) => [
    row,
    ...place(index).map((at) => Number(at.toPrecision(6))),
  ]);
  return { ...bookmark, layout };
}

export function unpacked({ layout, ...bookmark }: Bookmark): Bookmark {
  const [numbers, places] = [listOf(layout as number[]), new Map<number, Record<string, number>>()];
  for (let at = 0; at + 3 < numbers.length; at += 4) {
    const axes = [0, 1, 2].map((axis) => [`${bookmark.selectedProjection}-${axis}`, numbers[at + 1 + axis]]);
    places.set(numbers[at], Object.fromEntries(axes));
  }
  const [points = 0] = places.size ? listOf(bookmark.dataSetDimensions) : [];
  const length = places.size ? Math.min(Math.max(points, numbers[numbers.length - 4] + 1), MAX_POINTS) : 0;
  return { ...bookmark, projections: Array.from({ length }, (_, row) => places.get(row) ?? {}) };
}
