import { expect, test } from "vitest";
import { formatNs, formatTick } from "../units";
import { boxAt, confine, stackBands, tracksOf, zoom } from "./geometry";

const track = (process: string, rows: number) => ({ process, name: "t", rows, events: 1 });

test("folding hides a process's tracks, and a track's lower rows", () => {
  const tracks = [track("GPU", 1), track("host", 4), track("host", 2)];
  const bands = stackBands(tracks, new Set(["process GPU", "track 1"]));
  expect(tracksOf(bands)).toEqual([1, 2]);
  expect(bands.map((band) => band.top)).toEqual([0, 22, 44, 66]);
});

test("zooming holds the instant under the pointer still, within the capture", () => {
  expect(zoom({ start: 1000, end: 2000 }, 0.5, 0.2)).toEqual({ start: 1100, end: 1600 });
  const layout = { duration: 1000, tracks: [], steps: [], omitted: [] };
  expect(confine({ start: 5000, end: 5100 }, layout)).toEqual({ start: 910, end: 1010 });
});

test("an instant can be picked from nearby", () => {
  const viewport = { names: ["a", "b"], tracks: [{ track: 3, rows: [[0, 10, 0, 1, 7, 20, 0, 1, 1, 8]] }] };
  expect(boxAt(viewport, 3, 0, 18, 3)).toMatchObject({ name: "b", span: 8 });
  expect(boxAt(viewport, 3, 0, 15, 3)).toBeNull();
});

test("times keep the digits that matter", () => {
  expect([950, 44_280_000, 1_805_144_000, 2e10].map(formatNs)).toEqual(["950 ns", "44.3 ms", "1805 ms", "20.0 s"]);
  expect(formatTick(12_345_600, 200, 12_346_000)).toBe("12.3456 ms");
});
