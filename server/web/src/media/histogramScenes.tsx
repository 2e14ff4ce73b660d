// The five ways to draw histograms. Ridge, overlay and heat map show one run; bands and compare overlay several.
import { least, max, quantile, range } from "d3-array";
import { padded, type Range, type Scale, type Unit } from "../chart/axis";
import { rectangle, type Shape } from "../chart/shapes";
import { digitsForRange, formatCount, formatNumber } from "../core/format";
import type { Size } from "../core/hooks";
import type { ThemeColors } from "../core/theme";
import type { MediaSlice } from "../core/wire";
import type { ShownRun } from "../runs/model";
import { type Axis, type Frame, frame, line, type Scene, within } from "./frame";
import { RunsTable } from "./RunsTable";

export interface Stack {
  run: ShownRun;
  color: string;
  slices: MediaSlice[];
  /** Where in time its values were not finite. */
  diverged: number[];
  /** Set while another run is highlighted. */
  faded?: boolean;
}

export interface Histograms {
  stacks: Stack[];
  values: Range;
  time: Range;
  timeUnit: Unit;
  /** The range of counts that the user zoomed to. */
  counts?: Range;
}

type Draw = (data: Histograms, size: Size, colors: ThemeColors) => Scene;

const countsOf = (slice: MediaSlice) => slice.counts ?? [];
const stepText = (slice: MediaSlice) => formatCount(BigInt(slice.step));
const valueAxis = ({ values }: Histograms): Axis => ({ domain: values, unit: "number" });
const timeAxis = ({ time, timeUnit }: Histograms): Axis => ({ domain: time, unit: timeUnit });
const countAxis = (domain: Range): Axis => ({ domain, unit: domain[1] - domain[0] >= 5 ? "count" : "number" });
const upTo = (slices: MediaSlice[], step: number) => slices.findLast((slice) => Number(slice.step) <= step);
const nearest = (slices: MediaSlice[], time: Scale, pixel: number) =>
  least(slices, (slice) => Math.abs(time.toPixel(Number(slice.x)) - pixel));

/** The tallest bin, unless that is in one of a few steps that dwarf the others, as an all-zero start does. */
function usualPeak(slices: MediaSlice[]): number {
  const peaks = slices.map((slice) => max(countsOf(slice)) ?? 0).filter(Boolean);
  const usual = peaks.length >= 3 ? (quantile(peaks, 0.5) ?? 0) : Infinity;
  return max(peaks.filter((peak) => peak <= 4 * usual)) ?? 1;
}

/** The bins' tops from left to right, from and to the floor. */
function profile(slice: MediaSlice, { plot }: Frame, level: (count: number) => number): number[] {
  const counts = countsOf(slice);
  const width = (plot.right - plot.left) / counts.length;
  const tops = counts.flatMap((count, bin) => [plot.left + (bin + 0.5) * width, level(count)]);
  return [plot.left, level(0), ...tops, plot.right, level(0)];
}

/** The part of a profile that rises from its floor. */
function withoutFlatEnds(points: number[]): number[] {
  const raised = (value: number, index: number) => index % 2 === 1 && value < points[1] - 0.3;
  const first = points.findIndex(raised);
  return first < 0 ? [] : points.slice(first - 3, points.findLastIndex(raised) + 3);
}

function binAt(slice: MediaSlice, { values: [low, high] }: Histograms, value: number) {
  const bins = countsOf(slice).length;
  const index = Math.max(0, Math.min(bins - 1, Math.floor(((value / 2 - low / 2) / (high / 2 - low / 2)) * bins)));
  const edge = (at: number) => low * (1 - at / bins) + high * (at / bins);
  return { from: edge(index), to: edge(index + 1), middle: edge(index + 0.5), count: countsOf(slice)[index] ?? 0 };
}

function binTip(data: Histograms, hits: { stack: Stack; slice: MediaSlice }[], value: number) {
  const digits = digitsForRange(data.values, 4);
  const rows = hits.map(({ stack, slice }) => {
    const { from, to, count } = binAt(slice, data, value);
    const share = `${formatNumber((100 * count) / Number(slice.total) || 0, 3)}%`;
    return {
      run: stack.run,
      cells: [stepText(slice), formatNumber(from, digits), formatNumber(to, digits), formatNumber(count), share],
    };
  });
  return <RunsTable head={["Step", "From", "To", "Count", "Share"]} rows={rows} />;
}

/** Probes the profile nearest the pointer. */
function profileProbe(
  data: Histograms,
  box: Frame,
  colors: ThemeColors,
  level: (slice: MediaSlice, count: number) => number,
) {
  const all = data.stacks.flatMap((stack) => stack.slices.map((slice) => ({ stack, slice })));
  return (x: number, y: number) => {
    const value = box.x.toValue(x);
    const top = (slice: MediaSlice) => level(slice, binAt(slice, data, value).count);
    const hits = all.toSorted((a, b) => Math.abs(top(a.slice) - y) - Math.abs(top(b.slice) - y));
    if (!hits.length) return undefined;
    const { slice } = hits[0];
    const dot = { x: box.x.toPixel(binAt(slice, data, value).middle), y: top(slice), radius: 3, color: colors.text };
    const outline = profile(slice, box, (count) => level(slice, count));
    return {
      shapes: [line(outline, colors.text, 1.4), { kind: "dot" as const, ...dot }],
      tip: binTip(data, data.stacks.length > 1 ? hits : hits.slice(0, 1), value),
      step: Number(slice.step),
    };
  };
}

function profileMark(
  { slices }: Stack,
  box: Frame,
  color: string,
  level: (slice: MediaSlice, count: number) => number,
) {
  return (step: number) => {
    const slice = upTo(slices, step);
    return slice
      ? [
          line(
            profile(slice, box, (count) => level(slice, count)),
            color,
            1.8,
          ),
        ]
      : [];
  };
}

/** A line across the chart at each step that is not finite; the first is the strongest. */
function divergenceMarks({ stacks }: Histograms, { plot, x, y }: Frame, colors: ThemeColors, time: "x" | "y"): Shape[] {
  return stacks.flatMap(({ diverged }) =>
    diverged.map((at, index) => {
      const [across, down] = [Math.min(x.toPixel(at), plot.right - 1), Math.min(y.toPixel(at), plot.bottom - 1)];
      const points = time === "x" ? [across, plot.top, across, plot.bottom] : [plot.left, down, plot.right, down];
      return line(points, colors.bad, index ? 1 : 2, index ? 0.35 : 1);
    }),
  );
}

const ridge: Draw = (data, size, colors) => {
  const [stack] = data.stacks;
  if (stack.slices.length === 1) return compare(data, size, colors);
  const rise = (size.height - 24) * 0.4;
  const box = frame(size, valueAxis(data), timeAxis(data), colors, rise);
  const peak = usualPeak(stack.slices);
  const level = (slice: MediaSlice, count: number) =>
    box.y.toPixel(Number(slice.x)) - rise * Math.min(count / peak, 2.5);
  // Close outlines are fainter, or they would merge into a block.
  const strength = Math.max(0.3, Math.min((size.height - 24 - rise) / stack.slices.length / 5, 1));
  const shapes = stack.slices.flatMap((slice, index): Shape[] => {
    const points = profile(slice, box, (count) => level(slice, count));
    const body = withoutFlatEnds(points);
    const alpha = 0.22 + (0.5 * (index + 1)) / stack.slices.length;
    return [
      { kind: "path", points, color: colors.surface, alpha: 0.9 },
      { kind: "path", points, color: stack.color, alpha },
      line(points, stack.color, 0.9, 0.3 * strength),
      line(body, stack.color, 0.9, strength),
    ];
  });
  shapes.push(...divergenceMarks(data, box, colors, "y"));
  const [probe, mark] = [profileProbe(data, box, colors, level), profileMark(stack, box, colors.text, level)];
  return { ...box, shapes: within(box, shapes), probe, mark };
};

const overlay: Draw = (data, size, colors) => {
  const [stack] = data.stacks;
  const domain = data.counts ?? [0, usualPeak(stack.slices) * 1.05];
  const box = frame(size, valueAxis(data), countAxis(domain), colors);
  const level = (_: MediaSlice, count: number) => box.y.toPixel(count);
  const shapes = stack.slices.map((slice, index) => {
    const age = (index + 1) / stack.slices.length;
    return line(profile(slice, box, box.y.toPixel), stack.color, age === 1 ? 2 : 1, age === 1 ? 1 : 0.12 + 0.5 * age);
  });
  const [probe, mark] = [profileProbe(data, box, colors, level), profileMark(stack, box, colors.text, level)];
  return { ...box, shapes: within(box, shapes), probe, mark };
};

const compare: Draw = (data, size, colors) => {
  const peak = usualPeak(data.stacks.flatMap(({ slices }) => slices));
  const box = frame(size, valueAxis(data), countAxis(data.counts ?? [0, peak * 1.05]), colors);
  const shapes = data.stacks.flatMap(({ slices, color, faded }) =>
    slices.flatMap((slice): Shape[] => {
      const points = profile(slice, box, box.y.toPixel);
      const outline = line(points, color, 1.5, faded ? 0.2 : 1);
      return faded || data.stacks.length > 8 ? [outline] : [{ kind: "path", points, color, alpha: 0.12 }, outline];
    }),
  );
  return { ...box, shapes: within(box, shapes), probe: profileProbe(data, box, colors, (_, n) => box.y.toPixel(n)) };
};

const SHADES = 24;

const upright = ({ plot }: Frame, x: number, color: string) => line([x, plot.top, x, plot.bottom], color);

function stepMark({ stacks }: Histograms, box: Frame, colors: ThemeColors) {
  return (step: number) => {
    const slice = upTo(stacks[0].slices, step);
    return slice ? [upright(box, box.x.toPixel(Number(slice.x)), colors.accent)] : [];
  };
}

const heat: Draw = (data, size, colors) => {
  const [stack] = data.stacks;
  const slices = stack.slices.toSorted((a, b) => Number(a.x) - Number(b.x));
  const margin = slices.length > 1 ? 0.5 / (slices.length - 1) : 0;
  const box = frame(size, { ...timeAxis(data), domain: padded(data.time, margin, false) }, valueAxis(data), colors);
  const { plot } = box;
  const peak = usualPeak(slices);
  const at = slices.map((slice) => box.x.toPixel(Number(slice.x)));
  const edge = (index: number) => {
    if (at.length === 1) return index ? plot.right : plot.left;
    const [before, after] = [at[index - 1] ?? 2 * at[0] - at[1], at[index] ?? 2 * at[index - 1] - at[index - 2]];
    return Math.round((before + after) / 2);
  };
  // One path a shade: thousands of separate fills would be slow.
  const paths = range(SHADES + 1).map((): number[] => []);
  slices.forEach((slice, index) => {
    const [left, right, counts] = [edge(index), edge(index + 1), countsOf(slice)];
    const level = (bin: number) => Math.round(plot.bottom - (bin / counts.length) * (plot.bottom - plot.top));
    counts.forEach((count, bin) => {
      const [low, high] = [level(bin), level(bin + 1)];
      const shade = Math.ceil(SHADES * Math.min(count / peak, 1) ** 0.6);
      if (shade) paths[shade].push(left, low, right, low, right, high, left, high, Number.NaN, Number.NaN);
    });
  });
  const shapes = paths.map(
    (points, shade): Shape => ({ kind: "path", points, color: stack.color, alpha: shade / SHADES }),
  );
  const probe = (x: number, y: number) => {
    const slice = nearest(slices, box.x, x);
    if (!slice) return undefined;
    const [index, { from, to }] = [slices.indexOf(slice), binAt(slice, data, box.y.toValue(y))];
    const cell = { left: edge(index), right: edge(index + 1), top: box.y.toPixel(to), bottom: box.y.toPixel(from) };
    return {
      shapes: [
        rectangle({ ...cell, top: plot.top, bottom: plot.bottom }, colors.text, 0.1),
        rectangle(cell, colors.text),
      ],
      tip: binTip(data, [{ stack, slice }], box.y.toValue(y)),
      step: Number(slice.step),
    };
  };
  shapes.push(...divergenceMarks(data, box, colors, "x"));
  return { ...box, shapes: within(box, shapes), probe, mark: stepMark(data, box, colors) };
};

const MEDIAN = 4;

const bands: Draw = (data, size, colors) => {
  const box = frame(size, timeAxis(data), { domain: padded(data.values, 0.02, false), unit: "number" }, colors);
  const several = data.stacks.length > 1;
  const shapes = data.stacks.flatMap(({ slices, color, faded }): Shape[] => {
    const level = (slice: MediaSlice, rank: number) =>
      box.y.toPixel(Math.max(-Number.MAX_VALUE, Math.min(Number(slice.percentiles[rank]), Number.MAX_VALUE)));
    // A lone step is drawn as a bar.
    const trace = (rank: number) =>
      slices.flatMap((slice) =>
        (slices.length > 1 ? [0] : [-14, 14]).map((shift) => [
          box.x.toPixel(Number(slice.x)) + shift,
          level(slice, rank),
        ]),
      );
    const fills = (faded ? [] : several ? [1, 2] : range(MEDIAN)).map((rank): Shape => {
      const points = [...trace(rank), ...trace(2 * MEDIAN - rank).reverse()].flat();
      return { kind: "path", points, color, alpha: several ? 0.13 : 0.17 };
    });
    return [...fills, line(trace(MEDIAN).flat(), color, 1.6, faded ? 0.25 : 1)];
  });
  shapes.sort((a, b) => Number("width" in a) - Number("width" in b));
  const probe = (x: number) => {
    const hits = data.stacks.flatMap(({ run, slices }) => {
      const slice = nearest(slices, box.x, x);
      return slice ? [{ run, slice }] : [];
    });
    const closest = nearest(
      hits.map(({ slice }) => slice),
      box.x,
      x,
    );
    const rows = hits.map(({ run, slice }) => {
      const values = [0, 2, 4, 6, 8].map((rank) => Number(slice.percentiles[rank]));
      const digits = Math.max(digitsForRange(values), digitsForRange(data.values));
      return { run, cells: [stepText(slice), ...values.map((value) => formatNumber(value, digits))] };
    });
    return (
      closest && {
        shapes: [upright(box, box.x.toPixel(Number(closest.x)), colors.muted)],
        tip: <RunsTable head={["Step", "Min", "16%", "Median", "84%", "Max"]} rows={rows} />,
        step: Number(closest.step),
      }
    );
  };
  shapes.push(...divergenceMarks(data, box, colors, "x"));
  return { ...box, shapes: within(box, shapes), probe, mark: stepMark(data, box, colors) };
};

export interface View {
  title: string;
  draw: Draw;
  /** What the axes show. */
  x: "values" | "time";
  y: "values" | "time" | "counts";
  /** The most steps of a run, and the bins, that are asked for. */
  steps: number;
  bins: number;
  /** The most runs in one chart. */
  overlaid: number;
}

export const VIEWS = {
  ridge: { title: "Ridge", draw: ridge, x: "values", y: "time", steps: 40, bins: 41, overlaid: 0 },
  overlay: { title: "Overlay", draw: overlay, x: "values", y: "counts", steps: 40, bins: 41, overlaid: 0 },
  heat: { title: "Heat map", draw: heat, x: "time", y: "values", steps: 150, bins: 49, overlaid: 0 },
  bands: { title: "Distribution", draw: bands, x: "time", y: "values", steps: 200, bins: 0, overlaid: 6 },
  compare: { title: "Compare runs", draw: compare, x: "values", y: "counts", steps: 1, bins: 41, overlaid: 5000 },
} satisfies Record<string, View>;
