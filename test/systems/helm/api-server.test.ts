import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, beforeEach, expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { chartYaml } from "../../support/charts.ts";
import { describeWith } from "../../support/programs.ts";

const PASSWORD = "Heron-52-basalt";
const FILES = {
  "Chart.yaml": chartYaml("web"),
  "values.yaml": "port: 8080\nlogin:\n  field: username\n  word: none\n",
  "templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  username: shop
  password: {{ .Values.login.word }}
`,
  "templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: web:1
          ports:
            - containerPort: {{ .Values.port }}
          env:
            - name: USER
              valueFrom:
                secretKeyRef:
                  name: db
                  key: {{ .Values.login.field }}
`,
};

describeWith([...SERVER_PROGRAMS, "helm"], "releases that real Helm made", () => {
  const server = useApiServer();
  const install = (flags) =>
    server.shell(`helm upgrade --install web ./web -n shop --set login.word=${PASSWORD} ${flags}`);
  const payloadsFetched = () =>
    server
      .audit()
      .flatMap(({ verb, objectRef }) => (verb === "get" && /^sh\.helm/.test(objectRef?.name) ? objectRef.name : []));

  beforeAll(() => {
    for (const [name, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(server.dir, "web", name)), { recursive: true });
      writeFileSync(join(server.dir, "web", name), text);
    }
  });
  beforeEach(async () => {
    await server.reset();
    await server.add([
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } },
      { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default", namespace: "shop" } },
    ]);
  });

  it("traces a wrong key to its value, whose change by the printed command lasts", async () => {
    await install("--set login.field=usernam");
    const { roots, stdout } = await server.doctor(["deploy/web", "-n", "shop"]);
    expect(roots).toMatchObject([{ code: "key-missing" }]);
    expect(roots[0].message).toContain(
      "`login.field` (release shop/web, revision 1), through web/templates/deployment.yaml:22",
    );
    expect(stdout).not.toContain(PASSWORD);

    const { command } = roots[0].fixes.find(({ title }) => title.includes("login.field"));
    await server.shell(command.replace("'<CHART>'", "./web"));
    server.clearAudit();
    expect((await server.doctor(["-n", "shop"])).roots).toEqual([]);
    expect(payloadsFetched()).toEqual([]);
  });

  it("answers a chart's lookup from the cluster under --live", async () => {
    await install("");
    const folder = join(server.dir, "asks", "templates");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "../Chart.yaml"), chartYaml("asks"));
    const asks = '{{ if lookup "v1" "Secret" "shop" "db" }}{{ .Values.is.there }}{{ end }}';
    writeFileSync(join(folder, "asks.yaml"), asks);
    const { roots } = await server.doctor(["-f", "asks", "--live", "-n", "shop"]);
    expect(roots).toMatchObject([{ code: "template-eval", message: expect.stringContaining(".Values.is.there") }]);
  });

  it("reports a failed upgrade with Helm's reason and the refused value, until it is rolled back", async () => {
    await install("");
    await expect(install("--set port=80800")).rejects.toThrow("UPGRADE FAILED");
    const { roots, stdout } = await server.doctor(["-n", "shop"]);
    expect(roots).toMatchObject([{ code: "not-ready", resource: { name: "sh.helm.release.v1.web.v2" } }]);
    expect(roots[0].message).toMatch(/must be between 1 and 65535.*the value `port`.*deployment\.yaml:16/s);
    expect(payloadsFetched()).toEqual(["sh.helm.release.v1.web.v2"]);
    expect(stdout).not.toContain(PASSWORD);

    writeFileSync(
      join(server.dir, "dump.yaml"),
      await server.kubectl(["get", "secrets,deploy", "-n", "shop", "-o", "yaml"]),
    );
    const dumped = await server.doctor(["-f", "dump.yaml"]);
    expect(dumped.roots.map(({ message }) => message)).toEqual([roots[0].message]);

    await server.shell(roots[0].fixes[0].command);
    expect((await server.doctor(["-n", "shop"])).roots).toEqual([]);
  });
});
