import { useComputed, useSignal } from "@preact/signals";
import { categoryColor } from "../core/palette";
import { useQuery } from "../core/query";
import { groupColor, runColor } from "../runs/groups";
import { type RunSpec, shownByName } from "../runs/model";
import type { Range } from "./axis";
import { DASHES, decodeLine, type Line, type StyledLine, type WireChart } from "./lines";

export interface Quantity {
  tag?: string;
  expression?: string;
  low?: string;
  high?: string;
}

/** See metrics.Spec. */
export interface ChartSpec {
  runs: RunSpec[];
  quantities: Quantity[];
  aliases?: Record<string, string[]>;
  x?: string;
  xTag?: string;
  logX?: boolean;
  range?: Range | null;
  width?: number;
  smoothing?: { kind: string; weight?: number; window?: number };
  center?: string;
  band?: string;
}

export const quantityName = ({ tag, expression }: Quantity) => tag ?? expression ?? "";

/** Colour tells runs apart, and dashes a run's tags and attempts. */
export function styleLines(lines: readonly Line[], names: readonly string[], palette = categoryColor): StyledLine[] {
  const variantOf = (line: Line) => `${line.quantity} ${line.label?.replace(/(#\d+) .*/, "$1") ?? ""}`;
  const variants = [...new Set(lines.map(variantOf))];
  return lines.map((line) => {
    const run = line.members ? line.run : (shownByName.value.get(line.run)?.title ?? line.run);
    return {
      ...line,
      title: [run, names.length > 1 && names[line.quantity], line.label].filter(Boolean).join(" · "),
      color: line.members ? groupColor(line.run, palette) : runColor(line.run, palette),
      dash: DASHES[variants.indexOf(variantOf(line)) % DASHES.length],
    };
  });
}

/** Answers this heavy are refreshed at most once a second. */
const HEAVY_ROWS = 4000;

/** A chart's lines, kept current. A null spec asks for nothing. */
export function useLines(spec: ChartSpec | null) {
  const wire = useSignal<WireChart | undefined>(undefined);
  const decoded = useComputed(() => wire.value?.lines.map(decodeLine) ?? []);
  const rows = decoded.peek().reduce((sum, line) => sum + line.x.length, 0);
  const { data, error, loading } = useQuery<WireChart>("metrics.chart", spec, { restMs: rows > HEAVY_ROWS ? 1000 : 0 });
  wire.value = data;
  const names = useSignal("[]");
  if (spec) names.value = JSON.stringify(spec.quantities.map(quantityName));
  const lines = useComputed(() => styleLines(decoded.value, JSON.parse(names.value))).value;
  return { lines, notes: data?.notes ?? [], error, loading, ready: data !== undefined };
}
