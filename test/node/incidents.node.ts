import { afterAll, beforeAll, it } from "vitest";
import { describeWith } from "../support/programs.ts";
import { LocalNode, NODE_PROGRAMS } from "./local-node.ts";
import {
  configMap,
  deployment,
  env,
  fromSecret,
  nginx,
  postgres,
  python,
  redis,
  role,
  secret,
  service,
  serviceAccount,
} from "./objects.ts";

const PASSWORD = "Wren-quartz-4417-sloe";
const site = (line) => `server {\n  listen 8080;\n  ${line}\n  location / {\n    return 200 ok;\n  }\n}\n`;

const areReady = (statuses) => statuses.every(({ ready }) => ready);

/**
 * `app` is the workload that crashes, and `healthy` one beside it that must be up first. `says` is in the one root
 * cause's message, and `value` fills a fix's gap.
 */
const INCIDENTS = [
  {
    name: "nginx-syntax",
    app: "web",
    code: "value-invalid",
    says: "site.conf, line 3",
    objects: nginx(site("client_max_body_size 10m")),
  },
  {
    name: "redis-directive",
    app: "redis",
    code: "value-invalid",
    says: "redis.conf, line 2",
    objects: redis("protected-mode no\nmax-memory 64mb\n"),
  },
  {
    name: "read-only-root",
    app: "web",
    code: "mount-unreadable",
    says: "readOnlyRootFilesystem",
    objects: [
      deployment("web", "busybox", {
        command: ["sh", "-ec", "echo ok > /tmp/index.html; exec httpd -f -p 8080 -h /tmp"],
        securityContext: { readOnlyRootFilesystem: true },
      }),
    ],
  },
  {
    name: "denied-list",
    app: "watcher",
    code: "access-denied",
    says: "list configmaps",
    objects: [
      serviceAccount("watcher"),
      role("watcher", { apiGroups: [""], resources: ["configmaps"], verbs: ["get"] }),
      python("watcher", {}, { serviceAccountName: "watcher" }),
    ],
  },
  {
    name: "service-link",
    app: "worker",
    code: "field-invalid",
    says: "REDIS_PORT",
    healthy: "redis",
    objects: [redis("protected-mode no\n"), python("worker", { env: env({ REDIS_HOST: "redis" }) })],
  },
  {
    name: "database-down",
    app: "ledger",
    code: "key-missing",
    says: "postgres-password",
    objects: [
      secret("db", { password: PASSWORD }),
      postgres(fromSecret("db", "postgres-password")),
      python("ledger", { env: env({ DB_HOST: "db", DB_PASSWORD: fromSecret("db", "password") }) }),
    ],
  },
  {
    name: "upstream-host",
    app: "web",
    code: "object-missing",
    says: "backend",
    healthy: "backend-api",
    objects: [
      service("backend-api", 8080),
      deployment("backend-api", "busybox", { command: ["httpd", "-f", "-p", "8080"] }),
      nginx(site("location /api { proxy_pass http://backend:8080; }")),
    ],
  },
  {
    name: "variable-unset",
    app: "auth",
    code: "key-missing",
    says: "JWT_SECRET",
    value: "made-up",
    objects: [
      deployment("auth", "python", {
        workingDir: "/app",
        args: ["python3", "-c", "import os, web; key = os.environ['JWT_SECRET']; web.serve()"],
      }),
    ],
  },
  {
    name: "command-in-one-entry",
    app: "indexer",
    code: "field-invalid",
    says: "command[0]",
    objects: [deployment("indexer", "python", { command: ["python3 /app/indexer.py"] })],
  },
  {
    name: "config-written-to",
    app: "sentinel",
    code: "mount-conflict",
    says: "/conf/sentinel.conf",
    objects: [
      configMap("sentinel", { "sentinel.conf": "port 26379\n" }),
      deployment("sentinel", "redis", {
        port: 26379,
        args: ["redis-server", "/conf/sentinel.conf", "--sentinel"],
        mounts: { "/conf": { configMap: { name: "sentinel" } } },
      }),
    ],
  },
];

describeWith(NODE_PROGRAMS, "incidents on a real kubelet", () => {
  const node = new LocalNode();
  let obstacle: string | undefined;
  beforeAll(async () => {
    obstacle = await node.start();
    if (obstacle) console.warn(`Skipping "incidents on a real kubelet": ${obstacle}`);
  });
  afterAll(node.stop);

  it.concurrent.for(INCIDENTS)(
    "$name is explained, and its fix makes the pod ready",
    async (incident, { expect, skip }) => {
      const { name, app, healthy, objects, code, says, value = "" } = incident;
      skip(obstacle !== undefined, obstacle);
      await node.create(name, objects);
      if (healthy) await node.until(name, healthy, "became ready", areReady);
      // From the second restart on, a crash is a loop, and the back-off leaves time to read its log.
      await node.until(name, app, "crashed", ([{ restartCount, state }]) => restartCount >= 2 && !state.running);

      const roots = await node.rootCauses(name);
      expect(roots).toMatchObject([{ code, message: expect.stringContaining(says) }]);
      expect(JSON.stringify(roots)).not.toContain(PASSWORD);

      await node.shell(roots[0].fixes[0].command.replace("<VALUE>", value));
      await node.until(name, app, "became ready", areReady);
    },
  );
});
