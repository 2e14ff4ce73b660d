import { formatBytes, formatDuration } from "../core/format";
import { categoryColor, PALETTE_SIZE } from "../core/palette";
import type { GraphNode, GraphOverview } from "../core/wire";
import type { Box } from "./picture";
import type { colourBy } from "./settings";

export type ColourBy = typeof colourBy.value;

export const HEAT = "#e8590c";

/** A hue, and how strongly, from 0 to 1, it tints a box. */
export interface Tint {
  hue: string;
  strength: number;
}

export interface Colouring {
  tintOf(node: GraphNode): Tint | undefined;
  categories?: [name: string, hue: string][];
  /** The label of a heat scale's upper end. */
  hottest?: string;
  /** A figure to show on each box. */
  figureOf?(node: GraphNode): string;
}

export const formatMicros = (micros: number) => formatDuration(micros / 1e6);

function byCategory(names: string[], namesOf: (node: GraphNode) => string[] | undefined): Colouring {
  return {
    categories: names.map((name, index) => [name, categoryColor(index)]),
    tintOf(node) {
      const [commonest] = namesOf(node) ?? [];
      return commonest === undefined ? undefined : { hue: categoryColor(names.indexOf(commonest)), strength: 0.2 };
    },
  };
}

function byHeat(
  boxes: Box[],
  costOf: (node: GraphNode) => number | undefined,
  format: (n: number) => string,
): Colouring {
  const most = boxes.reduce((most, { node, open }) => Math.max(most, open ? 0 : (costOf(node) ?? 0)), 0);
  return {
    hottest: format(most),
    tintOf: (node) =>
      costOf(node) ? { hue: HEAT, strength: 0.05 + 0.55 * Math.min(1, (costOf(node) ?? 0) / most) } : undefined,
    figureOf: (node) => (costOf(node) ? format(costOf(node) ?? 0) : ""),
  };
}

/** Colours stay with their structures as more scopes open. */
function byStructure(boxes: Box[], hues: Map<number, number>): Colouring {
  const isTinted = (node: GraphNode) => !node.aside && node.op !== "prim::GetAttr" && node.op !== "IO Node";
  for (const { node } of boxes) if (isTinted(node) && !hues.has(node.structure)) hues.set(node.structure, hues.size);
  return {
    tintOf: (node) =>
      isTinted(node)
        ? { hue: categoryColor((hues.get(node.structure) ?? 0) % PALETTE_SIZE), strength: 0.15 }
        : undefined,
  };
}

export function colouring(by: ColourBy, overview: GraphOverview, boxes: Box[], hues: Map<number, number>): Colouring {
  switch (by) {
    case "structure":
      return byStructure(boxes, hues);
    case "device":
      return byCategory(overview.devices, (node) => node.devices);
    case "cluster":
      return byCategory(overview.clusters, (node) => node.clusters);
    case "time":
      return byHeat(boxes, (node) => node.micros, formatMicros);
    case "memory":
      return byHeat(boxes, (node) => node.bytes, formatBytes);
    case "none":
      return { tintOf: () => undefined };
  }
}

/** Blends two "#rgb" or "#rrggbb" colours. A downloaded SVG cannot count on color-mix(). */
export function mix(from: string, to: string, share: number): string {
  const channels = (hex: string) =>
    (hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex).match(/\w\w/g)?.map((pair) => Number.parseInt(pair, 16)) ??
    [];
  const target = channels(to);
  return `rgb(${channels(from).map((value, i) => Math.round(value + (target[i] - value) * share))})`;
}
