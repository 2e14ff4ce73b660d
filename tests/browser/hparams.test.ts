import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { append, EPOCH, scalar } from "./events";
import {
  accessibilityFaults,
  BINARY,
  BROWSERS,
  choose,
  downloadOf,
  fill,
  openPage,
  press,
  scratchDir,
  startServer,
  testdata,
  texts,
} from "./harness";
import { hparamsCall } from "./sweeps";

const ROW = ".hparams-trials tbody tr:not(.filler)";
const column = (page: Page, place: number) => texts(page, `${ROW} td:nth-child(${place})`);
const fullNames = (page: Page, cell: string) =>
  page.$$eval(`${ROW} ${cell} .ellipsis`, (all) => all.map((name) => name.getAttribute("title")));
const names = (page: Page) => fullNames(page, "td:first-child");
const count = async (page: Page) => (await texts(page, ".hparams-count"))[0];
const best = (page: Page) => fullNames(page, "td:has(.badge)");

/** Drags between two points of an element, given as shares of its width and height. */
async function drag(page: Page, selector: string, ...points: [number, number][]) {
  const box = await (await page.waitForSelector(selector))?.boundingBox();
  if (!box) throw new Error(`${selector} is not shown`);
  const [from, to] = points.map(([x, y]) => [box.x + x * box.width, box.y + y * box.height] as const);
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

test.each(BROWSERS)("a real sweep sorts, brushes and shows its best trial in %s", async (browser) => {
  const server = await startServer(testdata("hparams-sweep"));
  const runs = Array.from({ length: 18 }, (_, n) => `run-${String(n).padStart(3, "0")}`);
  const accuracies = await Promise.all(runs.map(async (run) => (await server.scalars(run, "accuracy"))[0][2]));
  const ranked = runs.toSorted((a, b) => accuracies[runs.indexOf(b)] - accuracies[runs.indexOf(a)]);
  const withSgd = ranked.filter((run) => runs.indexOf(run) % 2 === 1);
  const page = await openPage(server, { view: "#hparams", browser, size: [1400, 1300] });

  await expect.poll(() => names(page)).toEqual(ranked);
  expect(await best(page)).toEqual([ranked[0]]);
  await expect.poll(async () => (await texts(page, ".hparams-effect"))[0]).toMatch(/^optimizerbest: adam/);
  await press(page, "num_units", ".hparams-trials");
  await expect.poll(async () => [...new Set(await column(page, 4))]).toEqual(["128", "64", "32"]);
  await press(page, "Validation Accuracy", ".hparams-trials");

  await drag(page, '[data-axis="optimizer"]', [0.5, 0.1], [0.5, 0.4]);
  await expect.poll(() => names(page)).toEqual(withSgd);
  expect([await count(page), await best(page)]).toEqual(["9 of 18 trials", [withSgd[0]]]);
  await expect.poll(() => texts(page, ".hparams-importance .empty-title")).toEqual(["Nothing to rank"]);

  await drag(page, '.hparams-axis-title:has([title="dropout"])', [0.5, 0.5], [2.6, 0.5]);
  await expect
    .poll(async () => (await texts(page, ".hparams-trials th")).slice(2, 5))
    .toEqual(["num_units", "dropout", "optimizer"]);

  await expect.poll(() => page.evaluate("location.hash")).toContain("hparams.order");
  await page.reload();
  await expect.poll(() => names(page)).toEqual(withSgd);
  await press(page, "Remove the filter on optimizer");
  await expect.poll(() => names(page)).toEqual(ranked);
  await press(page, "Scatter");
  await choose(page, "x", "h:num_units");
  await expect.poll(() => page.evaluate("location.hash")).toContain("num_units");
  await drag(page, ".hparams-scatter", [0.8, 0.005], [0.999, 0.999]);
  await expect.poll(() => names(page)).toEqual(ranked.filter((run) => run >= "run-012"));
  await press(page, "Matrix");
  await expect.poll(async () => (await page.$$(".hparams-matrix .hparams-scatter")).length).toBe(3);
});

function writeTrial(dir: string, lr: number, seed: number) {
  const losses = [3, lr + seed, lr + seed + 1];
  append(join(dir, `t-${lr}-${seed}`), [
    ...losses.flatMap((loss, step) => [scalar("val_loss", step, loss), scalar("test_acc", step, 10 * step + lr)]),
    ...hparamsCall({ lr, seed, note: lr === 1 ? "=cmd|<b>_x" : 5, data: "mnist" }, EPOCH + 2),
  ]);
}

test("a growing sweep is grouped, measured at the best step, compared and exported", async () => {
  const dir = scratchDir();
  for (const seed of [0, 1]) writeTrial(dir, 1, seed);
  const page = await openPage(await startServer(dir), { view: "#hparams" });
  await expect.poll(() => count(page)).toBe("2 trials");
  for (const seed of [0, 1]) writeTrial(dir, 0.5, seed);
  await expect.poll(() => best(page)).toEqual(["t-0.5-0"]);
  await expect.poll(() => count(page)).toBe("4 trials");
  await expect
    .poll(() => texts(page, ".hparams-trials th"))
    .toEqual(["Trial", "val_loss (min)", "test_acc at min val_loss", "lr", "note", "seed", "Status", "Source"]);
  append(join(dir, "t-1-1"), [scalar("val_loss", 3, 0.25), scalar("test_acc", 3, 21)]);
  await expect.poll(() => best(page)).toEqual(["t-1-1"]);
  await expect.poll(() => names(page)).toEqual(["t-1-1", "t-0.5-0", "t-1-0", "t-0.5-1"]);

  await page.click(`${ROW}:nth-child(1)`);
  await page.click(`${ROW}:nth-child(3)`);
  await expect
    .poll(() => texts(page, ".hparams-comparison tbody th"))
    .toEqual(["val_loss (min)", "test_acc at min val_loss", "seed"]);
  await page.waitForSelector(".hparams-curves .chart-lines");
  expect(await accessibilityFaults(page)).toEqual([]);

  await choose(page, "Group", "seed");
  await expect.poll(() => column(page, 3)).toEqual(["0.625 ± 0.53", "1 ± 0.71"]);
  await choose(page, "Metric", "test_acc");
  await choose(page, "Statistic", "atMin");
  await expect.poll(() => column(page, 3)).toEqual(["16 ± 7.1", "10.5 ± 0"]);

  const saved = async (item: string) => {
    await press(page, "Download the table");
    return String(await downloadOf(page, () => press(page, item)));
  };
  const [header, first] = (await saved("Download CSV")).split("\r\n");
  expect(header).toMatch(/,Status,Source$/);
  expect(header).toMatch(/^trial,lr,note,test_acc at min val_loss,.* std,.* n,/);
  expect(first).toMatch(/^t-1,1,'=cmd\|<b>_x,16,7\.07\d+,2,/);
  expect(await saved("Download LaTeX")).toContain(String.raw`=cmd\textbar{}\textless{}b\textgreater{}\_x & $16$`);
  expect(JSON.parse(await saved("Download JSON")).rows[1].slice(1, 4)).toEqual([0.5, 5, 10.5]);
});

test("values from side files reach the workspace, and a malformed file is a problem", async () => {
  const dir = scratchDir();
  const configs = {
    a: "opt: {lr: 0.1}\nnet: mlp",
    b: "opt: {lr: 0.3}\nnet: mlp",
    c: "opt: {lr: 0.3}\nnet: cnn",
    d: "opt: [",
  };
  for (const [run, config] of Object.entries(configs)) {
    append(join(dir, run), [scalar("loss", 0, 9), scalar("loss", 1, run.charCodeAt(0))]);
    writeFileSync(join(dir, run, "config.yaml"), config);
  }
  const server = await startServer(dir);
  const broken = [{ path: join(dir, "d/config.yaml") }];
  expect(await server.call("board.state")).toMatchObject({ problems: broken });
  const doctor = execFileSync(BINARY, ["doctor", dir, "--json"], { encoding: "utf8" });
  expect(JSON.parse(doctor)).toMatchObject(broken);

  const page = await openPage(server, { view: "#hparams" });
  await expect.poll(() => column(page, 5)).toEqual(["config.yaml", "config.yaml", "config.yaml"]);
  expect((await texts(page, ".hparams .notice"))[0]).toContain("d/config.yaml");
  await fill(page, "Search trials", "nothing");
  await expect.poll(() => count(page)).toBe("0 of 3 trials");
  await fill(page, "Search trials", "[bc]");
  await expect.poll(() => texts(page, ".hparams-axis-title")).toEqual(["net", "loss (last tenth)"]);
  await press(page, "Select all");
  await press(page, "Open in Metrics");
  await expect.poll(() => texts(page, ".run-name:has(:checked)")).toEqual(["b", "c"]);

  await press(page, "Results");
  await expect.poll(() => texts(page, "table td")).toContain("cnn");
  await press(page, "Metrics");
  await press(page, "Details of c");
  await expect.poll(() => texts(page, ".run-file dd")).toEqual(["cnn", "0.3"]);
  await page.keyboard.press("Escape");
  await press(page, "Group");
  await choose(page, "Group by", "hparam:opt.lr");
  await expect.poll(() => texts(page, ".chart-legend li")).toEqual(["opt.lr=0.3 (n = 2)"]);
  const colours = await page.$$eval(".run-name .run-tick", (ticks) => ticks.map((tick) => tick.getAttribute("style")));
  expect([colours[0] === colours[1], colours[1] === colours[2]]).toEqual([false, true]);
  await fill(page, "Filter runs", "opt.lr>0.2 net=mlp");
  await expect.poll(() => texts(page, ".run-name")).toEqual(["b"]);
});

test("selected trials are compared in the table's order", async () => {
  const page = await openPage(await startServer(testdata("hparams-sweep")), { view: "#hparams" });
  await page.waitForSelector(`${ROW} .badge`);
  await press(page, "Top 5");
  const compared = () =>
    page.$$eval(".hparams-comparison thead span.ellipsis", (heads) => heads.map(({ title }) => title));
  await expect.poll(compared).toEqual((await names(page)).slice(0, 5));
});

test("a trial follows the joins of an earlier release's link", async () => {
  const dir = scratchDir();
  append(join(dir, "job/version_0"), [...hparamsCall({ lr: 1 }), scalar("loss", 0, 9), scalar("loss", 1, 2)]);
  append(join(dir, "job/version_1"), [
    ...hparamsCall({ lr: 1 }, EPOCH + 2),
    scalar("loss", 2, 5),
    scalar("loss", 3, 4),
  ]);
  const view = '#hparams&joins=["job/version_*"]&hparams.metric={"metric":"loss","statistic":"min"}';
  const page = await openPage(await startServer(dir), { view });
  await expect.poll(async () => (await texts(page, `${ROW} td`)).slice(0, 3)).toEqual(["job/version_0best", "2", "4"]);
});

test("a wide table draws the cells in view, each under its title", async () => {
  const dir = scratchDir();
  for (const trial of [0, 1]) {
    const values = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`p${n + 10}`, n + 10 + trial / 2]));
    append(join(dir, `t${trial}`), [...hparamsCall(values), scalar("loss", 0, trial)]);
  }
  const page = await openPage(await startServer(dir), { view: "#hparams" });
  const under = (title: string) =>
    page.$eval(`.hparams-trials th[title="${title}"]`, (head) => {
      head.scrollIntoView({ inline: "center" });
      const { x, width, bottom } = head.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, bottom + 10)?.textContent;
    });
  await page.waitForSelector(ROW);
  for (const n of [69, 40, 10]) {
    await expect.poll(() => under(`p${n}`)).toBe(String(n));
    expect(await names(page)).toEqual(["t0", "t1"]);
  }
  expect((await texts(page, `${ROW}:first-child td`)).length).toBeLessThan(40);
});

test("a filter outlasts the toolbar's metric, which follows the objective and fits a search", async () => {
  const dir = scratchDir();
  const write = (name: string, tag: string, value: number) =>
    append(join(dir, name), [
      ...hparamsCall({ size: value }),
      ...[tag, "a", "b", "c"].map((each) => scalar(each, 0, value)),
    ]);
  for (const value of [0.6, 0.7]) write(`first-${value}`, "accuracy", value);
  const page = await openPage(await startServer(dir), { view: "#hparams" });
  const metric = () => page.$eval('select[aria-label="Metric"]', (select) => select.value);
  await expect.poll(metric).toBe("accuracy");
  expect(await page.$(".hparams-importance")).toBeNull();
  for (const value of [1, 2, 3]) write(`second-${value}`, "val_loss", value);
  await expect.poll(() => count(page)).toBe("5 trials");
  await expect.poll(metric).toBe("val_loss");
  await fill(page, "Search trials", "first");
  await expect.poll(metric).toBe("accuracy");

  await fill(page, "Search trials", "");
  await choose(page, "Metric", "accuracy");
  await press(page, "Filter");
  await fill(page, "Lowest value", "0.7");
  await expect.poll(() => names(page)).toEqual(["first-0.7"]);
  await choose(page, "Metric", "val_loss");
  await expect.poll(async () => (await texts(page, ".hparams-trials th"))[1]).toBe("val_loss (min)");
  expect(await names(page)).toEqual(["first-0.7"]);
});

test("a random search's values arrive exactly", async () => {
  const dir = scratchDir();
  const rates = Array.from({ length: 120 }, (_, n) => 1 / (n + 3));
  append(
    dir,
    rates.flatMap((lr) => hparamsCall({ lr })),
  );
  const page = await openPage(await startServer(dir), { view: "#hparams" });
  await expect.poll(() => count(page)).toBe("120 trials");
  await press(page, "Download the table");
  const { rows } = JSON.parse(String(await downloadOf(page, () => press(page, "Download JSON"))));
  expect(new Set(rows.map((row: unknown[]) => row[1]))).toEqual(new Set(rates));
});

test("a trial has one colour, whichever of its runs holds the metric", async () => {
  const dir = scratchDir();
  append(join(dir, "t"), [...hparamsCall({ size: 1 }), scalar("accuracy", 0, 1)]);
  append(join(dir, "t/validation"), [scalar("loss", 0, 1)]);
  const page = await openPage(await startServer(dir), { view: '#hparams&hparams.selected=["t"]' });
  const colour = () => page.$eval(".hparams-comparison .chart-key path", (key) => key.getAttribute("stroke"));
  await page.waitForSelector(".hparams-comparison .chart-key");
  const first = await colour();
  await choose(page, "Metric of the curves", "validation/loss");
  await expect.poll(() => page.evaluate("location.hash")).toContain("hparams.curves");
  expect(await colour()).toBe(first);
});
