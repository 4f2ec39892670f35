import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { RELEASE_LIMITS } from "../../../src/systems/kit/helm/stored-release.ts";
import { podOf } from "../../support/charts.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";

const base64 = (data) => Buffer.from(data).toString("base64");
const reading = (key) =>
  podOf(`env:\n  - name: USER\n    valueFrom:\n      secretKeyRef:\n        name: db\n        key: ${key}`);
const DB = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", namespace: "shop" },
  data: { username: "eA==" },
};
const secondsAgo = (seconds) => String(Math.round(Date.now() / 1000 - seconds));

function revision(version, status, { labels = {}, namespace = "shop", text, ...payload } = {}) {
  const chart = {
    metadata: { apiVersion: "v2", name: "web", version: "1.0.0" },
    templates: [{ name: "templates/pod.yaml", data: base64(reading("{{ .Values.field }}")) }],
    values: { field: "usernam" },
  };
  const manifest = `---\n# Source: web/templates/pod.yaml\n${reading("usernam")}`;
  const release =
    text ?? JSON.stringify({ namespace: "shop", chart, manifest, config: { field: "usernam" }, ...payload });
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: {
      name: `sh.helm.release.v1.web.v${version}`,
      namespace,
      labels: { owner: "helm", name: "web", version: String(version), status, ...labels },
    },
    data: { release: base64(base64(gzipSync(release))) },
  };
}

function livePod(key = "usernam", labels = {}) {
  const annotations = { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop" };
  return { ...parse(reading(key)), metadata: { name: "web", namespace: "shop", uid: "1", annotations, labels } };
}

const lastingFix = ({ fixes }) => fixes.find(({ title }) => title.startsWith("For good"));

describe("a faulty object of a release", () => {
  it.each([
    ["the user's value", {}, "`field` (release shop/web, revision 1), through web/templates/pod.yaml:14"],
    ["a default", { config: {} }, "`field` (a default of the chart)"],
    [
      "the equal value, where its template is a subchart's",
      { chart: { metadata: { name: "web", version: "1.0.0" } } },
      "from web/templates/pod.yaml, and it equals the value `field`",
    ],
  ])("is traced to %s", (_, payload, mentions) => {
    const root = expectRootCause([livePod(), DB, revision(1, "deployed", payload)], { code: "key-missing", mentions });
    expect(lastingFix(root).command).toBe(
      "helm upgrade web '<CHART>' --version 1.0.0 --reuse-values --set-string field=username -n shop",
    );
  });

  it("is not blamed on a value once someone has changed it by hand", () => {
    const root = expectRootCause([livePod("usrname"), DB, revision(1, "deployed")], { code: "key-missing" });
    expect(root.message).not.toContain("value");
    expect(lastingFix(root)).toBeUndefined();
  });

  it("is mended in the HelmRelease that installed it", () => {
    const labels = { "helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "flux" };
    const helmRelease = {
      apiVersion: "helm.toolkit.fluxcd.io/v2",
      kind: "HelmRelease",
      metadata: { name: "web", namespace: "flux", uid: "2" },
      spec: { releaseName: "web", targetNamespace: "shop", values: { field: "usernam" } },
    };
    const objects = [livePod("usernam", labels), DB, helmRelease, revision(1, "deployed", { namespace: "flux" })];
    expect(lastingFix(expectRootCause(objects, { code: "key-missing" })).command).toMatch(
      /patch helmrelease.*username/,
    );
  });
});

describe("a release", () => {
  const failed = (description, more) => revision(2, "failed", { info: { description }, ...more });

  it("is healthy once a later revision has succeeded, and while an upgrade is young", () => {
    expectHealthy([failed("timed out"), revision(3, "deployed")]);
    expectHealthy([revision(1, "pending-install", { labels: { modifiedAt: secondsAgo(60) } })]);
  });

  it("is stuck once it has been pending for long", () => {
    const pending = revision(2, "pending-upgrade", { labels: { modifiedAt: secondsAgo(3600) } });
    const later = {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: "now" },
      lastTimestamp: new Date().toISOString(),
    };
    const { fixes } = expectRootCause([revision(1, "deployed"), pending, later], { mentions: "pending-upgrade" });
    expect(fixes[0].command).toBe("helm rollback web 1 -n shop");
  });

  it("that timed out is the effect of its workload's fault", () => {
    const { findings } = examine([livePod(), DB, failed("context deadline exceeded")]);
    expect(findings).toMatchObject([{ code: "key-missing" }, { code: "not-ready", causedBy: [findings[0].id] }]);
  });

  it("hides its passwords in Helm's reason", () => {
    const manifest = "kind: Secret\nmetadata: {name: gone}\nstringData: {word: marmalade-tram}";
    const secret = failed("hook said marmalade-tram and lantern-otter", {
      manifest,
      config: { adminPassword: "lantern-otter" },
    });
    expect(expectRootCause([secret], { mentions: "hook said" }).message).not.toMatch(/marmalade|lantern/);
  });

  it.each([
    ["too large", " ".repeat(RELEASE_LIMITS.bytes + 1), "over the limit of 32 MiB"],
    ["no JSON", "{", "cannot be read"],
  ])("is still reported when its payload is %s", (_, text, mentions) => {
    expectRootCause([failed("", { text })], { code: "not-ready", mentions });
  });
});
