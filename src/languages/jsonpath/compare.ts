import type { Data } from "../../model/data.ts";
import { compareText } from "../gotemplate/go/bytes.ts";

const INVALID = "invalid type for comparison";

/** Compares as Go's templates do, where an int and a float do not mix. A string result is the engine's error. */
export function compare(left: Data, operator: string, right: Data): boolean | string {
  if (!["==", "!=", "<", "<=", ">", ">="].includes(operator)) return `unrecognized filter operator ${operator}`;
  if (typeof left === "object" || typeof right === "object") return INVALID;
  if (typeof left !== typeof right) return "incompatible types for comparison";
  if (operator === "==" || operator === "!=") return (left === right) === (operator === "==");
  if (typeof left === "boolean") return INVALID;
  if (left === right) return operator.endsWith("=");
  const less = typeof left === "string" ? compareText(left, String(right)) < 0 : left < (right as typeof left);
  return less === operator.startsWith("<");
}
