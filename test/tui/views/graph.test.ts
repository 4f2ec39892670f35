import { describe, expect, it } from "vitest";
import { diagnoseSnapshot } from "../../../src/diagnosis/doctor.ts";
import { openDemo } from "../../../src/sources/demo/index.ts";
import { examine } from "../../support/diagnose.ts";
import { consumer, deployment, manifest, secret } from "../../support/manifests.ts";
import { drive } from "../driver.ts";

const KEYS = { password: "first-value", user: "second-value" };
const reader = (name, key = "password") =>
  deployment(`shop/${name}`, { env: [{ name: "DB", valueFrom: { secretKeyRef: { name: "db", key } } }] });
const SHOP = [secret("shop/db", KEYS), reader("web"), reader("api"), reader("worker", "pasword")];

function openAt(query, objects = SHOP, size = {}) {
  const ui = drive(examine(objects).diagnosis, size);
  ui.press(":", ...query, "enter");
  return ui;
}
const selected = (ui) => /▸. (\S+(?: \S+)*?)(?: {2}| ?[│║])/.exec(ui.text())[1];
const walk = (ui, ...keys) => keys.map((key) => ui.press(key) && selected(ui));
const count = (text, word) => text.split(word).length - 1;

describe("the demo", () => {
  const open = async (problem, size = { width: 120, height: 36 }) => {
    const ui = drive(diagnoseSnapshot((await openDemo()).snapshot), size);
    ui.press("/", ...problem, "enter", "g");
    return ui;
  };
  const SCROLLS = /[←↑↓→] more/;

  it("explains the GitLab incident on one screen", async () => {
    const screen = (await open("gitlab")).text();
    expect(screen).not.toMatch(SCROLLS);
    expect(screen).toMatch(/✗ gitlab\b[\s\S]*operator 0\.7\.0 drops/);
    expect(screen).toMatch(/✓ bind_password.*┄/);
    expect(screen.match(/▶│ +✗ volume init-\w+-secrets/g)).toHaveLength(3);
    for (const words of ["has no source for", "ldap/main/password  is not there", "CrashLoopBackOff"])
      expect(count(screen, words), words).toBe(3);
  });

  it("explains the secretgen incident on one screen", async () => {
    const screen = (await open("privateKey")).text();
    expect(screen).not.toMatch(SCROLLS);
    expect(screen).toMatch(/✗ privateKey +│┄+▶║ +· host-key/);
    for (const words of ["SSHKey", "✓ ssh-privatekey", "is not written", "ContainerCreating"])
      expect(screen).toContain(words);
  });

  it("leads from the GitLab resource to each Deployment that its operator made", async () => {
    expect((await open("gitlab")).text().match(/▶│ · gitlab-\w+/g)).toHaveLength(3);
  });

  it("opens on the broken key of a ConfigMap, and calls the ConfigMap no sound one", async () => {
    const ui = await open("site.conf");
    expect(ui.text()).toContain("▸✗ site.conf");
    expect(ui.press("up")).toMatch(/┌ ConfigMap shop\/storefront-conf ─+ · affected ┐\n.*line 3/);
  });

  it("shows how each reader takes a sound key, and none of their other faults", async () => {
    const ui = drive(diagnoseSnapshot(openDemo().snapshot), { width: 120, height: 36 });
    const picture = ui.press(":", ..."key secrets.yml", "enter").split("\n└")[0];
    expect(picture).not.toContain("volume init-");
    expect(count(picture, "needs a restart")).toBe(3);
  });

  it("keeps the crashing pods among the faults", async () => {
    expect(count((await open("gitlab")).press("f"), "CrashLoopBackOff")).toBe(3);
  });

  it("scrolls both ways to follow the selection at 80 columns", async () => {
    const ui = await open("privateKey", { width: 80, height: 24 });
    expect(ui.text()).toMatch(/│ │ ✓ tsa-host-key.*\n│ │ {2}✗ privateKey/);
    expect(ui.press("right", "right")).toMatch(/ContainerCreating[\s\S]*←↓? more/);
    expect(ui.press("left", "left", "left", "G")).toMatch(/worker-key[\s\S]*▸✓ ssh-privatekey[\s\S]*↑→ more/);
  });
});

it("follows edges, faults first, and takes the others with tab", () => {
  const ui = openAt("Secret shop/db");
  expect(walk(ui, "right", "left", "down", "right", "up", "left")).toEqual([
    "$DB",
    "pasword",
    "password",
    "$DB",
    "web",
    "password",
  ]);
  ui.press("right");
  expect(
    [ui.text(), ui.press("tab")].map((screen) => /┌ variable DB · Deployment shop\/(\w+)/.exec(screen)[1]).sort(),
  ).toEqual(["api", "web"]);
});

it("says who else reads a key of the workload in the centre, and centres on it", () => {
  const ui = openAt("Deployment shop/web");
  expect(ui.press("left")).toMatch(
    /password {2}2 readers[\s\S]*2 readers: 2 need a restart[\s\S]*shop\/api: needs a restart/,
  );
  expect(ui.text()).toMatch(/user {2}no reader/);
  expect(ui.press("enter")).toMatch(/┌ Graph · key password[\s\S]*✓ api/);
  expect(ui.text()).not.toContain("worker");
  expect(ui.press("r")).toMatch(/Readers of key password[\s\S]*variable DB: a variable is set/);
  expect(ui.press("esc", "esc")).toContain("┌ Graph · Deployment shop/web");
});

it("shows faults only, and everything again", () => {
  const ui = openAt("Secret shop/db");
  expect(ui.press("f")).toMatch(/faults only[\s\S]*worker/);
  expect(ui.text()).not.toContain("api");
  expect(ui.press("f")).toContain("api");
});

it("folds many readers into one box, and gives them up a page at a time", () => {
  const readers = Array.from({ length: 45 }, (_, index) => reader(`app-${index}`));
  const ui = openAt("Secret shop/db", [secret("shop/db", KEYS), ...readers, reader("last", "pasword")]);
  expect(ui.text()).toMatch(/· last[\s\S]*41 more readers/);
  expect(ui.press("right", "G", " ", "G")).toContain("21 more readers");
});

it("folds a failing workload's sound sources, where its problem names another", () => {
  const names = ["one", "two", "three", "four"];
  const env = [...names, "db"].map((name) => ({ name, valueFrom: { secretKeyRef: { name, key: "token" } } }));
  const secrets = names.map((name) => secret(`shop/${name}`, { token: "third-value" }));
  const ui = openAt("Deployment shop/web", [secret("shop/db", KEYS), ...secrets, deployment("shop/web", { env })]);
  expect(ui.text()).toContain("✗ token");
  expect(ui.text()).not.toContain("three");
  ui.click("4 more sources");
  expect(ui.press(" ")).toContain("✓ three");
});

it("folds pods into one row, and space lists them, then folds the box", () => {
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "StatefulSet", name: "web" }];
  const { spec } = reader("web").spec.template;
  const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  const pods = Array.from({ length: 12 }, (_, index) =>
    manifest("v1", "Pod", `shop/web-${index}`, { metadata: { ownerReferences }, spec, status }),
  );
  const ui = openAt("StatefulSet shop/web", [
    secret("shop/db", KEYS),
    { ...reader("web"), kind: "StatefulSet" },
    ...pods,
  ]);
  expect(ui.text()).toContain("12 pods  Running");
  expect(ui.press(" ")).toContain("pod web-11");
  expect(ui.press(" ")).not.toMatch(/pod|\$DB/);
  expect(ui.press(" ")).toContain("12 pods");
});

it("draws a cycle with each object once", () => {
  const template = (name, input) =>
    manifest("secretgen.carvel.dev/v1alpha1", "SecretTemplate", `shop/${name}`, {
      spec: {
        inputResources: [{ name: "in", ref: { apiVersion: "v1", kind: "Secret", name: input } }],
        template: { data: { k: "$(.in.data.k)" } },
      },
    });
  const screen = openAt("SecretTemplate shop/hen", [template("hen", "egg"), template("egg", "hen")], {
    width: 160,
  }).text();
  expect([screen.match(/[╭╔] Secret/g).length, count(screen, "◀")]).toEqual([4, 1]);
});

it("selects with a click, and centres with another", () => {
  const ui = openAt("Secret shop/db");
  expect(ui.click("api")).toContain("▸✓ api");
  expect(ui.click("api")).toContain("┌ Graph · Deployment shop/api");
});

it("shows every object with A", () => {
  const ui = openAt("Secret shop/db", [...SHOP, secret("other/key", KEYS), consumer("other/key", "user")]);
  expect(ui.press("A")).toMatch(/Secret · shop[\s\S]*Secret · other/);
});

it("keeps its row selected when the graph changes, and its box when the row goes", () => {
  const ui = openAt("key user");
  expect(ui.update(examine([...SHOP, reader("new", "user")]).diagnosis)).toMatch(/▸✓ user {2}1 reader/);
  ui.press("up", "enter");
  expect(ui.update(examine([secret("shop/db", { user: "x" })]).diagnosis)).toContain("▸✓ db");
});

it("hides a revealed value when a change moves the selection to another", () => {
  const ui = openAt("key user", [secret("shop/db", KEYS)]);
  expect(ui.press("x")).toContain("second-value");
  expect(ui.update(examine([secret("shop/db", KEYS)]).diagnosis)).toContain("second-value");
  expect(ui.update(examine([secret("shop/db", { password: KEYS.password })]).diagnosis)).not.toContain("-value");
});

it("keeps its boxes whole with wide characters in a name", () => {
  const mounted = deployment(
    "shop/web",
    { volumeMounts: [{ name: "db", mountPath: "/設定/とても長いフォルダの名前" }] },
    { volumes: [{ name: "db", secret: { secretName: "db" } }] },
  );
  expect(openAt("Deployment shop/web", [secret("shop/db", KEYS), mounted], { width: 80, height: 24 }).text()).toContain(
    "password",
  );
});
