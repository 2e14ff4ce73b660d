import { digitsForRange, formatCount, formatNumber } from "../core/format";
import type { MediaPRCurve } from "../core/wire";

export const READOUT_HEAD = ["Threshold", "Precision", "Recall", "TP", "FP", "TN", "FN"];

/** What a curve says at one point. Where several thresholds share the point, a cell gives its range over them. */
export function readout(curve: MediaPRCurve, at: number): string[] {
  const { thresholds, precision, recall } = curve;
  const shares = (other: number) => precision[other] === precision[at] && recall[other] === recall[at];
  let [first, last] = [at, at];
  while (shares(first - 1)) first--;
  while (shares(last + 1)) last++;
  const cell = (column: readonly (number | string)[], format: (value: number) => string) =>
    [...new Set([first, last].map((index) => format(Number(column[index]))))].join(" to ");
  const rate = (column: readonly (number | string)[]) => {
    const digits = Math.max(digitsForRange([Number(column[0]), Number(column.at(-1))]), String(column.length).length);
    return cell(column, (value) => formatNumber(value, digits));
  };
  const counts = [curve.true_positives, curve.false_positives, curve.true_negatives, curve.false_negatives];
  return [...[thresholds, precision, recall].map(rate), ...counts.map((column) => cell(column, formatCount))];
}
