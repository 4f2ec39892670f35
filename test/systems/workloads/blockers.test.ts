import { describe, expect, test } from "vitest";
import { expectRootCause } from "../../support/diagnose.ts";
import { configMap, manifest } from "../../support/manifests.ts";
import { app, crashStatus, LONG_AGO, logging, mounting, podOf } from "./objects.ts";

const warning = (reason, message) =>
  manifest("v1", "Event", `shop/${reason}`, {
    type: "Warning",
    reason,
    message,
    lastTimestamp: "2024-01-01T01:00:00Z",
    involvedObject: { apiVersion: "v1", kind: "Pod", namespace: "shop", name: "web-5d8f7c6b9-abcde" },
  });
const ending = (field) => expect.stringMatching(new RegExp(`${field}$`));

describe("a probe", () => {
  const UNREADY = { containerStatuses: [{ name: "app", ready: false, state: { running: { startedAt: LONG_AGO } } }] };
  const REFUSED = "probe failed: dial tcp 10.0.0.1:80: connect: connection refused";
  const unready = (container, message) => [
    app(container),
    podOf(app(container), UNREADY),
    warning("Unhealthy", message),
  ];
  const killed = (container, message, exitCode = 137, finishedAt = "2024-01-01T00:00:30Z") => [
    app(container),
    podOf(app(container), crashStatus({ exitCode, startedAt: LONG_AGO, finishedAt })),
    warning("Unhealthy", message),
  ];

  test.each([
    "listening on :8080",
    "Tomcat started on port(s): 8080 (http)",
    "12:00:01 Running on http://0.0.0.0:8080",
  ])("asks another port than %j", (log) => {
    const objects = unready({ readinessProbe: { tcpSocket: { port: 80 } } }, `Readiness ${REFUSED}`);
    const root = expectRootCause(objects, { code: "field-invalid", field: ending("tcpSocket.port") }, logging(log));
    expect(root.fixes[0].command).toContain("8080");
  });

  test("is not blamed for a program that does not listen", () => {
    const container = { ports: [{ containerPort: 80 }], readinessProbe: { tcpSocket: { port: 80 } } };
    expectRootCause(
      unready(container, `Readiness ${REFUSED}`),
      { code: "not-ready" },
      logging("metrics listening on :9090"),
    );
  });

  test("cannot reach a program that listens on localhost", () => {
    const objects = unready({ readinessProbe: { tcpSocket: { port: 80 } } }, `Readiness ${REFUSED}`);
    expectRootCause(objects, { mentions: "127.0.0.1" }, logging("listening on 127.0.0.1:80"));
  });

  describe("is kept out by a setting", () => {
    const bound = (container) =>
      unready({ ...container, readinessProbe: { tcpSocket: { port: 80 } } }, `Readiness ${REFUSED}`);
    const env = (name, value) => ({ env: [{ name, value }] });
    const LOGGED = "[INFO] Listening at: http://127.0.0.1:80 (1)";

    test.each([
      [{ args: ["serve", "--bind", "127.0.0.1:80"] }, LOGGED, "args[2]"],
      [env("HOST", "127.0.0.1"), LOGGED, "variable HOST"],
      [{ args: ["serve", "--web.listen-address=localhost:80"] }, "", "args[1]"],
      [env("APP_BIND_ADDRESS", "127.0.0.1"), "Running mode=standalone, port=80.", "variable APP_BIND_ADDRESS"],
    ])("%j, with the log %j", (container, log, mentions) => {
      expect(expectRootCause(bound(container), { mentions }, logging(log)).fixes[0].command).toContain("0.0.0.0");
    });

    test.each([
      ["server:\n  host: 127.0.0.1\n  port: 80\n", true],
      ["[http]\nbind = 127.0.0.1\n", true],
      ["database:\n  host: 127.0.0.1\n", false],
      ["other:\n  bind: 127.0.0.1\n  port: 9001\nport: 80\n", false],
      ["[management]\nbind = 127.0.0.1\n", false],
    ])("in the file %j: %s", (text, isBlamed) => {
      const workload = mounting({ configMap: { name: "conf" } }, { readinessProbe: { tcpSocket: { port: 80 } } });
      const objects = [
        configMap("shop/conf", { "app.conf": text }),
        [workload, podOf(workload, UNREADY), warning("Unhealthy", `Readiness ${REFUSED}`)],
      ];
      expectRootCause(objects, { resource: isBlamed ? "ConfigMap/conf" : "Deployment/web" }, logging(LOGGED));
    });

    test.each([
      [env("CACHE_HOST", "127.0.0.1"), LOGGED],
      [env("HOST", "127.0.0.1"), ""],
      [env("METRICS_BIND", "127.0.0.1"), ""],
      [env("ADVERTISED_LISTENERS", "INTERNAL://localhost:80"), ""],
      [{ args: ["--listen=127.0.0.1:9000"] }, ""],
      [{ ...env("BIND", "127.0.0.1"), args: ["--bind", "0.0.0.0"] }, ""],
      [env("BIND", "127.0.0.1"), "listening on :80"],
    ])("but not by %j, with the log %j", (container, log) => {
      expectRootCause(bound(container), { field: ending("readinessProbe") }, logging(log));
    });
  });

  test("that fetches a URL with a missing program is offered httpGet, unless that would lose something", () => {
    const fixesOf = (...command) => {
      const message = 'Readiness probe errored: exec: "curl": executable file not found in $PATH';
      const objects = unready({ readinessProbe: { exec: { command } } }, message);
      return expectRootCause(objects, { field: ending("exec.command") }).fixes;
    };
    expect(fixesOf("curl", "-f", "http://localhost:8080/up")[0].command).toContain('"port":8080,"path":"/up"');
    expect(fixesOf("curl", "-H", "Host: shop", "http://localhost:8080/up")).toEqual([]);
    expect(fixesOf("curl", "http://db:8080/up")).toEqual([]);
    const probe = { exec: { command: ["curl", "http://localhost:8080/up"] } };
    const bound = unready(
      { args: ["--bind=127.0.0.1:8080"], readinessProbe: probe },
      "Readiness probe failed: sh: curl: not found",
    );
    expect(expectRootCause(bound, { field: ending("exec.command") }).fixes).toEqual([]);
  });

  test("that gets 404 is offered the other probe's path", () => {
    const container = {
      livenessProbe: { httpGet: { port: 80, path: "/health" } },
      readinessProbe: { httpGet: { port: 80, path: "/healthz" } },
    };
    const root = expectRootCause(killed(container, "Liveness probe failed: HTTP probe failed with statuscode: 404"), {
      field: ending("httpGet.path"),
    });
    expect(root.fixes[0].command).toContain("/healthz");
  });

  test("kills a slow starter, but is not blamed for a program that ends by itself", () => {
    const container = { livenessProbe: { tcpSocket: { port: 80 } } };
    expect(
      expectRootCause(killed(container, `Liveness ${REFUSED}`), { code: "field-invalid" }).fixes[0].command,
    ).toContain("startupProbe");
    expectRootCause(killed(container, `Liveness ${REFUSED}`, 1), { code: "pod-crashloop" });
    expectRootCause(killed(container, `Liveness ${REFUSED}`, 0, "2024-01-01T00:00:02Z"), { code: "pod-crashloop" });
  });
});

describe("the scheduler's message", () => {
  const node = manifest("v1", "Node", "one", {
    metadata: { labels: { disk: "nvme-ssd" } },
    status: { allocatable: { cpu: "4" } },
  });
  const claim = manifest("v1", "PersistentVolumeClaim", "shop/web-data", { status: { phase: "Bound" } });
  test.each([
    [
      "1 node(s) didn't match Pod's node affinity/selector",
      {},
      { nodeSelector: { disk: "nvme-sdd" } },
      "nodeSelector.disk",
      "nvme-ssd",
    ],
    ["1 Insufficient cpu", { resources: { requests: { cpu: "250" } } }, {}, "requests.cpu", "250m"],
    [
      'persistentvolumeclaim "webdata" not found',
      {},
      { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "webdata" } }] },
      "claimName",
      "web-data",
    ],
  ])("%s", (message, container, spec, field, fix) => {
    const workload = app(container, spec);
    const conditions = [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }];
    const objects = [workload, podOf(workload, { phase: "Pending", conditions }), node, claim];
    expect(expectRootCause(objects, { code: "pod-blocked", field: ending(field) }).fixes[0].command).toContain(fix);
  });
});

describe("a claim that is not bound", () => {
  const workload = app({}, { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "data" } }] });
  const message = "pod has unbound immediate PersistentVolumeClaims";
  const conditions = [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }];
  const objects = [
    workload,
    podOf(workload, { phase: "Pending", conditions }),
    manifest("v1", "PersistentVolumeClaim", "shop/data", {
      spec: { storageClassName: "gp3" },
      status: { phase: "Pending" },
    }),
  ];

  test("is the one root cause, where it has a fault of its own", () => {
    const event = {
      ...warning("ProvisioningFailed", 'storageclass.storage.k8s.io "gp3" not found'),
      involvedObject: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace: "shop", name: "data" },
    };
    expectRootCause([objects, event], { code: "object-missing", resource: "PersistentVolumeClaim/data" });
  });

  test("is told of by the pod, where nothing says why", () => {
    const storageClass = manifest("storage.k8s.io/v1", "StorageClass", "gp3");
    expectRootCause([objects, storageClass], { code: "pod-blocked", field: ending("claimName") });
  });
});

test.each([
  [
    "CreateContainerConfigError",
    "container has runAsNonRoot and image will run as root",
    "spec.securityContext.runAsNonRoot",
  ],
  ["ErrImagePull", "example.com/app:1: not found", "image"],
])("the kubelet's %s points at its field", (reason, message, field) => {
  const workload = app({}, { securityContext: { runAsNonRoot: true } });
  const status = { containerStatuses: [{ name: "app", state: { waiting: { reason, message } } }] };
  expectRootCause([workload, podOf(workload, status)], { code: "pod-blocked", field: ending(field) });
});

test("a quota's demand points at the resource", () => {
  const message = 'pods "web-1" is forbidden: failed quota: team: must specify limits.memory for: app';
  const workload = { ...app({}), status: { conditions: [{ type: "ReplicaFailure", status: "True", message }] } };
  expectRootCause([workload], { code: "not-ready", field: ending("resources.limits.memory") });
});
