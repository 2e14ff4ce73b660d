import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import { expect, test } from "vitest";
import {
  accessibilityFaults,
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

const node = (label: string) => `.graph-node[data-label="${label}"]`;
const labels = (page: Page, filter = "") =>
  page.$$eval(`.graph-node${filter}`, (all) => all.map((n) => n.getAttribute("data-label")));
const panel = async (page: Page) => (await texts(page, ".graph-details")).join();

async function openGraph(dir: string, options: Parameters<typeof openPage>[1] = {}) {
  const page = await openPage(await startServer(testdata(dir)), { view: "#graph", ...options });
  await page.waitForSelector(".graph-node");
  return page;
}

async function expand(page: Page, label: string) {
  await page.click(`${node(label)} .graph-toggle`);
  await page.waitForSelector(`${node(label)}[aria-expanded="true"]`);
}

const headOf = (page: Page, label: string) =>
  page.$eval(`${node(label)} > .graph-outline`, (outline) => {
    const { x, y, width } = outline.getBoundingClientRect();
    return [x + width / 2, y];
  });

test.each(BROWSERS)("a ResNet opens in place, and a search leads deep into it, in %s", async (browser) => {
  const page = await openGraph("torch-resnet-graph", { browser });
  expect(await labels(page)).toEqual(expect.arrayContaining(["input", "Sequential[layer4]", "Linear[fc]"]));
  expect(await texts(page, ".graph-edge text")).toContain("1×3×64×64");

  const before = await headOf(page, "Sequential[layer1]");
  await expand(page, "Sequential[layer1]");
  expect(await labels(page)).toContain("Bottleneck[2]");
  const after = await headOf(page, "Sequential[layer1]");
  expect(Math.hypot(after[0] - before[0], after[1] - before[1])).toBeLessThan(3);
  await page.waitForSelector(".graph-minimap");

  await fill(page, "Search nodes", "layer3.*\\[5\\]/Conv2d\\[conv2\\]$");
  await expect.poll(async () => (await texts(page, ".graph-matches .pick")).length).toBe(1);
  await page.click(".graph-matches .pick");
  const found = await page.waitForSelector(`${node("Conv2d[conv2]")}[aria-selected="true"]`);
  await expect.poll(() => found?.isIntersectingViewport()).toBe(true);
  await expect.poll(() => panel(page)).toContain("1×256×4×4");
});

test("a TF1 graph: tracing, moving nodes, profile colours, downloads and the URL", async () => {
  const page = await openGraph("tf1-session");
  await page.click(node("layer1"));
  await page.locator("::-p-text(Trace inputs)").click();
  await expect.poll(() => labels(page, ":not([opacity])")).toEqual(expect.arrayContaining(["x", "layer1"]));
  await expect.poll(() => labels(page, "[opacity]")).toContain("y");
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.click(node("layer2"));
  await expect.poll(() => texts(page, ".graph-name")).toEqual(["layer2"]);
  await page.locator("::-p-text(Show in the main graph)").click();
  await expect.poll(async () => (await headOf(page, "layer2"))[0] - (await headOf(page, "x"))[0]).toBeGreaterThan(150);

  await choose(page, "Profile", "step10");
  await expect.poll(async () => (await texts(page, `${node("gradients")} text`))[1]).toBe("123 µs");
  await choose(page, "Colour", "device");
  await expect.poll(() => texts(page, ".legend")).toEqual(["device:CPU:0"]);

  const save = (format: string) => downloadOf(page, () => press(page, "Download").then(() => press(page, format)));
  expect((await save("SVG")).toString()).toMatch(/^<svg .*>layer1<\/text>/s);
  expect((await save("PNG")).subarray(1, 4).toString()).toBe("PNG");

  await page.$eval(node("layer1"), (box) => (box as SVGElement).focus());
  await page.keyboard.press("Enter");
  await expect.poll(() => page.url()).toContain("graph.open");
  await page.reload();
  await page.waitForSelector(node("MatMul"));
});

test("Keras layers show their settings in a notebook's frame", async () => {
  const page = await openGraph("keras-fit", { size: [700, 600] });
  expect(await labels(page)).toEqual(["sequential", "input_layer", "hidden", "dropout", "head"]);
  await page.click(node("hidden"));
  await expect.poll(() => panel(page)).toMatch(/activationrelu.*units32/);
});

test("a traced function leads to its library", async () => {
  const page = await openGraph("tf2-media");
  await expand(page, "cond");
  await page.click(node("(cond)"));
  await page.locator('[aria-label="Functions"] .pick').click();
  await page.waitForSelector(`${node("block_cond_false_41451")}[aria-selected="true"]`);
  expect(await labels(page)).toContain("(cond)");
});

test("a faulty file is drawn with notes, and its names stay text", async () => {
  const page = await openGraph("torch-everything");
  await expand(page, "Linear[0]");
  expect(await labels(page)).toEqual(expect.arrayContaining(["weight", "bias", "linear"]));

  const file = join(scratchDir(), "graph.pbtxt");
  writeFileSync(
    file,
    'node { name: "<img src=x>" op: "Add" input: ["b", "gone"] } node { name: "b" op: "Neg" input: ["<img src=x>", "b"] } node { name: "b" op: "Abs" }',
  );
  const [chooser] = await Promise.all([page.waitForFileChooser(), page.click('[aria-label="Open a graph file"]')]);
  await chooser.accept([file]);
  await expect.poll(async () => (await labels(page)).sort()).toEqual(["<img src=x>", "b", "b (2)", "gone"]);
  expect((await texts(page, ".stage-notes")).join()).toMatch(/does not define.*share a name.*cycle/);
  expect(await page.$("main img")).toBeNull();
});

test("the graph stays in the middle of a frame that is resized", async () => {
  const page = await openGraph("torch-resnet-graph");
  const [before] = await headOf(page, "input");
  await page.setViewport({ width: 1000, height: 850 });
  await expect.poll(async () => (await headOf(page, "input"))[0]).toBeCloseTo(before - 200);
});
