// The metrics workspace in Chromium, beside TensorBoard's Time Series. Both servers have finished loading.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { loadavg } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { card, fragment, pointIn } from "../../browser/charts";
import { append, EPOCH, scalar } from "../../browser/events";
import { browserOf, freePort, openPage, scratchDir, startServer, TOKEN, testdata } from "../../browser/harness";

const generated = (shape: string) => resolve("build/bench", shape);
const quantile = (values: number[], q: number) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];
const report = (text: string) => console.log(`${text}  [load ${loadavg()[0].toFixed(1)}]`);

async function startTensorBoard(logdir: string) {
  const port = await freePort();
  const flags = ["--logdir", logdir, "--host", "127.0.0.1", "--port", String(port), "--reload_interval", "0"];
  const child = spawn("build/bench/venv/bin/tensorboard", flags, { stdio: "ignore" });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
  });
  const url = `http://127.0.0.1:${port}/`;
  const tags = async () => (await fetch(`${url}data/plugin/scalars/tags`).catch(() => undefined))?.text();
  for (let [before, now]: (string | undefined)[] = []; !now?.includes("displayName") || now !== before; ) {
    await sleep(3000);
    [before, now] = [now, await tags()];
  }
  return url;
}

/** From the start of navigation, with an empty browser cache, to the frame after the selector matches. */
async function firstChart(url: string, selector: string) {
  const context = await (await browserOf()).createBrowserContext();
  const page = await context.newPage();
  await page.setViewport({ width: 1400, height: 850 });
  await page.evaluateOnNewDocument((selector) => {
    const check = () => {
      if (document.querySelector(selector)) requestAnimationFrame(() => Reflect.set(window, "at", performance.now()));
      else requestAnimationFrame(check);
    };
    check();
  }, selector);
  await page.goto(url, { timeout: 120_000 });
  await page.waitForFunction("window.at", { polling: 200, timeout: 120_000 });
  const measured = await page.evaluate(() => ({
    ms: Reflect.get(window, "at") as number,
    kilobytes: (performance.getEntries() as PerformanceResourceTiming[])
      .filter(({ name }) => !/\/(data|api)\//.test(name))
      .reduce((sum, { transferSize = 0 }) => sum + transferSize / 1000, 0),
  }));
  await context.close();
  return measured;
}

test.each([
  ["torch-seeds", testdata("torch-seeds")],
  ["tags", generated("tags")],
  ["wide", generated("wide")],
])("first chart of %s", async (name, logdir) => {
  const [ours, theirs] = [(await startServer(logdir)).url, await startTensorBoard(logdir)];
  const rounds = [];
  for (let round = 0; round < 5; round++) {
    rounds.push([
      await firstChart(`${ours}?token=${TOKEN}`, ".chart-lines[style], .chart-bars"),
      // With many runs TensorBoard selects none, and this is an empty chart.
      await firstChart(`${theirs}#timeseries`, "scalar-card line-chart :is(canvas, svg path)"),
    ]);
  }
  const [tbgo, tensorBoard] = [0, 1].map((side) =>
    quantile(
      rounds.map((round) => round[side].ms),
      0.5,
    ),
  );
  const [weight, theirWeight] = rounds[0].map(({ kilobytes }) => Math.round(kilobytes));
  report(
    `${name}: first chart ${tbgo.toFixed(0)} ms against ${tensorBoard.toFixed(0)}, median of 5; ${weight} KB against ${theirWeight}`,
  );
  expect(weight).toBeLessThan(200);
  expect(tensorBoard / tbgo).toBeGreaterThan(5);
});

const nextFrame = (page: Page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));

test("hovering 2,000 runs", async () => {
  const tag = "group0/metric1";
  const view = fragment({ runs: { base: "all" }, tagFilter: `^${tag}$` });
  const page = await openPage(await startServer(generated("wide")), { view });
  await pointIn(page, card(tag), 0.5, 0.5);
  const drawn = await page.evaluate(() => performance.now());
  await page.evaluate(() => {
    const delays: number[] = [];
    Reflect.set(window, "delays", delays);
    const painted = (since: number) => () => setTimeout(() => delays.push(performance.now() - since));
    addEventListener("pointermove", ({ timeStamp }) => requestAnimationFrame(painted(timeStamp)), true);
  });
  for (let move = 0; move < 60; move++) {
    await page.mouse.move(...(await pointIn(page, card(tag), 0.1 + move / 75, 0.85)));
    await nextFrame(page);
  }
  expect(await page.$eval(".chart-tooltip", (table) => table.parentElement?.textContent)).toContain("1,990 more");
  const delays = (await page.evaluate("delays")) as number[];
  const [median, slow] = [quantile(delays, 0.5), quantile(delays, 0.95)];
  report(`2,000 runs: drawn after ${drawn.toFixed(0)} ms; hover ${median.toFixed(0)} ms, 95% ${slow.toFixed(0)} ms`);
  expect(slow).toBeLessThan(50);
});

test("scrolling through 10,000 tags", async () => {
  const page = await openPage(await startServer(generated("tags")));
  await page.waitForSelector(".chart-lines[style]");
  for (const pixels of [40, 2000]) {
    const frames = await page.evaluate(async (pixels) => {
      const scroller = document.querySelector(".grid") as HTMLElement;
      const times: number[] = [];
      for (let frame = 0; frame <= 300; frame++) {
        times.push(await new Promise(requestAnimationFrame));
        scroller.scrollTop += pixels;
      }
      return scroller.scrollTop >= 300 * pixels ? times.slice(1).map((time, i) => time - times[i]) : [];
    }, pixels);
    const [median, slow] = [quantile(frames, 0.5), quantile(frames, 0.95)];
    report(`scrolling ${pixels} px a frame: frames of ${median.toFixed(0)} ms, 95% ${slow.toFixed(0)} ms`);
    expect(slow).toBeLessThan(51);
  }
});

const LIVE_MINUTES = Number(process.env.LIVE_MINUTES ?? 3);

test("memory during live updates", { timeout: (LIVE_MINUTES + 10) * 60_000 }, async () => {
  const dir = scratchDir();
  const tags = ["loss", "accuracy", "rate", "norm"];
  const log = (from: number, count: number) => {
    for (let run = 0; run < 4; run++) {
      const steps = Array.from({ length: count }, (_, i) => from + i);
      append(
        join(dir, `run${run}`),
        steps.flatMap((step) => tags.map((tag) => scalar(tag, step, Math.random(), EPOCH + step))),
      );
    }
  };
  let step = 20_000; // enough to fill every pixel column from the start
  log(0, step);
  const page = await openPage(await startServer(dir));
  const session = await page.createCDPSession();
  const samples: number[] = [];
  for (let sixth = 0; sixth < 6; sixth++) {
    for (const end = Date.now() + LIVE_MINUTES * 10_000; Date.now() < end; await sleep(250)) log(step++, 1);
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
    samples.push((usedSize + backingStorageSize) / 1e6);
    report(`heap after ${((sixth + 1) * LIVE_MINUTES) / 6} minutes of updates: ${samples[sixth].toFixed(1)} MB`);
  }
  expect(samples[5]).toBeLessThan(samples[1] * 1.1);
});
