import { defineConfig } from "vitest/config";

// The time-outs only end a hang. Speed is measured by `npm run bench`, never by a test.
export default defineConfig({
  test: { include: ["test/**/*.test.{ts,tsx}"], testTimeout: 120_000, hookTimeout: 180_000 },
});
