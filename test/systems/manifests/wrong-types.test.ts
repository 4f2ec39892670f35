import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { applyChanges } from "../../../src/model/apply-change.ts";
import { examine } from "../../support/diagnose.ts";

const CASES = new URL("../../cases/", import.meta.url);

function objectsOf(name) {
  const folder = new URL(`${name}/${name.includes("healthy") ? "fixed" : "broken"}/`, CASES);
  const files = readdirSync(folder).filter((file) => file.endsWith(".yaml"));
  return files.flatMap((file) =>
    parseAllDocuments(readFileSync(new URL(file, folder), "utf8")).map((document) => document.toJS()),
  );
}

function pathsIn(value, path = []) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const inner = [...path, Array.isArray(value) ? Number(key) : key];
    return /^(?:apiVersion|kind|metadata(?:,name)?)$/.test(inner.join())
      ? pathsIn(item, inner)
      : [inner, ...pathsIn(item, inner)];
  });
}

it.each(readdirSync(CASES).filter((name) => /secretgen|^ingress|^certmanager|^sealed/.test(name)))(
  "survives any field of %s being of the wrong type",
  (name) => {
    const objects = objectsOf(name);
    const ours = (object) => !/^(?:Pod|ReplicaSet|Event|Deployment|Namespace)$/.test(object.kind);
    const places = objects.flatMap((object, index) =>
      ours(object) ? pathsIn(object).map((path) => [index, path]) : [],
    );
    const junk = fc.constantFrom(
      null,
      7,
      true,
      "",
      "/",
      "$(",
      "{",
      "constructor",
      "__proto__",
      [],
      [null],
      {},
      { toString: 1 },
    );
    const property = fc.property(fc.constantFrom(...places), junk, ([index, path], value) => {
      const { findings } = examine(objects.with(index, applyChanges(objects[index], [{ op: "set", path, value }])));
      expect(JSON.stringify(findings)).not.toMatch(/bug in kt|kt failed/i);
    });
    fc.assert(property, { seed: 445, numRuns: 40 });
  },
);
