import { describe, expect, it } from "vitest";
import { examine, expectRootCause } from "../../support/diagnose.ts";
import { configMap, manifest, secret } from "../../support/manifests.ts";
import { app, crashStatus, LONG_AGO, logging, mounting, podOf } from "./objects.ts";

const FILES = configMap("shop/c", { "app.yaml": "key: /etc/app/a.pem", "run.sh": "#!/bin/sh\r\nexec app\r\n" });
const VOLUME = { configMap: { name: "c", defaultMode: 0o755 } };
const crashing = (workload, terminated) => [FILES, workload, podOf(workload, crashStatus(terminated))];
const fromSecret = (name) => ({ name, valueFrom: { secretKeyRef: { name: "s", key: "k" } } });

describe("a failing pull", () => {
  const CONFIG = "kubernetes.io/dockerconfigjson";
  const login = (auths, type = CONFIG) =>
    secret("shop/r", { ".dockerconfigjson": JSON.stringify({ auths }) }, { type });
  const pulling = (answer, ...objects) => {
    const workload = app({}, { imagePullSecrets: [{ name: "r" }] });
    const waiting = { reason: "ImagePullBackOff", message: 'Back-off pulling image "example.com/app:1"' };
    const pod = podOf(workload, { containerStatuses: [{ name: "app", state: { waiting } }] });
    const events = ["Error: ImagePullBackOff", `Failed to pull image: ${answer}`].map((message, index) =>
      manifest("v1", "Event", `shop/e${index}`, {
        type: "Warning",
        reason: "Failed",
        message,
        lastTimestamp: index === 0 ? "2024-01-02T00:00:00Z" : LONG_AGO,
        involvedObject: { apiVersion: "v1", kind: "Pod", ...pod.metadata },
      }),
    );
    return [workload, pod, ...events, ...objects];
  };
  it.each([
    [login({ "example.com": { auth: "dTpw" } }, "Opaque"), "field-invalid", "type Opaque"],
    [login({ "example.org": { auth: "dTpw" } }), "value-invalid", "no entry for example.com"],
    [login({ "example.com": {} }), "value-invalid", "no credentials"],
    [login({ "https://example.com/v1/": { auth: "dTpw" } }), "pod-blocked", "ImagePullBackOff"],
    [login({ "*.com": { auth: "dTpw" } }), "pod-blocked", "ImagePullBackOff"],
  ])("is held against its Secret (%#)", (held, code, says) => {
    expectRootCause(pulling("401 Unauthorized", held), { code, mentions: says });
  });
  it("of an unknown tag blames no Secret, and shows the registry's answer", () => {
    const errors = examine(pulling("manifest unknown")).roots.filter(({ severity }) => severity === "error");
    expect(errors).toMatchObject([{ code: "pod-blocked" }]);
    expect(JSON.stringify(errors)).toContain("manifest unknown");
  });
});

describe("a crash log", () => {
  it.each([
    "open /app/.env: no such file or directory\ndial tcp 10.0.0.1:5432: connect: connection refused",
    "SENTRY_DSN is not set, error reporting disabled\nbye",
    '[error] open() "/html/healthz" failed (2: No such file or directory), request: "GET /healthz"',
    `Traceback:\n  File "/app/m.py", line 3\n    r = rates["EUR"]\nKeyError: 'EUR'`,
  ])("gives no cause in %j", (log) => {
    expectRootCause(
      crashing(app({})),
      { code: "pod-crashloop", field: "spec.template.spec.containers[0]" },
      logging(log),
    );
  });
  it("gives no cause when the container was killed", () => {
    const log = logging("open /a/b: no such file or directory");
    expectRootCause(
      crashing(app({}), { exitCode: 137, reason: "Error" }),
      { code: "pod-crashloop", field: "spec.template.spec.containers[0]", mentions: "killed" },
      log,
    );
  });
  it.each([
    "1 validation error for Settings\ndb_url\n  Field required [type=missing]",
    "ImproperlyConfigured: Set the DB_URL environment variable",
    "error: Environment variable not found: DB_URL.",
    "ERROR ==> The DB_URL environment variable is empty or not set.",
    "Could not resolve placeholder 'db.url' in value",
    `  File "<frozen os>", line 679, in __getitem__\nKeyError: 'DB_URL'`,
  ])("asks for a variable in %j", (log) => {
    expectRootCause(
      crashing(app({})),
      { code: "key-missing", field: "spec.template.spec.containers[0]", mentions: "DB_URL" },
      logging(log),
    );
  });
  it.each([
    ["/app", "Error: Cannot find module '/app/server.js'", "mount-conflict", "hides"],
    ["/app", "Error: Unable to access jarfile /app/app.jar", "mount-conflict", "hides"],
    ["/app", "can't open file '/app/main.py': [Errno 2] No such file or directory", "mount-conflict", "hides"],
    ["/etc/app", "chown: /etc/app/app.yaml: Read-only file system", "mount-conflict", "always read-only"],
    ["/etc/app", "exec /etc/app/run.sh: no such file or directory", "value-invalid", "CR LF"],
    ["/etc/app", "open /etc/app/a.pem: no such file or directory", "mount-missing", "written in key app.yaml"],
    ["/app/config", "open config/app.yml: no such file or directory", "mount-missing", "/app/config/app.yaml"],
    ["/var/run/app", "open /run/app/app.yml: no such file or directory", "mount-missing", "/var/run/app/app.yaml"],
  ])("with a mount at %s is explained: %s", (mountPath, log, code, says) => {
    expectRootCause(crashing(mounting(VOLUME, {}, { mountPath })), { code, mentions: says }, logging(log));
  });
  it("misses a token that is switched off", () => {
    const log = logging("open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory");
    const objects = crashing(app({}, { automountServiceAccountToken: false }));
    expect(
      expectRootCause(objects, { code: "mount-missing", field: "spec.template.spec.automountServiceAccountToken" }, log)
        .field,
    ).toMatch(/automountServiceAccountToken$/);
  });
  it("refuses an open key, which another user than root needs a group for", () => {
    const objects = crashing(mounting(VOLUME, {}, {}, { securityContext: { runAsUser: 999 } }));
    const log = logging('private key file "/etc/app/app.yaml" has group or world access');
    expect(
      expectRootCause(
        objects,
        { code: "mount-unreadable", field: "spec.template.spec.volumes[0].configMap.defaultMode" },
        log,
      ).fixes[0].title,
    ).toMatch(/0640.*fsGroup to 999/);
  });
});

describe("variables", () => {
  const env = [{ name: "DB_HOST", value: "db" }];
  it.each([
    ["$(DB_HOSTS)", "key-missing"],
    ["$DB_HOST", "field-invalid"],
  ])("%s in an argument stays text", (literal, code) => {
    const objects = crashing(app({ env, args: [`--db=${literal}`] }));
    expectRootCause(
      objects,
      { code, field: "spec.template.spec.containers[0].args[0]", mentions: "literal", fix: "$(DB_HOST)" },
      logging(`lookup ${literal}: no such host`),
    );
  });
  it.each([
    [secret("shop/settings", { DB_URL: "x" }), [], "key-missing", "Secret setting, which does not exist"],
    [secret("shop/setting", { ".env": "DB_URL=x\n" }), [], "key-missing", "inside key .env"],
    [secret("shop/setting", { DB_URL: "x" }), [{ name: "DB_URL", value: "" }], "value-invalid", "replaces the value"],
  ])("an envFrom does not give one (%#)", (held, own, code, says) => {
    const workload = app({ env: own, envFrom: [{ secretRef: { name: "setting", optional: true } }] });
    expectRootCause(
      [held, ...crashing(workload)],
      { code, resource: "Deployment/web", mentions: says },
      logging("KeyError: 'DB_URL'"),
    );
  });
  it.each([
    ["DB_HOST", "lookup db.shop.svc\n: no such host", "value-invalid"],
    ["NOTE", '{"msg":"starting\\n"}', "pod-crashloop"],
    ["SMTP_PASSWORD", 'password authentication failed for user "a"', "pod-crashloop"],
  ])("a line break in %s and the log %j give %s", (name, log, code) => {
    const objects = [secret("shop/s", { k: "db.shop.svc\n" }), ...crashing(app({ env: [fromSecret(name)] }))];
    expect(examine(objects, logging(log)).roots.filter(({ severity }) => severity === "error")).toMatchObject([
      { code },
    ]);
  });
});

it("an init container fills a folder that it does not share", () => {
  const command = ["sh", "-c", "mkdir -p /etc/app; cp /src/app.yaml /etc/app/"];
  const initContainers = [
    { name: "fill", image: "busybox", command, volumeMounts: [{ name: "c", mountPath: "/src" }] },
  ];
  const volumes = [
    { name: "v", emptyDir: {} },
    { name: "c", ...VOLUME },
  ];
  const objects = crashing(mounting({}, {}, {}, { initContainers, volumes }));
  const log = logging("open /etc/app/app.yaml: no such file or directory");
  expectRootCause(
    objects,
    { code: "mount-missing", field: "spec.template.spec.initContainers[0]", fix: "initContainers" },
    log,
  );
});

it.each([
  { env: [{ name: "DB_PASS", value: "Heron7quay" }] },
  { env: [{ name: "JWT_SECRET", value: "Heron7quay" }] },
  { args: ["--requirepass", "Heron7quay"] },
  { command: ["sh", "-c", "redis-server --requirepass Heron7quay"] },
  { command: ["sh", "-c", "mysql -uroot -pHeron7quay db"] },
  { command: ["redis-cli", "-a", "Heron7quay"] },
  { command: ["sh", "-c", "curl -u admin:Heron7quay example.com"] },
])("hides the password in %j", (container) => {
  const { report } = examine(crashing(app(container)), logging("tried Heron7quay"));
  expect(JSON.stringify(report)).toContain("tried");
  expect(JSON.stringify(report)).not.toContain("Heron7quay");
});

it("reads the log of whichever failing pod has one", () => {
  const workload = app({});
  const objects = [...crashing(workload), podOf(workload, crashStatus(), "web-5d8f7c6b9-zzzzz")];
  expectRootCause(
    objects,
    { code: "key-missing", field: "spec.template.spec.containers[0]", mentions: "DB_URL" },
    logging("KeyError: 'DB_URL'"),
  );
});

it("tells of a StatefulSet's pod that an edit has left behind", () => {
  const workload = { ...app({}), kind: "StatefulSet", status: { updateRevision: "web-new" } };
  const pod = podOf(workload, crashStatus(), "web-0", {
    labels: { app: "app", "controller-revision-hash": "web-old" },
  });
  expect(
    expectRootCause([workload, pod], { code: "pod-crashloop", field: "spec.template.spec" }).fixes[0].command,
  ).toContain("delete pod web-0");
});
