// Times the HParams tab on a large sweep: from the start of navigation to the first picture, and each step of a brush.
import { loadavg } from "node:os";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import { beforeAll, expect, test } from "vitest";
import { seededRandom } from "../../../server/web/src/hparams/forest";
import { append, scalar } from "../../browser/events";
import { browserOf, openPage, scratchDir, startServer, texts } from "../../browser/harness";
import { type HParams, hparamsCall } from "../../browser/sweeps";

const TRIALS = 5000;
const HPARAMS = 50;
const STEPS = 20;
const BRUSH_MOVES = 40;

/** A random search: three in five columns are continuous, and the rest integers and words. */
function writeSweep(dir: string) {
  const random = seededRandom(7);
  for (let trial = 0; trial < TRIALS; trial++) {
    const values: HParams = {};
    for (let column = 0; column < HPARAMS; column++) {
      const choice = Math.floor(random() * 4);
      values[`p${String(column).padStart(2, "0")}`] = [random(), random(), random(), 16 << choice, "abcd"[choice]][
        column % 5
      ];
    }
    const floor = (Number(values.p00) - 0.4) ** 2 + Number(values.p01) / 5 + random() / 20;
    const curves = Array.from({ length: STEPS }, (_, step) => [
      scalar("val/loss", step, floor + 1 / (step + 1)),
      scalar("val/accuracy", step, 1 - floor - random() / (step + 1)),
    ]);
    append(join(dir, `trial-${trial}`), [...hparamsCall(values), ...curves.flat()]);
  }
  return dir;
}

/** Drags down an axis, and returns the time from each move to the end of the frame that shows it. */
function brush(page: Page) {
  return page.evaluate(async (moves) => {
    const track = document.querySelector('[data-axis="p00"]') as HTMLElement;
    const { left, top, height } = track.getBoundingClientRect();
    const send = (type: string, share: number) =>
      track.dispatchEvent(new PointerEvent(type, { bubbles: true, clientX: left + 10, clientY: top + share * height }));
    const times = [];
    send("pointerdown", 0.01);
    for (let move = 1; move <= moves; move++) {
      const started = performance.now();
      send("pointermove", 0.05 + (0.85 * move) / moves);
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      times.push(performance.now() - started);
    }
    send("pointerup", 0.9);
    return times;
  }, BRUSH_MOVES);
}

const quantile = (times: number[], share: number) =>
  times.sort((a, b) => a - b)[Math.floor(share * (times.length - 1))];

beforeAll(async () => (await (await browserOf()).newPage()).close(), 60_000);

test(`${TRIALS} trials of ${HPARAMS} hyperparameters`, async () => {
  const dir = writeSweep(scratchDir());
  const [opens, rankings, moves]: number[][] = [[], [], []];
  for (let round = 0; round < 3; round++) {
    const server = await startServer(dir);
    const page = await openPage(server, { view: "#hparams" });
    const painted = async (selector: string) => {
      await page.waitForFunction((wanted) => document.querySelector(wanted), { polling: "raf" }, selector);
      return page.evaluate(() => new Promise<number>((done) => setTimeout(() => done(performance.now()))));
    };
    opens.push(await painted(".hparams:has(.hparams-track) .hparams-trials .badge"));
    rankings.push(await painted(".hparams-effect"));
    moves.push(...(await brush(page)));
    expect((await texts(page, ".hparams-count"))[0]).toMatch(/^4,\d+ of 5,000 trials$/);
    await page.goto("about:blank");
    await server.stop();
  }
  const ms = (times: number[], share = 0.5) => `${quantile(times, share).toFixed(0)} ms`;
  console.log(`Opens in ${ms(opens)} (target 1000 ms), and has ranked importance at ${ms(rankings)}; medians of 3`);
  console.log(
    `Brush: median ${ms(moves)}, 95th percentile ${ms(moves, 0.95)} (target 50 ms)  [load ${loadavg()[0].toFixed(1)}]`,
  );
  expect(quantile(opens, 0.5)).toBeLessThan(1000);
  expect(quantile(moves, 0.95)).toBeLessThan(50);
});
