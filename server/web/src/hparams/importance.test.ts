import { expect, test } from "vitest";
import type { SettingValue } from "../core/wire";
import { seededRandom } from "./forest";
import { rankHParams } from "./importance";
import type { Field, Goal } from "./types";

type Settings = Record<string, SettingValue | undefined>;

function fieldOf(id: string, values: (SettingValue | undefined)[]): Field {
  return { id, title: id, values, levels: [], numeric: values.every((value) => typeof (value ?? 0) === "number") };
}

function rank(trials: Settings[], metric: (trial: never) => number | undefined, goal: Goal = "low") {
  const hparams = Object.keys(trials[0]).map((name) =>
    fieldOf(
      name,
      trials.map((trial) => trial[name]),
    ),
  );
  const work = rankHParams(hparams, fieldOf("metric", trials.map(metric as () => number)), goal, [...trials.keys()]);
  let step = work.next();
  while (!step.done) step = work.next();
  const { effects } = step.value;
  return { ...step.value, effect: Object.fromEntries(effects.map((effect) => [effect.id, effect])) };
}

function randomSearch(count: number, seed: number) {
  const random = seededRandom(seed);
  const trials = Array.from({ length: count }, (_, index) => ({
    lr: 10 ** (-5 + 4 * random()),
    width: 16 << Math.floor(4 * random()),
    optimizer: ["adam", "lion", "sgd"][Math.floor(3 * random())],
    noise: random(),
    word: "abcdef"[Math.floor(6 * random())],
    folder: `out/${index}`,
  }));
  return { trials, random };
}
type Drawn = ReturnType<typeof randomSearch>["trials"][number];

test.each([1, 2, 3, 4, 5])("a valley, a slope and a bad optimiser are found among noise (seed %i)", (seed) => {
  const { trials, random } = randomSearch(200, seed);
  const { effects, effect, explained, rough } = rank(
    trials,
    ({ lr, width, optimizer }: Drawn) =>
      (Math.log10(lr) + 3) ** 2 - 0.5 * Math.log2(width) + (optimizer === "sgd" ? 1 : 0) + 0.3 * random(),
  );
  expect(effects[0].id).toBe("lr");
  expect(Math.log10(Number(effect.lr.direction.replace("best near ", "")))).toBeCloseTo(-3, 0);
  expect([effect.width.direction, effect.optimizer.direction]).toEqual(["higher is better", "worst: sgd"]);
  for (const { clear, share } of [effect.noise, effect.word]) expect([clear, share < 0.02]).toEqual([false, true]);
  expect(effect.folder).toBeUndefined();
  expect([explained > 0.7, rough]).toEqual([true, false]);
});

test("a large sweep places an optimum finely", () => {
  const { effect } = rank(randomSearch(1500, 1).trials, ({ noise }: Drawn) => (noise - 0.4) ** 2);
  expect(Number(effect.noise.direction.replace("best near ", ""))).toBeCloseTo(0.4, 1);
});

test("the goal turns every direction round", () => {
  const { effect } = rank(
    randomSearch(200, 1).trials,
    ({ lr, width }: Drawn) => (Math.log10(lr) + 3) ** 2 - Math.log2(width),
    "high",
  );
  expect(effect.lr.direction).toMatch(/^worst near/);
  expect(effect.width.direction).toBe("lower is better");
});

test("a metric of pure noise seldom shows an effect, even in a small sweep", () => {
  const alarms = Array.from({ length: 40 }, (_, seed) => randomSearch(30, seed)).filter(({ trials, random }) =>
    rank(trials, random).effects.some(({ clear }) => clear),
  );
  expect(alarms.length).toBeLessThanOrEqual(2);
});

test("two settings that matter only together are both found, without a direction", () => {
  const { effect } = rank(randomSearch(400, 1).trials, ({ noise, width }: Drawn) => Number(noise > 0.5 !== width > 32));
  expect([effect.noise.direction, effect.width.direction]).toEqual(["depends on others", "depends on others"]);
  expect(effect.lr.clear).toBe(false);
});

test("diverged trials rank worst, and an unset value can be the effect", () => {
  const { trials, random } = randomSearch(150, 1);
  const diverging = rank(trials, ({ lr }: Drawn) => (lr > 0.005 ? Number.NaN : random()));
  expect(diverging.effects[0]).toMatchObject({ id: "lr", direction: "lower is better" });
  const sparse = trials.map((trial, index) => ({ ...trial, clip: index % 2 ? random() : undefined }));
  const unset = rank(sparse, ({ clip }: Settings) => Number(clip !== undefined) + random());
  expect(unset.effects[0]).toMatchObject({ id: "clip", direction: "best when not set" });
});

test("it says when it cannot rank, or only roughly", () => {
  const { trials } = randomSearch(20, 1);
  expect(rank(trials.slice(0, 9), ({ lr }: Drawn) => lr).obstacle).toBe("too few");
  expect(rank(trials, ({ width }: Drawn) => (width === 16 ? 1 : undefined)).obstacle).toBe("too few");
  expect(rank(trials, () => 1).obstacle).toBe("flat metric");
  expect(
    rank(
      trials.map(({ folder }) => ({ folder })),
      seededRandom(1),
    ).obstacle,
  ).toBe("nothing varies");
  expect(rank(trials, ({ lr }: Drawn) => lr)).toMatchObject({ rough: true, effects: { 0: { id: "lr", clear: true } } });
});
