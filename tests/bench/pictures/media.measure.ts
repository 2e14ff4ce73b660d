// Scrubs through 8,000 images of 128 KB, and scrolls 100,000 texts. MEDIA_LOGDIR names images to use in place of generated ones.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { append } from "../../browser/events";
import { openPage, scratchDir, startServer } from "../../browser/harness";
import { image, png, text } from "../../browser/mediaEvents";

const [RUNS, STEPS, SIDE, TEXTS] = [4, 2000, 360, 100_000];

function generate() {
  const dir = scratchDir();
  const noise = png(
    SIDE,
    SIDE,
    Buffer.from(randomBytes((SIDE + 1) * SIDE).map((byte, i) => (i % (SIDE + 1) ? byte : 0))),
  );
  for (let step = 0; step < STEPS; step++) {
    const record = image("samples", step, noise);
    for (let run = 0; run < RUNS; run++) append(join(dir, `run${run}`), [record]);
  }
  return dir;
}

function report(what: string, times: number[]) {
  const at = (share: number) => times.toSorted((a, b) => a - b)[Math.floor(share * times.length)];
  console.log(
    `${what}: median ${at(0.5).toFixed(0)} ms, 95th percentile ${at(0.95).toFixed(0)} ms  [load ${loadavg()[0].toFixed(1)}]`,
  );
  return at(0.5);
}

function peakMegabytes(port: number) {
  const processes = execFileSync("ps", ["-e", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const pid = Number.parseInt(processes.find((line) => line.includes(`--port ${port}`)) ?? "", 10);
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

test("moving the slider", async () => {
  const server = await startServer(process.env.MEDIA_LOGDIR ?? generate());
  const page = await openPage(server, { view: "#metrics" });
  await page.waitForFunction((count) => document.querySelectorAll(".media-image img").length === count, {}, RUNS);
  // From the input event to the frame in which every run's image is loaded.
  const scrub = (indexes: number[]) =>
    page.evaluate(async (indexes) => {
      const slider = document.querySelector(".media-steps input") as HTMLInputElement;
      const times = [];
      for (const index of indexes) {
        await new Promise((rested) => setTimeout(rested, 150));
        const images = [...document.querySelectorAll(".media-image img")];
        const loads = images.map(
          (one) => new Promise((loaded) => one.addEventListener("load", loaded, { once: true })),
        );
        const start = performance.now();
        slider.value = String(index);
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        await Promise.all(loads);
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
      }
      return times;
    }, indexes);
  const moves = Array.from({ length: 60 }, (_, move) => move);
  const next = report("Next step, 4 runs", await scrub(moves.map((move) => 1000 + move)));
  const far = report("Far step, 4 runs", await scrub(moves.map((move) => (move * 487 + 11) % 990)));

  const tag = await page.$eval("[data-card^='images:']", (card) =>
    card.getAttribute("data-card")?.slice("images:".length),
  );
  const { runs } = await server.call<{ runs: { name: string }[] }>("board.state");
  const lists = await server.call<Record<string, { link: string; steps: string[] }>>("media.list", {
    kind: "images",
    tag,
    runs,
  });
  let viewed = 0;
  await Promise.all(
    Object.values(lists).map(async ({ link, steps }) => {
      for (const step of steps) {
        const answer = await fetch(`${server.url}${link}?step=${step}`);
        if ((await answer.arrayBuffer()).byteLength > 100_000) viewed++;
      }
    }),
  );
  const memory = peakMegabytes(server.port);
  console.log(`The server's peak after ${viewed} images: ${memory.toFixed(0)} MB (target 80)`);
  expect(viewed).toBe(RUNS * STEPS);
  expect(memory).toBeLessThan(80);
  expect(Math.max(next, far)).toBeLessThan(50);
});

test("scrolling text", async () => {
  const dir = scratchDir();
  append(
    dir,
    Array.from({ length: TEXTS }, (_, step) =>
      text("log", step, `**Sample ${step}**${"\n\nsome words".repeat(step % 3)}`),
    ),
  );
  const server = await startServer(dir);
  const page = await openPage(server);
  await page.waitForSelector(".media-entry p");
  const frames = await page.$eval(".media-entries", async (list) => {
    const times = [];
    for (let frame = 0; frame < 300; frame++) {
      const start = performance.now();
      list.scrollTop += 60;
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }
    return times;
  });
  const frame = report("A frame while scrolling 100,000 texts", frames);
  const start = performance.now();
  const found = await server.call<{ total: number }>("media.texts", {
    run: { name: "." },
    tag: "log",
    search: "sample 9999",
  });
  console.log(`Searching them: ${(performance.now() - start).toFixed(0)} ms`);
  expect(found.total).toBe(11);
  expect(frame).toBeLessThan(20);
});
