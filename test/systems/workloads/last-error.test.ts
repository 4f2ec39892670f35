import { describe, expect, it } from "vitest";
import { diagnoseSnapshot } from "../../../src/diagnosis/doctor.ts";
import { present } from "../../../src/model/lookup.ts";
import { toResource } from "../../../src/model/resource.ts";
import { Snapshot } from "../../../src/model/snapshot.ts";
import { textReport } from "../../../src/reports/text.ts";
import { examine, expectHealthy, expectRootCause, resultOf, snapshotOf } from "../../support/diagnose.ts";
import { configMap, deployment, manifest, secret } from "../../support/manifests.ts";
import { app, crashStatus, LONG_AGO, logging, mounting, podOf, READY } from "./objects.ts";

const env = (values) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });
const fromSecret = (name, holder) => ({ name, valueFrom: { secretKeyRef: { name: holder, key: "password" } } });
const crashing = (workload, exit) => [workload, podOf(workload, crashStatus(exit))];
const withFile = (text, name = "app.conf", container = {}) => [
  configMap("shop/conf", { [name]: text }),
  crashing(mounting({ configMap: { name: "conf" } }, container)),
];
const service = (id, port = 5432) =>
  manifest("v1", "Service", id, { spec: { clusterIP: "10.96.0.7", selector: { app: "db" }, ports: [{ port }] } });
const database = (container = {}, status = { readyReplicas: 1 }) => ({
  ...deployment("shop/db", container, {}, { app: "db" }),
  status,
});

/** The one root cause, the log line that it rests on, and the command of its first fix. */
function explained(objects, log, expected) {
  const root = expectRootCause(objects, expected, logging(log));
  const quoted = root.evidence.find(({ text }) => text.startsWith("log: "))?.text.slice(5);
  return { ...root, quoted, command: root.fixes[0]?.command };
}

function expectNoCause(objects, log) {
  const root = expectRootCause(objects, { code: "pod-crashloop", mentions: "Cause not found" }, logging(log));
  expect(root.fixes).toEqual([]);
}

describe("a value that nearly spells one that the program lists", () => {
  it.each([
    [
      withFile("port 1\npolicy keys-lur # evict\n"),
      "error in /etc/app/app.conf on line 2\nargument must be one of the following: keys-lru, keys-lfu, none",
      "Write keys-lru in app.conf, line 2",
    ],
    [
      crashing(app({ args: ["--mode", "prodution"] })),
      "app: error: argument --mode: invalid choice: 'prodution' (choose from 'staging', 'production')",
      "Write production in args[1]",
    ],
    [
      crashing(app(env({ LEVEL: "warnning" }))),
      "error: invalid value 'warnning' for LEVEL [possible values: info, warning]",
      "Write warning in variable LEVEL",
    ],
    [
      withFile("port 1\npolicy oldest\n"),
      "error in /etc/app/app.conf on line 2\nargument must be one of: keys-lru, none",
      "Correct app.conf, line 2",
    ],
    [
      withFile("port: 80\nhots: localhost\n", "app.yml"),
      "Error: /etc/app/app.yml: unknown field `hots`, expected one of `host`, `port` at line 2 column 1",
      "Write host in app.yml, line 2",
    ],
    [
      crashing(app(env({ TLS_MODE: "secure" }))),
      "Error: invalid TLS_MODE: must be one of strict, insecure",
      "Correct variable TLS_MODE",
    ],
  ])("is corrected to it, and no other is (%#)", (objects, log, title) => {
    expect(explained(objects, log, {}).fixes[0].title).toBe(title);
  });
});

describe("a line of a file", () => {
  const SETTINGS = "# speed is in metres\nname shop\nsped 3\nmode fast\n";
  it.each([
    "fatal: /etc/app/app.conf:3: no good",
    "[ALERT] parsing [/etc/app/app.conf:3] : no good",
    "error in /etc/app/app.conf on line 3",
    'level=error msg="cannot load" file=/etc/app/app.conf err="line 3: no good"',
    "cannot read app.conf\nerror at line 3, column 1",
    "FATAL CONFIG ERROR\nat line 3\n>>> 'sped 3'\nBad directive",
    'Error: unknown setting "sped"',
    'fatal: zero size for "sped"',
    "Unknown alias: sped (Parser::BadAlias)",
    '{"level":"error","msg":"unknown setting \\"sped\\"","ts":"1"}',
    'directive "sped" is broken in /etc/app/app.conf:4, which is an error',
  ])("is found from %j", (log) => {
    const { quoted } = explained(withFile(SETTINGS), `INFO starting\n${log}\n`, {
      code: "value-invalid",
      resource: "ConfigMap/conf",
      mentions: "app.conf, line 3",
    });
    expect(log.split("\n")).toContain(quoted);
  });

  it.each([
    "encryption_key: purple monkey dishwasher # new",
    "db.password=purple monkey dishwasher",
    "  - passphrase = purple monkey dishwasher",
    "password: >\n  purple monkey dishwasher",
    "<password>purple monkey dishwasher</password>",
    'requirepass "purple monkey dishwasher"',
    "requirepass monkey",
    "bind_password dishwasher",
    "user bob on >monkey ~* +@all",
    "  user bob insecure-password monkey groups ops",
    "  stats auth admin:monkey",
  ])("never shows the password in %j", (line) => {
    const objects = withFile(`port: 80\n${line}\n`);
    const { diagnosis, report } = examine(objects, logging("FATAL /etc/app/app.conf:2: must be 32 bytes"));
    expect(report.findings[0].message).toContain("line 2");
    expect(JSON.stringify(report) + textReport(diagnosis, false)).not.toMatch(/monkey|dishwasher/);
  });

  it("is shown without its odd words, since the fault may lie in any other", () => {
    const dump = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: conf}\ndata:\n  a: login bob x7Kq9Lm2Pz mode\n";
    const { gate } = examine(dump).diagnosis;
    const hiddenWith = (faulty) => {
      const start = dump.indexOf(faulty);
      const line = { start: dump.indexOf("  a:"), end: dump.length - 1 };
      const spans = gate.hiddenInLine({ path: "other.yaml", text: dump }, line, { start, end: start + faulty.length });
      return spans.map((span) => dump.slice(span.start, span.end));
    };
    expect(hiddenWith("login bob x7Kq9Lm2Pz mode")).toEqual(["x7Kq9Lm2Pz"]);
    expect(hiddenWith("x7Kq9Lm2Pz")).toEqual([]);
  });

  it("is followed back through an init container's copy", () => {
    const volumes = [
      { name: "conf", configMap: { name: "conf" } },
      { name: "work", emptyDir: {} },
    ];
    const volumeMounts = [
      { name: "conf", mountPath: "/in" },
      { name: "work", mountPath: "/out" },
    ];
    for (const script of ["cp /in/app.conf.tpl /out/app.conf", "envsubst < /in/app.conf.tpl > /out/app.conf"]) {
      const initContainers = [{ name: "copy", image: "busybox", command: ["sh", "-c", script], volumeMounts }];
      const workload = app({ volumeMounts: [{ name: "work", mountPath: "/etc/app" }] }, { volumes, initContainers });
      explained(
        [configMap("shop/conf", { "app.conf.tpl": SETTINGS }), crashing(workload)],
        "error: /etc/app/app.conf:3: no good",
        { resource: "ConfigMap/conf", mentions: "line 3 (key app.conf.tpl" },
      );
    }
  });

  it("takes the program's own suggestion", () => {
    const log = "error: /etc/app/app.conf:3: unknown keyword 'sped'; did you mean 'speed'?";
    expect(explained(withFile(SETTINGS), log, { code: "value-invalid" }).command).toContain('"speed"');
  });

  it("holds a key much like the one that is asked for", () => {
    const { command } = explained(withFile("hostname: a\ntimeuot: 3\n", "app.yaml"), "KeyError: 'timeout'", {
      mentions: "app.yaml, line 2",
    });
    expect(command).toContain('"timeout"');
  });

  it("holds such a key, also where the error first quotes the method that asked", () => {
    const log = `/app/store.rb:4:in \`fetch': key not found: "adapter" (KeyError)\nDid you mean?  "adaptor"`;
    const objects = withFile("database:\n  adaptor: pg\n", "app.yml");
    expect(explained(objects, log, { mentions: ["line 2", "key not found"] }).command).toContain("adapter");
  });

  it("is in an included file, whose error came before the shutdown", () => {
    const objects = [
      configMap("shop/conf", { "app.conf": "include rules.conf\n", "rules.conf": SETTINGS }),
      crashing(mounting({ configMap: { name: "conf" } })),
    ];
    const log = `error: /etc/app/rules.conf:3: no good\n${"INFO stopping\n".repeat(10)}error in /etc/app/app.conf`;
    explained(objects, log, { mentions: "rules.conf, line 3" });
  });

  it("is read from the run before, where the next has begun and said nothing", () => {
    const snapshot = snapshotOf(withFile(SETTINGS), logging("error: /etc/app/app.conf:3: no good"));
    const current = { type: "log", namespace: "shop", pod: "web-5d8f7c6b9-abcde", container: "app", previous: false };
    snapshot.answer(current, present(""));
    expect(resultOf(diagnoseSnapshot(snapshot)).roots).toMatchObject([{ code: "value-invalid" }]);
  });

  it("is the second of two, where the error tells of a repeat", () => {
    const objects = withFile("job a\njob web\njob web\njob b\n");
    explained(objects, 'error in /etc/app/app.conf: multiple jobs are named "web"', { mentions: "line 3" });
  });

  describe("is the setting that the error spells out", () => {
    const JOBS = [
      "poll_interval: 15s",
      "config_file: none",
      "jobs:",
      "  - job_name: self",
      "    poll_timeout: 5s",
      "  - job_name: edge",
      "    poll_timeout: 30s",
      "  - job_name: bare",
    ].join("\n");
    it.each([
      ['poll timeout greater than poll interval for job name "edge"', "app.yml, line 7 ("],
      ["the poll interval is too short", "app.yml, line 1 ("],
      ['bad poll timeout for job name "bare"', "app.yml, line 8 ("],
      ['job name "edge" is not allowed', "app.yml, line 6 ("],
      ["poll timeout is too long", "points to app.yml ("],
      ["no good", "points to app.yml ("],
      ["the poll interval is locked by another process", "points to app.yml ("],
    ])("%s", (reason, mentions) => {
      explained(withFile(JOBS, "app.yml"), `error in config file /etc/app/app.yml: ${reason}`, { mentions });
    });
  });

  it("uses a variable of the file's own language, which the environment cannot supply", () => {
    const log = '[emerg] unknown "remote_adr" variable';
    explained(withFile("port 80;\nlog $remote_adr;\n"), log, { code: "value-invalid", mentions: "line 2" });
    explained(withFile("log $REMOTE_ADR;\n", "app.conf.template"), log, { code: "key-missing" });
  });

  it("names a file that its mount lacks, though the error gives no reason", () => {
    const objects = [
      configMap("shop/conf", { "app.conf": "port 1\nusers /etc/app/passwd\n", passwords: "" }),
      crashing(mounting({ configMap: { name: "conf" } })),
    ];
    const { command } = explained(objects, 'Error opening password file "/etc/app/passwd".', {
      code: "mount-missing",
      mentions: "line 2",
    });
    expect(command).toContain("/etc/app/passwords");
  });

  it("is named by the warning before an error about the same port", () => {
    const objects = withFile("port 6379\nbind 192.168.1.10\n");
    const warning = "Warning: no socket for 192.168.1.10:6379: could not bind: Cannot assign requested address\n";
    explained(objects, `${warning}Failed listening on port 6379`, { mentions: "line 2" });
    expectNoCause(objects, `${warning}fatal: lock is held`);
  });

  it("shows nothing of a Secret's file", () => {
    const objects = [
      secret("shop/conf", { "app.conf": "user shop\nlogin Heron7quay-4417\n" }),
      crashing(mounting({ secret: { secretName: "conf" } })),
    ];
    const root = explained(objects, "error: /etc/app/app.conf:2: cannot use 'Heron7quay-4417'", {
      resource: "Secret/conf",
      mentions: "line 2",
    });
    expect(JSON.stringify(root)).not.toContain("Heron7");
  });
});

describe("an argument or a variable", () => {
  it.each([
    [
      { args: ["--port=1", "--verbos"] },
      "unknown flag: --verbos\nUsage:\n  --verbose  say more",
      "args[1]",
      "--verbose",
    ],
    [{ args: ["--old", "7", "--port=1"] }, "flag provided but not defined: -old", "args[0]", '"remove"'],
    [{ args: ["--wait", "15 days"] }, 'invalid argument "15 days" for "--wait" flag', "args[1]", "<VALUE>"],
    [
      env({ WORKERS: "four", MODE: "a" }),
      "ValueError: invalid literal for int() with base 10: 'four'",
      "WORKERS",
      "<VALUE>",
    ],
    [env({ APP_LOG_LEVEL: "loud" }), "error: log_level must be one of debug, info", "APP_LOG_LEVEL", "<VALUE>"],
    [{ args: ["--port=1", "--watch=true"] }, "Error parsing arguments: unexpected true", "args[1]", "<VALUE>"],
    [env({ VERBOSITY: "info" }), "ValueError: Unknown level: 'info'", "VERBOSITY", "<VALUE>"],
    [env({ PAY_URL: "https://pay:8080/" }), "SSLError: wrong version number", "PAY_URL", "http://pay:8080/"],
    [env({ MODE: "a" }), "Error: JWT_SECRET must have a value", "JWT_SECRET", "<VALUE>"],
  ])("%j is found from %j", (container, log, mentions, fix) => {
    expect(explained(crashing(app(container)), log, { resource: "Deployment/web", mentions }).command).toContain(fix);
  });
});

it("a flag that getopt refuses keeps an init container in its loop, but a server may only be quoting a client", () => {
  const waiting = { image: "busybox", command: ["sh", "-c", "until nc -z db 5432; do sleep 2; done"] };
  const statuses = (name) => [{ name, ready: false, state: { running: { startedAt: LONG_AGO } } }];
  const log = "nc: invalid option -- 'z'\n";
  const workload = app({}, { initContainers: [{ name: "wait", ...waiting }] });
  const pod = podOf(workload, { phase: "Pending", initContainerStatuses: statuses("wait") });
  const logs = { "shop/web-5d8f7c6b9-abcde/wait": log };
  expectRootCause([workload, pod], { code: "field-invalid", mentions: "command[2]" }, { logs });
  const working = { "shop/web-5d8f7c6b9-abcde/wait": "error: unknown flag -z is ignored\nmigrated 3 of 900 tables\n" };
  expect(examine([workload, pod], { logs: working }).roots.map(({ code }) => code)).not.toContain("field-invalid");
  explained([app(waiting), podOf(app(waiting), { containerStatuses: statuses("app") })], log, { code: "not-ready" });
});

it("an empty variable leaves a script's flag without its value", () => {
  const workload = app({ command: ["sh", "-c", "exec db --key $KEY --fast no"], env: [fromSecret("KEY", "auth")] });
  const objects = (password) => [secret("shop/auth", { password }), crashing(workload)];
  const log = 'error: wrong arguments: "--fast"';
  explained(objects(""), log, { resource: "Secret/auth", mentions: "is empty" });
  explained(objects("Heron7quay"), log, { resource: "Deployment/web", mentions: "command[2]" });
});

describe("a container that keeps ending with 0", () => {
  const ended = { terminated: { exitCode: 0, reason: "Completed" } };
  const ending = (container) => [
    app(container),
    podOf(app(container), { containerStatuses: [{ name: "app", restartCount: 2, state: ended, lastState: ended }] }),
  ];

  it("is a crash loop, also while the kubelet shows no back-off", () =>
    expectNoCause(ending({ command: ["sh", "-c", "serve --port 80", "name"] }), ""));

  it("gives sh -c its script in several entries", () => {
    const objects = ending({ command: ["sh", "-c"], args: ["serve", "--name", "a b"] });
    expect(explained(objects, "", { code: "field-invalid", mentions: "args[0]" }).command).toContain("serve --name");
  });
});

describe("a dropped capability", () => {
  const dropping = (capabilities, more = {}) => crashing(app({ securityContext: { capabilities, ...more } }));
  const CHOWN = '[emerg] chown("/var/cache/app", 33) failed (1: Operation not permitted)';

  it.each([
    [CHOWN, "CHOWN"],
    ['error: failed switching to "app": operation not permitted', "SETGID"],
    ["fatal: listen tcp :80: bind: permission denied", "NET_BIND_SERVICE"],
  ])("is found from %j", (log, name) => {
    const { command } = explained(dropping({ drop: ["ALL"] }), log, { code: "field-invalid", mentions: name });
    expect(command).toContain(name);
  });

  it("is no cause where it was added back, or another was dropped", () => {
    expectNoCause(dropping({ drop: ["ALL"], add: ["CHOWN"] }), CHOWN);
    expectNoCause(dropping({ drop: ["NET_RAW"] }), CHOWN);
  });

  it("is no cause for a user who would not have it anyway", () => {
    explained(dropping({ drop: ["ALL"] }, { runAsUser: 1000 }), CHOWN, { mentions: "runAsUser" });
  });
});

describe("a port that cannot be opened", () => {
  it.each([
    "Error: listen EADDRINUSE: address already in use :::8080\n    at listen (node:net:1950:7) {\n  code: 'EADDRINUSE',\n}",
    "Web server failed to start. Port 8080 was already in use.",
  ])("is taken by another container: %j", (log) => {
    const workload = app(env({ PORT: "8080" }));
    workload.spec.template.spec.containers.push({ name: "proxy", image: "proxy" });
    explained(crashing(workload), log, {
      field: "spec.template.spec.containers[0].env[0].value",
      mentions: ["port 8080", "proxy"],
    });
  });

  const denied = (port) => `[emerg] 1#1: bind() to 0.0.0.0:${port} failed (13: Permission denied)`;
  const as = (runAsUser, podSpec) => crashing(app({ securityContext: { runAsUser } }, podSpec));

  it("is kept for root", () => {
    const field = "spec.template.spec.containers[0].securityContext.runAsUser";
    expect(explained(as(1000), denied(80), { field, mentions: "1024" }).command).toContain("unprivileged_port_start");
    expect(explained(as(1000, { hostNetwork: true }), denied(80), { field }).command).toBeUndefined();
  });

  it("is kept for root, also where the error's code follows on a line of its own", () => {
    const log =
      "Error: listen EACCES: permission denied 0.0.0.0:80\n    at listen (node:net:1950:7) {\n  code: 'EACCES',\n}";
    explained(crashing(app(env({ PORT: "80" }))), log, {
      mentions: "1024",
      field: "spec.template.spec.containers[0].env[0].value",
    });
  });

  it.each([
    "main.go:42: listen unix /var/run/app.sock: bind: permission denied",
    "FATAL cannot start listener on :443: open /etc/tls/tls.key: permission denied",
  ])("is not what was denied in %j", (log) => {
    expect(explained(as(1000), log, {}).message).not.toContain("1024");
  });

  it("is not blamed on the user where it is high, or opened to all, or the user is root", () => {
    const sysctls = [{ name: "net.ipv4.ip_unprivileged_port_start", value: "0" }];
    expectNoCause(as(1000), denied(8080));
    expectNoCause(as(1000, { securityContext: { sysctls } }), denied(80));
    expectNoCause(as(0), denied(80));
  });
});

describe("a failed connection", () => {
  const client = (values) => crashing(app(env(values)));

  it.each([
    ["dial tcp 10.96.0.7:5432: connect: connection refused"],
    ['could not connect to server at "db", port 5432: Connection refused'],
    ["urllib.error.URLError: <urlopen error [Errno 111] Connection refused>"],
  ])("is an effect of the server's own fault: %s", (log) => {
    const objects = [
      client({ DB_HOST: "db" }),
      service("shop/db"),
      database({ env: [fromSecret("P", "gone")] }, { replicas: 1 }),
    ];
    explained(objects, log, { code: "object-missing", resource: "Deployment/db" });
  });

  it("blames no server that is up", () => {
    expectNoCause(
      [client({ DB_HOST: "db" }), service("shop/db"), database()],
      "dial tcp 10.96.0.7:5432: connect: connection refused",
    );
  });

  it("blames no Service for another host's failure", () => {
    const objects = [client({ DB_HOST: "gone" })];
    expectNoCause(objects, "Error: getaddrinfo ENOTFOUND api.example.com");
  });

  it.each([
    [{ DB_HOST: "db" }, "data/db", "lookup db on 10.96.0.10:53: no such host", "db.data"],
    [{ DB_URL: "pg://db:5433/a" }, "shop/db", "dial tcp 10.96.0.7:5433: i/o timeout", "db:5432"],
    [{ DB_URL: "pg://localhost:5432/a" }, "shop/db", "Error: connect ECONNREFUSED 127.0.0.1:5432", "pg://db:5432"],
  ])("corrects %j", (values, id, log, fix) => {
    expect(explained([client(values), service(id), database()], log, { resource: "Deployment/web" }).command).toContain(
      fix,
    );
  });

  it("explains a container that waits, and never becomes ready", () => {
    const workload = app(env({ DB_HOST: "dbb" }));
    const pod = podOf(workload, { containerStatuses: [{ name: "app", ready: false, state: { running: {} } }] });
    explained([workload, pod], "WARN retrying: lookup dbb: no such host\n".repeat(40), {
      code: "object-missing",
      mentions: "DB_HOST",
    });
  });

  it.each([
    [{ CACHE_URL: "redis://db:5432/0" }, "spec.template.spec.containers[0].env[0].value"],
    [{ CACHE_HOST: "db" }, "spec.template.spec.containers[0]"],
  ])("finds that %j has no password", (values, field) => {
    const objects = [client(values), service("shop/db"), database()];
    explained(objects, "AuthenticationError: Authentication required.", { code: "key-missing", field });
  });

  it("compares a refused password with the server's", () => {
    const objects = [
      secret("shop/old", { password: "Heron7quay-old" }),
      secret("shop/new", { password: "Heron7quay-new" }),
      crashing(
        app({
          env: [
            { name: "DB_HOST", value: "db" },
            { name: "DB_USER", value: "app" },
            fromSecret("DB_PASSWORD", "old"),
            fromSecret("SMTP_PASSWORD", "new"),
          ],
        }),
      ),
      service("shop/db"),
      database({ env: [fromSecret("POSTGRES_PASSWORD", "new")] }),
    ];
    const root = explained(objects, 'FATAL: password authentication failed for user "app"', {
      resource: "Secret/old",
      mentions: "Secret new",
    });
    expect(root.command).toContain('"name":"new"');
    expect(JSON.stringify(root)).not.toContain("Heron7");
  });
});

describe("a server's answer", () => {
  const client = (values) => [crashing(app(env({ DB_HOST: "db", ...values }))), service("shop/db"), database()];
  const LIBPQ = 'OperationalError: connection to server at "db" (10.96.0.7), port 5432 failed: FATAL:  ';

  it.each([
    [`${LIBPQ}database "shop" does not exist`, "DB_NAME"],
    [`${LIBPQ}role "shop" does not exist`, "DB_USER"],
    ['failed to connect to `host=db user=shop`: server error (FATAL: database "shop" does not exist)', "DB_NAME"],
    ["ERROR 1049 (42000): Unknown database 'shop'", "DB_NAME"],
  ])("%s leads to %s", (log, name) => {
    explained(client({ DB_NAME: "shop", DB_USER: "shop" }), log, { mentions: `variable ${name}` });
  });

  it("is not what follows a refused connection", () => {
    const objects = [crashing(app(env({ DB_HOST: "db" }))), service("shop/db")];
    const log = 'Connection to db:5432 refused: connection refused. FATAL: cannot open database "orders"';
    explained(objects, log, { mentions: "no ready pod" });
  });

  it("that asks for a password is not laid at an unrelated web address", () => {
    expectNoCause(crashing(app(env({ TRACES: "http://otel:4317" }))), "FATAL NOAUTH Authentication required.");
  });

  it("blames neither the host that answered nor a user of that name", () => {
    expectNoCause(client({}), `${LIBPQ}database "shop" does not exist`);
    expectNoCause(client({ DB_USER: "shop" }), `${LIBPQ}database "shop" does not exist`);
  });
});

describe("a denied request", () => {
  const LOG =
    'pods is forbidden: User "system:serviceaccount:shop:web" cannot list resource "pods" in API group "" in the namespace "shop"';
  const rbac = (kind, rest) => manifest("rbac.authorization.k8s.io/v1", kind, "shop/web", rest);
  const objects = (namespace) => [
    crashing(app({}, { serviceAccountName: "web" })),
    manifest("v1", "ServiceAccount", "shop/web"),
    rbac("Role", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["list"] }] }),
    rbac("RoleBinding", {
      roleRef: { kind: "Role", name: "web" },
      subjects: [{ kind: "ServiceAccount", name: "web", namespace }],
    }),
  ];

  it("leads to a binding's wrong namespace", () => {
    const { command } = explained(objects("default"), LOG, {
      code: "access-denied",
      resource: "RoleBinding/web",
      field: "subjects[0].namespace",
    });
    expect(command).toContain("rollout restart");
  });

  it("is no cause once the right is there", () => expectNoCause(objects("shop"), LOG));
});

describe("with no evidence, no cause is named", () => {
  const objects = withFile("name shop\nretries 3\n", "app.conf", {
    args: ["--config", "/etc/app/app.conf"],
    ...env({ MODE: "fast" }),
  });
  it.each([
    ["an empty log", ""],
    ["a bug", "INFO loaded /etc/app/app.conf\npanic: runtime error: invalid memory address or nil pointer dereference"],
    ["a start-up line", "reading /etc/app/app.conf with MODE=fast\nfatal: lock is held by another host"],
    ["a warning", 'WARN unknown setting "retries" in /etc/app/app.conf:2\nfatal: lock is held'],
    ["an old error", `error: /etc/app/app.conf:2: no good\n${"INFO served\n".repeat(20)}`],
    ["another file's line", "error: /usr/share/app/app.conf:2: no good"],
    ["bytes", Buffer.from(Array.from({ length: 200_000 }, (_, index) => (index * 7919) % 251)).toString()],
    ["one huge line", `error: ${'"a/b.c-'.repeat(700_000)}`],
    ["many long lines", `error: invalid ${"a_b.".repeat(1200)}\n`.repeat(1000)],
  ])("%s", (_, log) => expectNoCause(objects, log));

  it("a killed container's last complaint", () => {
    const killed = crashing(app(env({ MODE: "fast" })), { exitCode: 137, reason: "Error" });
    expectNoCause(killed, 'error: invalid value "fast"');
  });

  it("and the command that shows more is evidence, not a fix", () => {
    expect(examine(objects, logging("")).roots[0].evidence.at(-1).text).toContain("kubectl -n shop logs web-");
  });
});

describe("a healthy pod", () => {
  const workload = app(env({ DB_HOST: "db" }));
  const objects = [workload, podOf(workload, READY)];

  it("draws nothing from its log", () => expectHealthy(objects, logging("error: lookup db: no such host")));

  it("has neither its log nor its roles asked for, where a crashing one has its log", () => {
    const wanted = (bodies) => {
      const snapshot = new Snapshot("cluster");
      const ownerReferences = [{ apiVersion: "apps/v1", kind: "StatefulSet", name: "web", controller: true }];
      const [set, pod] = bodies;
      for (const body of [
        { ...set, kind: "StatefulSet" },
        { ...pod, metadata: { ...pod.metadata, ownerReferences } },
      ])
        snapshot.put(toResource(JSON.parse(JSON.stringify(body)), { type: "cluster" }));
      return diagnoseSnapshot(snapshot).wants.map(({ type, kind }) => kind?.kind ?? type);
    };
    expect(wanted(objects).filter((want) => /log|Role/.test(want))).toEqual([]);
    expect(wanted(crashing(workload))).toContain("log");
  });
});
