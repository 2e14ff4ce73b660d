import { mkdirSync, writeFileSync } from "node:fs";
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

const NEAREST = '[aria-label="Nearest neighbours"] .projector-label';
const text = async (page: Page, selector: string) => (await texts(page, selector)).join();
const caption = (page: Page) => text(page, ".projector-caption");
const pixels = (page: Page) => page.$eval("canvas", (canvas) => canvas.toDataURL());

async function openProjector(dir: string, settings = "", options: Parameters<typeof openPage>[1] = {}) {
  const page = await openPage(await startServer(dir), { view: `#projector${settings}`, ...options });
  await page.waitForSelector('.projector-stage[aria-busy="false"]');
  return page;
}

function write(dir: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

async function drag(page: Page, from: [number, number], to: [number, number]) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

test.each(BROWSERS)("a checkpoint's digit has that digit for neighbours, in %s", async (browser) => {
  const page = await openProjector(testdata("tf-projector"), "&projector.dims=3", { browser });
  expect(await caption(page)).toMatch(/^600 points · 64 dimensions · \d+\.\d% of the variance$/);
  const still = await pixels(page);
  await drag(page, [500, 400], [600, 430]);
  await expect.poll(async () => (await pixels(page)) === still).toBe(false);

  await fill(page, "Search label", "6");
  await expect.poll(() => text(page, '[aria-label="Matches"] h3')).toBe("Matches 60");
  await page.click('[aria-label="Matches"] .pick');
  await expect.poll(async () => (await texts(page, NEAREST)).slice(0, 10).join("")).toBe("6666666666");
  await press(page, "Isolate 101");
  await expect.poll(() => caption(page)).toMatch(/^101 of 600 points, isolated/);
});

test("PyTorch's embedding: sprites, a box, edits, custom axes", async () => {
  const page = await openProjector(testdata("torch-everything"));
  await page.waitForSelector('[aria-label="Show sprites"]');
  await choose(page, "Colour", "parity");
  await expect.poll(() => texts(page, ".projector-legend .grow")).toEqual(["even", "odd"]);

  await page.keyboard.down("Shift");
  await drag(page, [200, 125], [1090, 845]);
  await page.keyboard.up("Shift");
  await expect.poll(() => text(page, '[aria-label="Matches"] h3')).toBe("Selected 500");
  await page.click('[aria-label="Matches"] .pick');
  await page.waitForSelector(`[aria-label="Nearest neighbours"] .projector-thumbnail`);
  expect(await accessibilityFaults(page)).toEqual([]);

  await fill(page, "Relabel", "=nought");
  const saved = await downloadOf(page, () => press(page, "Download the labels, with edits"));
  expect(saved.toString()).toMatch(/^digit\tparity\n'=nought\teven\n1\todd\n/);

  await press(page, "Custom");
  await fill(page, "Left", "1");
  await fill(page, "Top", "seven");
  await expect.poll(() => text(page, ".empty-body")).toBe("No point's digit matches “seven”.");
  await fill(page, "Top", "7");
  await expect.poll(() => caption(page)).toBe("500 points · 64 dimensions");
});

test("layouts finish, state their sample, and come back from a bookmark", async () => {
  const page = await openProjector(testdata("tf-projector"), "&projector.method=umap&projector.sample=200");
  const finished = () => expect.poll(() => text(page, ".projector-progress")).toBe("Done");
  await finished();
  expect(await caption(page)).toBe("A random sample of 200 from 600 points · 64 dimensions");
  await press(page, "Bookmarks");
  await fill(page, "Bookmark name", "islands");
  const [bookmark] = JSON.parse((await downloadOf(page, () => press(page, "Save to a file"))).toString());
  expect(bookmark).toMatchObject({ label: "islands", selectedProjection: "umap", dataSetDimensions: [600, 64] });
  expect(bookmark.projections.filter((place: object) => "umap-1" in place)).toHaveLength(200);

  await press(page, "t-SNE");
  await page.waitForSelector('[aria-label="Perturb"]:enabled');
  await finished();
  const settled = await pixels(page);
  await press(page, "Perturb");
  await expect.poll(async () => (await pixels(page)) === settled).toBe(false);
  await fill(page, "Search label", "7");
  await expect.poll(() => text(page, '[aria-label="Selection"] .notice')).toMatch(/outside the random sample of 200/);
  await page.reload();
  await press(page, "Bookmarks");
  await press(page, "islands");
  await expect.poll(() => caption(page)).toMatch(/sample of 200.*as bookmarked$/);
  expect(await texts(page, '[aria-label="Projection"] [aria-pressed="true"]')).toEqual(["UMAP"]);
});

test("a long layout shows its progress, pauses and is cancelled", async () => {
  const rows = Array.from({ length: 8000 }, (_, i) => [1, 2, 3, 4].map((k) => Math.sin(i * k * k)).join("\t"));
  const dir = write(scratchDir(), { "projector_config.pbtxt": 'embeddings { tensor_path: "v" }', v: rows.join("\n") });
  const page = await openProjector(dir, "&projector.method=tsne");
  await expect.poll(() => text(page, ".projector-progress")).toMatch(/^Iteration \d+ of 1,000$/);
  await press(page, "Pause");
  await expect.poll(() => text(page, ".projector-progress")).toMatch(/^Paused/);
  await press(page, "PCA");
  await expect.poll(() => caption(page)).toMatch(/of the variance$/);
});

test("steps, a TensorBoard bookmark, and faults that are stated and then mended", async () => {
  const entry = (step: string, file: string) =>
    `embeddings { tensor_name: "w:${step}" tensor_path: "${file}" metadata_path: "m" bookmarks_path: "b" sprite { image_path: "gone.png" } }`;
  const dir = write(scratchDir(), {
    "projector_config.pbtxt": entry("00001", "early") + entry("00020", "late"),
    early: "0\t0\n1\t0\n5\t5\n",
    late: "0\t0\t1\n1\t0\t1\n5\t5\t1\n",
    m: "cat\ndog\n",
    b: JSON.stringify([
      { label: "pets", selectedProjection: "pca", pcaComponentDimensions: [1, 0], selectedPoints: [1] },
    ]),
  });
  const page = await openProjector(dir, "", { size: [700, 600] });
  expect(await text(page, ".stage-notes")).toMatch(/2 rows of labels for 3 points.*drawn as dots/);
  expect(await page.$('select[aria-label="Label"]')).toBeNull();
  expect(await caption(page)).toMatch(/3 dimensions/);

  write(dir, { m: "cat\r\ndog\r\nemu\r\n" });
  await page.focus('[aria-label="Step"]');
  await page.keyboard.press("ArrowLeft");
  await expect.poll(() => caption(page)).toMatch(/2 dimensions/);
  expect(await text(page, ".projector-step")).toBe("1");
  await press(page, "Bookmarks");
  await press(page, "pets");
  await expect.poll(() => texts(page, NEAREST)).toEqual(["emu", "cat"]);
  expect(await page.$eval('select[aria-label="X"]', (select) => select.value)).toBe("1");

  write(dir, { "own.csv": "1;2,5\n3;4\n5;1\n0;0\n", "own-labels.csv": "name\na\nb\nc\nd\n" });
  await press(page, "Open vectors from a file");
  await (await page.waitForSelector("input[name=vectors]"))?.uploadFile(join(dir, "own.csv"));
  await (await page.waitForSelector("input[name=labels]"))?.uploadFile(join(dir, "own-labels.csv"));
  await press(page, "Open", "dialog");
  await expect.poll(() => caption(page)).toMatch(/^4 points/);
  await page.waitForSelector('[aria-label="Search name"]');
});

test("a new label is stored, and stays with its own step's points", async () => {
  const entry = (step: number) =>
    `embeddings { tensor_name: "w:0000${step}" tensor_path: "v${step}" metadata_path: "m" }`;
  const dir = write(scratchDir(), {
    "projector_config.pbtxt": entry(1) + entry(2),
    v1: "0\t0\n1\t0\n5\t5\n",
    v2: "0\t1\t1\n1\t0\t1\n5\t5\t1\n",
    m: "cat\ncat\ndog\n",
  });
  const page = await openProjector(dir, "&projector.search=dog");
  const saved = async () => String(await downloadOf(page, () => press(page, "Download the labels, with edits")));
  await fill(page, "Relabel", '"emu"');
  await expect.poll(saved).toBe('cat\ncat\n"emu"\n');
  await page.focus('[aria-label="Step"]');
  await page.keyboard.press("ArrowLeft");
  await expect.poll(() => caption(page)).toMatch(/2 dimensions/);
  expect(await saved()).toBe("cat\ncat\ndog\n");
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => page.evaluate("location.hash")).not.toContain("step");
  await page.reload();
  await expect.poll(saved).toBe('cat\ncat\n"emu"\n');
  await press(page, "Restore the logged labels");
  await expect.poll(saved).toBe("cat\ncat\ndog\n");
});

test("the shown run stays when one arrives that sorts before it", async () => {
  const root = scratchDir();
  const add = (run: string, vectors: string) => {
    mkdirSync(join(root, run));
    write(join(root, run), { v: vectors, "projector_config.pbtxt": 'embeddings { tensor_path: "v" }' });
  };
  add("b", "0\t0\n1\t0\n5\t5\n");
  const page = await openProjector(root);
  await expect.poll(() => page.evaluate("location.hash")).toContain("projector.run=b");
  add("a", "0\t0\n1\t0\n");
  await expect.poll(() => texts(page, 'select[aria-label="Run"] option')).toEqual(["a", "b"]);
  expect(await caption(page)).toMatch(/^3 points/);
});
