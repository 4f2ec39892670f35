import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { base64, configMap, secret } from "../../support/manifests.ts";
import { copyPod } from "../../support/pod.ts";
import { app, crashStatus, logging, mounting, podOf, READY } from "./objects.ts";

const KEYS = secret("shop/s", { "app.yaml": "a: 1", token: "tk-0123456789" });
const WHOLE = { secret: { secretName: "s" } };
const crashing = (workload, terminated) => [KEYS, workload, podOf(workload, crashStatus(terminated))];

describe("a path that a container names", () => {
  it("is misspelt", () => {
    const workload = mounting(WHOLE, { args: ["--config=/etc/app/app.yml"] });
    expectRootCause([KEYS, workload], {
      code: "mount-missing",
      field: "spec.template.spec.containers[0].args[0]",
      mentions: "/etc/app/app.yml",
      fix: "/etc/app/app.yaml",
    });
  });
  it("is left out of the items", () => {
    const items = [{ key: "app.yaml", path: "app.yaml" }];
    const workload = mounting(
      { secret: { secretName: "s", items } },
      { env: [{ name: "F", value: "/etc/app/token" }] },
    );
    expectRootCause([KEYS, workload], {
      code: "mount-missing",
      field: "spec.template.spec.containers[0].env[0].value",
      mentions: "app.yaml",
      fix: '"key":"token"',
    });
  });
  it.each([
    ["lies outside every mount", { args: ["--config=/opt/app/other.yaml"] }],
    ["is an output", { args: ["--log-file", "/etc/app/run.txt"] }],
    ["is a folder of extras", { args: ["--web.console.templates=/etc/app/consoles"] }],
    ["is tested first", { command: ["sh", "-c", "[ -f /etc/app/no ] && . /etc/app/no; exec app"] }],
    ["is in a comment", { command: ["sh", "-c", "# cat /etc/app/no\nexec app"] }],
  ])("is no fault when it %s", (_, container) => expectHealthy([KEYS, mounting(WHOLE, container)]));
  it("is no fault in a volume that others may fill, or whose Secret is optional", () => {
    for (const source of [{ emptyDir: {} }, { csi: {} }, { secret: { secretName: "no", optional: true } }])
      expectHealthy([mounting(source, { args: ["/etc/app/a.yaml"] })]);
  });
  it("is no fault while the pods are ready", () => {
    const workload = mounting(WHOLE, { args: ["/etc/app/extra.pem"] });
    expectHealthy([KEYS, workload, podOf(workload, READY)]);
  });
});

describe("mounts", () => {
  it("a subPath names nothing", () => {
    const workload = mounting(WHOLE, {}, { mountPath: "/etc/app.yaml", subPath: "app.yml" });
    expectRootCause([KEYS, workload], {
      code: "mount-conflict",
      field: "spec.template.spec.containers[0].volumeMounts[0].subPath",
      fix: '"app.yaml"',
    });
  });
  it("a file is mounted without subPath", () => {
    const objects = crashing(mounting(WHOLE, {}, { mountPath: "/etc/app.yaml" }));
    const log = logging("read /etc/app.yaml: is a directory");
    expectRootCause(
      objects,
      {
        code: "mount-conflict",
        field: "spec.template.spec.containers[0].volumeMounts[0].mountPath",
        mentions: "subPath",
        fix: "subPath",
      },
      log,
    );
  });
  it("a mount hides the image's files", () => {
    const objects = crashing(mounting(WHOLE, {}, { mountPath: "/etc/nginx" }));
    const log = logging('open() "/etc/nginx/mime.types" failed (2: No such file or directory)');
    expectRootCause(
      objects,
      { code: "mount-conflict", field: "spec.template.spec.containers[0].volumeMounts[0].mountPath" },
      log,
    );
  });
  it("a mode keeps the user out, unless there is an fsGroup", () => {
    const runningAs = (securityContext) => [
      KEYS,
      mounting(
        { secret: { secretName: "s", defaultMode: 0o400 } },
        { args: ["/etc/app/token"] },
        {},
        { securityContext },
      ),
    ];
    expectRootCause(runningAs({ runAsUser: 1000 }), {
      code: "mount-unreadable",
      field: "spec.template.spec.volumes[0].secret.defaultMode",
      mentions: "0400",
      fix: "fsGroup",
    });
    expectHealthy(runningAs({ runAsUser: 1000, fsGroup: 1000 }));
  });
  it.each([
    [644, "420"],
    ["0400", "256"],
  ])("the mode %j is refused", (defaultMode, meant) => {
    const workload = mounting({ secret: { secretName: "s", defaultMode } });
    expectRootCause([KEYS, workload], {
      code: "field-invalid",
      field: "spec.template.spec.volumes[0].secret.defaultMode",
      mentions: "Mode",
      fix: meant,
    });
  });
});

describe("an init container's script", () => {
  function copying(script) {
    const { spec, keys } = copyPod(script, { "db/password": "pw-0123456789", "smtp/password": "pw-9876543210" });
    const templates = { name: "templates", mountPath: "/templates" };
    const container = {
      command: ["sh", "-c", "erb /templates/a.erb > /tmp/a && exec app"],
      volumeMounts: [{ name: "out", mountPath: "/out", readOnly: true }, templates],
    };
    const volumes = [...spec.volumes, { name: "templates", configMap: { name: "t" } }];
    return [
      secret("shop/s", keys),
      configMap("shop/t", { "a.erb": "a: 1\nb: <%= File.read('/out/smtp/password') %>\n" }),
      app(container, { initContainers: spec.initContainers, volumes }),
    ];
  }
  const loop = (names) => `for n in ${names}; do\n  cp -rL /in/$n /out/\ndone\n`;

  it("copies what the template reads", () => expectHealthy(copying(loop("db smtp"))));
  it("leaves a folder out of its loop", () => {
    expectRootCause(copying(loop("db")), {
      code: "mount-missing",
      field: "spec.template.spec.initContainers[0]",
      mentions: "a.erb:2",
      fix: "db smtp",
    });
  });
  it("copies the kubelet's links", () => {
    expectRootCause(copying("cp -r /in/* /out/"), {
      code: "mount-missing",
      field: "spec.template.spec.initContainers[0]",
      fix: "cp -r -L",
    });
  });
  it("stops on a missing folder, which is one fault", () => {
    expectRootCause(copying(`set -e\n${loop("db mail smtp")}`), {
      code: "mount-missing",
      field: "spec.template.spec.initContainers[0]",
      mentions: "/in/mail",
    });
  });
  it("edits a file that its own entrypoint has rendered", () => {
    const container = (env) => ({ image: "gitlab-base", args: ["sh", "-ec", "sed -i s/a/b/ /etc/app/a.yml"], env });
    expectHealthy([mounting({ emptyDir: {} }, container([{ name: "CONFIG_TEMPLATE_DIRECTORY", value: "/t" }]))]);
    expectRootCause([mounting({ emptyDir: {} }, container([]))], {
      code: "mount-missing",
      field: "spec.template.spec.containers[0]",
      mentions: "/etc/app/a.yml",
    });
  });
  it("runs a program that may write the file", () => expectHealthy(copying("fetch-secrets /out")));
});

describe("a crash log", () => {
  const LINE = "open /opt/token: no such file or directory";
  it("proves a path outside every mount missing, and shows the unused volume that has it", () => {
    const workload = app({}, { volumes: [{ name: "v", ...WHOLE }] });
    const finding = expectRootCause(
      crashing(workload),
      { code: "mount-missing", field: "spec.template.spec.containers[0]" },
      logging(LINE),
    );
    expect(finding.evidence.at(-1).text).toContain(LINE);
  });
  it("says nothing of a container that ran out of memory", () => {
    const objects = crashing(app({}), { exitCode: 137, reason: "OOMKilled" });
    expectRootCause(
      objects,
      { code: "pod-crashloop", field: "spec.template.spec.containers[0]", mentions: "OOMKilled" },
      logging(LINE),
    );
  });
  it("names a variable that is set under a like name", () => {
    const objects = crashing(app({ env: [{ name: "DATABASE_URI", value: "x" }] }));
    const { fixes } = expectRootCause(
      objects,
      { code: "key-missing", field: "spec.template.spec.containers[0].env[0]", mentions: "DATABASE_URI" },
      logging("KeyError: 'DATABASE_URL'"),
    );
    expect(fixes).toMatchObject([{ status: "advice", title: "Rename DATABASE_URI to DATABASE_URL" }]);
  });
});

describe("values", () => {
  const using = (name, value) => [
    secret("shop/s", { k: value }),
    app({ env: [{ name, valueFrom: { secretKeyRef: { name: "s", key: "k" } } }] }),
  ];
  it.each([
    ["DB_URL", "postgres://db/orders\n", "line break"],
    ["DB_PASSWORD", "hunter2-0123\n", "line break"],
    ["DB_URL", base64("postgres://db/orders"), "base64 twice"],
  ])("%s = %j cannot work, and is not printed", (name, value, problem) => {
    expectRootCause(using(name, value), { code: "value-invalid", field: "data.k", mentions: problem });
    expect(JSON.stringify(examine(using(name, value)).report)).not.toContain(value.trim());
  });
  it.each([
    ["CA_CERT", "-----BEGIN X-----\nabc\n-----END X-----\n"],
    ["GOSSIP_KEY", base64("0123456789abcdef")],
    ["URL_BASE64", base64("postgres://db/orders")],
  ])("%s = %j is fine", (name, value) => expectHealthy(using(name, value)));
  it("a $(NAME) that is declared later stays literal", () => {
    const env = [
      { name: "URL", value: "http://$(HOST)/" },
      { name: "HOST", value: "db" },
    ];
    expectRootCause([app({ env })], {
      code: "field-invalid",
      field: "spec.template.spec.containers[0].env[0].value",
      fix: '"move"',
    });
    expectHealthy([app({ env: env.toReversed() })]);
  });
});
