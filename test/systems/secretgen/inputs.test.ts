import { describe, expect, it } from "vitest";
import { examine, expectHealthy } from "../../support/diagnose.ts";
import {
  condition,
  configMap,
  consumer,
  expectProblem,
  expectSimulated,
  manifest,
  namespace,
  secret,
} from "../../support/manifests.ts";
import { AS_READER, account, generator, input, rbac, sharing, template } from "./objects.ts";

const login = secret("ci/login", { a: "1", next: "login" });
const info = configMap("ci/info", { which: "login" });
const block = { stringData: { k: "v" } };

describe("inputs", () => {
  it("must exist, used or not, and their consumer only follows", () => {
    expectProblem([template([input("gone")], block), consumer("ci/out", "k")], "object-missing", "Secret ci/gone");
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
    expectProblem([...around, template(pair.toReversed(), block, AS_READER)], "template-eval", "only earlier inputs");
  });
  it("cannot be named by a Secret's data", () => {
    expectProblem(
      [login, template([input("login"), input("s", "$(.login.data.next)")], block)],
      "template-output",
      "never decoded",
    );
  });
  it("cannot come from another namespace", () => {
    expectProblem([secret("db/login"), template([input("s", "db/login")], block)], "field-invalid", "own namespace");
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
    expectProblem([template([input("gone")], block, {}, failed)], "object-missing", "gone", { complete: false });
  });
  it("may wait for each other", () => {
    const reads = (name, other) =>
      sharing("SecretTemplate", `ci/${name}`, { inputResources: [input(other)], template: block });
    expectProblem([reads("a", "b"), reads("b", "a")], "dependency-cycle", "SecretTemplate");
  });
});

it("reports two producers of one name", () => {
  expectProblem([generator("Password", "out"), template([], block)], "ownership-conflict", "Secret ci/out");
});

it("never lets a failing status pass", () => {
  expectProblem(
    [template([], block, {}, condition("ReconcileFailed", "True", "etcd is full"))],
    "not-ready",
    "etcd is full",
  );
});

describe("service accounts", () => {
  const both = template([input("c", "info", "ConfigMap"), input("login")], block, AS_READER);
  const get = (resource, rest = {}) => ({ apiGroups: [""], resources: [resource], verbs: ["get"], ...rest });

  it("are needed for anything but a Secret", () => {
    expectProblem([info, template([input("c", "info", "ConfigMap")], block)], "access-denied", "serviceAccountName");
  });
  it("must exist", () => void expectProblem([login, info, both], "object-missing", "ServiceAccount ci/reader"));
  it("read the Secrets too", () => {
    expectSimulated(
      expectProblem([login, info, both, ...account([get("configmaps")])], "access-denied", "Secret ci/login"),
      "secrets",
    );
  });
  it("need get, for that name", () => {
    for (const rest of [{ verbs: ["list"] }, { resourceNames: ["other"] }, { apiGroups: ["apps"] }])
      expectProblem(
        [login, info, both, ...account([get("configmaps"), get("secrets", rest)])],
        "access-denied",
        "login",
      );
    expectHealthy([login, info, both, ...account([get("configmaps"), get("secrets", { resourceNames: ["login"] })])]);
  });
  it("get a new Role when they have none", () => {
    const objects = [
      login,
      manifest("v1", "ServiceAccount", "ci/reader"),
      template([input("login")], block, AS_READER),
    ];
    expectSimulated(expectProblem(objects, "access-denied", "login"), "RoleBinding");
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
    expectProblem(
      [login, ...account([]), template([input("login")], block, AS_READER, failed)],
      "access-denied",
      "login",
      { complete: false },
    );
  });
});
