import { type Functions, fn } from "../functions/define.ts";
import { FunctionError, orElse, WrongType } from "../go/failure.ts";
import { LimitError, spend } from "../limits.ts";
import {
  compareNumbers,
  comparePrereleases,
  compareVersions,
  IDENTIFIERS,
  parseVersion,
  type Version,
  VersionValue,
} from "./version.ts";

const LONGEST_CONSTRAINT = 512;
const PART = String.raw`[\d|xX*]+`;
const BOUND = String.raw`v?${PART}(?:\.${PART}){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`;
const RANGE = new RegExp(String.raw`\s*(${BOUND})\s+-\s+(${BOUND})\s*`, "g");
const CONDITION = new RegExp(String.raw`(?:^\s*|\s*,\s*|\s+)(!=|[<>]=?|=[<>]?|~>?|\^|)\s*(${BOUND})`, "gy");

interface Condition {
  readonly operator: string;
  readonly bound: Version;
  /** How many numbers come before a wildcard or the end: 2 for `1.2` and `1.2.x`. */
  readonly given: number;
}

function parseConditions(text: string): Condition[] {
  const matches = [...text.matchAll(CONDITION)];
  const consumed = matches.map(([whole]) => whole).join("");
  if (matches.length === 0 || consumed !== text.trimEnd() || /^\s*,/.test(text))
    throw new FunctionError(`improper constraint: ${text}`);
  return matches.map(([, operator = "", written = ""]) => {
    const [, numbers = "", prerelease = ""] = /^v?([^-+]*)([^+]*)/.exec(written) ?? [];
    const parts = numbers.split(".");
    const given = [...parts, "x"].findIndex((part) => /^[xX*]$/.test(part));
    const bound = orElse(
      () => parseVersion((parts.slice(0, given).join(".") || "0") + prerelease),
      () => {
        throw new WrongType("constraint Parser Error");
      },
    );
    return { operator, bound, given };
  });
}

function satisfies(version: Version, { operator, bound, given }: Condition): boolean {
  const exact = given === 3;
  if (version.prerelease && !bound.prerelease && !(operator === "!=" && exact)) return false;
  const order = compareVersions(version, bound);
  const shares = (count: number): boolean => compareNumbers(version, bound, count) === 0;
  const [major, minor] = bound.numbers;
  const isZero = bound.numbers.every((number) => number === 0n) && (exact || given === 0);
  const tilde = order >= 0 && (isZero || shares(given === 1 ? 1 : 2));
  const partial = given === 1 || given === 2;
  switch (operator) {
    case "!=":
      return partial ? !shares(given) || (given === 2 && comparePrereleases(version, bound) !== 0) : order !== 0;
    case ">":
      return (partial ? compareNumbers(version, bound, given) : order) > 0;
    case "<":
      return order < 0;
    case ">=":
    case "=>":
      return order >= 0;
    case "<=":
    case "=<":
      return (exact ? order : compareNumbers(version, bound, given === 1 ? 1 : 2)) <= 0;
    case "~":
    case "~>":
      return tilde;
    case "^":
      return order >= 0 && shares(major || given === 1 ? 1 : minor || given === 2 ? 2 : 3);
    default:
      return exact ? order === 0 : tilde;
  }
}

export function semverCompare(constraint: string, text: string): boolean {
  if (constraint.length > LONGEST_CONSTRAINT)
    throw new LimitError(`${LONGEST_CONSTRAINT} characters in a version constraint`);
  spend(constraint.length);
  const alternatives = constraint.replace(RANGE, ">= $1, <= $2 ").split("||").map(parseConditions);
  const version = parseVersion(text);
  return alternatives.some((conditions) => conditions.every((condition) => satisfies(version, condition)));
}

export const SEMVER: Functions = {
  semver: fn(["string"], (text) => new VersionValue(parseVersion(text))),
  semverCompare: fn(["string", "string"], semverCompare),
};
