import { describe, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, manifest, secret } from "../../support/manifests.ts";
import { app, mounting, podOf, READY } from "./objects.ts";

const KEYS = secret("shop/s", { a: "1" });
const EMPTY = { emptyDir: {} };
const reading = (path) => ({ image: "alpine", command: ["sh", "-ec", `cat ${path}; sleep 9`] });
const withMetadata = (workload, metadata) => {
  Object.assign(workload.spec.template.metadata, metadata);
  return workload;
};

describe("what is mounted inside a container's own mount", () => {
  const under = (mountPath, path, podSpec = {}) => mounting(EMPTY, reading(path), { mountPath }, podSpec);
  const TOKEN = "/run/secrets/kubernetes.io/serviceaccount/token";
  it.each([
    ["/var/run", `/var${TOKEN}`],
    ["/var/run/secrets", `/var${TOKEN}`],
    ["/run", TOKEN],
    ["/etc", "/etc/resolv.conf"],
    ["/var/run", "/var/run/secrets/eks.amazonaws.com/serviceaccount/token"],
  ])("an emptyDir at %s does not hide %s", (mountPath, path) => expectHealthy([under(mountPath, path)]));
  it("the rest of the emptyDir is still empty", () => {
    expectRootCause([under("/var/run", "/var/run/app.pid")], { code: "mount-missing" });
  });
  it("the token can be switched off", () => {
    const workload = under("/var/run", `/var${TOKEN}`, { automountServiceAccountToken: false });
    expectRootCause([workload], { code: "mount-missing", fix: "automountServiceAccountToken" });
  });

  const vault = (path, settings) => {
    const entries = Object.entries({ "agent-inject": "true", ...settings });
    const annotations = Object.fromEntries(entries.map(([key, value]) => [`vault.hashicorp.com/${key}`, value]));
    return [withMetadata(under("/vault", path), { annotations })];
  };
  it.each([
    ["/vault/secrets/env", {}],
    ["/vault/own/env", { "secret-volume-path": "/vault/own" }],
    ["/vault/db/env", { "secret-volume-path-env": "/vault/db/" }],
    ["/vault/env", { "agent-copy-volume-mounts": "app" }],
  ])("Vault fills %s with %j", (path, settings) => expectHealthy(vault(path, settings)));
  it.each([{ "agent-inject": "false" }, { "secret-volume-path": "/own" }, { "agent-inject-containers": "other" }])(
    "Vault leaves /vault/secrets alone with %j",
    (settings) => void expectRootCause(vault("/vault/secrets/env", settings), { code: "mount-missing" }),
  );
});

describe("a native sidecar", () => {
  const volumeMounts = [{ name: "v", mountPath: "/etc/app" }];
  const first = (more) => ({ name: "first", volumeMounts, ...reading("/etc/app/out"), ...more });
  const sidecar = first({ restartPolicy: "Always" });
  const volumes = [{ name: "v", ...EMPTY }];
  it("sees what a main container or a later init container writes", () => {
    expectHealthy([app({ volumeMounts }, { volumes, initContainers: [sidecar] })]);
    expectHealthy([app({}, { volumes, initContainers: [sidecar, { name: "b", image: "b", volumeMounts }] })]);
  });
  it("misses a file that nothing can write, as an init container misses a later one's", () => {
    expectRootCause([app({}, { volumes, initContainers: [sidecar] })], { code: "mount-missing" });
    expectRootCause([app({ volumeMounts }, { volumes, initContainers: [first()] })], { code: "mount-missing" });
  });
});

describe("subPathExpr", () => {
  const using = (subPathExpr, container) => mounting(EMPTY, container, { subPathExpr });
  const job = (completionMode) => {
    const { template } = using("$(JOB_COMPLETION_INDEX)").spec;
    return { spec: { completionMode, template } };
  };
  it("may use an Indexed Job's index, in a CronJob too", () => {
    expectHealthy([manifest("batch/v1", "Job", "shop/j", job("Indexed"))]);
    expectHealthy([manifest("batch/v1", "CronJob", "shop/j", { spec: { jobTemplate: job("Indexed") } })]);
    expectRootCause([manifest("batch/v1", "Job", "shop/j", job("NonIndexed"))], { code: "key-missing" });
  });
  it.each([
    { env: [{ name: "T" }] },
    { env: [{ name: "T", valueFrom: { secretKeyRef: { name: "e", key: "T" } } }] },
    { envFrom: [{ secretRef: { name: "e" } }] },
  ])("refuses the empty variable of %j", (container) => {
    const objects = [secret("shop/e", { T: "" }), using("a/$(T)", container)];
    expectRootCause(objects, { code: "value-invalid", mentions: "missing value for T" });
  });
  it.each(["/a", "../a"])("refuses the value %s", (value) => {
    expectRootCause([using("$(T)", { env: [{ name: "T", value }] })], { code: "value-invalid" });
  });
});

describe("a volume's files", () => {
  it.each(["keyPath", "certificateChainPath", "credentialBundlePath"])("a pod certificate writes its %s", (key) => {
    const volume = { projected: { defaultMode: 0o400, sources: [{ podCertificate: { [key]: "id.pem" } }] } };
    const podSpec = { securityContext: { runAsUser: 7, runAsGroup: 7 } };
    expectHealthy([mounting(volume, reading("/etc/app/id.pem"), {}, podSpec)]);
    expectRootCause([mounting(volume, reading("/etc/app/other"))], { code: "mount-missing" });
  });

  const owned = (defaultUser, user) => {
    const source = { secretName: "s", defaultMode: 0o400, defaultUser, items: [{ key: "a", path: "a", user }] };
    const securityContext = { runAsUser: 7, runAsGroup: 7 };
    return [KEYS, mounting({ secret: source }, reading("/etc/app/a"), {}, { securityContext })];
  };
  it("belong to the item's user, else to defaultUser", () => {
    expectHealthy(owned(7));
    expectHealthy(owned(8, 7));
    expectRootCause(owned(7, 8), { code: "mount-unreadable", mentions: "owner 8" });
  });
});

describe("a path that leaves its volume", () => {
  it.each([
    { secret: { secretName: "s", items: [{ key: "a", path: "../a" }] } },
    { secret: { secretName: "s", items: [{ key: "a", path: "/a" }] } },
    { downwardAPI: { items: [{ path: "x/../a" }] } },
    { projected: { sources: [{ serviceAccountToken: { path: "../a" } }] } },
    { projected: { sources: [{ podCertificate: { keyPath: "/a" } }] } },
  ])("is the one fault of %j", (volume) => {
    expectRootCause([KEYS, mounting(volume, reading("/etc/app/a"))], { code: "field-invalid", fix: '"a"' });
  });
  it.each(["subPath", "subPathExpr"])("is refused as %s", (name) => {
    const workload = mounting({ secret: { secretName: "s" } }, {}, { [name]: "../a" });
    expectRootCause([KEYS, workload], { code: "field-invalid", fix: '"a"' });
  });
  it("two dots may stand inside an item's name, and not at its start", () => {
    const item = (path) => [KEYS, mounting({ secret: { secretName: "s", items: [{ key: "a", path }] } })];
    expectHealthy(item("x/..a..b"));
    expectRootCause(item("..a"), { code: "field-invalid", fix: '"a"' });
  });
});

it.each([
  ["CONFIG_TEMPLATE_DIRECTORY", undefined],
  ["TEMPLATE_DIRECTORY", "CONFIG_"],
])("a running pod's templates are rendered when envFrom gives %s", (key, prefix) => {
  const workload = mounting({ configMap: { name: "t" } }, { envFrom: [{ prefix, configMapRef: { name: "e" } }] });
  const template = configMap("shop/t", { "a.erb": '<%= File.read("/etc/app/no") %>' });
  const objects = [configMap("shop/e", { [key]: "/etc/app" }), template, workload, podOf(workload, READY)];
  expectRootCause(objects, { code: "mount-missing", severity: "warning" });
});

describe("a webhook that we do not know", () => {
  const workload = mounting(EMPTY, reading("/etc/app/injected/a"));
  Object.assign(workload.metadata, { uid: "1", resourceVersion: "1" });
  const admitted = (change) => {
    const pod = structuredClone(podOf(workload, READY));
    change(pod.spec);
    return [workload, pod];
  };
  it("may add a mount, or a container that fills the pod's own volume", () => {
    const mount = { name: "added", mountPath: "/etc/app/injected" };
    expectHealthy(admitted(({ containers }) => containers[0].volumeMounts.push(mount)));
    expectHealthy(admitted(({ containers }) => containers.push({ ...containers[0], name: "added" })));
  });
  it("is not assumed where the pod is as its template", () => {
    expectRootCause(
      admitted(() => {}),
      { code: "mount-missing", severity: "warning" },
    );
  });
});
