import { expect } from "vitest";
import { parseAllDocuments } from "yaml";
import { diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { present } from "../../src/model/lookup.ts";
import { toResource } from "../../src/model/resource.ts";
import { Snapshot } from "../../src/model/snapshot.ts";
import { BUG_PREFIX } from "../../src/model/user-error.ts";
import { jsonReport } from "../../src/reports/json.ts";

export const REPO = "https://git.example.com/r.git";

/**
 * Objects as if dumped from a cluster, so that fixes are commands. `logs` is keyed by `namespace/pod/container`, and
 * `files` is the checkout of REPO.
 */
export function snapshotOf(manifests, { complete = true, logs = {}, files = undefined } = {}) {
  const snapshot = new Snapshot(complete ? "complete" : "partial");
  const bodies =
    typeof manifests === "string"
      ? parseAllDocuments(manifests, {
          version: "1.1",
          customTags: (tags) => tags.filter(({ tag }) => !tag.endsWith(":timestamp")),
        }).map((document) => document.toJS())
      : JSON.parse(JSON.stringify([manifests].flat(Infinity)));
  for (const body of bodies.filter(Boolean)) snapshot.put(toResource(body, { type: "cluster" }));
  for (const [key, text] of Object.entries(logs)) {
    const [namespace, pod, container] = key.split("/");
    for (const previous of [true, false])
      snapshot.answer({ type: "log", namespace, pod, container, previous }, present(text));
  }
  if (files) snapshot.answer({ type: "tree", repository: REPO }, present(Object.keys(files)));
  for (const [path, text] of Object.entries(files ?? {}))
    snapshot.answer({ type: "file", repository: REPO, path }, present(text));
  return snapshot;
}

/** Diagnoses YAML text or a list of objects. */
export function examine(manifests, options = {}) {
  return resultOf(diagnoseSnapshot(snapshotOf(manifests, options), options), options);
}

/** Fails the test if a system threw. `roots` holds the errors and warnings that nothing explains. */
export function resultOf(diagnosis, options = {}) {
  const report = jsonReport(diagnosis);
  if (!options.allowBugs) expect(JSON.stringify(report)).not.toContain(BUG_PREFIX);
  const roots = report.findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0);
  return { diagnosis, report, findings: report.findings, roots };
}

/** No error and no warning, whether or not the input is complete. */
export function expectHealthy(objects, options = {}) {
  for (const complete of [true, false]) {
    const { findings } = examine(objects, { complete, ...options });
    expect(findings.filter(({ severity }) => severity !== "info").map(({ message }) => message)).toEqual([]);
  }
}

/**
 * Exactly one root cause, which is returned. `resource` is `Kind/name`, `mentions` are names and values that its message
 * must hold, and `fix` is text in the command of a simulated fix.
 */
export function expectRootCause(objects, { resource, mentions = [], fix, ...members }, options = {}) {
  const { roots } = examine(objects, options);
  expect(roots).toMatchObject([members]);
  const [root] = roots;
  if (resource) expect(`${root.resource.kind}/${root.resource.name}`).toBe(resource);
  for (const name of [mentions].flat()) expect(root.message).toContain(name);
  if (fix) {
    const simulated = root.fixes.filter(({ status }) => status === "simulated");
    expect(simulated.map(({ command }) => command)).toContainEqual(expect.stringContaining(fix));
  }
  return root;
}
