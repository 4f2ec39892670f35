import { expect, it } from "vitest";
import { changeLines } from "../../src/diagnosis/fixes/preview.ts";
import { CASES, contentOf } from "../support/cases.ts";
import { examine } from "../support/diagnose.ts";
import { configMap, deployment, secret } from "../support/manifests.ts";

const SIGNS = { place: "@", kept: " ", removed: "-", added: "+" };
const printed = (lines) => lines.map(({ type, text }) => `${SIGNS[type]} ${text}`);
const CONTAINER = ["spec", "template", "spec", "containers", 0];

function changed(manifest, ...changes) {
  const { diagnosis } = examine([manifest]);
  const [resource] = diagnosis.objects();
  return printed(changeLines({ objects: [{ resource, changes }], creates: [], files: [] }, diagnosis.gate));
}

it("shows a live field before and after", () => {
  expect(changed(deployment("shop/web", {}), { op: "set", path: [...CONTAINER, "name"], value: "web" })).toEqual([
    "@ Deployment shop/web · spec.template.spec.containers[0]",
    "- name: app",
    "+ name: web",
  ]);
});

it("shows the edited line of a text, between neighbours that give no secret away", () => {
  const text = "salt Zq8!x\nsize 10m\nlisten 80;\nend\n";
  const splice = { op: "splice", path: ["data", "conf"], span: { start: 19, end: 19 }, text: ";" };
  expect(changed(configMap("shop/web", { conf: text }), splice).slice(1)).toEqual([
    "  salt ‹hidden›",
    "- size 10m",
    "+ size 10m;",
    "  listen 80;",
  ]);
});

it("hides an odd word that an edit leaves as it is, or removes", () => {
  const manifest = configMap("shop/web", { line: "run Zq8!x --fats" });
  const splice = { op: "splice", path: ["data", "line"], span: { start: 12, end: 16 }, text: "fast" };
  expect(changed(manifest, splice).slice(1)).toEqual(["- line: run ‹hidden› --fats", "+ line: run ‹hidden› --fast"]);
  expect(changed(manifest, { op: "remove", path: ["data", "line"] }).join()).not.toContain("Zq8");
});

it("hides a Secret's values, when a key is renamed or its value set", () => {
  const manifest = secret("shop/db", { pasword: "plain" });
  const path = ["data", "pasword"];
  expect(changed(manifest, { op: "move", path, to: ["data", "password"] }).slice(1)).toEqual([
    "- pasword: ‹hidden›",
    "+ password: ‹hidden›",
  ]);
  expect(changed(manifest, { op: "set", path, value: "b3RoZXI=" }).slice(1)).toEqual([
    "- pasword: ‹hidden›",
    "+ pasword: ‹hidden›",
  ]);
});

it("shows a file's lines under their place, also where git could not apply them", () => {
  const file = { path: "/elsewhere/web.yaml", text: "a:\n  b: 1\n  c: 2\n", patchable: false };
  const plan = { objects: [], creates: [], files: [{ file, text: "a:\n  b: 1\n  c: 3\n" }] };
  expect(printed(changeLines(plan, examine([]).diagnosis.gate))).toEqual([
    "@ /elsewhere/web.yaml:3",
    "  a:",
    "    b: 1",
    "-   c: 2",
    "+   c: 3",
  ]);
});

it("gives every simulated fix of every case its change", () => {
  const fixes = CASES.filter(({ side, input }) => side === "broken" && input !== "kustomize" && input !== "helm")
    .map(contentOf)
    .flatMap(({ objects, logs }) => examine(objects, { logs }).diagnosis.findings)
    .flatMap(({ fixes }) => fixes.filter(({ status }) => status === "simulated"));
  expect(fixes.length).toBeGreaterThan(20);
  const changesNothing = ({ change }) => !change.some(({ type }) => type === "added" || type === "removed");
  expect(fixes.filter(changesNothing).map(({ title }) => title)).toEqual([]);
});
