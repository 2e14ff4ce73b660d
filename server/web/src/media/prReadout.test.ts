import { expect, test } from "vitest";
import { digitsForRange, formatNumber } from "../core/format";
import { readout } from "./prReadout";

test("a point names every threshold that shares it", () => {
  const curve = {
    step: 0,
    wall_time: 0,
    thresholds: [0, 0.25, 0.5, 0.75],
    precision: [0.5, 1, 1, 1],
    recall: [1, 0.5, 0.5, 0.5],
    true_positives: [2, 1, 1, 1],
    false_positives: [2, 0, 0, 0],
    true_negatives: [0, 2, 2, 2],
    false_negatives: [0, 1, 1, 1],
  };
  expect(readout(curve, 1)).toEqual(["0.25 to 0.75", "1", "0.5", "1", "0", "2", "1"]);
  expect(readout(curve, 0)[0]).toBe("0");
});

test("a narrow range gets the digits that it needs", () => {
  const values = [0.9988, 0.9996, 1.0003, 1.0011, 1.002];
  expect(values.map((value) => formatNumber(value, digitsForRange(values)))).toEqual(values.map(String));
  expect(digitsForRange([-2, 3, Number.POSITIVE_INFINITY])).toBe(3);
});
