import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { Json } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";

/** The field behind a message of the kubelet, the scheduler or admission. Its text is marked. */
export interface Blocker {
  readonly field: FieldPath;
  readonly title: string;
  /** A sentence that says what the field holds, and why that stops the pod. */
  readonly explanation?: string | undefined;
  readonly fixes?: readonly Proposal[] | undefined;
  /** The object that the pod waits for. A fault of that object is the cause, and the pod's is then its effect. */
  readonly waitsFor?: Resource | undefined;
}

/** A setting that is worth a try, though nothing can show that it helps. */
export function adviseSetting(
  title: string,
  resource: Resource,
  path: FieldPath,
  value: Json,
  caveat?: string,
): Proposal {
  return proposeSetting(title, resource, path, value, { status: "advice", caveat });
}
