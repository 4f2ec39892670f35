import { describe, expect, it } from "vitest";
import { statusWord } from "../../../src/systems/kit/pods/pod-status.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { consumer, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { app, crashStatus, LONG_AGO, logging, podOf, READY } from "./objects.ts";

describe("references", () => {
  const items = [{ key: "pasword", path: "p" }];
  const mounted = (source) => [
    { volumeMounts: [{ name: "v", mountPath: "/v" }] },
    { volumes: [{ name: "v", ...source }] },
  ];
  const LOGIN = secret("shop/login", { password: "pw-0123456789" });
  it.each([
    [[{ env: [{ name: "P", valueFrom: { secretKeyRef: { name: "login", key: "pasword" } } }] }], "key", "password"],
    [mounted({ secret: { secretName: "login", items } }), "key", "password"],
    [mounted({ projected: { sources: [{ secret: { name: "login", items } }] } }), "key", "password"],
    [[{ envFrom: [{ secretRef: { name: "logn" } }] }], "object", "login"],
    [mounted({ csi: { nodePublishSecretRef: { name: "logn" } } }), "object", "login"],
    [[{}, { imagePullSecrets: [{ name: "logn" }] }], "object", "login"],
  ])("%j misses its %s", (parts, what, meant) => {
    expectRootCause([LOGIN, app(...parts)], {
      code: `${what}-missing`,
      resource: "Deployment/web",
      mentions: meant,
      fix: `"${meant}"`,
    });
  });
  it.each([
    [{ envFrom: [{ secretRef: { name: "no", optional: true } }] }],
    mounted({ configMap: { name: "kube-root-ca.crt" } }),
    [{}, { serviceAccountName: "default" }],
  ])("%j needs nothing", (container, podSpec) => expectHealthy([app(container, podSpec)]));
  it("a variable cannot read a ConfigMap's binaryData", () => {
    const config = manifest("v1", "ConfigMap", "shop/c", { binaryData: { k: "YQ==" } });
    const workload = app({ env: [{ name: "K", valueFrom: { configMapKeyRef: { name: "c", key: "k" } } }] });
    expectRootCause([config, workload], { code: "key-missing", mentions: "binaryData" });
  });
  it("an object that is not in the files is unchecked, not missing", () => {
    expect(examine([consumer("shop/no", "k")], { complete: false }).findings).toMatchObject([{ code: "unverified" }]);
  });
  it("fifteen blocked pods behind one key are one problem", () => {
    const workload = app({ env: [{ name: "P", valueFrom: { secretKeyRef: { name: "login", key: "pin" } } }] });
    const waiting = { reason: "CreateContainerConfigError", message: "couldn't find key pin in Secret shop/login" };
    const status = { phase: "Pending", containerStatuses: [{ name: "app", state: { waiting } }] };
    const pods = Array.from({ length: 15 }, (_, index) => podOf(workload, status, `web-5d8f7c6b9-a${index}`));
    // The kubelet's message proves it where the Secret cannot be seen.
    for (const [objects, complete] of [
      [[LOGIN], true],
      [[], false],
    ]) {
      const { findings } = examine([...objects, workload, ...pods], { complete });
      expect(findings).toMatchObject([{ code: "key-missing" }, { message: expect.stringContaining("15 pods") }]);
      expect(findings[1].causedBy).toEqual([findings[0].id]);
    }
  });
});

describe("a crash without a cause", () => {
  const workload = app({ image: "app:2", envFrom: [{ secretRef: { name: "s" } }] });
  const owner = (kind, name) => ({ ownerReferences: [{ apiVersion: "apps/v1", kind, name, controller: true }] });
  const replicaSet = (name, revision, image, readyReplicas) =>
    manifest("apps/v1", "ReplicaSet", `shop/${name}`, {
      metadata: { annotations: { "deployment.kubernetes.io/revision": revision }, ...owner("Deployment", "web") },
      spec: app({ image, envFrom: [{ secretRef: { name: "s" } }] }).spec,
      status: { readyReplicas },
    });

  it("says so, with its exit code, events, last words and what changed", () => {
    const pod = podOf(workload, crashStatus({ exitCode: 3 }), undefined, owner("ReplicaSet", "web-5d8f7c6b9"));
    const objects = [
      workload,
      pod,
      replicaSet("web-old", "1", "app:1", 1),
      replicaSet("web-5d8f7c6b9", "2", "app:2", 0),
      secret("shop/s", {}, { metadata: { managedFields: [{ time: "2024-02-02T00:00:00Z" }] } }),
      manifest("v1", "Event", "shop/e", {
        involvedObject: { apiVersion: "v1", kind: "Pod", ...pod.metadata },
        type: "Warning",
        reason: "Unhealthy",
        message: "Liveness probe failed",
      }),
    ];
    const finding = expectRootCause(
      objects,
      { code: "pod-crashloop", field: "spec.template.spec.containers[0].image" },
      logging("out of cheese\n\tat a.b\n"),
    );
    const changes = ["Secret shop/s changed at 2024-02-02", "last healthy ReplicaSet, web-old", "app:1 to app:2"];
    for (const text of [`since ${LONG_AGO}`, "code 3", ...changes]) expect(finding.message).toContain(text);
    for (const text of ["Liveness probe failed", "out of cheese"])
      expect(JSON.stringify(finding.evidence)).toContain(text);
  });

  it("is over once the pod is ready", () => {
    expectHealthy(
      [secret("shop/s"), workload, podOf(workload, READY)],
      logging("open /a/b: no such file or directory"),
    );
  });
});

describeWith(SERVER_PROGRAMS, "the STATUS words", () => {
  const server = useApiServer();
  it("are kubectl's", async () => {
    const states = [
      { running: {} },
      ...["CrashLoopBackOff", "PodInitializing"].map((reason) => ({ waiting: { reason } })),
      ...[{ exitCode: 0, reason: "Completed" }, { exitCode: 2 }, { exitCode: 137, signal: 9 }].map((terminated) => ({
        terminated,
      })),
    ];
    const container = (name) => ({ name, image: "app" });
    const statusOf = (name, state) => ({
      ...container(name),
      imageID: "",
      restartCount: 0,
      ready: !!state.running,
      state,
    });
    const pods = states.flatMap((first, row) =>
      states.flatMap((second, column) =>
        [true, false].map((isInit) => {
          const [a, b] = [statusOf("a", first), statusOf("b", second)];
          return manifest("v1", "Pod", `shop/p-${row}-${column}-${isInit}`, {
            spec: isInit
              ? { initContainers: [container("a")], containers: [container("b")] }
              : { containers: ["a", "b"].map(container) },
            status: {
              phase: "Running",
              initContainerStatuses: isInit ? [a] : [],
              containerStatuses: isInit ? [b] : [a, b],
            },
          });
        }),
      ),
    );
    await server.add(pods);
    const table = await server.kubectl(["get", "pods", "-n", "shop", "--no-headers"]);
    const theirs = table
      .trim()
      .split("\n")
      .map((line) => line.split(/ +/))
      .map(([name, , word]) => [name, word]);
    expect(Object.fromEntries(pods.map((body) => [body.metadata.name, statusWord({ body })]))).toEqual(
      Object.fromEntries(theirs),
    );
  });
});
