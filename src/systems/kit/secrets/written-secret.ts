import { only } from "../../../model/collections.ts";
import type { Contents } from "../../../model/contents.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { at } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { listed } from "../../../model/wording.ts";
import type { World } from "../../world.ts";
import { proposeSetting } from "../fixes/proposals.ts";
import { isValidKey, KEY_RULE, unmetByType } from "./secret-rules.ts";

/** Where an object spells out the Secret that it is, or that its controller writes. */
export interface SecretFields {
  readonly typeField: FieldPath;
  fieldOfKey(key: string): FieldPath;
}

const USUAL_MISNAMES: Readonly<Record<string, RegExp>> = {
  "tls.crt": /^(?!ca\b).*(?:crt|cert|fullchain)/i,
  "tls.key": /key/i,
  ".dockerconfigjson": /config\.?json/i,
  "ssh-privatekey": /^(?:id_\w+|identity|.*private.*)$/i,
};

/** Reports the keys that the API server will refuse, and those that the Secret's type demands. */
export function checkWritten(object: Resource, world: World, contents: Contents, fields: SecretFields): void {
  const keys = [...contents.keys.keys()];
  const rename = (key: string, to: string): Proposal => {
    const path = fields.fieldOfKey(key);
    const move: Edit = { resource: object, op: "move", path, to: [...path.slice(0, -1), to] };
    return { title: `Rename the key ${key} to ${to}`, edits: [move] };
  };
  for (const key of keys.filter((name) => !isValidKey(name) && isKnown(object, name))) {
    const isTemplate = /\$\(|\{\{/.test(key);
    const valid = key.replace(/[^-._a-zA-Z0-9]+/g, "_");
    world.report({
      code: "field-invalid",
      field: fields.fieldOfKey(key),
      subject: key,
      title: "a key's name is not allowed",
      message: `The API server refuses the key ${JSON.stringify(key)}: ${KEY_RULE}${isTemplate ? ". A key's name is never evaluated here" : ""}`,
      fixes: !isTemplate && isValidKey(valid) && !contents.keys.has(valid) ? [rename(key, valid)] : [],
    });
  }

  const unmet = contents.open || !isKnown(object, keys) ? [] : unmetByType(contents.type, contents.keys);
  if (unmet.length === 0) return;
  const renames = unmet.flatMap((wanted) => {
    const misnamed = keys.filter((key) => USUAL_MISNAMES[wanted]?.test(key));
    const others = keys.filter((name) => !name.startsWith("tls."));
    const key = only(misnamed) ?? didYouMean(wanted, others);
    return key !== undefined && isValidKey(wanted) ? (rename(key, wanted).edits ?? []) : [];
  });
  const opaque: Proposal = proposeSetting("Set the type to Opaque", object, fields.typeField, "Opaque");
  // Whoever writes a type out means it. One that came by default is in the way.
  const chosen = at(object.body, ...fields.typeField) !== undefined;
  const renaming = chosen && renames.length === unmet.length;
  world.report({
    code: "field-invalid",
    field: fields.typeField,
    subject: "type",
    title: `its type needs the key ${unmet[0]}`,
    message: `The API server refuses a Secret of ${chosen ? "" : "the default "}type ${contents.type} without ${unmet.join(" and ")}; it has ${listed(keys) || "no keys"}`,
    fixes: renaming ? [{ title: `Rename to ${unmet.join(" and ")}`, edits: renames }, opaque] : [opaque],
  });
}
