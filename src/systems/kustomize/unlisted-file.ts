import { posix } from "node:path";
import { rewriteFile } from "../../languages/yaml/rewrite.ts";
import type { Proposal } from "../../model/fix.ts";
import { listAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource, Target } from "../../model/resource.ts";
import type { Unlisted } from "../../model/wants.ts";
import { EXTERNAL_SECRET, SEALED_SECRET, targetWrittenBy } from "../kit/kinds/producers.ts";
import { buildTraceOf } from "../kit/kustomize/kustomized.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader } from "../world.ts";

/** Explains an object that is missed because its file lies beside a kustomization that does not list it. */
export function explainUnlisted({ asker, need, holder }: Miss, reader: Reader): MissExplanation | undefined {
  const { target } = need;
  const request = holder ? undefined : buildTraceOf(asker)?.request;
  const unlisted = request && found(reader.build(request))?.unlisted?.find(({ object }) => gives(object, target));
  const file = unlisted && documentOf(unlisted.object.origin)?.file.path;
  if (!unlisted || !file) return undefined;
  return {
    explanation: `${file} ${isKind(unlisted.object, target) ? "defines it" : `holds its ${unlisted.object.kind}`}, but ${unlisted.list.file.path} does not list that file`,
    fixes: [listIt(unlisted, posix.basename(file))],
  };
}

/** A plain Secret is most often a model that someone fills in and applies by hand. */
function gives(object: Resource, target: Target): boolean {
  if (object.namespace !== undefined && target.namespace !== undefined && object.namespace !== target.namespace)
    return false;
  if (!isKind(target, SECRET)) return isKind(object, target) && object.name === target.name;
  if (isKind(object, EXTERNAL_SECRET)) return targetWrittenBy(object).name === target.name;
  const isEncrypted = isKind(object, SEALED_SECRET) || (isKind(object, SECRET) && stringAt(object.body, "sops", "mac"));
  return Boolean(isEncrypted) && object.name === target.name;
}

function listIt({ list: document, fields: body }: Unlisted, name: string): Proposal {
  const listed = listAt(body, "resources");
  const value = String(listed[0]).startsWith("./") ? `./${name}` : name;
  const changes = [{ op: "insert", path: ["resources", listed.length], value } as const];
  const text = rewriteFile(document.file, [{ document, body, changes }]);
  return { title: `List ${name} under resources`, files: text === undefined ? [] : [{ file: document.file, text }] };
}
