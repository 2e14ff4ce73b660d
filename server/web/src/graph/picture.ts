// Nests the layouts of the open scopes into one picture. Closed scopes cost nothing.

import type { GraphLink, GraphNode, GraphScope } from "../core/wire";
import type { Flow, FlowRequest } from "./flow";
import { BORDER, type Point, type Rect, type Size } from "./types";

export const HEADER = 26;
const BOX_HEIGHT = 38;
const PADDING = 14;
const ASIDE_GAP = 36;
const ASIDE_CAPTION = 20;
const MAX_LABEL = 38;

export interface Box extends Rect {
  node: GraphNode;
  open: boolean;
  aside: boolean;
  title: string;
  subtitle: string;
  /** The box around this one. */
  parent?: Box;
}

export interface Edge {
  key: string;
  link: GraphLink;
  points: Point[];
  /** It touches a box that is set aside, so it is drawn only while an end is selected. */
  quiet: boolean;
  label?: Rect & { text: string };
}

export interface Picture extends Size {
  /** Each box comes before those inside it. */
  boxes: Box[];
  edges: Edge[];
  /** Where each column of boxes that are set aside starts. */
  captions: Point[];
}

export interface PictureInput {
  /** The root and the open scopes. */
  scopes: ReadonlyMap<number, GraphScope>;
  /** Nodes that the user moved out of the flow, or back into it. */
  moved: ReadonlySet<number>;
  measure: (text: string) => number;
  layOut: (request: FlowRequest) => Promise<Flow>;
}

/** A box with its contents, and where edges meet its top and bottom. */
interface Piece extends Size {
  inside?: Picture;
  entry: number;
  exit: number;
}

/** Where a box is lined up with its neighbours: by its edges, not its middle, so that they run straight. */
const axisOf = ({ entry, exit }: Piece) => (entry + exit) / 2;

const shortened = (text: string) =>
  text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL / 2 - 1)}…${text.slice(-MAX_LABEL / 2)}` : text;

function subtitleOf({ op, label, count }: GraphNode): string {
  if (op !== undefined) return op === label ? "" : shortened(op);
  return `${count.toLocaleString("en")} ${count === 1 ? "node" : "nodes"}`;
}

export async function drawPicture(input: PictureInput): Promise<Picture> {
  const root = input.scopes.get(0);
  const empty = { width: 0, height: 0, boxes: [], edges: [], captions: [] };
  return (root && (await openPiece(input, root, 0)).inside) ?? empty;
}

async function pieceOf(input: PictureInput, node: GraphNode): Promise<Piece> {
  const scope = node.kind === "op" ? undefined : input.scopes.get(node.id);
  const text = Math.max(input.measure(shortened(node.label)), 0.88 * input.measure(subtitleOf(node)));
  const width = Math.ceil(Math.max(56, text + (node.kind === "op" ? 24 : 52)));
  if (scope) return openPiece(input, scope, width);
  return { width, height: subtitleOf(node) ? BOX_HEIGHT : 28, entry: width / 2, exit: width / 2 };
}

async function openPiece(input: PictureInput, scope: GraphScope, minWidth: number): Promise<Piece> {
  const isAside = (node: GraphNode) => Boolean(node.aside) !== input.moved.has(node.id);
  const parts = await Promise.all(scope.nodes.map(async (node) => ({ node, ...(await pieceOf(input, node)) })));
  const [shown, aside] = [parts.filter(({ node }) => !isAside(node)), parts.filter(({ node }) => isAside(node))];

  // Edges from and to the outside meet at two points, which are laid out as boxes without size.
  const ids = new Set([BORDER, ...shown.map(({ node }) => node.id)]);
  const links = scope.links.filter(({ from, to }) => ids.has(from) && ids.has(to));
  const [hasEntry, hasExit] = [links.some((l) => l.from === BORDER), links.some((l) => l.to === BORDER)];
  const dot = { width: 0, height: 0 };
  const sizes = [
    ...(hasEntry ? [dot] : []),
    ...shown.map((part) => ({ width: 2 * Math.max(axisOf(part), part.width - axisOf(part)), height: part.height })),
    ...(hasExit ? [dot] : []),
  ];
  const places = new Map(shown.map(({ node }, index) => [node.id, index + Number(hasEntry)]));
  const flow = await input.layOut({
    boxes: sizes,
    hasExit,
    edges: links.map(({ from, to }) => [places.get(from) ?? 0, places.get(to) ?? sizes.length - 1]),
  });

  const leftOf = (part: (typeof parts)[number]) => flow.centres[places.get(part.node.id) ?? 0].x - axisOf(part);
  const reached = [
    ...shown.flatMap((part) => [leftOf(part), leftOf(part) + part.width]),
    ...flow.routes.flat().map(({ x }) => x),
  ];
  const [flowLeft, flowRight] = reached.length ? [Math.min(...reached), Math.max(...reached)] : [0, 0];

  const isRoot = scope.id === 0;
  const [padding, header] = isRoot ? [0, 0] : [PADDING, HEADER];
  const asideWidth = Math.max(0, ...aside.map(({ width }) => width));
  const asideLeft = flowRight + (shown.length && aside.length ? (isRoot ? 2 : 1) * ASIDE_GAP : 0);
  const width = Math.max(minWidth, asideLeft + asideWidth - flowLeft + 2 * padding);
  const left = (width - asideLeft - asideWidth - flowLeft) / 2;
  const dotRow = (index: number) => flow.centres.filter(({ y }) => y === flow.centres.at(index)?.y).length === 1;
  const top = header + (hasEntry && dotRow(0) ? -PADDING : padding);
  const flowBottom = top + flow.height + (hasExit && dotRow(-1) ? -PADDING : padding);

  const inside: Picture = { width, height: 0, boxes: [], edges: [], captions: [] };
  const placed = new Map<number, Box & { entry: number; exit: number }>();
  const place = ({ node, inside: contents, ...piece }: (typeof parts)[number], x: number, y: number) => {
    const box = {
      ...piece,
      node,
      x,
      y,
      open: Boolean(contents),
      aside: isAside(node),
      title: shortened(node.label),
      subtitle: subtitleOf(node),
    };
    placed.set(node.id, box);
    inside.boxes.push(box);
    if (contents) embed(inside, contents, box);
  };
  for (const part of shown) {
    const { y } = flow.centres[places.get(part.node.id) ?? 0];
    place(part, left + leftOf(part), top + y - part.height / 2);
  }
  let asideBottom = header + padding;
  if (aside.length) inside.captions.push({ x: left + asideLeft, y: asideBottom + 10 });
  for (const [index, part] of aside.entries()) {
    asideBottom += index ? 10 : ASIDE_CAPTION;
    place(part, left + asideLeft, asideBottom);
    asideBottom += part.height;
  }
  inside.height = Math.max(flowBottom, asideBottom + padding);

  const borderX = (used: boolean, index: number) => (used ? left + (flow.centres.at(index)?.x ?? 0) : width / 2);
  const [entry, exit] = [borderX(hasEntry, 0), borderX(hasExit, -1)];
  const routes = new Map(links.map((link, index) => [link, flow.routes[index]]));
  const labels: Rect[] = [];
  for (const link of scope.links) {
    const [from, to] = [placed.get(link.from), placed.get(link.to)];
    const route = routes.get(link)?.map(({ x, y }) => ({ x: left + x, y: top + y }));
    const upward = Boolean(from && to && route && to.y + to.height < from.y);
    const start = from ? { x: from.x + from.exit, y: from.y + (upward ? 0 : from.height) } : { x: entry, y: header };
    const end = to ? { x: to.x + to.entry, y: to.y + (upward ? to.height : 0) } : { x: exit, y: inside.height };
    if (upward) [start.x, end.x] = [start.x + 12, end.x + 12]; // beside the edge that comes down
    const points = from && from === to ? loopAround(from) : joined(start, route ?? [], end);
    const text = link.shape ?? (link.tensors > 1 ? `${link.tensors} tensors` : "");
    const label = text && route && from && to ? labelFor(points, text, 0.84 * input.measure(text), labels) : undefined;
    inside.edges.push({ key: `${scope.id} ${link.from} ${link.to}`, link, points, quiet: !route, label });
  }
  return { width, height: inside.height, inside, entry, exit };
}

function joined(start: Point, route: Point[], end: Point): Point[] {
  const [first, last] = [route[0], route.at(-1)];
  if (!first || !last) return [start, end];
  const within = (y: number) => Math.min(Math.max(y, Math.min(start.y, end.y)), Math.max(start.y, end.y));
  return [start, { x: start.x, y: within(first.y) }, ...route.slice(1, -1), { x: end.x, y: within(last.y) }, end];
}

/** Finds room beside the first gap that an edge crosses, or the last; a label with none is left out. */
function labelFor(points: Point[], text: string, width: number, taken: Rect[]): Edge["label"] {
  const height = 11;
  for (const at of points.length > 2 ? [1, points.length - 3] : [0]) {
    const [above, below] = [points[at], points[at + 1]];
    const lean = Math.abs(below.x - above.x) > 12 ? Math.sign(below.x - above.x) : 0;
    const x = (above.x + below.x) / 2 + (lean < 0 ? -7 - width : 7);
    const label = { text, width, height, x, y: (above.y + below.y) / 2 - (lean ? 13 : 8) };
    const covers = (other: Rect) =>
      Math.abs(other.y - label.y) < height && x < other.x + other.width + 4 && other.x < x + width + 4;
    if (!taken.some(covers)) {
      taken.push(label);
      return label;
    }
  }
}

function loopAround({ x, y, width, height }: Rect): Point[] {
  const [near, far] = [x + width - 12, x + width + 10];
  return [
    { x: near, y: y + height },
    { x: far, y: y + height + 8 },
    { x: far, y: y - 14 },
    { x: near, y: y - 8 },
    { x: near, y },
  ];
}

function embed(outer: Picture, inner: Picture, box: Box): void {
  for (const point of [
    ...inner.boxes,
    ...inner.captions,
    ...inner.edges.flatMap(({ points, label }) => (label ? [...points, label] : points)),
  ]) {
    point.x += box.x;
    point.y += box.y;
  }
  for (const child of inner.boxes) {
    child.parent ??= box;
    outer.boxes.push(child);
  }
  outer.edges = outer.edges.concat(inner.edges);
  outer.captions.push(...inner.captions);
}

/** An SVG path that leaves and reaches each point vertically. */
export function pathThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      if (!before) return `M${x},${y}`;
      if (before.x === x) return before.y === y ? "" : `V${y}`;
      const middle = (before.y + y) / 2;
      return `C${before.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join("");
}
