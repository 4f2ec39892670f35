// biome-ignore-all lint/suspicious/noTemplateCurlyInString: variables that a deploy tool fills in
import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause, REPO } from "../../support/diagnose.ts";
import { manifest } from "../../support/manifests.ts";
import { scan } from "../flux/repository.ts";
import { appSet, LOCAL, list, project } from "./objects.ts";

const HERE = { server: LOCAL, namespace: "apps" };
const ANYWHERE = { server: "*", namespace: "*" };
const application = ({ source = { repoURL: REPO }, destination = HERE, status }) =>
  manifest("argoproj.io/v1alpha1", "Application", "argocd/web", {
    spec: { project: "p", source: { path: "web", ...source }, destination },
    status,
  });

describe.each([
  ["an ApplicationSet", (options) => appSet(list({ a: "x" }), { project: "p", ...options }), "spec.template.spec"],
  ["an Application", application, "spec"],
])("the project of %s", (_, build, spec) => {
  const from = (sourceRepos, repoURL) => [project("p", { sourceRepos }), build({ source: { repoURL } })];
  const to = (destinations, destination = HERE) => [project("p", { destinations }), build({ destination })];

  test.each([
    [["*"], "https://example.com/a/b/c.git"],
    [["https://example.com/a/*"], "https://Example.com/a/b.git"],
    [["https://example.com/**"], "https://example.com/a/b/c.git"],
    [["git@example.com:a/*"], "ssh://git@example.com/a/b.git"],
    [["https://example.com/*"], "https://example.com/"],
    [["*", "!https://example.com/*"], "https://example.com/a/b.git"],
  ])("%j allows %s", (patterns, url) => expectHealthy(from(patterns, url)));

  test.each([
    [["https://example.com/*"], "https://example.com/a/b.git", { mentions: "**", fix: "https://example.com/a/b.git" }],
    [["git@example.com:*"], "git@example.com:a/b.git", { mentions: "**" }],
    [["*", "!https://example.com/**"], "https://example.com/a/b.git", { mentions: "sourceRepos[1]", fixes: [] }],
  ])("%j refuses %s", (patterns, url, expected) =>
    expectRootCause(from(patterns, url), { code: "access-denied", field: `${spec}.source.repoURL`, ...expected }),
  );

  test.each([
    [{ server: `!${LOCAL}`, namespace: "*" }, "server"],
    [{ server: "!https://kubernetes.*", namespace: "ap*" }, "server"],
    [{ name: "!in-cluster", namespace: "other" }, "server"],
    [{ server: "*", namespace: "!apps" }, "namespace"],
  ])("%j outweighs an entry that allows everything", (denial, key) =>
    expectRootCause(to([ANYWHERE, denial]), {
      code: "access-denied",
      field: `${spec}.destination.${key}`,
      mentions: "destinations[1]",
    }),
  );

  test.each([
    [{ server: `!${LOCAL}`, namespace: "other" }],
    [{ server: "!https://far.example.com", namespace: "*" }],
    [{ server: "https://far.example.com", namespace: "!apps" }],
  ])("%j denies only others", (denial) => expectHealthy(to([ANYWHERE, denial])));

  test("matches an absent namespace as an empty one", () => {
    expectHealthy(to([ANYWHERE], { server: LOCAL }));
    expectRootCause(to([HERE], { server: LOCAL }), { code: "access-denied", field: `${spec}.destination.server` });
  });

  test("passes over what is filled in later", async () => {
    for (const objects of [from(["https://example.com/*"], "${REPO}"), from(["${REPO}"], REPO)])
      expect((await scan({ "all.yaml": objects }, { complete: true })).roots).toEqual([]);
  });
});

test("an Application's own status decides, and its error is the refusal's symptom", () => {
  const closed = project("p", { sourceRepos: [] });
  expectHealthy([closed, application({ status: { sync: { status: "Synced" } } })]);
  const conditions = [
    { type: "InvalidSpecError", message: `application repo ${REPO} is not permitted in project 'p'` },
  ];
  const refused = [closed, application({ status: { sync: { status: "Unknown" }, conditions } })];
  expectRootCause(refused, { code: "access-denied", field: "spec.source.repoURL" });
  expect(examine(refused).findings.map(({ code }) => code)).toContain("not-ready");
});
