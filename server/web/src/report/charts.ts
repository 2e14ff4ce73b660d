// Answers metrics.chart and metrics.summary from a report's curves.
import type { Identity, WireChart, WireLine } from "../chart/lines";
import type { ChartSpec, Quantity } from "../chart/useLines";
import { plural } from "../core/format";
import { own } from "../core/view";
import type { RunSpec } from "../runs/model";
import { combine, reduce, smooth, valueAt } from "./arithmetic";
import type { Contents, Curve, Curves, Row } from "./contents";

type Aliases = ChartSpec["aliases"];

function encode(numbers: Float64Array | BigInt64Array): string {
  const bytes = new Uint8Array(numbers.buffer);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return `${numbers instanceof Float64Array ? "f64" : "i64"}:${btoa(binary)}`;
}

function wireLine(identity: Identity, rows: Row[]): WireLine {
  const column = (name: Exclude<keyof Row, "step">, wanted = true) =>
    wanted ? encode(Float64Array.from(rows, (row) => row[name])) : undefined;
  const banded = Boolean(identity.banded);
  const smoothed = rows.some((row) => Number.isFinite(row.raw) && row.raw !== row.y);
  return {
    ...identity,
    wallBase: 0,
    x: column("x"),
    y: column("y"),
    raw: column("raw", smoothed),
    step: identity.members ? undefined : encode(BigInt64Array.from(rows, (row) => row.step)),
    wall: column("wall", !identity.members),
    low: column("low", banded),
    high: column("high", banded),
    n: column("n", banded),
  };
}

/** Joins the folders of a requeued job. Each supersedes the earlier ones from its first step on. */
function join(parts: Curve[]): Curve[] {
  const [whole, ...later] = parts
    .filter(({ identity }) => !identity.faint)
    .sort((a, b) => a.rows[0].wall - b.rows[0].wall);
  const faint = parts.filter(({ identity }) => identity.faint);
  for (const { identity, rows } of later) {
    const hidden = whole.rows.filter((row) => row.step >= rows[0].step);
    const count = hidden.reduce((sum, row) => sum + 1 + row.skipped, 0);
    if (count) faint.push({ identity: { run: "", quantity: 0, faint: true, count }, rows: hidden });
    whole.rows = [...whole.rows.slice(0, whole.rows.length - hidden.length), ...rows];
    whole.identity = {
      ...whole.identity,
      count: Math.max(whole.identity.count - count, 0) + identity.count,
      superseded: (whole.identity.superseded ?? 0) + (identity.superseded ?? 0) + count,
      restarts: [...(whole.identity.restarts ?? []), rows[0].x, ...(identity.restarts ?? [])],
      banded: whole.identity.banded && identity.banded,
    };
  }
  return whole ? [whole, ...faint] : [];
}

export class Charts {
  private readonly drawn: ReadonlySet<string>;

  constructor(
    private readonly contents: Contents,
    private readonly curves: Curves,
  ) {
    this.drawn = new Set(contents.drawn);
  }

  /** A run's curve, and then its superseded stretches. */
  private find(run: RunSpec, { tag, expression }: Quantity, aliases: Aliases): Curve[] {
    const names = [tag, ...(own(aliases, tag ?? "") ?? [])];
    const inFolder = (folder: string) =>
      names.map((name) => this.curves.find(folder, name, expression)).find((found) => found.length) ?? [];
    return join((run.joined ?? [run.name]).flatMap(inFolder));
  }

  /** Seconds since a run's start, with or without the gaps in which no file was being written. */
  private clock(run: RunSpec, running: boolean): (wall: number) => number {
    const files = [...(run.joined ?? [run.name]), ...(run.folded ?? [])]
      .flatMap((folder) => own(this.contents.details, folder)?.files ?? [])
      .filter(({ start }) => start > 0)
      .sort((a, b) => a.start - b.start);
    const start = files[0]?.start ?? 0;
    const gaps: [end: number, length: number][] = [];
    let reached = start;
    for (const file of running ? files : []) {
      if (file.start > reached) gaps.push([file.start, file.start - reached]);
      reached = Math.max(reached, file.start, file.latest);
    }
    return (wall) => gaps.reduce((time, [end, length]) => (wall >= end ? time - length : time), wall - start);
  }

  /** Gives each row's x, or undefined where the axis has none. */
  private axis(run: RunSpec, spec: ChartSpec): (row: Row) => number | undefined {
    if (spec.x === "tag") {
      const rows = this.find(run, { tag: spec.xTag }, spec.aliases)[0]?.rows ?? [];
      const steady = rows.map((row) => ({ ...row, skipped: 0 })); // An axis is interpolated, never held level.
      return (row) => valueAt(steady, Number(row.step), "raw");
    }
    if (spec.x === "wall") return (row) => row.wall;
    if (spec.x !== "relative" && spec.x !== "running") return (row) => row.x;
    const clock = this.clock(run, spec.x === "running");
    return (row) => clock(row.wall);
  }

  private addMargins(curve: Curve, run: RunSpec, { low, high }: Quantity, spec: ChartSpec): void {
    const [lows, highs] = [low, high].map((tag) => this.find(run, { tag }, spec.aliases)[0]?.rows);
    if (!lows || !highs || curve.identity.faint) return;
    for (const rows of [lows, highs]) smooth(rows, spec.smoothing);
    curve.identity.banded = true;
    curve.rows = curve.rows.flatMap((row) => {
      const [low, high] = [valueAt(lows, row.x, "y"), valueAt(highs, row.x, "y")];
      return low === undefined || high === undefined ? [] : [{ ...row, low, high }];
    });
  }

  private linesOf(owner: RunSpec, index: number, spec: ChartSpec): Curve[] {
    const quantity = spec.quantities[index];
    const place = this.axis(owner, spec);
    return [owner, ...(owner.folded ?? []).map((name) => ({ name }))].flatMap((run) =>
      this.find(run, quantity, spec.aliases).flatMap((curve) => {
        if (curve.identity.faint && owner.group) return [];
        if (quantity.low) this.addMargins(curve, run, quantity, spec);
        if (!curve.identity.faint) smooth(curve.rows, spec.smoothing);
        const restarts = curve.identity.restarts?.flatMap((step) => {
          const row = curve.rows.find(({ x }) => x >= step);
          return (row && place({ ...row, x: step, step: BigInt(step) })) ?? [];
        });
        for (const row of curve.rows) row.x = place(row) ?? Number.NaN;
        const rows = curve.rows.filter(({ x }) => Number.isFinite(x)).sort((a, b) => a.x - b.x);
        const label = run === owner ? undefined : own(this.contents.foldKeys, run.name);
        const arrival = (spec.x ?? "step") === "step" ? curve.identity.arrival : undefined;
        const identity = { ...curve.identity, run: owner.name, quantity: index, label, restarts, arrival };
        return rows.length ? [{ identity, rows }] : [];
      }),
    );
  }

  private notes({ runs, quantities }: ChartSpec, lines: readonly Curve[]): string[] {
    const missing = runs.filter((run) => !(run.joined ?? [run.name]).some((folder) => this.drawn.has(folder))).length;
    const computed = (index: number) => lines.some(({ identity }) => identity.quantity === index);
    return [
      missing > 0 && `This report has no curves of ${plural(missing, "selected run")}.`,
      runs.some(({ mode }) => mode) && "A report cannot draw attempts apart, or count superseded points.",
      quantities.some(({ expression }, index) => expression && !computed(index)) &&
        "A report has only the expressions of the view that it was made from.",
    ].filter((note) => note !== false);
  }

  chart(spec: ChartSpec): WireChart {
    const lines: Curve[] = [];
    const groups = new Map<string, { line: Curve; members: Curve[] }>();
    for (const index of spec.quantities.keys()) {
      for (const run of spec.runs) {
        for (const line of this.linesOf(run, index, spec)) {
          const { label, arrival } = line.identity;
          const key = JSON.stringify([run.group, index, label]);
          if (run.group && !groups.has(key)) {
            const identity = { run: run.group, quantity: index, label, arrival, count: 0, banded: true };
            lines.push({ identity, rows: [] });
            groups.set(key, { line: lines[lines.length - 1], members: [] });
          }
          (groups.get(key)?.members ?? lines).push(line);
        }
      }
    }
    for (const { line, members } of groups.values()) {
      const all = members.map(({ rows }) => rows);
      line.rows = combine(all, spec);
      line.identity.members = members.length;
      line.identity.count = Math.max(...members.map(({ identity }) => identity.count));
      line.identity.diverged = all.flatMap((rows) => rows.find(({ raw }) => !Number.isFinite(raw))?.x ?? []);
    }
    return {
      notes: this.notes(spec, lines),
      lines: lines.map(({ identity, rows }) => wireLine(identity, reduce(rows, spec))),
    };
  }

  /** These are exact, since a curve's ends and extremes are always kept. */
  summary({ runs, tags, aliases }: { runs: RunSpec[]; tags: string[]; aliases?: Aliases }) {
    const ofTag = (run: RunSpec, tag: string) => {
      const reports = (run.folded ?? []).filter((name) => !own(this.contents.foldKeys, name)).map((name) => ({ name }));
      const curve = [run, ...reports].flatMap((one) => this.find(one, { tag }, aliases))[0];
      if (!curve) return [];
      const { identity } = curve;
      const rows = identity.arrival ? curve.rows.slice(-1) : curve.rows; // Of one step's values, the last counts.
      const extreme = (column: "low" | "high", sign: number) => {
        const points = rows.map((row) => ({ value: identity.writers ? row[column] : row.raw, step: row.step }));
        const finite = points.filter(({ value }) => Number.isFinite(value));
        const start = finite[0] ?? { value: Number.NaN, step: 0n };
        return finite.reduce((best, point) => (sign * point.value > sign * best.value ? point : best), start);
      };
      const [last, min, max] = [rows[rows.length - 1], extreme("low", -1), extreme("high", 1)];
      const steps = { lastStep: String(last.step), minStep: String(min.step), maxStep: String(max.step) };
      return [[tag, { last: last.raw, min: min.value, max: max.value, ...steps }] as const];
    };
    return Object.fromEntries(
      runs.map((run) => [run.name, Object.fromEntries(tags.flatMap((tag) => ofTag(run, tag)))]),
    );
  }
}
