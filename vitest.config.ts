import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// The time-outs only end a hang. Speed is measured by `npm run bench`, never by a test.
// Tests spend much of their time waiting for servers, so even two cores run two files at once.
export default defineConfig({
  define: { KT_VERSION: JSON.stringify("0.0.0") },
  test: {
    maxWorkers: Math.min(8, Math.max(2, availableParallelism() - 1)),
    // Loading the product takes most of a second, so the files of one worker share it.
    isolate: false,
    experimental: { fsModuleCache: true },
    include: ["test/**/*.test.{ts,tsx}"],
    setupFiles: ["test/support/fail-on-caught-bugs.ts"],
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
