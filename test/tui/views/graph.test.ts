import { describe, expect, it } from "vitest";
import { CASES, contentOf } from "../../support/cases.ts";
import { examine } from "../../support/diagnose.ts";
import { diagnosisOf, drive, graphOf } from "../driver.ts";

const PATHS = ["issuer secret key web web-pod", "key !worker !worker-pod", "config web", "loose"];
const withGraph = (...paths) => {
  const graph = graphOf(...paths);
  return diagnosisOf([], { graph: () => graph });
};
const openAt = (name, paths = PATHS) => {
  const ui = drive(withGraph(...paths));
  ui.press(":", ...name, "enter");
  return ui;
};

it("draws what a node needs above it and what needs it below, faults first", () => {
  expect(
    openAt("key")
      .text()
      .split("\n")
      .slice(2, 9)
      .map((row) => row.slice(2, -1).trimEnd()),
  ).toEqual([
    "   ┌─✓ issuer",
    " ┌─✓ secret",
    "▸✓ key",
    " ├─✗ !worker  broken",
    " │ └─✗ !worker-pod  broken",
    " └─✓ web",
    "   └─✓ web-pod",
  ]);
});

it("says who a change reaches", () => {
  expect(openAt("key").text()).toContain("A change here reaches 4 objects: web, !worker, web-pod, !worker-pod");
});

it("follows edges either way, also those not yet drawn, and retraces them", () => {
  const ui = openAt("config");
  const walk = (...keys) => keys.map((key) => ui.press(key) && /[✓✗] (\S+)/.exec(ui.selected())[1]);
  expect(walk("right", "enter", "left", "left", "right", "right", "k", "right", "right")).toEqual([
    "web",
    "web",
    "key",
    "secret",
    "key",
    "web",
    "key",
    "web",
    "web-pod",
  ]);
  expect(walk("esc", "esc", "esc", "esc")).toEqual(["web", "key", "key", "secret"]);
});

it("holds every node, marks shared ones, and ends on a cycle", () => {
  const screen = drive(withGraph(...PATHS, "one two three one")).press("g");
  for (const name of ["issuer", "config", "loose", "three"]) expect(screen).toContain(name);
  expect(screen.match(/\S+ {2}↺ shared/g)).toEqual(["web  ↺ shared", "one  ↺ shared"]);
});

it("shows faults only, and everything again", () => {
  const ui = drive(withGraph(...PATHS));
  const faults = ui.press("g", "f");
  expect(faults).toMatch(/faults only.*\n...✗ !worker.*\n.. └─✗ !worker-pod/);
  expect(faults).not.toContain("issuer");
  expect(ui.press("f")).toContain("issuer");
});

it("keeps its node selected when the graph changes", () => {
  const ui = openAt("web-pod");
  expect(ui.update(withGraph("new other web", ...PATHS))).toContain("other");
  expect(ui.selected()).toContain("web-pod");
});

it("walks a chain of 3,000 links to its end", () => {
  const ui = drive(withGraph(Array.from({ length: 3000 }, (_, index) => `n${index}`).join(" ")));
  expect(ui.press("g", "G")).toMatch(/▸….*└─✓ n2999/);
});

describe("the graph of real objects", () => {
  const secret = (stringData) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db", namespace: "a" },
    stringData,
  });
  const pod = (container, volumes) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "web", namespace: "a" },
    spec: { containers: [{ name: "app", image: "app", ...container }], volumes },
  });
  const at = (query, objects) => {
    const ui = drive(examine(objects).diagnosis);
    ui.press(":", ...query, "enter");
    return ui;
  };
  const diagnosisOfCase = (name) => {
    const { objects, logs } = contentOf(CASES.find((entry) => entry.name === name));
    return examine(objects, { logs }).diagnosis;
  };
  const nodesOf = (name) => [...diagnosisOfCase(name).graph().nodes.values()];
  const keys = { USER: "first-value", PASS: "second-value" };

  it("leads from each key to a container that takes them all", () => {
    const user = pod({ envFrom: [{ secretRef: { name: "db" } }] });
    expect(at("key PASS", [secret(keys), user]).text()).toContain("A change here reaches 1 pod");
  });

  it("leads nowhere from a key that a volume leaves out", () => {
    const volume = { name: "db", secret: { secretName: "db", items: [{ key: "USER", path: "user" }] } };
    const user = pod({ volumeMounts: [{ name: "db", mountPath: "/db" }] }, [volume]);
    expect(at("key PASS", [secret(keys), user]).text()).toContain("No other object");
  });

  it("leaves out the Secrets that a chart might generate and nothing uses", () => {
    const labels = nodesOf("seed-gitlab-ldap-not-projected").map(({ label }) => label);
    expect(labels.filter((label) => /ldap-bind-secret$/.test(label))).toHaveLength(1);
    expect(labels.filter((label) => /runner-secret$/.test(label))).toEqual([]);
  });

  it("counts no ConfigMap as reached for holding a script", () => {
    const ui = drive(diagnosisOfCase("seed-gitlab-ldap-not-projected"), { width: 400 });
    const [reach] = /A change here reaches.*/.exec(ui.press(":", ..."Secret gitlab-rails-secret", "enter"));
    expect(reach).toContain("Deployment");
    expect(reach).not.toMatch(/ConfigMap|more/);
  });

  it("gives no tick to what a failing producer has not written", () => {
    const product = nodesOf("seed-secretgen-wrong-keys").filter(({ id }) => /^Secret.*\/concourse-web/.test(id));
    expect(product.length).toBeGreaterThan(1);
    expect(product.filter(({ status }) => status === "ok")).toEqual([]);
  });

  it("hides a revealed value when a change moves the selection to another", () => {
    const ui = at("key USER", [secret(keys)]);
    expect(ui.press("y", "x")).toContain("first-value");
    expect(ui.update(examine([secret(keys)]).diagnosis)).toContain("first-value");
    expect(ui.update(examine([secret({ PASS: keys.PASS })]).diagnosis)).not.toContain("Revealed");
    const graph = at("key PASS", [secret(keys)]);
    expect(graph.press("j", "j", "x")).toContain("first-value");
    expect(graph.update(examine([secret({ PASS: keys.PASS })]).diagnosis)).not.toContain("second-value");
  });
});
