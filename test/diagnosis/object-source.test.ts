import { expect, it } from "vitest";
import { Doctor } from "../../src/diagnosis/doctor.ts";
import { parseYaml } from "../../src/languages/yaml/parse.ts";
import { present } from "../../src/model/lookup.ts";
import { toResource } from "../../src/model/resource.ts";
import { BUG_PREFIX } from "../../src/model/user-error.ts";
import { snapshotOf } from "../support/diagnose.ts";
import { secret, toy, toySystem } from "./toy-system.ts";

const VALUES = { path: "values.yaml", text: "auth:\n  existingKey: pasword\nreplicas: 1\n", patchable: true };
const FIELD = ["auth", "existingKey"];

/** A tool that diagnosis has never heard of: it makes one Toy from a file of values. */
function build(file, overrides) {
  const document = { file, start: 0, end: file.text.length, path: [] };
  const body = parseYaml(file.text).value;
  const source = {
    document: undefined,
    build: { path: "chart" },
    locate: () => ({ document, field: FIELD }),
    edit: (_, change) => ({ document, body, changes: [{ ...change, path: FIELD }] }),
    secretPlaces: () => [],
    ...overrides,
  };
  const made = toy("web", { reads: [{ name: "db", key: body.auth.existingKey }] });
  return { objects: [toResource(made, { type: "built", source }, "chart")], files: [file.path] };
}

function findingWith(overrides, rebuild = (file) => build(file, overrides)) {
  const snapshot = snapshotOf([secret("db", { password: "x" })]);
  const first = build(VALUES, overrides);
  snapshot.put(first.objects[0]);
  snapshot.answer({ type: "build", request: { path: "chart" } }, present(first));
  const doctor = new Doctor(snapshot, { systems: [toySystem()] });
  for (const want of doctor.diagnose().wants)
    snapshot.answer(want, present(rebuild({ ...VALUES, text: want.request.changes[0].text })));
  return doctor.diagnose().findings[0];
}

it("points at the value that a build read, and tries its fix by building again", () => {
  const { location, fixes } = findingWith({});
  expect(location).toMatchObject({ file: "values.yaml", line: 2, column: 16 });
  expect(fixes[0]).toMatchObject({ status: "simulated", diff: expect.stringContaining("+  existingKey: password\n") });
});

it("drops a fix that the new build does not bear out", () => {
  const { fixes } = findingWith({}, () => build(VALUES));
  expect(fixes.map(({ status }) => status)).toEqual(["needs-value"]);
});

it("follows an edit into another object", () => {
  const snapshot = snapshotOf([secret("db", { password: "x" }), toy("release", { key: "pasword" })]);
  const resource = snapshot.objects.byId.get("Toy.toys.example.com/a/release");
  const [made] = build(VALUES, { edit: (_, change) => ({ ...change, resource, path: ["spec", "key"] }) }).objects;
  // Only a status would show this fault cured, so the fix is printed untried.
  const system = toySystem();
  const describe = (object, world) =>
    object === made &&
    world.report({
      code: "field-invalid",
      subject: "s",
      title: "t",
      message: "m",
      observed: true,
      fixes: [
        {
          title: "Mend it",
          edits: [{ resource: made, op: "set", path: ["spec", "reads", 0, "key"], value: "password" }],
        },
      ],
    });
  snapshot.put(made);
  const [{ fixes }] = new Doctor(snapshot, { systems: [{ ...system, describe }] }).diagnose().findings;
  expect(fixes[0].command).toContain(`/release --type=merge -p '{"spec":{"key":"password"}}'`);
});

it("keeps the finding when a bug stops its fix, and tells the tests", ({ task }) => {
  const bug = new Error("toy bug");
  const { fixes } = findingWith({
    edit() {
      throw bug;
    },
  });
  expect(fixes[0]).toMatchObject({ status: "advice", caveat: expect.stringContaining(BUG_PREFIX) });
  expect(task.context.caughtBugs.splice(0)).toContain(bug);
});

it.fails("fails a test in which a view met a bug", () => {
  const describe = (_, world) =>
    world.offer(() => {
      throw new Error("toy bug");
    });
  const diagnosis = new Doctor(snapshotOf([toy("web", {})]), { systems: [{ ...toySystem(), describe }] }).diagnose();
  diagnosis.templates([...diagnosis.objects()][0]);
});
