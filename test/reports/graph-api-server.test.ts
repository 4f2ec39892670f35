import { beforeAll, expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../support/api-server.ts";
import { deployment, manifest, secret } from "../support/manifests.ts";
import { describeWith } from "../support/programs.ts";
import { startDoctor } from "../tui/terminal/start.ts";

const reading = (key) => ({ env: [{ name: "DB", valueFrom: { secretKeyRef: { name: "db", key } } }] });

describeWith(SERVER_PROGRAMS, "kt graph on an API server", () => {
  const server = useApiServer();
  const graph = async (...args) => {
    const { code, stdout, stderr } = await server.kt(["graph", ...args, "-o", "json"]);
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout).not.toMatch(/-value|LXZhbHVl/);
    return Object.fromEntries(JSON.parse(stdout).nodes.map((node) => [node.label, node]));
  };

  beforeAll(async () => {
    await server.add([secret("shop/db", { password: "first-value", user: "second-value", spare: "third-value" })]);
    // The server records writes to the second.
    const nextSecond = () => new Promise((resolve) => setTimeout(resolve, 1100));
    await nextSecond();
    const state = { running: { startedAt: new Date().toISOString().replace(/\.\d+/, "") } };
    const pod = (name, key) =>
      manifest("v1", "Pod", `shop/${name}`, {
        spec: deployment("shop/any", reading(key)).spec.template.spec,
        status: {
          phase: "Running",
          containerStatuses: [{ name: "app", image: "app", imageID: "", ready: true, restartCount: 0, state }],
        },
      });
    await server.add([
      ...["web", "api"].map((name) => deployment(`shop/${name}`, reading("password"), {}, { app: name })),
      pod("stale", "password"),
      pod("current", "user"),
    ]);
    await nextSecond();
    await server.kubectl(["-n", "shop", "patch", "secret", "db", "-p", '{"stringData":{"password":"fourth-value"}}']);
  });

  it("fetches the other readers of what one Deployment reads, and knows which key was rotated", async () => {
    const nodes = await graph("deploy/web", "-n", "shop");
    expect(nodes["key password"].readers.map(({ id, older }) => `${id} ${older}`).sort()).toEqual([
      "Deployment.apps/shop/api no",
      "Deployment.apps/shop/web no",
      "Pod/shop/stale yes",
    ]);
    expect(nodes["key user"].readers).toMatchObject([{ id: "Pod/shop/current", older: "no" }]);
    expect(nodes["key spare"].summary).toBe("nothing in namespace shop reads it");
    expect(nodes["Secret shop/db"].unread).toEqual([]);
    expect(server.audit().filter(({ verb }) => !["get", "list"].includes(verb))).toEqual([]);
  });

  describeWith(["tmux"], "the terminal UI, opened on one Deployment", () => {
    it("fetches the other readers when the graph opens, and follows them", async () => {
      const terminal = await startDoctor(["deploy/web", "-n", "shop"], { env: server.env });
      terminal.press("g");
      await terminal.waitFor(/password {2}3 readers, 1 older[\s\S]*spare {2}no reader/);
      await server.add([deployment("shop/late", reading("spare"), {}, { app: "late" })]);
      await terminal.waitFor(/spare {2}1 reader/);
      await server.kubectl(["-n", "shop", "delete", "deployment", "late"]);
      await terminal.waitFor(/spare {2}no reader/);
    });
  });

  it("says that nothing reads a key once the whole cluster is read", async () => {
    expect((await graph("--key", "spare"))["key spare"].summary).toBe("nothing reads it");
  });

  it("finds a reader of a kind that no system knows", async () => {
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    const spec = {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Pump", plural: "pumps" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    };
    const apply = (object) => server.kubectl(["apply", "-f", "-"], { input: JSON.stringify(object) });
    const metadata = { name: "pumps.example.com" };
    await apply({ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata, spec });
    await server.kubectl(["wait", "--for=condition=Established", "crd/pumps.example.com"]);
    await apply(manifest("example.com/v1", "Pump", "shop/pump", { spec: { secretRef: { name: "db", key: "spare" } } }));
    const nodes = await graph("deploy/web", "-n", "shop");
    expect(nodes["key spare"].readers).toMatchObject([{ id: "Pump.example.com/shop/pump" }]);
    await server.kubectl(["-n", "shop", "delete", "pump", "pump"]);
  });

  const asViewerOf = async (name, resources) => {
    await server.kubectl(["-n", "shop", "create", "role", name, "--verb=get,list", `--resource=${resources}`]);
    await server.kubectl(["-n", "shop", "create", "rolebinding", name, `--role=${name}`, `--user=${name}`]);
    return ["-n", "shop", "--as", name];
  };

  it("says which readers it may not list", async () => {
    const nodes = await graph("secret/db", ...(await asViewerOf("no-pods", "secrets,deployments")));
    expect(nodes["Secret shop/db"].unread).toEqual([expect.stringContaining("forbidden")]);
    expect(nodes["key password"].summary).toMatch(/^at least 2 readers/);
    expect(nodes["key user"].summary).toBe("no reader found, but not all were read");
  });

  it("finds the readers of a Secret that it may not read", async () => {
    const nodes = await graph(
      "deploy/web",
      "--key",
      "password",
      ...(await asViewerOf("no-secrets", "pods,deployments")),
    );
    expect(nodes["key password"]).toMatchObject({ status: "unknown", readers: { length: 3 } });
  });
});
