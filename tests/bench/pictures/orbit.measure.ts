// Counts frames while 100,000 points turn, without a GPU.
import { writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage, scratchDir, startServer } from "../../browser/harness";

const [POINTS, DIMS, FRAMES] = [100_000, 128, 180];

test("orbiting", async () => {
  const dir = scratchDir();
  const noise = (n: number) => (Math.sin(n * 12.9898) * 43758.5453) % 1;
  const values = new Float32Array(POINTS * DIMS).map((_, i) => noise(i % (20 * DIMS)) + 3 * noise(i + 0.5));
  writeFileSync(join(dir, "v"), values);
  writeFileSync(join(dir, "m"), Array.from({ length: POINTS }, (_, row) => row % 20).join("\n"));
  writeFileSync(
    join(dir, "projector_config.pbtxt"),
    `embeddings { tensor_path: "v" metadata_path: "m" tensor_shape: [${POINTS}, ${DIMS}] }`,
  );

  const page = await openPage(await startServer(dir), { view: "#projector&projector.dims=3" });
  await page.waitForSelector("canvas");
  const [opened, rate] = await page.$eval(
    "canvas",
    async (element, frames) => {
      const nextFrame = () => new Promise(requestAnimationFrame);
      await nextFrame();
      const start = performance.now();
      for (let frame = 0; frame < frames; frame++) {
        element.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
        await nextFrame();
      }
      return [start, (1000 * frames) / (performance.now() - start)];
    },
    FRAMES,
  );
  console.log(
    `100,000 points: first picture ${opened.toFixed(0)} ms, orbiting ${rate.toFixed(0)} frames/s (target 30)  [load ${loadavg()[0].toFixed(1)}]`,
  );
  expect(rate).toBeGreaterThan(30);
});
