import { expect, test } from "vitest";
import { HOME, normalized, toScreen, unitOf, zoomed } from "./camera";
import { classColumn, colouringOf, search, toTsv } from "./columns";

const column = (name: string, values: unknown[]) => ({ name, values: values.map(String) });

test("the commonest values get colours, and many numbers a gradient", () => {
  const words = colouringOf(column("w", ["b", "b", "a", "a", "rare", ""]), ["red", "blue"], "gray");
  expect([0, 2, 4, 5].map(words.colourOf)).toEqual(["blue", "red", "gray", "gray"]);
  expect(words.others).toBe(1);

  const numbers = colouringOf(column("n", [...Array(30).keys(), "", "n/a"]), ["red"], "gray");
  expect(numbers.range).toEqual([0, 29]);
  expect([0, 29, 30, 31].map(numbers.colourOf)).toEqual(["rgb(91, 61, 150)", "rgb(216, 199, 27)", "gray", "gray"]);
});

test("a column of unique words is not picked to colour by", () => {
  expect(classColumn([column("word", [..."abcd"]), column("kind", [..."xxyy"])], 22)?.name).toBe("kind");
});

test("search puts exact matches first, and takes a broken expression as text", () => {
  const labels = column("w", ["cats", "cat", "c(", "dog"]);
  expect([search(labels, "cat"), search(labels, "c("), search(labels, "^d|s$", [3])]).toEqual([[1, 0], [2], [3]]);
});

test("saved labels keep their rows, and hold no formula", () => {
  expect(toTsv([column("only", ["a\nb", "-1.5", "-", "@SUM(1)"])])).toBe(`"a\nb"\n-1.5\n-\n'@SUM(1)\n`);
});

test("zooming keeps the point under the pointer still", () => {
  const points = normalized(Float32Array.of(0, 0, 0, 10, 4, 2, 3, 1, 7), 3);
  const place = (camera = HOME) => toScreen(points, camera, 3, 800, 600, new Float32Array(9));
  const [x, y] = place();
  const after = place(zoomed(HOME, 3, (x - 400) / unitOf(800, 600), (y - 300) / unitOf(800, 600)));
  expect(Math.hypot(after[0] - x, after[1] - y)).toBeLessThan(0.01);
  expect(after[3] - after[0]).toBeCloseTo(3 * (place()[3] - x), 2);
});
