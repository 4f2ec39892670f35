import { describe, expect, it } from "vitest";
import { examine } from "../../support/diagnose.ts";
import { configMap, deployment, manifest, secret } from "../../support/manifests.ts";
import { drive } from "../driver.ts";

const PASSWORD = "correct-horse-battery";
const env = [
  { name: "PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } },
  { name: "POD", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
  { name: "URL", value: "http://$(HOST)/" },
];
const web = deployment("shop/web", { env, envFrom: [{ configMapRef: { name: "settings" } }] });
const pod = (name, restartCount) =>
  manifest("v1", "Pod", `shop/${name}`, {
    metadata: {
      labels: { app: "app" },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-1" }],
    },
    spec: web.spec.template.spec,
    status: {
      phase: "Running",
      conditions: [{ type: "Ready", status: "True" }],
      containerStatuses: [{ name: "app", ready: true, restartCount, state: { running: {} } }],
    },
  });
const template = manifest("secretgen.carvel.dev/v1alpha1", "SecretTemplate", "shop/copy", {
  spec: {
    inputResources: [{ name: "db", ref: { apiVersion: "v1", kind: "Secret", name: "db" } }],
    template: { data: { password: "$(.db.data.password)" } },
  },
});
const { diagnosis } = examine([
  { ...web, spec: { ...web.spec, replicas: 2 }, status: { replicas: 2, readyReplicas: 2 } },
  pod("web-1-a", 1),
  pod("web-1-b", 2),
  secret("shop/db", { password: PASSWORD }),
  configMap("shop/settings", { HOST: "db.shop" }),
  template,
]);

function onWorkload(key) {
  const ui = drive(diagnosis, { width: 100, height: 24 });
  ui.press("/", ..."deployment", "enter", key);
  return ui;
}

describe("with nothing wrong", () => {
  it("lists workloads with their ready and restart counts, and template resources", () => {
    expect(drive(diagnosis, { width: 80, height: 24 }).text()).toMatch(
      /✓ No problems[\s\S]*✓ shop\/copy +SecretTemplate +1 templated field.*\n.*✓ shop\/web +Deployment +2\/2 ready, 3 restarts +no problem/,
    );
  });

  it("opens a template's stepper and a workload's graph", () => {
    const ui = drive(diagnosis);
    expect(ui.press("enter")).toMatch(/step 1 of 3/);
    expect(ui.press("esc", "j", "enter")).toMatch(/┌ Graph.*Deployment shop\/web/);
  });

  it("keeps g in the footer beside an enter that does the same, and leaves no hint behind", () => {
    const ui = drive(diagnosis);
    expect(ui.press("j")).toMatch(/enter graph.*g graph/);
    expect(ui.press("t")).not.toContain("enter graph");
  });
});

describe("the log", () => {
  const numbered = (from, to) => Array.from({ length: to - from }, (_, index) => `line ${from + index}.`);

  it("asks for a healthy pod's log, its previous run and the next pod's, and for none once it is left", () => {
    const ui = onWorkload("l");
    expect(ui.stream()).toEqual({ type: "log", namespace: "shop", pod: "web-1-a", container: "app", previous: false });
    ui.arrive({ lines: ["from this run"], isLive: true });
    expect(ui.press("p")).toMatch(/previous run[\s\S]*Reading…/);
    expect(ui.stream().previous).toBe(true);
    ui.press("tab", "?");
    expect(ui.stream()).toMatchObject({ pod: "web-1-b", previous: false });
    ui.press("esc", "esc");
    expect(ui.stream()).toBeUndefined();
  });

  it("follows at its end, and holds its line elsewhere, also while old lines are let go", () => {
    const ui = onWorkload("l");
    ui.arrive({ lines: numbered(0, 100), isLive: true });
    expect(ui.arrive({ lines: numbered(0, 101), isLive: true })).toMatch(/following[\s\S]*▸ +line 100\./);
    ui.press("k");
    expect(ui.arrive({ lines: numbered(50, 200), dropped: 50, isLive: true })).toMatch(/paused[\s\S]*▸ +line 99\./);
    expect(ui.press("F")).toMatch(/▸ +line 199\./);
  });

  it("hides secrets and escape sequences, also from the filter", () => {
    const ui = onWorkload("l");
    const screen = ui.arrive({ lines: [`using ${PASSWORD}\u001b]0;title\u0007`, "other"], isLive: true });
    expect(screen).toContain("using ‹hidden›");
    expect(ui.frame()).not.toMatch(/horse|title/);
    expect(ui.press("/", ..."usi")).not.toContain("other");
    expect(ui.frame()).toContain("\u001b[4m\u001b[1musi");
    expect(ui.press("ctrl-u", ..."horse")).toContain("No line holds these words");
  });

  it("says why there is none", () => {
    expect(onWorkload("l").arrive({ isLive: false, remark: "forbidden: needs get on pods/log" })).toContain(
      "! forbidden",
    );
  });
});

it("shows the events of a workload and of its pods, newest first", () => {
  const event = (kind, name, type, minute, message) => ({
    involvedObject: { kind, name },
    type,
    reason: "Reason",
    message,
    lastTimestamp: `2024-01-01T00:0${minute}:00Z`,
  });
  const ui = onWorkload("E");
  expect(ui.stream()).toEqual({ type: "events", namespace: "shop" });
  const screen = ui.arrive({
    isLive: true,
    events: [
      event("Deployment", "web", "Normal", 1, "scaled up"),
      event("Pod", "web-1-b", "Warning", 2, `refused ${PASSWORD}`),
      event("Pod", "cache-0", "Warning", 3, "another's"),
    ],
  });
  expect(screen).toMatch(/! Warning Reason +Pod web-1-b.*\n.*refused ‹hidden›.*\n.*· Normal .*\n.*scaled up/);
  expect(screen).not.toContain("another's");
});

it("shows a container's environment with each value's origin, and reveals one value when asked", () => {
  const ui = onWorkload("t");
  for (const row of [
    /HOST=db\.shop +ConfigMap settings, key HOST \(envFrom\)/,
    /PASSWORD=‹hidden› +Secret db, key password/,
    /POD=‹unknown›.* the pod's metadata\.name/,
    /URL=http:\/\/db\.shop\/ +written in the spec, with \$\(HOST\)/,
  ])
    expect(ui.text()).toMatch(row);
  expect(ui.press("j", "x")).toContain(PASSWORD);
  expect(ui.press("j")).not.toContain(PASSWORD);
});

it("filters the YAML to the lines that match, with their parents and children, and stays on the line without the filter", () => {
  const ui = onWorkload("y");
  const screen = ui.press("/", ..."fieldref", "enter");
  expect(screen).toMatch(/spec:[\s\S]*env:[\s\S]*▸.*fieldRef:.*\n.*fieldPath: metadata\.name/);
  expect(screen).not.toContain("secretKeyRef");
  expect(ui.press("esc")).toMatch(/secretKeyRef[\s\S]*▸.*fieldRef/);
});

it("hides the odd words of a file and of a variable, as the YAML does, until they are revealed", () => {
  const container = {
    env: [{ name: "LOGIN", value: "bob q4Rt8Wz1Xc" }],
    volumeMounts: [{ name: "conf", mountPath: "/etc/app" }],
  };
  const objects = [
    deployment("shop/web", container, { volumes: [{ name: "conf", configMap: { name: "conf" } }] }),
    configMap("shop/conf", { "app.conf": "login bob x7Kq9Lm2Pz" }),
  ];
  const ui = drive(examine(objects).diagnosis);
  const screen = ui.press("t", "j");
  expect(screen).toContain("login bob ‹hidden›");
  expect(screen).not.toMatch(/x7Kq|q4Rt/);
  expect(ui.press("x")).toContain("login bob x7Kq9Lm2Pz");
});
