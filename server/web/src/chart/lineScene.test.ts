import { expect, test } from "vitest";
import { makeScale } from "./axis";
import { stroke } from "./lineScene";

const plot = { left: 0, top: 0, right: 5, bottom: 5 };
const scene = { plot, x: makeScale([0, 5], [0, 5], false), y: makeScale([0, 5], [0, 5], false) };

/** The stretches of x that a group of three draws solid and dotted. */
function drawn(n: number[]) {
  const x = Float64Array.from(n.keys());
  const looks = { run: "g", title: "g", color: "red", quantity: 0, count: n.length, wallBase: 0 };
  const found = { solid: "", dotted: "" };
  for (const shape of stroke({ ...looks, members: 3, x, y: x, n: Int32Array.from(n) }, scene, 2, false)) {
    if (shape.kind !== "path") continue;
    const xs = Array.from(shape.points).filter((_, at) => at % 2 === 0);
    const text = xs.map((at) => (Number.isNaN(at) ? " " : Math.round(at))).join("");
    found[shape.dash ? "dotted" : "solid"] = text.trim().replace(/ +/g, " ");
  }
  return found;
}

test.each([
  { n: [3, 3, 3, 3], solid: "0123", dotted: "" },
  { n: [3, 3, 3, 1, 1], solid: "012", dotted: "234" },
  { n: [1, 3, 3, 3, 3, 2], solid: "1234", dotted: "01 45" },
  { n: [3, 3, 2, 3, 3], solid: "01 34", dotted: "123" },
  { n: [2, 2, 2], solid: "", dotted: "012" },
])("a group of three with n = $n is dotted where it has fewer", ({ n, ...want }) => {
  expect(drawn(n)).toEqual(want);
});
