import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith } from "../../support/programs.ts";

const rootsOf = ({ roots }) => roots.map(({ id, code, resource, field }) => ({ id, code, resource, field }));

describeWith(SERVER_PROGRAMS, "ApplicationSets and EventTriggers on a real API server", () => {
  const server = useApiServer();
  const folder = (name, side) => new URL(`../../cases/${name}/${side}`, import.meta.url).pathname;
  async function fromFiles(name, side) {
    const { stdout } = await server.kt(["doctor", "-f", folder(name, side), "--complete", "-o", "json"]);
    return {
      roots: JSON.parse(stdout).findings.filter(
        ({ severity, causedBy }) => severity !== "info" && causedBy.length === 0,
      ),
    };
  }

  test.each([
    "seed-argocd-unclosed-tag",
    "seed-argocd-unclosed-quote",
    "seed-argocd-controller-panic",
    "seed-sveltos-quoted-argument",
  ])(
    "%s has the root cause that its files have, and the fix's command cures it",
    { timeout: 120_000 },
    async (name) => {
      await server.loadCase(name);
      const live = await server.doctor([]);
      const spec = JSON.parse(readFileSync(folder(name, "case.json"), "utf8"));
      expect(rootsOf(live)).toEqual(rootsOf(await fromFiles(name, "broken")));
      expect(live.roots.map(({ code }) => code)).toEqual(spec.expect[0].code);
      for (const secret of spec.secrets) expect(JSON.stringify(live.findings)).not.toContain(secret);
      if (name.endsWith("panic")) {
        const narrowed = await server.doctor(["-n", "argocd", "deploy/argocd-applicationset-controller"]);
        expect(rootsOf(narrowed)).toEqual(rootsOf(live));
      }
      await server.shell(live.roots[0].fixes[0].command);
      expect((await server.doctor([])).findings.map(({ id }) => id)).not.toContain(live.roots[0].id);
    },
  );

  test("the same EventTrigger is healthy on a new event-manager", { timeout: 120_000 }, async () => {
    await server.loadCase("seed-sveltos-quoted-argument-new-controller", "fixed");
    expect((await server.doctor([])).roots).toEqual([]);
  });
});
