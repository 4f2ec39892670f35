import { expect, it } from "vitest";
import { examine, expectRootCause } from "../../support/diagnose.ts";
import { annotated, condition, deployment, manifest } from "../../support/manifests.ts";
import { generator, input, template } from "./objects.ts";

const key = generator("SSHKey", "host", {}, condition("ReconcileSucceeded", "True"));
const block = { data: { a: "$(.host.data.privateKey)", b: "$(.host.data.authorizedKey)" } };
const misplaced = template([input("host")], undefined, {}, { template: block });
const lastApplied = annotated({ "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(misplaced) });
const pruned = template([input("host")], undefined, {}, { ...lastApplied, ...condition("Reconciling", "True") });

it.each([
  ["in a file", misplaced],
  ["dropped by the server", pruned],
])("reports a block %s with its wrong keys, and mends all at once", (_, object) => {
  const { roots } = examine([key, object]);
  expect(roots.map(({ code }) => code).sort()).toEqual(["field-invalid", "key-missing", "key-missing"]);
  for (const root of roots)
    expect(root.fixes[0]).toMatchObject({ status: "simulated", command: expect.stringContaining("ssh-authorizedkey") });
});

it("mends a dropped block on an object that was never edited", () => {
  const { roots } = examine([key, { ...pruned, metadata: { ...pruned.metadata, generation: 1 } }]);
  expect(roots.map(({ fixes }) => fixes[0]?.status)).toEqual(Array(3).fill("simulated"));
});

it("finds a block whose parts stand directly in spec", () => {
  const object = template([], undefined, { stringData: { a: "b" } });
  expectRootCause([object], {
    code: "field-invalid",
    field: "spec.stringData",
    mentions: "spec.stringData",
    fix: "/spec/template",
  });
});

it("reports an absent block that left no trace", () => {
  expectRootCause([key, template([input("host")], undefined)], { code: "field-invalid", field: "spec.template" });
});

const labels = { app: "secretgen-controller" };
const controller = deployment("sg/secretgen-controller", {}, {}, labels);
const owned = (kind, name) => ({ labels, ownerReferences: [{ apiVersion: "apps/v1", kind, name, controller: true }] });
const crashing = [
  controller,
  manifest("apps/v1", "ReplicaSet", "sg/rs", {
    metadata: owned("Deployment", "secretgen-controller"),
    spec: controller.spec,
  }),
  manifest("v1", "Pod", "sg/pod", {
    metadata: owned("ReplicaSet", "rs"),
    spec: controller.spec.template.spec,
    status: {
      phase: "Running",
      containerStatuses: [
        {
          name: "app",
          restartCount: 5,
          state: { waiting: { reason: "CrashLoopBackOff" } },
          lastState: { terminated: { exitCode: 2 } },
        },
      ],
    },
  }),
];
const PANIC = `{"logger":"sg.template","msg":"reconciling","request":"ci/out"}
{"logger":"sg.secret","msg":"Reconciling","request":"ci/host"}
panic: runtime error: invalid memory address or nil pointer dereference
generator.(*SecretTemplateReconciler).reconcile(0xc0)`;
const stuck = template([input("host")], undefined, {}, condition("Reconciling", "True"));

it("ties the panic to its object, with all that waits for the controller", () => {
  const objects = [key, stuck, generator("Password", "new"), ...crashing];
  const options = { logs: { "sg/pod/app": PANIC } };
  expectRootCause(objects, { code: "field-invalid", field: "spec.template", mentions: "2" }, options);
  expect(examine(objects, options).findings.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["pod-crashloop", "not-ready"]),
  );
  expectRootCause(
    objects,
    { code: "field-invalid", field: "spec.template", mentions: "panics" },
    { ...options, namespace: "sg" },
  );
});

it("reads the culprit from a newer controller's log", () => {
  const line = '{"msg":"Observed a panic in reconciler","controller":"sg-template","namespace":"ci","name":"out"}';
  const logs = { "sg/pod/app": [line, ...PANIC.split("\n").slice(2)].join("\n") };
  expectRootCause(
    [key, template([input("host")], undefined), ...crashing],
    { code: "field-invalid", field: "spec.template", mentions: "panics" },
    { logs },
  );
});

it("does not claim a crash with another log", () => {
  const { roots } = examine([key, stuck, ...crashing], { logs: { "sg/pod/app": "no leader lease" } });
  expect(roots.map(({ code }) => code).sort()).toEqual(["field-invalid", "pod-crashloop"]);
});
