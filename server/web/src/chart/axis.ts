import { ticks as linearTicks } from "d3-array";
import { scaleLog, scaleTime } from "d3-scale";
import { digitsToTellApart, formatDuration, formatNumber } from "../core/format";

export type Range = readonly [number, number];
export type Unit = "number" | "count" | "duration" | "time";

export interface Tick {
  value: number;
  text: string;
}

export interface Scale {
  domain: Range;
  log: boolean;
  /** NaN for a value that has no place on the axis. */
  toPixel(value: number): number;
  toValue(pixel: number): number;
}

/** Far enough off screen to keep a line's slope, and near enough for a canvas. */
const FAR = 1e6;

export function makeScale(domain: Range, pixels: Range, log: boolean): Scale {
  // Halves, so that a span from -1e308 to 1e308 does not overflow.
  const warp = (value: number) => (log ? Math.log(value) : value / 2);
  const from = warp(domain[0]);
  const [span, length] = [warp(domain[1]) - from, pixels[1] - pixels[0]];
  return {
    domain,
    log,
    toPixel: (value) =>
      Number.isFinite(value) && (!log || value > 0)
        ? Math.max(-FAR, Math.min(FAR, pixels[0] + ((warp(value) - from) / span) * length))
        : Number.NaN,
    toValue: (pixel) => {
      const warped = from + ((pixel - pixels[0]) / length) * span;
      return log ? Math.exp(warped) : warped * 2;
    },
  };
}

/** Widens a range by a share of its size. A constant, rounding noise included, gets room around it. */
export function padded([low, high]: Range, share: number, log: boolean): Range {
  if (!(low <= high)) return log ? [1, 10] : [0, 1];
  const limit = (value: number) => Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, value));
  if (high - low <= Math.abs(high) * 4e-15) {
    const room = Math.abs(high) / 10 || 1;
    return log ? [low / 2, limit(high * 2)] : [limit(low - room), limit(high + room)];
  }
  if (!log) return [limit(low - (high * share - low * share)), limit(high + (high * share - low * share))];
  const factor = Math.exp((Math.log(high) - Math.log(low)) * share);
  return [Math.max(low / factor, Number.MIN_VALUE), limit(high * factor)];
}

function logTicks(domain: Range, count: number): number[] {
  if (domain[1] / domain[0] < 5) return linearTicks(domain[0], domain[1], count);
  const all = scaleLog().domain(domain).ticks(Math.max(count, 10));
  const leading = (value: number) => Number(value.toExponential(0)[0]);
  for (const wanted of [[1, 2, 3, 4, 5, 6, 7, 8, 9], [1, 2, 5], [1, 3], [1]]) {
    const some = all.filter((value) => wanted.includes(leading(value)));
    if (some.length <= count + 1) return some;
  }
  const powers = all.filter((value) => leading(value) === 1);
  return powers.filter((_, index) => index % Math.ceil(powers.length / count) === 0);
}

function labelNumbers(values: number[]): Tick[] {
  const digits = digitsToTellApart(values, 3);
  const exact = (value: number) => {
    let enough = digits;
    const gap = Math.abs(values[1] - values[0]) / 100 || 0;
    while (enough < 17 && Math.abs(Number(value.toPrecision(enough)) - value) > gap) enough++;
    return Math.abs(value) >= 1e7
      ? value.toExponential(enough - 1).replace(/\.?0*e\+/, "e")
      : formatNumber(value, enough);
  };
  return values.map((value) => ({ value, text: exact(value) }));
}

function abbreviate(value: number): string | undefined {
  const power = Math.min(Math.floor(Math.log10(Math.abs(value) || 1) / 3), 4);
  const size = 1000 ** power;
  return value % (size / 100) === 0 && Math.abs(value) < 1e15
    ? `${value / size}${["", "k", "M", "B", "T"][power]}`
    : undefined;
}

/** Abbreviates all of the labels or none. */
function labelCounts(values: number[]): Tick[] {
  const short = values.map((value) => (Math.abs(value) < 1000 ? String(value) : abbreviate(value)));
  return values.map((value, i) => ({ value, text: (short.every(Boolean) && short[i]) || String(value) }));
}

export function ticksOf({ domain, log }: Pick<Scale, "domain" | "log">, unit: Unit, count: number): Tick[] {
  if (unit === "time") {
    const scale = scaleTime().domain(domain.map((seconds) => seconds * 1000));
    const format = scale.tickFormat();
    const clock = (date: Date) => date.toLocaleTimeString("en-GB").replace(/:00$/, "");
    const label = (date: Date) => (date.getMilliseconds() || clock(date) === "00:00" ? format(date) : clock(date));
    return scale.ticks(count).map((date) => ({ value: date.getTime() / 1000, text: label(date) }));
  }
  if (unit === "duration" && !log) {
    const gap = (domain[1] - domain[0]) / count;
    const [size, suffix] = gap >= 86400 ? [86400, "d"] : gap >= 1800 ? [3600, "h"] : gap >= 45 ? [60, "min"] : [1, "s"];
    const ticks = labelNumbers(linearTicks(domain[0] / size, domain[1] / size, count));
    return ticks.map(({ value, text }) => ({ value: value * size, text: `${text} ${suffix}` }));
  }
  const values = log ? logTicks(domain, count) : linearTicks(domain[0] / 10, domain[1] / 10, count).map(timesTen);
  if (unit === "duration") return values.map((value) => ({ value, text: formatDuration(value) }));
  if (unit === "number") return labelNumbers(values);
  return labelCounts(values.filter(Number.isInteger));
}

/** Without the rounding error that a multiplication would add. */
function timesTen(value: number): number {
  const [digits, exponent] = value.toExponential().split("e");
  return Number(`${digits}e${Number(exponent) + 1}`);
}
