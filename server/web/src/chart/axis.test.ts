import { expect, test } from "vitest";
import { makeScale, padded, type Range, ticksOf, type Unit } from "./axis";

const labels = (domain: Range, unit: Unit = "number", log = false) =>
  ticksOf({ domain, log }, unit, 5).map(({ text }) => text);

test("labels are round, and have the digits to differ", () => {
  expect(labels([0, 0.42])).toEqual(["0", "0.1", "0.2", "0.3", "0.4"]);
  expect(labels([1 + 5e-13, 1 + 4.5e-12]).slice(0, 2)).toEqual(["1.000000000001", "1.000000000002"]);
  expect(labels([0, 250_000], "count")).toEqual(["0", "50k", "100k", "150k", "200k", "250k"]);
  expect(labels([66_660, 66_662], "count")).toEqual(["66660", "66661", "66662"]);
  expect(labels([0, 5 * 3600], "duration").slice(0, 2)).toEqual(["0 h", "1 h"]);
  expect(labels([0.0009, 11], "number", true)).toEqual(["0.001", "0.01", "0.1", "1", "10"]);
});

test("any finite data has an axis with distinct labels that holds it", () => {
  const sizes = [0, 1e-300, 1e-30, 0.001, 1, 1 + 1e-12, 12345.678, 3e38, 1.7e308];
  const values = [...sizes.map((size) => -size), ...sizes];
  for (const low of values) {
    for (const high of values.filter((value) => value >= low)) {
      for (const log of low > 0 ? [false, true] : [false]) {
        const domain = padded([low, high], 0.06, log);
        const scale = makeScale(domain, [0, 100], log);
        const texts = labels(domain, "number", log);
        const context = `${low} to ${high}, log ${log}: ${texts}`;
        expect(scale.toPixel(low) >= 0 && scale.toPixel(high) <= 100, context).toBe(true);
        expect(texts.length > 0 && texts.length < 12 && new Set(texts).size === texts.length, context).toBe(true);
      }
    }
  }
});
