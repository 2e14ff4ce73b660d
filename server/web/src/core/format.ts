const collator = new Intl.Collator("en", { numeric: true });
const DECIMAL = /(?<![\d.])\d+\.\d+(?:e[-+]?\d+)?(?![\d.])|(?<![\w.])\d+e[-+]?\d+/i;

/** Orders run2 before run10, and lr=0.05 before lr=0.5 and lr=1e-4 before both. */
export function naturalCompare(a: string, b: string): number {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  let start = same;
  while (start > 0 && /[\d.e+-]/i.test(a[start - 1])) start--;
  while (start < same && !/\d/.test(a[start])) start++;
  const [restA, restB] = [a.slice(start), b.slice(start)];
  if (DECIMAL.exec(restA)?.index === 0 || DECIMAL.exec(restB)?.index === 0) {
    const difference = Number.parseFloat(restA) - Number.parseFloat(restB);
    if (difference) return difference;
  }
  return collator.compare(a, b) || (a < b ? -1 : Number(a > b));
}

/** A value with the given significant digits. Integers print in full. */
export function formatNumber(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "∞" : "-∞";
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e15) return String(value);
  if (size < 1e-4 || size >= 1e7) {
    return value
      .toExponential(digits - 1)
      .replace(/\.?0+e/, "e")
      .replace("e+", "e");
  }
  return String(Number(value.toPrecision(Math.max(digits, Math.ceil(Math.log10(size))))));
}

/** The fewest significant digits, from `least` on, that tell all of the values apart. */
export function digitsToTellApart(values: readonly number[], least = 4): number {
  const distinct = [...new Set(values.filter(Number.isFinite))];
  let digits = least;
  while (digits < 17 && new Set(distinct.map((value) => value.toPrecision(digits))).size < distinct.length) digits++;
  return digits;
}

/** The significant digits that resolve a range of values into about a hundred parts. */
export function digitsForRange(values: readonly number[], least = 3): number {
  const finite = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  if (!(low < high)) return least;
  const power = (value: number) => Math.floor(Math.log10(value));
  return Math.min(Math.max(least, power(Math.max(-low, high)) - power(high - low) + 3), 17);
}

export function formatCount(value: number | bigint): string {
  // The first use of a locale takes a browser some tens of milliseconds.
  return Number.isSafeInteger(value) ? String(value).replace(/\B(?=(\d{3})+$)/g, ",") : value.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Seconds in their two largest units: "340 ms", "12.5 s", "3 min 20 s", "2 d 4 h". */
export function formatDuration(seconds: number): string {
  if (seconds < 0) return `-${formatDuration(-seconds)}`;
  if (seconds === 0) return "0 s";
  if (seconds < 1e-3) return `${formatNumber(seconds * 1e6, 3)} µs`;
  if (seconds < 1) return `${formatNumber(seconds * 1e3, 3)} ms`;
  if (seconds < 60) return `${formatNumber(seconds, 3)} s`;
  const [large, small, size, ratio] =
    seconds < 3600 ? ["min", "s", 1, 60] : seconds < 86400 ? ["h", "min", 60, 60] : ["d", "h", 3600, 24];
  const units = Math.round(seconds / size);
  return `${Math.floor(units / ratio)} ${large}${units % ratio ? ` ${units % ratio} ${small}` : ""}`;
}

/** Seconds in their largest unit alone: "now", "5m", "3h", "12d", "2y". */
export function formatAge(seconds: number): string {
  const units = [
    ["y", 31_557_600],
    ["d", 86400],
    ["h", 3600],
    ["m", 60],
  ] as const;
  const unit = units.find(([, size]) => seconds >= size);
  return unit ? `${Math.floor(seconds / unit[1])}${unit[0]}` : "now";
}

/** Unix seconds in the browser's time zone. */
export function formatTime(wall: number): string {
  const date = new Date(wall * 1000);
  if (Number.isNaN(date.getTime())) return String(wall);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString("en-US", { year, month: "short", day: "numeric" });
  return `${day}, ${date.toLocaleTimeString("en-GB")}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log2(Math.abs(bytes) || 1) / 10), 0), 4);
  return `${formatNumber(bytes / 1024 ** power, 3)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

/** Matches a case-insensitive regular expression, or the plain text while that is not a valid one. */
export function matcher(pattern: string): (text: string) => boolean {
  const plain = pattern.toLowerCase();
  try {
    const regex = new RegExp(pattern, "i");
    return (text) => regex.test(text) || text.toLowerCase().includes(plain);
  } catch {
    return (text) => text.toLowerCase().includes(plain);
  }
}
