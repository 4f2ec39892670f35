import { contentsOf, decodeBase64, fieldOfKey } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { annotationsOf, isAsServed, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { notAString } from "../kit/secrets/not-a-string.ts";
import { checkWritten } from "../kit/secrets/written-secret.ts";
import type { Fault, World } from "../world.ts";

/** Text that a tool replaces before the API server sees it: SOPS, a Go template, a vault plugin's `<path:…>`, `$VAR`. */
const REPLACED_LATER = /\{\{|^<.+>$|^\$[\w(]|^ref\+\w+:\/\//;
/** A stub that a copier fills. */
const PULLS = /\/(?:reflects|replicate-from)$/;

/** Reports what the API server would refuse in a Secret or ConfigMap that it has not seen yet. */
export function checkStoredData(object: Resource, world: World): void {
  const { body } = object;
  if (isAsServed(object)) return;
  const secret = isKind(object, SECRET);
  const [encoded, plain] = secret ? ["data", "stringData"] : ["binaryData", "data"];
  const isNotBase64 = (text: string): boolean =>
    decodeBase64(text) === undefined && isKnown(object, text) && !REPLACED_LATER.test(text);
  for (const section of [encoded, plain]) {
    for (const [key, value] of Object.entries(objectAt(body, section) ?? {})) {
      if (value === null || value === undefined) continue;
      if (typeof value !== "string") world.report(notAString(object, [section, key]));
      else if (section === encoded && isNotBase64(value))
        world.report(notBase64(object, [section, key], [plain, key], value));
    }
  }
  const contents = contentsOf(object);
  const stub = Object.keys(annotationsOf(object)).some((name) => PULLS.test(name));
  checkWritten(object, world, stub ? { ...contents, type: undefined } : contents, {
    typeField: ["type"],
    fieldOfKey: (key) => fieldOfKey(object, key),
  });
}

function notBase64(object: Resource, field: FieldPath, to: FieldPath, value: string): Fault {
  const unpadded = value.length >= 16 && ["=", "=="].some((padding) => decodeBase64(value + padding) !== undefined);
  const move: Proposal = {
    title: `If it is plain text, move it to ${to[0]}`,
    edits: [{ resource: object, op: "move", path: field, to }],
  };
  const encode: Proposal = { title: "Encode the value again: printf %s VALUE | base64", status: "needs-value" };
  return {
    code: "field-invalid",
    field,
    subject: "base64",
    title: `${field[1]} is not base64`,
    message: `${formatPath(field)} is not base64${unpadded ? " (its = padding may be cut off)" : ""}, so the API server refuses the ${object.kind}`,
    fixes: unpadded ? [encode] : [move, encode],
  };
}
