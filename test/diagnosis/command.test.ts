import { expect, it } from "vitest";
import { patchCommand } from "../../src/diagnosis/fixes/command.ts";
import { applyChanges } from "../../src/model/apply-change.ts";
import { Gate } from "../../src/model/gate.ts";
import { toResource } from "../../src/model/resource.ts";
import { SERVER_PROGRAMS, useApiServer } from "../support/api-server.ts";
import { argumentsOf, CASES, contentOf } from "../support/cases.ts";
import { examine } from "../support/diagnose.ts";
import { ktInProcess } from "../support/in-process.ts";
import { describeWith } from "../support/programs.ts";
import { toy } from "./toy-system.ts";

const SECRET_VALUE = "s3cr3t-value-91";
const AWKWARD = 'it\'s "$(touch x)" `id` $HOME \\ ~/ \n\t\u001b[31m 😀';
const gate = new Gate({ values: () => [SECRET_VALUE], isName: () => false, fieldsOf: () => [] });

describeWith([...SERVER_PROGRAMS, "jq"], "a pasted command", () => {
  const server = useApiServer();
  const long = `😀 first {{a}\n${SECRET_VALUE}X${SECRET_VALUE}\n${AWKWARD}\nsame {{b}\nsame {{b}\n`;
  const spec = {
    short: "a $(.b) c",
    long,
    list: [{ name: AWKWARD }, { secret: { name: "two" } }],
    map: { "a/b~c": "v", nested: { x: 1 } },
  };
  const splice = (field, offset, length, text) => ({
    op: "splice",
    path: ["spec", field],
    span: { start: offset, end: offset + length },
    text,
  });
  const read = async () => JSON.parse(await server.kubectl(["-n", "a", "get", "toy/web", "-o", "json"]));
  const commandFor = (body, changes) =>
    patchCommand(toResource(body, { type: "cluster" }), changes, ["--context", "local"], gate).command;
  async function start() {
    await server.reset();
    await server.add([toy("web", spec)]);
    return read();
  }

  it.each([
    ["sets a field", [{ op: "set", path: ["spec", "new", "deep"], value: AWKWARD }]],
    ["replaces a map", [{ op: "set", path: ["spec", "map", "nested"], value: { y: 2 } }]],
    ["sets inside a list", [{ op: "set", path: ["spec", "list", 1, "secret", "items", 0, "key"], value: "k" }]],
    [
      "inserts and appends",
      [
        { op: "insert", path: ["spec", "list", 0], value: { name: "zero" } },
        { op: "insert", path: ["spec", "list", 3], value: { name: "last" } },
      ],
    ],
    ["starts a list", [{ op: "insert", path: ["spec", "fresh", 0], value: "x" }]],
    [
      "moves and removes",
      [
        { op: "move", path: ["spec", "map", "a/b~c"], to: ["spec", "other", "d"] },
        { op: "move", path: ["spec", "list", 1], to: ["spec", "list", 0] },
        { op: "remove", path: ["spec", "short"] },
      ],
    ],
    ["edits a short string", [splice("short", 5, 1, AWKWARD)]],
    [
      "edits a long string in several places",
      [splice("long", long.indexOf("}"), 0, "}"), splice("long", long.lastIndexOf("}"), 1, AWKWARD)],
    ],
    [
      "edits between two secrets",
      [splice("long", long.indexOf("X"), 1, "Y"), splice("long", long.indexOf(SECRET_VALUE), 0, "#")],
    ],
  ])("%s, whatever the text holds", async (_, changes) => {
    const before = await start();
    const command = commandFor(before, changes);
    expect(command).not.toContain(SECRET_VALUE);
    expect(command).toMatch(/^[^\p{Cc}]*$/u);
    await server.shell(command);
    expect((await read()).spec).toEqual(applyChanges(before, changes).spec);
  });

  it("can follow another that edited the same long string", async () => {
    const before = await start();
    const changes = [splice("long", long.indexOf("}"), 0, "}"), splice("long", long.lastIndexOf("}"), 0, "}")];
    for (const change of changes) await server.shell(commandFor(before, [change]));
    expect((await read()).spec).toEqual(applyChanges(before, changes).spec);
  });

  it("is refused when the list has changed since", async () => {
    const before = await start();
    await server.shell(
      commandFor(before, [{ op: "insert", path: ["spec", "list", 0], value: { secret: { name: "other" } } }]),
    );
    await expect(server.shell(commandFor(before, [{ op: "remove", path: ["spec", "list", 1] }]))).rejects.toThrow(
      /rejected|invalid/,
    );
  });
});

const UNRELATED_GRANT = {
  apiVersion: "gateway.networking.k8s.io/v1beta1",
  kind: "ReferenceGrant",
  metadata: { name: "unrelated", namespace: "default" },
};

const simulatedCommands = (roots) =>
  roots.flatMap(({ id, fixes }) =>
    fixes.filter(({ status, command }) => status === "simulated" && command).map((fix) => ({ id, ...fix })),
  );

function offersCommand(entry) {
  const { objects, logs } = contentOf(entry);
  return simulatedCommands(examine(objects, { logs }).roots).length > 0;
}

describeWith([...SERVER_PROGRAMS, "jq", "kustomize"], "each simulated command of the cases", () => {
  const server = useApiServer();
  const doctor = async (entry) => {
    const args = ["doctor", "-o", "json", "--kubeconfig", server.kubeconfig, ...argumentsOf(entry)];
    return JSON.parse((await ktInProcess(args)).stdout).findings;
  };
  let repaired = 0;

  it.each(CASES.filter(offersCommand).map((entry) => [entry.name, entry]))(
    "makes its finding go: %s",
    async (name, entry) => {
      const refusal = await server.loadCase(name).catch((error) => error);
      // Some faults can exist only in files, since the server refuses the object.
      if (refusal instanceof Error) return expect(refusal.message).toMatch(/ is invalid: |cannot unmarshal|decoding/);
      const fixes = simulatedCommands((await doctor(entry)).filter(({ causedBy }) => causedBy.length === 0));
      for (const [index, { id, title, command }] of fixes.entries()) {
        if (index > 0) await server.loadCase(name);
        // The server has CRDs only for the kinds that it has been given.
        if (command.includes("ReferenceGrant")) await server.add([UNRELATED_GRANT]);
        await server.shell(command);
        expect(await doctor(entry), title).not.toContainEqual(expect.objectContaining({ id }));
      }
      repaired += Number(fixes.length > 0);
    },
  );

  it("covers most faults", () => {
    expect(repaired).toBeGreaterThanOrEqual(50);
  });
});
