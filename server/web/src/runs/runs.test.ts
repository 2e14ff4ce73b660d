import { expect, test } from "vitest";
import { acceptState, type BoardState } from "../core/board";
import { groupBy, groupNames, runColor } from "./groups";
import { joinPattern, shownRuns } from "./model";
import { RECENT_RUNS, runFilter, selectedRuns, setChecked } from "./selection";
import { treeRows } from "./tree";

function show(names: string[]) {
  const runs = names.map((name, start) => ({ name, key: name, start: start + 1, latest: 0, version: 1, step: "0" }));
  acceptState(
    { runs, runCount: runs.length, loading: false, roots: [], tabs: [], now: 0 } as unknown as BoardState,
    true,
  );
}

const selected = () => selectedRuns.value.map(({ name }) => name);

test("of many runs the newest start out checked, and a new one displaces none", () => {
  const names = Array.from({ length: 100 }, (_, n) => `r${n}`);
  show(names);
  const color = runColor("r99");
  expect(selected()).toEqual(names.slice(-RECENT_RUNS));
  show([...names, "a"]);
  setChecked(["r0"], true);
  setChecked(["r98"], false);
  expect(selected()).toEqual(["a", "r0", ...names.slice(-RECENT_RUNS).filter((name) => name !== "r98")]);
  expect(runColor("r99")).toBe(color);
});

test("runs group, filter and nest by their names", () => {
  show(["x/lr=0.5/seed=1", "x/lr=0.5/seed=2", "x/lr=0.05/seed=1", "y_seed3_big"]);
  const groups = (rule: string) => {
    groupBy.value = rule;
    return groupNames.value;
  };
  expect(groups("seed")).toEqual(["x/lr=0.05", "x/lr=0.5", "y_big"]);
  expect(groups("level:2")).toEqual(["seed=1", "seed=2"]);
  expect(groups("regex:lr=([^/]+)")).toEqual(["0.05", "0.5"]);
  expect(groups("regex:(")).toEqual([]);
  expect(groups("hparam:lr")).toEqual(["lr=0.05", "lr=0.5"]);
  runFilter.value = "^x lr>0.1 seed!=1";
  expect(selected()).toEqual(["x/lr=0.5/seed=2"]);
  const rows = treeRows(shownRuns.value, new Set()).map(({ depth, text }) => `${depth} ${text}`);
  expect(rows).toEqual(["0 x", "1 lr=0.05/seed=1", "1 lr=0.5", "2 seed=1", "2 seed=2", "0 y_seed3_big"]);
});

test("requeue folders are recognised, and seeds are not", () => {
  expect(["version_3", "2024/version_0/train", "exp/20240101-1200", "exp/seed=3", "exp/run7"].map(joinPattern)).toEqual(
    ["version_*", "2024/version_*/train", "exp/*", "", ""],
  );
});
