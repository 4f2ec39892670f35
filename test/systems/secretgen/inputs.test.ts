import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { condition, configMap, consumer, manifest, namespace, secret } from "../../support/manifests.ts";
import { AS_READER, account, generator, input, rbac, sharing, template } from "./objects.ts";

const login = secret("ci/login", { a: "1", next: "login" });
const info = configMap("ci/info", { which: "login" });
const block = { stringData: { k: "v" } };

describe("inputs", () => {
  it("must exist, used or not, and their consumer only follows", () => {
    expectRootCause([template([input("gone")], block), consumer("ci/out", "k")], {
      code: "object-missing",
      field: "spec.inputResources[0].ref.name",
      mentions: "ci/gone",
    });
  });
  it("may be none", () => expectHealthy([template([], block)]));
  it("may be cluster-scoped", () => {
    const role = rbac("ClusterRole", "all", {
      rules: [{ apiGroups: [""], resources: ["namespaces"], verbs: ["get"] }],
    });
    const binding = rbac("ClusterRoleBinding", "all", {
      roleRef: { kind: "ClusterRole", name: "all" },
      subjects: [{ kind: "Group", name: "system:serviceaccounts:ci" }],
    });
    const reads = template([input("n", "other", "Namespace")], { stringData: { k: "$(.n.metadata.name)" } }, AS_READER);
    expectHealthy([namespace("other"), role, binding, ...account([]), reads]);
  });
  it("may be named by an earlier input, and not by a later one", () => {
    const pair = [input("c", "info", "ConfigMap"), input("s", "$(.c.data.which)")];
    const around = [login, info, ...account()];
    expectHealthy([...around, template(pair, { data: { k: "$(.s.data.a)" } }, AS_READER)]);
    expectRootCause([...around, template(pair.toReversed(), block, AS_READER)], {
      code: "template-eval",
      field: "spec.inputResources[0].ref.name",
    });
  });
  it("cannot be named by a Secret's data", () => {
    expectRootCause([login, template([input("login"), input("s", "$(.login.data.next)")], block)], {
      code: "template-output",
      field: "spec.inputResources[1].ref.name",
    });
  });
  it("cannot come from another namespace", () => {
    expectRootCause([secret("db/login"), template([input("s", "db/login")], block)], {
      code: "field-invalid",
      field: "spec.inputResources[0].ref.name",
    });
  });
  it("are overwritten by a later one of the same name", () => {
    expectHealthy([
      login,
      secret("ci/b", { b: "2" }),
      template([input("s", "login"), input("s", "b")], { data: { k: "$(.s.data.b)" } }),
    ]);
  });
  it("are proven missing by the status", () => {
    const failed = condition("ReconcileFailed", "True", 'cannot fetch input resource gone: secrets "gone" not found');
    expectRootCause(
      [template([input("gone")], block, {}, failed)],
      { code: "object-missing", field: "spec.inputResources[0].ref.name", mentions: "gone" },
      { complete: false },
    );
  });
  it("may wait for each other", () => {
    const reads = (name, other) =>
      sharing("SecretTemplate", `ci/${name}`, { inputResources: [input(other)], template: block });
    expectRootCause([reads("a", "b"), reads("b", "a")], {
      code: "dependency-cycle",
      field: "spec.inputResources[0].ref.name",
      mentions: "SecretTemplate",
    });
  });
});

it("reports two producers of one name", () => {
  expectRootCause([generator("Password", "out"), template([], block)], {
    code: "ownership-conflict",
    field: "metadata.name",
    mentions: "ci/out",
  });
});

it("never lets a failing status pass", () => {
  expectRootCause([template([], block, {}, condition("ReconcileFailed", "True", "etcd is full"))], {
    code: "not-ready",
    resource: "SecretTemplate/out",
  });
});

describe("service accounts", () => {
  const both = template([input("c", "info", "ConfigMap"), input("login")], block, AS_READER);
  const get = (resource, rest = {}) => ({ apiGroups: [""], resources: [resource], verbs: ["get"], ...rest });

  it("are needed for anything but a Secret", () => {
    expectRootCause([info, template([input("c", "info", "ConfigMap")], block)], {
      code: "access-denied",
      field: "spec.inputResources[0].ref.kind",
      mentions: "serviceAccountName",
    });
  });
  it("must exist", () =>
    void expectRootCause([login, info, both], {
      code: "object-missing",
      field: "spec.serviceAccountName",
      mentions: ["ServiceAccount", "ci/reader"],
    }));
  it("read the Secrets too", () => {
    expectRootCause([login, info, both, ...account([get("configmaps")])], {
      code: "access-denied",
      field: "spec.inputResources[1].ref.name",
      mentions: "ci/login",
      fix: "secrets",
    });
  });
  it("need get, for that name", () => {
    for (const rest of [{ verbs: ["list"] }, { resourceNames: ["other"] }, { apiGroups: ["apps"] }])
      expectRootCause([login, info, both, ...account([get("configmaps"), get("secrets", rest)])], {
        code: "access-denied",
        field: "spec.inputResources[1].ref.name",
        mentions: "login",
      });
    expectHealthy([login, info, both, ...account([get("configmaps"), get("secrets", { resourceNames: ["login"] })])]);
  });
  it("get a new Role when they have none", () => {
    const objects = [
      login,
      manifest("v1", "ServiceAccount", "ci/reader"),
      template([input("login")], block, AS_READER),
    ];
    expectRootCause(objects, {
      code: "access-denied",
      field: "spec.inputResources[0].ref.name",
      mentions: "login",
      fix: "RoleBinding",
    });
  });
  it("have unknown rights through a built-in role, or in a part of the files", () => {
    const binding = rbac("RoleBinding", "ci/edit", {
      roleRef: { kind: "ClusterRole", name: "edit" },
      subjects: [{ kind: "ServiceAccount", name: "reader" }],
    });
    expect(examine([login, info, both, binding, ...account([])]).findings).toMatchObject([{ code: "unverified" }]);
    expect(examine([login, info, both, ...account([])], { complete: false }).roots).toEqual([]);
  });
  it("are proven to lack a right by the status", () => {
    const failed = condition(
      "ReconcileFailed",
      "True",
      'cannot fetch input resource login: secrets "login" is forbidden: User',
    );
    expectRootCause(
      [login, ...account([]), template([input("login")], block, AS_READER, failed)],
      { code: "access-denied", field: "spec.inputResources[0].ref.name", mentions: "login" },
      { complete: false },
    );
  });
});
