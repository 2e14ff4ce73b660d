// How many of a group's runs stand behind each part of its line, as in internal/analysis/metrics/members.go.
import type { Line } from "./lines";

/** Whether some of a group's members have no value at a point, since they ended, began later or went NaN. */
export const hasFewer = ({ n, members = 0 }: Line, index: number) => (n?.[index] ?? members) < members;

/** The point that stands for a line's result: a run's last, and a group's last with the most members. */
export function endOf({ x, n, members }: Line): number {
  let end = x.length - 1;
  for (let i = end; members && n && i >= 0; i--) if (n[i] > n[end]) end = i;
  return end;
}

/** "3", or "1 of 3". */
export const countText = (n: number, members: number) => (n < members ? `${n} of ${members}` : String(n));

/** "n = 3", "n = 1 to 3" or "n = 2 of 3"; "" for a run. */
export function describeN(line: Line): string {
  if (!line.members || !line.n) return "";
  const most = line.n[endOf(line)];
  let fewest = most;
  for (const n of line.n) if (n > 0 && n < fewest) fewest = n;
  return `n = ${fewest < most ? `${fewest} to ` : ""}${countText(most, line.members)}`;
}

/** A line's title, with a group's n. */
export const titleWithN = (line: Line & { title: string }) =>
  line.members ? `${line.title} (${describeN(line)})` : line.title;
