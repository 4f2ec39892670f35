import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { Clock } from "../../src/diagnosis/clock.ts";
import { Doctor } from "../../src/diagnosis/doctor.ts";
import { EVENT, isKind } from "../../src/model/kinds.ts";
import { ABSENT, present, unanswered } from "../../src/model/lookup.ts";
import { keyOf, toResource } from "../../src/model/resource.ts";
import { Snapshot } from "../../src/model/snapshot.ts";
import { BUG_PREFIX } from "../../src/model/user-error.ts";
import { jsonReport } from "../../src/reports/json.ts";
import { isOtherKind } from "../../src/sources/cluster/other-kinds.ts";
import { openFiles } from "../../src/sources/files/index.ts";
import { objectOf } from "../../src/sources/files/objects.ts";
import { diagnoseFully } from "../../src/sources/rounds.ts";
import { LISTED_KINDS } from "../../src/systems/index.ts";
import { CASES, contentOf } from "../support/cases.ts";

const scratch = mkdtempSync(join(tmpdir(), "kt-dump-"));
afterEach(() => vi.useRealTimers());
afterAll(() => rmSync(scratch, { recursive: true }));

/** What a server would hold after the objects were applied: one of each name, in a namespace, stamped. */
function served(objects) {
  const resources = objects.flatMap((body) => objectOf(body, { type: "cluster" }, undefined, "default") ?? []);
  const applied = resources.filter(({ group }) => group !== "kustomize.config.k8s.io");
  const uids = new Map(
    applied
      .flatMap(({ body }) => [...(body.metadata.ownerReferences ?? []), body.involvedObject ?? {}])
      .map(({ kind, name, uid }) => [`${kind}/${name}`, uid]),
  );
  return [...new Map(applied.map((object) => [object.key, object])).values()].map(({ body, key, kind, name }) => ({
    ...body,
    metadata: { uid: uids.get(`${kind}/${name}`) ?? key, resourceVersion: "1", ...body.metadata },
  }));
}

/** The objects as `kubectl get -o json` saves them, read by the real source of files. */
function dumpOf(objects, logs) {
  const folder = mkdtempSync(join(scratch, "case-"));
  writeFileSync(join(folder, "all.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }));
  for (const [name, text] of Object.entries(logs)) {
    const path = join(folder, "logs", `${name}.log`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return openFiles({ paths: [folder], kustomizations: [], complete: true, repositories: [] });
}

/** Fills a snapshot as the cluster source does: the systems' kinds and custom ones are listed, and the rest comes only when wanted. */
function clusterOf(objects, logs) {
  const snapshot = new Snapshot("cluster");
  const stored = objects
    .map((body) => toResource(body, { type: "cluster" }))
    .filter((object) => !isKind(object, EVENT) || object.body.type !== "Normal");
  const answer = (want) => {
    if (want.type === "log") {
      const text = logs[`${want.namespace}/${want.pod}/${want.container}`];
      return snapshot.answer(want, text === undefined ? unanswered("it has no log") : present(text));
    }
    if (want.type !== "list" && want.type !== "object") return;
    const matches = stored.filter((object) =>
      want.type === "object"
        ? object.key === keyOf(want.target)
        : isKind(object, want.kind) && [undefined, object.namespace].includes(want.namespace),
    );
    for (const object of matches) snapshot.put(object);
    snapshot.answer(want, want.type === "list" || matches.length > 0 ? present(true) : ABSENT);
  };
  const fetch = async (wants) => wants.forEach(answer);
  const kinds = [...LISTED_KINDS, ...stored.filter(isOtherKind)];
  return { snapshot, fetch, load: () => fetch(kinds.map((kind) => ({ type: "list", kind }))) };
}

async function problemsOf(source) {
  const { signal } = new AbortController();
  await source.load({}, () => {}, signal);
  const { findings } = jsonReport(await diagnoseFully(source, new Doctor(source.snapshot), signal));
  expect(JSON.stringify(findings)).not.toContain(BUG_PREFIX);
  return findings
    .filter(({ severity }) => severity !== "info")
    .map(({ id, severity, code, resource: { kind, name }, field, causedBy }) =>
      [severity, code, `${kind}/${name}`, field, id, ...causedBy.toSorted()].join(" "),
    )
    .sort();
}

describe("a dump and its cluster give the same problems", () => {
  const sides = CASES.flatMap(({ name, folder }) =>
    ["broken", "fixed"].filter((side) => existsSync(join(folder, side))).map((side) => [name, side, folder]),
  );

  it.each(sides)("%s, %s", async (name, side, folder) => {
    const { objects, logs } = contentOf({ folder, side });
    const stored = served(objects);
    const dump = dumpOf(stored, logs);
    const dumped = await problemsOf(dump);
    // The cluster is read at the moment when the dump was taken.
    vi.useFakeTimers({ toFake: ["Date"], now: new Clock(dump.snapshot).dumpTime() });
    expect(await problemsOf(clusterOf(stored, logs))).toEqual(dumped);
    // Two empty lists would agree too.
    if (name.startsWith("seed-secretgen")) expect(dumped.length > 0).toBe(side === "broken");
  });

  it("where a served value still holds a variable", async () => {
    const metadata = { name: "app", namespace: "shop" };
    const spec = { valuesFrom: [{ kind: "ConfigMap", name: "app" }] };
    const stored = served([
      { apiVersion: "helm.toolkit.fluxcd.io/v2", kind: "HelmRelease", metadata, spec },
      { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "values.yaml": "${VALUES}" } },
    ]);
    const dumped = await problemsOf(dumpOf(stored, {}));
    expect(dumped).toContainEqual(expect.stringContaining("value-invalid HelmRelease/app"));
    expect(await problemsOf(clusterOf(stored, {}))).toEqual(dumped);
  });
});
