// Times a graph from the start of navigation to its first painted picture, on a server that has not arranged it yet.
import { loadavg } from "node:os";
import { beforeAll, expect, test } from "vitest";
import { append, EPOCH, field, int, record } from "../../browser/events";
import { browserOf, openPage, scratchDir, startServer, testdata } from "../../browser/harness";

const NODES = 50_000;
const SHAPE = field(
  5,
  field(1, "_output_shapes"),
  field(2, field(1, field(7, field(2, int(1, 32)), field(2, int(1, 512))))),
);

/** A chain with a skip at every seventh node. */
function largeGraph(nameOf: (i: number) => string) {
  const dir = scratchDir();
  const nodes = Array.from({ length: NODES }, (_, i) => {
    const inputs = [i - 1, i % 7 ? -1 : i - 5].filter((from) => from >= 0).map((from) => field(3, nameOf(from)));
    return field(1, field(1, nameOf(i)), field(2, ["MatMul", "Add", "Relu"][i % 3]), ...inputs, SHAPE);
  });
  append(dir, [record(0, EPOCH, field(4, Buffer.concat(nodes)))]);
  return dir;
}

const CASES: [string, number, () => string][] = [
  ["ResNet-50", 1000, () => testdata("torch-resnet-graph")],
  [
    "50,000 nodes in scopes",
    3000,
    () => largeGraph((i) => `model/block_${Math.floor(i / 500)}/layer_${Math.floor(i / 25) % 20}/op_${i % 25}`),
  ],
  ["50,000 nodes without scopes", 3000, () => largeGraph((i) => `${["matmul", "add", "relu"][i % 3]}_${i}`)],
];

beforeAll(async () => (await (await browserOf()).newPage()).close(), 60_000);

test.each(CASES)("%s", async (name, target, logdir) => {
  const dir = logdir();
  const times: number[] = [];
  for (let round = 0; round < 3; round++) {
    const server = await startServer(dir);
    const page = await openPage(server, { view: "#graph" });
    await page.waitForSelector(".graph-node");
    times.push(
      await page.evaluate(() => new Promise<number>((done) => requestAnimationFrame(() => done(performance.now())))),
    );
    await page.goto("about:blank");
    await server.stop();
  }
  const median = times.sort((a, b) => a - b)[1];
  console.log(`${name}: ${median.toFixed(0)} ms, median of 3 (target ${target} ms)  [load ${loadavg()[0].toFixed(1)}]`);
  expect(median).toBeLessThan(target);
});
