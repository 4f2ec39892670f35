import { spend } from "../../limits.ts";
import { FunctionError } from "../failure.ts";
import { fitsInt64 } from "../numbers.ts";
import { SECOND } from "./moment.ts";
import { quoteForTime } from "./parse.ts";

const UNITS: ReadonlyMap<string, bigint> = new Map([
  ["ns", 1n],
  ["us", 1000n],
  ["\u00b5s", 1000n],
  ["\u03bcs", 1000n],
  ["ms", 1_000_000n],
  ["s", SECOND],
  ["m", 60n * SECOND],
  ["h", 3600n * SECOND],
]);

/** Go's `time.ParseDuration`, in nanoseconds. It throws a FunctionError in Go's words. */
export function parseDuration(text: string): bigint {
  const fail = (problem = "invalid"): never => {
    throw new FunctionError(`time: ${problem} duration ${quoteForTime(text)}`);
  };
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  spend(text.length);
  let total = 0n;
  for (const [term, whole = "", fraction = "", name = ""] of unsigned.matchAll(/(\d*)(?:\.(\d*))?([^\d.]*)/g)) {
    if (term === "" && unsigned !== "") break;
    if (whole + fraction === "") fail();
    const unit = UNITS.get(name) ?? fail(name === "" ? "missing unit in" : `unknown unit ${quoteForTime(name)} in`);
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
  }
  const signed = text.startsWith("-") ? -total : total;
  return fitsInt64(signed) ? signed : fail();
}

/** Go's `Duration.String`. */
export function formatDuration(nanoseconds: bigint): string {
  if (nanoseconds < 0) return `-${formatDuration(-nanoseconds)}`;
  const inUnit = (amount: bigint, name: string): string => {
    const unit = UNITS.get(name) ?? 1n;
    const fraction = String(unit + (amount % unit))
      .slice(1)
      .replace(/0+$/, "");
    return `${amount / unit}${fraction && `.${fraction}`}${name}`;
  };
  if (nanoseconds > 0 && nanoseconds < SECOND)
    return inUnit(nanoseconds, nanoseconds < 1000 ? "ns" : nanoseconds < 1_000_000 ? "\u00b5s" : "ms");
  const minutes = nanoseconds / (60n * SECOND);
  return (
    (minutes >= 60 ? `${minutes / 60n}h` : "") +
    (minutes > 0 ? `${minutes % 60n}m` : "") +
    inUnit(nanoseconds % (60n * SECOND), "s")
  );
}
