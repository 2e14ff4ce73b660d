// Reads and drives the metrics workspace.
import type { Frame, Page } from "puppeteer-core";
import { texts } from "./harness";

export const card = (tag: string) => `[data-card="scalars:${tag}"]`;
export const cardTitles = (page: Page) => texts(page, ".grid-slot h3");

/** Each row's cells. */
export function rowsOf(page: Page, table: string) {
  return page.$$eval(`${table} tbody tr:not(.filler)`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent?.trim() ?? "")),
  );
}

/** Where a colour is drawn, as fractions of the canvas, with the number of pixels. */
export function inkOf(page: Page | Frame, scope: string, hex: string) {
  return page.evaluate(
    (scope, hex) => {
      const canvas = document.querySelector<HTMLCanvasElement>(`${scope} :is(.chart-lines, .chart-bars)`);
      const ink = { pixels: 0, left: 1, right: 0, top: 1, bottom: 0, peakAt: 0 };
      if (!canvas?.width) return ink;
      const context = canvas.getContext("2d") as CanvasRenderingContext2D;
      const { data, width, height } = context.getImageData(0, 0, canvas.width, canvas.height);
      const wanted = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
      for (let i = 0; i < data.length; i += 4) {
        if (data[i + 3] < 24 || wanted.some((channel, n) => Math.abs(data[i + n] - channel) > 16)) continue;
        const [x, y] = [((i / 4) % width) / width, Math.floor(i / 4 / width) / height];
        if (!ink.pixels++) ink.peakAt = x;
        Object.assign(ink, {
          left: Math.min(ink.left, x),
          right: Math.max(ink.right, x),
          top: Math.min(ink.top, y),
          bottom: y,
        });
      }
      return ink;
    },
    scope,
    hex,
  );
}

/** The first colours of the light palette. */
export const [BLUE, ORANGE, GREEN] = ["#0072b2", "#e08a00", "#009e73"];

/** A point of a chart, given as fractions of its canvas. */
export async function pointIn(page: Page, scope: string, x: number, y: number) {
  const box = await (await page.waitForSelector(`${scope} .chart-input[style]`))?.boundingBox();
  if (!box) throw new Error(`${scope} has no chart`);
  return [Math.round(box.x + x * box.width), Math.round(box.y + y * box.height)] as const;
}

let wiggle = 0;

/** The tooltip's rows with the pointer at that point. */
export async function tooltipAt(page: Page, scope: string, x: number, y = 0.5) {
  const [left, top] = await pointIn(page, scope, x, y);
  await page.mouse.move(left, top + (wiggle++ % 2));
  return rowsOf(page, ".chart-tooltip");
}

export async function dragAcross(page: Page, scope: string, from: number, to: number) {
  await page.mouse.move(...(await pointIn(page, scope, from, 0.5)));
  await page.mouse.down();
  await page.mouse.move(...(await pointIn(page, scope, to, 0.5)), { steps: 3 });
  await page.mouse.up();
}

export const fragment = (settings: Record<string, unknown>) =>
  `#metrics&${new URLSearchParams(
    Object.entries(settings).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  )}`;

/** Ticks the checkbox with this label. */
export async function tick(page: Page, label: string) {
  const box = await page.waitForFunction(
    (label) => [...document.querySelectorAll("label.checkbox")].find((one) => one.textContent === label),
    { polling: 50 },
    label,
  );
  await box.evaluate((element) => (element as HTMLElement).click());
}
