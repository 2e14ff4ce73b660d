// Lays out the boxes of one scope, top to bottom. This runs in the worker.

import { Graph, layout } from "@dagrejs/dagre";
import type { Point, Size } from "./types";

export interface FlowRequest {
  /** Each box comes after those that feed it, cycles aside. */
  boxes: Size[];
  edges: [from: number, to: number][];
}

export interface Flow extends Size {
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

export function layOutFlow(request: FlowRequest): Flow {
  if (request.boxes.length === 0) return { width: 0, height: 0, centres: [], routes: [] };
  const graph = new Graph();
  graph.setGraph({ ranksep: 34, nodesep: 26, edgesep: 22 });
  for (const [index, size] of request.boxes.entries()) graph.setNode(`n${index}`, { ...size });
  const routed = worthRouting(request);
  for (const [index, [from, to]] of request.edges.entries()) {
    if (routed.has(index)) graph.setEdge(`n${from}`, `n${to}`, {});
  }
  layout(graph);

  const centres: Point[] = request.boxes.map((_, index) => {
    const { x, y } = graph.node(`n${index}`);
    return { x, y };
  });
  const rowHeights = new Map<number, number>();
  for (const [index, { y }] of centres.entries()) {
    rowHeights.set(y, Math.max(rowHeights.get(y) ?? 0, request.boxes[index].height));
  }
  // An edge runs straight through each row, and bends only in the gaps between rows.
  const routes = request.edges.map(([from, to], index) => {
    const [start, end] = [centres[from], centres[to]];
    if (from === to) return [];
    const down = end.y >= start.y ? 1 : -1;
    const edgeOfRow = ({ x, y }: Point, side: number) => ({ x, y: y + (side * down * (rowHeights.get(y) ?? 0)) / 2 });
    const bends: Point[] = routed.has(index) ? graph.edge(`n${from}`, `n${to}`).points.slice(1, -1) : [];
    const crossings = bends.filter(({ y }) => rowHeights.has(y));
    return [edgeOfRow(start, 1), ...crossings.flatMap((p) => [edgeOfRow(p, -1), edgeOfRow(p, 1)]), edgeOfRow(end, -1)];
  });

  const spans = [
    ...centres.map(({ x }, index) => [x, request.boxes[index].width / 2] as const),
    ...routes.flat().map(({ x }) => [x, 0] as const),
  ];
  const left = Math.min(...spans.map(([x, half]) => x - half));
  const width = Math.max(...spans.map(([x, half]) => x + half)) - left;
  for (const point of [...centres, ...routes.flat()]) point.x -= left;
  return { width, height: Math.max(...[...rowHeights].map(([y, height]) => y + height / 2)), centres, routes };
}
