import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Doctor, diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { SECRET } from "../../src/model/kinds.ts";
import { ABSENT, present, unanswered } from "../../src/model/lookup.ts";
import { toResource } from "../../src/model/resource.ts";
import { Snapshot } from "../../src/model/snapshot.ts";
import { wantKey } from "../../src/model/wants.ts";
import { snapshotOf } from "../support/diagnose.ts";
import { secret, TOY, toy, toySystem } from "./toy-system.ts";

const live = (body) => toResource(body, { type: "cluster" });
const essence = ({ findings }) =>
  findings
    .map(
      ({ code, severity, resource }) =>
        `${severity} ${code} ${resource.kind} ${code === "unverified" ? "" : resource.name}`,
    )
    .sort();

describe("a second diagnosis", () => {
  it("describes only what read the change", () => {
    const described = [];
    const snapshot = snapshotOf(
      ["one", "two"].flatMap((name) => [secret(name, { k: "x" }), toy(name, { reads: [{ name, key: "k" }] })]),
    );
    const doctor = new Doctor(snapshot, { systems: [toySystem(described)] });
    expect(doctor.diagnose().findings).toEqual([]);
    described.length = 0;
    snapshot.put(live(secret("two", { other: "x" })));
    expect(essence(doctor.diagnose())).toEqual(["error key-missing Toy two"]);
    expect(described).toEqual(["two"]);
  });

  it("equals a fresh one after any changes, and trying fixes leaves no trace", () => {
    const name = fc.constantFrom("one", "two", "three");
    const key = fc.constantFrom("password", "pasword");
    const aSecret = fc.tuple(name, key).map(([called, held]) => secret(called, { [held]: "x" }));
    const spec = fc.record(
      {
        reads: fc.array(fc.record({ name, key }), { maxLength: 2 }),
        writes: fc.record({ name, keys: fc.array(key, { maxLength: 1 }) }),
        applies: fc.array(aSecret, { maxLength: 1 }),
        broken: fc.boolean(),
      },
      { requiredKeys: [] },
    );
    const step = fc.record({
      body: fc.oneof(
        aSecret,
        fc.tuple(name, spec).map(([called, its]) => toy(called, its)),
      ),
      removes: fc.boolean(),
    });
    const property = fc.property(fc.array(step, { minLength: 4, maxLength: 14 }), (steps) => {
      const options = { systems: [toySystem()] };
      const snapshot = new Snapshot("complete");
      const doctor = new Doctor(snapshot, options);
      for (const [index, { body, removes }] of steps.entries()) {
        if (removes && index % 2 === 0) snapshot.remove(live(body).id);
        else snapshot.put(live(body));
        const diagnosis = doctor.diagnose();
        for (const finding of diagnosis.findings) expect(finding.fixes).toBeDefined();
        const fresh = snapshotOf([...snapshot.objects.byId.values()].map((object) => object.body));
        expect(essence(diagnosis)).toEqual(essence(diagnoseSnapshot(fresh, options)));
      }
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe("in a cluster", () => {
  const secrets = { type: "list", kind: SECRET };
  function start() {
    const snapshot = new Snapshot("cluster");
    snapshot.put(live(toy("web", { reads: [{ name: "db", key: "k" }] })));
    snapshot.answer({ type: "list", kind: TOY }, present(true));
    return { snapshot, doctor: new Doctor(snapshot, { systems: [toySystem()] }) };
  }

  it("nothing is absent while its list is loading", () => {
    const diagnosis = start().doctor.diagnose();
    expect(essence(diagnosis)).toEqual(["info unverified Toy "]);
    expect(diagnosis.wants.map(wantKey)).toEqual(["object:Secret/a/db"]);
  });

  it("an absence from a list is confirmed by a get", () => {
    const { snapshot, doctor } = start();
    snapshot.answer(secrets, present(true));
    const [want] = doctor.diagnose().wants;
    expect(wantKey(want)).toBe("object:Secret/a/db");
    snapshot.put(live(secret("db", { k: "x" })));
    snapshot.answer(want, present(true));
    expect(doctor.diagnose().findings).toEqual([]);
  });

  it("forbidden is not missing, but a get can still prove an absence", () => {
    const { snapshot, doctor } = start();
    snapshot.answer(secrets, unanswered("forbidden"));
    const [want] = doctor.diagnose().wants;
    snapshot.answer(want, unanswered("forbidden"));
    expect(doctor.diagnose().findings.map(({ message }) => message)).toEqual([
      "Could not check Secret objects (a/db): forbidden",
    ]);
    snapshot.answer(want, ABSENT);
    expect(essence(doctor.diagnose())).toContain("error object-missing Toy web");
  });
});
