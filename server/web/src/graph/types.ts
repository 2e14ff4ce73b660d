// What the graph.* methods take and return; internal/analysis/graph/view.go and inspect.go describe the fields.

export interface Source {
  kind: string;
  tag: string;
}

export interface Logged extends Source {
  run: string;
  profiles: Source[];
  revision: string;
}

export type GraphRef = (Source & { run: string; revision: string; profile?: Source }) | { opened: string };

export interface GraphNode {
  id: number;
  kind: "op" | "scope" | "series" | "group";
  label: string;
  op?: string;
  count: number;
  aside?: string;
  structure: number;
  devices?: string[];
  clusters?: string[];
  micros?: number;
  bytes?: number;
}

/** Stands in a link for whatever lies outside the scope. */
export const BORDER = -1;

export interface Link {
  from: number;
  to: number;
  tensors: number;
  shape?: string;
  elements: number;
}

export interface Scope {
  id: number;
  nodes: GraphNode[];
  links: Link[];
}

export interface Overview {
  ops: number;
  notes: string[];
  devices: string[];
  clusters: string[];
  profiled: boolean;
  scopes: Scope[];
}

export interface Place {
  id: number;
  name: string;
  op?: string;
  ancestors: number[];
}

export interface Peer extends Place {
  shape?: string;
  value?: string;
  control?: boolean;
}

export interface Listed<T> {
  list: T[];
  total: number;
}

export interface Details extends GraphNode, Place {
  attrs: { key: string; value: string }[];
  shapes: string[];
  calls: Place[];
  inputs: Listed<Peer>;
  outputs: Listed<Peer>;
}

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;
