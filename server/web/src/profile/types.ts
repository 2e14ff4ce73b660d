// What the profile.* methods answer. "Ms" fields are milliseconds; start, end and time are nanoseconds.

/** Names what to show. The version makes a request new when the files change. */
export type Target = { capture: string; host: string; version: string };

export type CaptureList = { captures: { name: string; path: string; hosts: number }[]; explanations: string[] };

export type CaptureState = {
  ready: boolean;
  progress: number;
  bytes: number;
  version: string;
  hosts: string[];
  timeline: boolean;
  operations: boolean;
  kernels: boolean;
  memory: boolean;
};

export type Step = { name: string; start: number; end: number; causes: number[] };

export type Summary = {
  events: number;
  durationMs: number;
  stepCount: number;
  meanStepMs: number | null;
  deviationMs: number;
  inputPercent: number | null;
  verdict: string;
  mean: number[];
  stepSource: "none" | "markers" | "inferred" | "saved";
  stepNote: string;
};

export type Operation = {
  side: string;
  type: string;
  name: string;
  shapes: string;
  count: number;
  totalMs: number;
  selfMs: number;
};

export type Host = {
  name: string;
  steps: number;
  stepMs: number;
  computeMs: number;
  inputMs: number;
  communicationMs: number;
  straggler: boolean;
  causes: number[];
};

export type Stage = {
  path: string;
  name: string;
  depth: number;
  calls: number;
  totalMs: number;
  selfMs: number;
  blockingMs: number;
  bottleneck: boolean;
};

export type Advice = { finding: string; remedy: string; view: string };

export type Overview = Summary & {
  headline: string;
  format: string;
  causes: string[];
  steps: Step[];
  devices: { name: string; model: string; busyPercent: number }[];
  top: Operation[];
  advice: Advice[];
  hosts: Host[];
  pipeline: {
    hostSplit: { name: string; ms: number }[];
    stages: Stage[];
    loaders: { name: string; workers: boolean; calls: number; totalMs: number; maxMs: number }[];
  };
  repairs: { what: string; count: number }[];
  notes: string[];
};

/** The head of a ranked list, and how long the whole list is. */
export type Rows<T> = { rows: T[]; total: number };

/** Its numbers are -1 where unknown. */
export type Kernel = {
  name: string;
  op: string;
  grid: string;
  block: string;
  registers: number;
  sharedBytes: number;
  occupancy: number;
  tensorCores: boolean;
  count: number;
  totalMs: number;
  minMs: number;
  maxMs: number;
};

export type Allocation = { op: string; shapes: string; count: number; bytes: number };

export type Allocator = {
  name: string;
  peakBytes: number;
  peakTime: number;
  relative: boolean;
  events: number;
  curve: { time: number; inUse: number; reserved: number }[];
  atPeak: Allocation[];
};

export type Change = { side: string; type: string; name: string; baselineMs: number; currentMs: number };

export type Comparison = {
  causes: string[];
  baseline: Summary;
  current: Summary;
  perStep: boolean;
  operations: Rows<Change>;
};

export type Track = { process: string; name: string; rows: number; events: number };
export type Layout = { duration: number; tracks: Track[]; steps: Step[]; omitted: string[] };

/** A row is a flat list of boxes: start, duration, index into names, number of events, span. */
export type Viewport = { names: string[]; tracks: { track: number; rows: number[][] }[] };

export type Place = { track: number; span: number; row: number; start: number; end: number; name: string };

export type Details = Place & {
  category: string;
  self: number;
  args: { key: string; value: string }[];
  arrows: [Place, Place][];
  moreArrows: boolean;
};

export type Match = { total: number; number: number; place: Place | null };

export type Frame = { name: string; count: number; total: number; children: Frame[] };
export type SelectionRow = { name: string; count: number; total: number; self: number };
export type Selection = { events: number; names: number; rows: SelectionRow[]; flame: Frame };
