import type { Field, Goal } from "./types";

/** The rows that no other matches in both fields and beats in one, from the best x to the worst. */
export function paretoFront(rows: readonly number[], x: Field, xGoal: Goal, y: Field, yGoal: Goal): number[] {
  const costs =
    ({ values }: Field, goal: Goal) =>
    (row: number) =>
      (goal === "low" ? 1 : -1) * (values[row] as number);
  const [xCost, yCost] = [costs(x, xGoal), costs(y, yGoal)];
  const sorted = rows
    .filter((row) => Number.isFinite(xCost(row)) && Number.isFinite(yCost(row)))
    .sort((a, b) => xCost(a) - xCost(b) || yCost(a) - yCost(b));
  const front: number[] = [];
  for (const row of sorted) {
    const last = front.at(-1);
    const tied = last !== undefined && xCost(row) === xCost(last) && yCost(row) === yCost(last);
    if (last === undefined || tied || yCost(row) < yCost(last)) front.push(row);
  }
  return front;
}
