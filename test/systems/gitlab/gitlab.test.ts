import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { CASES, contentOf } from "../../support/cases.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { consumer, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles } from "../../support/tree.ts";

const SEED = CASES.find(({ name }) => name === "seed-gitlab-ldap-not-projected");
const gitlab = (global, values = {}) =>
  manifest("apps.gitlab.com/v1beta1", "GitLab", "git/gitlab", { spec: { chart: { values: { global, ...values } } } });
const ldap = (password) => gitlab({ appConfig: { ldap: { enabled: false, servers: { main: { password } } } } });

describe("references in the values", () => {
  it("use the default key of their place", () => {
    const objects = [secret("git/bind", { bind_password: "pw-0123456789" }), ldap({ secret: "bind" })];
    expectRootCause(objects, {
      code: "key-missing",
      field: "spec.chart.values.global.appConfig.ldap.servers.main.password.key",
      fix: "bind_password",
    });
    expectHealthy([secret("git/bind", { password: "pw-0123456789" }), objects[1]]);
  });
  it("count only in a block that is on", () => {
    const smtp = (enabled) => [gitlab({ smtp: { enabled, password: { secret: "mail" } } })];
    expectRootCause(smtp(true), {
      code: "object-missing",
      field: "spec.chart.values.global.smtp.password.secret",
      mentions: "mail",
    });
    expectHealthy(smtp(undefined));
  });
  it("may name a Secret that the chart makes, unless the database is not its own", () => {
    const psql = { psql: { password: { secret: "db" } } };
    expectHealthy([gitlab(psql), consumer("git/gitlab-gitaly-secret", "token")]);
    expectRootCause([gitlab(psql, { postgresql: { install: false } })], {
      code: "object-missing",
      field: "spec.chart.values.global.psql.password.secret",
      mentions: "db",
    });
  });
  it("may not be plain text, which stays hidden", () => {
    const finding = expectRootCause([ldap("pw-0123456789")], {
      code: "field-invalid",
      field: "spec.chart.values.global.appConfig.ldap.servers.main.password",
    });
    expect(JSON.stringify(finding)).not.toContain("pw-0123456789");
  });
});

describe("a source that is not projected", () => {
  const { objects, logs } = contentOf(SEED);
  it("is one finding, with a stopgap and a lasting fix, whose stepper opens on the test that skipped it", () => {
    const { roots, diagnosis } = examine(objects, { logs });
    expect(roots).toMatchObject([{ code: "controller-bug", resource: { kind: "GitLab" } }]);
    expect(roots[0].fixes).toMatchObject([
      { status: "simulated", caveat: expect.stringContaining("A stopgap") },
      { status: "advice", caveat: expect.stringContaining("The lasting fix") },
    ]);
    const volumes = [...diagnosis.graph().nodes.values()].filter(({ detail }) => detail?.includes("has no source"));
    expect(volumes.map(({ status }) => status)).toEqual(["broken", "broken", "broken"]);
    const { template, inputSet } = diagnosis.findings[0].stepper;
    const { steps } = template.inputSets[inputSet].run(template.text, true);
    expect(steps.find(({ error }) => error).expression).toMatch(/^if \[ -e /);
  });
  it("is found without logs, and is no controller's bug where the operator is not in view", () => {
    const others = objects.filter((object) => !JSON.stringify(object).includes("gitlab-operator:"));
    expectRootCause(others, {
      code: "mount-missing",
      field: "spec.chart.values.global.appConfig.ldap.servers.main.password",
      mentions: "ldap/main/password",
    });
  });
});

it("two dumps of one GitLab in one scan keep their workloads apart", async () => {
  const paths = [join(SEED.folder, "broken"), join(SEED.folder, "../gitlab-healthy-unused-paths/fixed")];
  const { roots } = await diagnoseFiles({ paths });
  expect(roots.map(({ location }) => location.file)).toEqual([expect.stringContaining("/broken/")]);
});

describeWith(SERVER_PROGRAMS, "GitLab on a real API server", () => {
  const server = useApiServer();
  it("has one root cause that quotes the served log, and the stopgap cures it", async () => {
    await server.loadCase(SEED.name);
    const { roots, stdout } = await server.doctor();
    expect(roots).toMatchObject([
      { code: "controller-bug", message: expect.stringContaining("gitlab-ldap-bind-secret") },
    ]);
    expect(JSON.stringify(roots[0].evidence)).toContain("Errno::ENOENT");
    for (const value of SEED.secrets) expect(stdout).not.toContain(value);
    const narrowed = await server.doctor(["-n", "gitlab-system", "deploy/gitlab-toolbox"]);
    expect(narrowed.roots.map(({ id }) => id)).toEqual([roots[0].id]);
    await server.shell(roots[0].fixes[0].command);
    expect((await server.doctor()).findings.map(({ code }) => code)).not.toContain("controller-bug");
  });
});
