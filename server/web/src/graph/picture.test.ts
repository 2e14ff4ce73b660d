import { expect, test } from "vitest";
import type { GraphScope } from "../core/wire";
import { layOutFlow } from "./flow";
import { type Box, drawPicture } from "./picture";
import { BORDER, type Point } from "./types";

function scope(id: number, ids: number[], links: [number, number][]): GraphScope {
  return {
    id,
    nodes: ids.map((id) => ({ id, kind: "scope", label: `box ${id}`, count: 1, structure: 0 })),
    links: links.map(([from, to]) => ({ from, to, tensors: 1, elements: 1 })),
  };
}

const draw = (...scopes: GraphScope[]) =>
  drawPicture({
    scopes: new Map(scopes.map((s) => [s.id, s])),
    moved: new Set(),
    measure: (text) => 7 * text.length,
    layOut: async (request) => layOutFlow(request),
  });

const covers = (box: Box, { x, y }: Point) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;

function expectNoOverlap(boxes: Box[]) {
  for (const box of boxes) {
    const centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    expect(boxes.filter((other) => other.parent === box.parent && covers(other, centre))).toEqual([box]);
    if (box.parent)
      expect(covers(box.parent, box) && covers(box.parent, { x: box.x + box.width, y: box.y + box.height })).toBe(true);
  }
}

test("edges meet an open scope's own, and a skip passes beside it", async () => {
  const { boxes, edges } = await draw(
    scope(
      0,
      [1, 2, 3],
      [
        [1, 2],
        [2, 3],
        [1, 3],
      ],
    ),
    scope(
      2,
      [4, 5, 6],
      [
        [BORDER, 4],
        [4, 5],
        [5, BORDER],
      ],
    ),
  );
  expectNoOverlap(boxes);
  const points = (key: string) => edges.find((edge) => edge.key === key)?.points ?? [];
  expect(points("0 1 2").at(-1)?.x).toBeCloseTo(points("2 -1 4")[0].x);
  expect(points("0 2 3")[0].x).toBeCloseTo(points("2 5 -1").at(-1)?.x ?? 0);
  const [open] = boxes.filter((box) => box.open);
  const passing = points("0 1 3").filter(({ y }) => y >= open.y && y <= open.y + open.height);
  expect(passing.map(({ x }) => x < open.x || x > open.x + open.width)).toEqual([true, true]);
});

test("boxes without edges form a grid", async () => {
  const { boxes, width, height } = await draw(
    scope(
      0,
      Array.from({ length: 100 }, (_, i) => i + 1),
      [],
    ),
  );
  expectNoOverlap(boxes);
  expect(width / height).toBeLessThan(3);
});

test("a dense scope with cycles keeps every edge", async () => {
  const ids = Array.from({ length: 45 }, (_, i) => i + 1);
  const links = ids.flatMap((from) => ids.filter((to) => to >= from - 1).map((to): [number, number] => [from, to]));
  const { boxes, edges } = await draw(scope(0, ids, links));
  expectNoOverlap(boxes);
  expect(
    edges.filter(({ points }) => points.length > 1 && points.every(({ x, y }) => Number.isFinite(x + y))),
  ).toHaveLength(links.length);
});
