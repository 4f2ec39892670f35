import { fn, unknowable } from "../functions/define.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { GoMap, GoStruct, Int, int, type Plain, typeOf } from "../go/values.ts";

// Sprig's versions follow the Masterminds library, which takes `v1.2` and differs from npm's in its ranges.

export const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?$`);
const LONGEST = 1000;

export interface Version {
  /** Major, minor and patch. */
  readonly numbers: readonly bigint[];
  readonly prerelease: string;
  readonly metadata: string;
  readonly original: string;
}

export function parseVersion(original: string): Version {
  const [, major, minor = "0", patch = "0", prerelease = "", metadata = ""] =
    (original.length <= LONGEST && VERSION.exec(original)) || [];
  if (major === undefined) throw new WrongType("Invalid Semantic Version");
  const huge = [major, minor, patch].find((digits) => BigInt(digits) >= 2n ** 64n);
  if (huge)
    throw new FunctionError(`Error parsing version segment: strconv.ParseUint: parsing "${huge}": value out of range`);
  if (/(?:^|\.)0\d+(?:\.|$)/.test(prerelease)) throw new WrongType("Version segment starts with 0");
  return { numbers: [major, minor, patch].map(BigInt), prerelease, metadata, original };
}

function order<T>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Compares only the first `count` numbers. */
export function compareNumbers(a: Version, b: Version, count: number): number {
  return (
    a.numbers
      .slice(0, count)
      .map((number, index) => order(number, b.numbers[index]))
      .find(Boolean) ?? 0
  );
}

export function comparePrereleases({ prerelease: a }: Version, { prerelease: b }: Version): number {
  if (a === "" || b === "") return order(a === "", b === "");
  const [left, right] = [a.split("."), b.split(".")];
  for (const [index, x] of left.entries()) {
    const y = right[index];
    if (y === undefined) return 1;
    const [xIsWord, yIsWord] = [/\D/.test(x), /\D/.test(y)];
    const result = order(xIsWord, yIsWord) || (xIsWord ? order(x, y) : order(BigInt(x), BigInt(y)));
    if (result !== 0) return result;
  }
  return order(left.length, right.length);
}

export function compareVersions(a: Version, b: Version): number {
  return compareNumbers(a, b, 3) || comparePrereleases(a, b);
}

/** What `semver` returns. */
export class VersionValue extends GoStruct {
  constructor(
    readonly version: Version,
    type = "*semver.Version",
  ) {
    const { numbers, prerelease, metadata, original } = version;
    const text = numbers.join(".") + (prerelease && `-${prerelease}`) + (metadata && `+${metadata}`);
    const part = (index: number): Int => new Int(numbers[index] ?? 0n, "uint64");
    const against = (other: Plain): number => {
      if (other instanceof VersionValue) return compareVersions(version, other.version);
      throw new WrongType(`wrong type for value; expected *semver.Version; got ${typeOf(other)}`);
    };
    const raised = (position: number, by = 1n): VersionValue => {
      const next = numbers.map((number, index) => (index < position ? number : index === position ? number + by : 0n));
      return new VersionValue(parseVersion((original.startsWith("v") ? "v" : "") + next.join(".")), "semver.Version");
    };
    super(type, new GoMap(), {
      text,
      json: text,
      methods: {
        Major: fn([], () => part(0)),
        Minor: fn([], () => part(1)),
        Patch: fn([], () => part(2)),
        Prerelease: fn([], () => prerelease),
        Metadata: fn([], () => metadata),
        Original: fn([], () => original),
        String: fn([], () => text),
        IncMajor: fn([], () => raised(0)),
        IncMinor: fn([], () => raised(1)),
        IncPatch: fn([], () => raised(2, prerelease ? 0n : 1n)),
        Compare: fn(["any"], (other) => int(against(other))),
        Equal: fn(["any"], (other) => against(other) === 0),
        LessThan: fn(["any"], (other) => against(other) < 0),
        LessThanEqual: fn(["any"], (other) => against(other) <= 0),
        GreaterThan: fn(["any"], (other) => against(other) > 0),
        GreaterThanEqual: fn(["any"], (other) => against(other) >= 0),
        SetPrerelease: unknowable(["string"], "SetPrerelease is not modelled"),
        SetMetadata: unknowable(["string"], "SetMetadata is not modelled"),
      },
    });
  }
}
