import type { Link } from "../../../model/graph.ts";
import type { Value } from "../../../model/value.ts";
import { valueAt } from "../../lookups.ts";

export function valueOfNode({ kind, resource, field }: Link): Value | undefined {
  return kind === "key" && resource && field ? valueAt(resource, field) : undefined;
}
