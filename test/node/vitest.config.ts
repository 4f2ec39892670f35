import { defineConfig } from "vitest/config";

// The incidents mostly wait for the kubelet, so they all run at once. The first build of the images takes minutes.
export default defineConfig({
  test: { include: ["test/node/*.node.ts"], maxConcurrency: 16, testTimeout: 1_800_000, hookTimeout: 1_800_000 },
});
