// Lays out the boxes of one scope, top to bottom. This runs in the worker.

import { Graph, layout } from "@dagrejs/dagre";
import type { Point, Size } from "./types";

export interface FlowRequest {
  /** Each box comes after those that feed it, cycles aside. */
  boxes: Size[];
  edges: [from: number, to: number][];
  /** An edge leaves by the bottom, so nothing may be put below the flow. */
  hasExit: boolean;
}

export interface Flow {
  height: number;
  centres: Point[];
  /** For each edge, the points between its ends that keep it clear of boxes. */
  routes: Point[][];
}

// dagre's time grows with the rows that edges cross. Past this many, the longest edges are drawn straight.
const ROUTED_ROWS = 700;

function worthRouting({ boxes, edges }: FlowRequest): Set<number> {
  const depths = boxes.map(() => 0);
  for (const [from, to] of edges.toSorted((a, b) => a[0] - b[0])) {
    if (from < to) depths[to] = Math.max(depths[to], depths[from] + 1);
  }
  const spans = edges.map(([from, to], index) => ({
    index,
    rows: Math.abs(depths[to] - depths[from]) || 1,
    isLoop: from === to,
  }));
  const routed = new Set<number>();
  let budget = ROUTED_ROWS;
  for (const { index, rows, isLoop } of spans.sort((a, b) => a.rows - b.rows)) {
    budget -= rows;
    if (budget >= 0 && !isLoop) routed.add(index);
  }
  return routed;
}

const GAP = 26;

/** Packs boxes without edges into rows below `top`, where dagre would put them all in one. */
function packLoose(boxes: Size[], loose: number[], centres: Point[], top: number): void {
  const area = loose.reduce((sum, i) => sum + (boxes[i].width + GAP) * (boxes[i].height + GAP), 0);
  const rows = [{ members: [] as number[], width: -GAP, height: 0 }];
  for (const i of loose) {
    if (rows[rows.length - 1].width > Math.max(360, Math.sqrt(area)))
      rows.push({ members: [], width: -GAP, height: 0 });
    const row = rows[rows.length - 1];
    row.members.push(i);
    row.width += boxes[i].width + GAP;
    row.height = Math.max(row.height, boxes[i].height);
  }
  const placed = centres.filter(Boolean);
  const middle = placed.reduce((sum, { x }) => sum + x / placed.length, 0);
  const widest = Math.max(...rows.map(({ width }) => width));
  let y = top;
  for (const { members, height } of rows) {
    let x = middle - widest / 2;
    for (const i of members) {
      centres[i] = { x: x + boxes[i].width / 2, y: y + height / 2 };
      x += boxes[i].width + GAP;
    }
    y += height + GAP / 2;
  }
}

export function layOutFlow(request: FlowRequest): Flow {
  const { boxes, edges } = request;
  const linked = request.hasExit ? [...boxes.keys()] : [...new Set(edges.flat())].sort((a, b) => a - b);
  const routed = worthRouting(request);
  const graph = new Graph();
  graph.setGraph({ ranksep: 34, nodesep: GAP, edgesep: 22 });
  for (const index of linked) graph.setNode(`n${index}`, { ...boxes[index] });
  for (const [index, [from, to]] of edges.entries()) {
    if (routed.has(index)) graph.setEdge(`n${from}`, `n${to}`, {});
  }
  if (linked.length) layout(graph);

  const centres: Point[] = [];
  for (const index of linked) centres[index] = { x: graph.node(`n${index}`).x, y: graph.node(`n${index}`).y };
  const bottom = (indexes: number[]) => Math.max(0, ...indexes.map((i) => centres[i].y + boxes[i].height / 2));
  packLoose(
    boxes,
    [...boxes.keys()].filter((index) => !centres[index]),
    centres,
    linked.length && bottom(linked) + GAP,
  );

  const rowHeights = new Map<number, number>();
  for (const [index, { y }] of centres.entries()) {
    rowHeights.set(y, Math.max(rowHeights.get(y) ?? 0, boxes[index].height));
  }
  // An edge runs straight through each row, and bends only in the gaps between rows.
  const routes = edges.map(([from, to], index) => {
    const [start, end] = [centres[from], centres[to]];
    if (from === to) return [];
    const down = end.y >= start.y ? 1 : -1;
    const edgeOfRow = ({ x, y }: Point, side: number) => ({ x, y: y + (side * down * (rowHeights.get(y) ?? 0)) / 2 });
    const bends: Point[] = routed.has(index) ? graph.edge(`n${from}`, `n${to}`).points.slice(1, -1) : [];
    const crossings = bends.filter(({ y }) => rowHeights.has(y));
    return [edgeOfRow(start, 1), ...crossings.flatMap((p) => [edgeOfRow(p, -1), edgeOfRow(p, 1)]), edgeOfRow(end, -1)];
  });

  return { height: bottom([...boxes.keys()]), centres, routes };
}
