import { expect, it } from "vitest";
import { diagnosisOf, drive, graphOf } from "../driver.ts";

const PATHS = ["issuer secret key web web-pod", "key !worker !worker-pod", "config web", "loose"];
const withGraph = (...paths) => {
  const graph = graphOf(...paths);
  return diagnosisOf([], { graph: () => graph });
};
const openAt = (name, paths = PATHS) => {
  const ui = drive(withGraph(...paths));
  ui.press("/", ...name, "enter");
  return ui;
};

it("draws what a node needs above it and what needs it below, faults first", () => {
  expect(openAt("key").text().split("\n").slice(2, 9)).toEqual([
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
  expect(walk("l", "enter", "h", "h", "right", "right", "k", "l", "l")).toEqual([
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
  expect(faults).toMatch(/faults only\n.✗ !worker.*\n └─✗ !worker-pod/);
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

it("highlights what a search matched", () => {
  const ui = drive(withGraph(...PATHS));
  expect(ui.press("/", ..."wopo")).toContain("1 match");
  const marked = ui
    .rows()
    .flatMap((row) => row.flatMap(({ line = [] }) => line.filter(({ style }) => style === "marked")));
  expect(marked.map(({ text }) => text)).toEqual(["wo", "po"]);
});
