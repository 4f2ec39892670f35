import { expect, test } from "vitest";
import { Glob } from "../../src/languages/glob.ts";

const GO = { strictBrackets: true };
const PATH = { stopsAtSlash: true };
const URL = { stopsAtSlash: true, doubleStar: true };

test.each([
  ["a*c", "a/b/c", {}, true],
  ["a*c", "a/b/c", PATH, false],
  ["a**c", "a/b/c", PATH, false],
  ["a**c", "a/b/c", URL, true],
  ["a?c", "a/c", URL, false],
  ["**/b*", "a/b/bc", URL, true],
  ["*", "", {}, true],
  ["?", "😀", {}, true],
  ["\\*", "*", {}, true],
  ["\\*", "a", {}, false],
  ["[!a]", "b", {}, true],
  ["[!a]", "b", GO, false],
  ["[^a]", "b", GO, true],
  ["[]a]", "]", {}, true],
  ["[[:digit:]x-z]", "7", {}, true],
  ["[a", "[a", {}, true],
  ["[a", "[a", GO, false],
])("%s on %j in %j: %s", (pattern, text, dialect, expected) =>
  expect(new Glob(pattern, dialect).matches(text)).toBe(expected),
);

test("gives the lengths of the starts and ends that match", () => {
  expect(new Glob("*.").prefixLengths("a.b.c")).toEqual([2, 4]);
  expect(new Glob(".*").suffixLengths("a.b.cd")).toEqual([3, 5]);
});

test("does not backtrack through many stars", () =>
  expect(new Glob(`${"*a".repeat(50)}b`).matches("a".repeat(500))).toBe(false));
