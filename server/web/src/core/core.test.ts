import { expect, test } from "vitest";
import { toCsv } from "./download";
import { formatDuration, formatNumber, matcher } from "./format";
import { currentView, formatFragment, parseFragment, replaceView, viewSetting } from "./view";

test("numbers and durations are short and true", () => {
  expect([0.123456, 123456.7, 1e-7, 3e38, 42, Number.NaN, -Infinity].map((value) => formatNumber(value))).toEqual([
    "0.1235",
    "123457",
    "1e-7",
    "3e38",
    "42",
    "NaN",
    "-∞",
  ]);
  expect([0.34, 119.7, 3725, 90_000].map(formatDuration)).toEqual(["340 ms", "2 min", "1 h 2 min", "1 d 1 h"]);
});

test("a filter is a regular expression, or plain text while it is not one", () => {
  expect([matcher("^TR.*s$")("train/loss"), matcher("loss (")("Loss (val)"), matcher("^loss")("a/loss")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("text never becomes a formula in a CSV", () => {
  expect(toCsv([["=1+1", 'a,"b"', -1, null]])).toBe(`'=1+1,"a,""b""",-1,\r\n`);
});

test("links keep any text, and TensorBoard's open", () => {
  const view = { tab: "metrics", tagFilter: "a&b=c #1 100% 実験+/", runs: '{"base":"none"}' };
  expect(parseFragment(formatFragment(view))).toEqual(view);
  expect(parseFragment("#graphs&run=train")).toEqual({ tab: "graph", run: "train" });
});

test("a setting follows the link, survives a bad one, and leaves unknown keys alone", () => {
  const setting = viewSetting("size", 1, (size) => size > 0);
  for (const [text, want] of [
    ["3", 3],
    ["-1", 1],
    ['"x"', 1],
    ["{", 1],
    ["null", 1],
  ] as const) {
    replaceView({ size: text, later: "kept" });
    expect(setting.value).toBe(want);
  }
  setting.value = 5;
  expect(currentView()).toEqual({ size: "5", later: "kept" });
  setting.value = 1;
  expect(currentView()).toEqual({ later: "kept" });
});
