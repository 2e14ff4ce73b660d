const TIME_UNITS: [number, string][] = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];

function unitOf(ns: number): [number, string] {
  // Step times read best in milliseconds, up to ten seconds.
  return TIME_UNITS.find(([size]) => Math.abs(ns) >= (size === 1e9 ? 1e10 : size)) ?? [1, "ns"];
}

export function formatNs(ns: number): string {
  if (ns === 0) return "0";
  const [size, unit] = unitOf(ns);
  const value = ns / size;
  const magnitude = Math.abs(value);
  return `${value.toFixed(size === 1 || magnitude >= 1000 ? 0 : magnitude >= 10 ? 1 : 2)} ${unit}`;
}

export const formatMs = (ms: number) => formatNs(ms * 1e6);

/** Writes a tick of an axis that reaches up to `top`, with just enough digits to tell it from the next. */
export function formatTick(ns: number, spacing: number, top: number): string {
  const [size, unit] = unitOf(top);
  const digits = Math.max(0, Math.ceil(Math.log10(size / spacing) - 1e-9));
  return `${(ns / size).toFixed(Math.min(digits, 9))} ${unit}`;
}

/** Writes a time to the nanosecond, without zeros at its end. */
export const formatExactNs = (ns: number) => formatTick(ns, 1, ns).replace(/(\.\d*[1-9])0+ |\.0+ /, "$1 ");

export const formatPercent = (percent: number) => `${percent.toFixed(1)}%`;
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const share = (part: number, whole: number) => (whole > 0 ? (100 * part) / whole : 0);
export const signed = (value: number, format: (value: number) => string) =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
