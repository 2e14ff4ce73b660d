import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/bench/pictures/*.measure.ts"],
    globalSetup: "tests/browser/build.ts",
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    disableConsoleIntercept: true,
  },
});
