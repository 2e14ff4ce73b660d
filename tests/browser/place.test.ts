// The page keeps the user's place and work.
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { card, cardTitles, fragment, pointIn } from "./charts";
import { append, EPOCH, scalar } from "./events";
import { fill, openPage, press, type Server, scratchDir, startServer, TOKEN, testdata, texts } from "./harness";

const curve = (tag: string) => [0, 1, 2, 3, 4].map((step) => scalar(tag, step, 1 / (step + 1), EPOCH + step));
const hashOf = (page: Page) => page.evaluate(() => decodeURIComponent(location.hash));
const currentTab = (page: Page) => texts(page, "nav [aria-current=page]");
const smoothingOf = async (page: Page) => new URLSearchParams(await hashOf(page)).get("smoothing");
const storedOn = async (server: Server) =>
  (await server.call<{ values: Record<string, unknown> }>("views.read")).values;
const NOTE = "textarea[aria-label=Note]";

function project(tags = ["loss"]) {
  const dir = scratchDir();
  append(join(dir, "run"), tags.flatMap(curve));
  return dir;
}

async function saveView(page: Page, name: string) {
  await press(page, "Saved views");
  await fill(page, "View name", name);
}

async function openNote(server: Server) {
  const page = await openPage(server, { allowErrors: /WebSocket|Failed to load/ });
  await press(page, "Details of run");
  await page.waitForSelector(NOTE);
  return page;
}

test("Back and Forward move between tabs and opened views, and a new link keeps the view", async () => {
  const server = await startServer(testdata("torch-hparams"));
  await server.call("views.write", { "view/calm": { settings: { smoothing: "0.9" } } });
  const page = await openPage(server, { view: fragment({ smoothing: 0.2 }) });
  await press(page, "HParams");
  await press(page, "Metrics");
  await press(page, "Saved views");
  await press(page, "calm");
  await expect.poll(() => smoothingOf(page)).toBe("0.9");
  await page.goBack();
  await expect.poll(() => smoothingOf(page)).toBe("0.2");
  await page.goBack();
  await expect.poll(() => currentTab(page)).toEqual(["HParams"]);
  await page.goForward();
  await expect.poll(() => currentTab(page)).toEqual(["Metrics"]);

  await page.goto(`${server.url}#token=${TOKEN}`);
  await expect.poll(() => hashOf(page)).toBe("#metrics&smoothing=0.2");
});

test("new tags leave the watched card where it is", async () => {
  const dir = project(["b", "c", "d"].flatMap((section) => [1, 3, 5, 7, 9, 11].map((n) => `${section}/m${n}`)));
  const page = await openPage(await startServer(dir), { width: 1000, height: 600 });
  await page.waitForSelector(".chart-lines[style]");
  await page.$eval(".grid", (grid) => grid.scrollTo(0, grid.scrollHeight / 2));
  await expect.poll(() => cardTitles(page)).toContain("c/m7");
  const place = () =>
    page.$eval(card("c/m7"), (slot) => [slot.getBoundingClientRect().x, slot.getBoundingClientRect().y]);
  const height = () => page.$eval(".grid", (grid) => grid.scrollHeight);
  const [before, shorter] = [await place(), await height()];
  append(join(dir, "run"), ["a/m1", "b/m2", "b/m4", "c/m2"].flatMap(curve));
  await expect.poll(height).toBeGreaterThan(shorter);
  await expect.poll(place).toEqual(before);
});

test("one project's view does not overwrite another's of the same name", async () => {
  const [first, second, home] = [project(), project(), scratchDir()];
  for (const [dir, smoothing] of [
    [first, 0.1],
    [second, 0.2],
  ] as const) {
    const server = await startServer(dir, { home });
    const page = await openPage(server, { view: fragment({ smoothing }) });
    await page.waitForSelector(".chart-lines[style]");
    await saveView(page, "paper");
    await expect
      .poll(async () => Object.values(await storedOn(server)))
      .toContainEqual(expect.objectContaining({ root: dir }));
    expect((await storedOn(server))["view/paper"]).toMatchObject({ root: first, settings: { smoothing: "0.1" } });
  }
});

test("a panel in a second tab loses nobody's note", async () => {
  const server = await startServer(project());
  const page = await openNote(server);
  const { runs } = await server.call<{ runs: { key: string }[] }>("board.state");
  const key = `run/${runs[0].key}/note`;
  await page.focus(NOTE);
  await server.call("views.write", { [key]: "newer" });
  await page.keyboard.type("mine");
  await page.keyboard.press("Escape");
  await expect.poll(async () => (await storedOn(server))[key]).toBe("newer\n\nmine");

  await press(page, "Details of run");
  await page.locator(NOTE).click();
  await page.$eval(NOTE, (field) => field.setSelectionRange(field.value.length, field.value.length));
  await page.keyboard.type(" and");
  await server.call("views.write", { [key]: "newer\n\nmine, theirs" });
  await page.keyboard.type(" more");
  await page.keyboard.press("Escape");
  await expect.poll(async () => (await storedOn(server))[key]).toBe("newer\n\nmine, theirs\n\nand more");

  await press(page, "Details of run");
  await page.locator(NOTE).click();
  await server.call("views.write", { [key]: "newest" });
  await fill(page, "Name", "renamed");
  await expect.poll(() => page.$eval(NOTE, (field) => field.value)).toBe("newest");
  await page.focus(NOTE);
  await fill(page, "Name", "again");
  await expect.poll(async () => Object.values(await storedOn(server)).sort()).toEqual(["again", "newest"]);
});

test("an edit made while the server is down says so, and is saved when it is back", async () => {
  const dir = project();
  const server = await startServer(dir);
  const page = await openNote(server);
  await server.stop();
  await expect.poll(() => texts(page, ".notice")).toContainEqual(expect.stringContaining("was lost"));
  await page.type(NOTE, "kept");
  await page.keyboard.press("Escape");
  await expect.poll(() => texts(page, ".notice")).toContainEqual(expect.stringContaining("not saved yet"));
  const restarted = await startServer(dir, server);
  await expect.poll(async () => Object.values(await storedOn(restarted))).toEqual(["kept"]);
  await expect.poll(() => texts(page, ".notice")).toEqual([]);
});

test("a card keeps its buttons after its menu is used, and its step when it is fitted", async () => {
  const page = await openPage(await startServer(project()), { view: fragment({ zoom: [1, 3], steps: [2, 2] }) });
  const chart = card("loss");
  await page.mouse.click(...(await pointIn(page, chart, 0.9, 0.5)), { count: 2 });
  await expect.poll(() => hashOf(page)).toBe("#metrics&steps=[2,2]");

  await press(page, "Card menu", chart);
  await press(page, "Taller");
  await page.mouse.move(0, 0);
  await expect
    .poll(() => page.$eval(`${chart} [title="Full size"]`, (button) => button.clientWidth))
    .toBeGreaterThan(0);
});
