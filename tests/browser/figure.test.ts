import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { card, fragment } from "./charts";
import {
  accessibilityFaults,
  BINARY,
  downloadOf,
  fill,
  openPage,
  press,
  scratchDir,
  startServer,
  testdata,
  texts,
} from "./harness";

test("a card's figure is the one that its command draws", async () => {
  const server = await startServer("", { flags: ["--logdir_spec", `it's:${testdata("torch-seeds")}`] });
  const view = {
    groupBy: "hparam:lr",
    smoothing: "0.8",
    logY: "true",
    zoom: "[20,200]",
    runs: JSON.stringify({ base: "all", on: [], off: ["it's/lr=0.5/seed=1"] }),
  };
  const page = await openPage(server, { view: fragment(view) });
  const chart = card("train/loss");
  await page.waitForSelector(`${chart} .chart-legend li`);
  await page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void Object.assign(window, { copied: text });
  });
  await press(page, "Card menu", chart);
  expect((await downloadOf(page, () => press(page, "Download PDF"))).toString("latin1", 0, 4)).toBe("%PDF");

  await press(page, "Card menu", chart);
  await press(page, "Figure for a paper…");
  await fill(page, "Width", "3 feet");
  await expect.poll(() => texts(page, "dialog .notice")).toEqual([expect.stringContaining("from 1in to 50in")]);
  await fill(page, "Width", "84mm");
  await fill(page, "y label", "-log p; $(false)");
  await fill(page, "Legend for lr=0.5", "Ours");
  await page.waitForSelector("dialog img");
  expect(await accessibilityFaults(page)).toEqual([]);
  const svg = (await downloadOf(page, () => press(page, "SVG", "dialog"))).toString();
  for (const text of ['width="317.48"', ">-log p; $(false)<", ">Ours (n = 3)<", "weight 0.8"])
    expect(svg).toContain(text);

  await press(page, "Copy command");
  const command = String(await (await page.waitForFunction("window.copied")).jsonValue());
  const dir = scratchDir();
  const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}`, HOME: dir };
  execFileSync("sh", ["-c", command.replace(/pdf$/, "svg")], { cwd: dir, env });
  expect(readFileSync(join(dir, "train_loss.svg"), "utf8")).toBe(svg);
});
