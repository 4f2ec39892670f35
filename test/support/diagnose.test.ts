import { afterEach, expect, test, vi } from "vitest";
import { flux } from "../../src/systems/flux/index.ts";
import { kustomization, scan, source } from "../systems/flux/repository.ts";
import { examine, expectHealthy, expectRootCause } from "./diagnose.ts";
import { consumer, namespace } from "./manifests.ts";

const HEALTHY = [namespace("flux-system"), source(), kustomization("apps")];
const BROKEN = [HEALTHY, namespace("app"), consumer("app/db", "password")];

afterEach(() => vi.restoreAllMocks());

test.each([
  ["examine", () => examine(HEALTHY)],
  ["expectHealthy", () => expectHealthy(HEALTHY)],
  ["expectRootCause", () => expectRootCause(BROKEN, { code: "object-missing" })],
  ["scan", () => scan({ "all.yaml": HEALTHY })],
])("%s passes, but fails once a system throws", async (_, harness) => {
  await harness();
  vi.spyOn(flux, "describe").mockImplementation(() => {
    throw new TypeError("a planted bug");
  });
  await expect(async () => harness()).rejects.toThrow(/not to contain .a bug in kt/);
});
