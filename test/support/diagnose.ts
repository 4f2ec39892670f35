import { parseAllDocuments } from "yaml";
import { diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { present } from "../../src/model/lookup.ts";
import { toResource } from "../../src/model/resource.ts";
import { Snapshot } from "../../src/model/snapshot.ts";
import { jsonReport } from "../../src/reports/json.ts";

/** Objects as if dumped from a cluster, so that fixes are commands. `logs` is keyed by `namespace/pod/container`. */
export function snapshotOf(manifests, { complete = true, logs = {} } = {}) {
  const snapshot = new Snapshot(complete ? "complete" : "partial");
  const bodies =
    typeof manifests === "string"
      ? parseAllDocuments(manifests, {
          version: "1.1",
          customTags: (tags) => tags.filter(({ tag }) => !tag.endsWith(":timestamp")),
        }).map((document) => document.toJS())
      : manifests;
  for (const body of bodies.filter(Boolean)) snapshot.put(toResource(body, { type: "cluster" }));
  for (const [key, text] of Object.entries(logs)) {
    const [namespace, pod, container] = key.split("/");
    for (const previous of [true, false])
      snapshot.answer({ type: "log", namespace, pod, container, previous }, present(text));
  }
  return snapshot;
}

/** Diagnoses YAML text or a list of objects. `roots` holds the errors and warnings that nothing explains. */
export function examine(manifests, options = {}) {
  const diagnosis = diagnoseSnapshot(snapshotOf(manifests, options), options);
  const report = jsonReport(diagnosis);
  const roots = report.findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0);
  return { diagnosis, report, findings: report.findings, roots };
}
