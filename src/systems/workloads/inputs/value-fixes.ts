import { decodeBase64, encodeBase64, fieldOfKey } from "../../../model/contents.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import { kubectlName, patchOrReplace } from "../../../model/patch-or-replace.ts";
import type { Resource } from "../../../model/resource.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import { proposeSetting, proposeSplice } from "../../kit/fixes/proposals.ts";
import type { Reader } from "../../world.ts";
import type { Defect } from "./defect.ts";

/** Each mechanical cure: what it is called, what it does to a text, the same as a shell filter, and how to do it by hand. */
const REWRITES = {
  trim: {
    title: (text: string) => (/[\r\n]/.test(text) ? "without the line break" : "without the space"),
    apply: (text: string) => text.trim(),
    filter: String.raw`tr -d '\r\n' | sed 's/^ *//; s/ *$//'`,
    byHand: "Encode it with printf %s, not echo",
  },
  unquote: {
    title: () => "without the quotes",
    apply: (text: string) => text.slice(1, -1),
    filter: "sed 's/^.//; s/.$//'",
    byHand: "An env file's quotes become part of the value",
  },
  decode: {
    title: () => "encoded once",
    apply: (text: string) => decodeBase64(text.trim()) ?? text,
    filter: "base64 -d",
    byHand: "Encode it once under data, or not at all under stringData",
  },
  encode: {
    title: () => "as base64 text, if the program expects that",
    apply: encodeBase64,
    filter: String.raw`base64 | tr -d '\n'`,
    byHand: "Put the base64 text under stringData, or mount the key as a file",
  },
} as const;

/** Where a value is written: a key of a Secret or ConfigMap, or a variable's own `value`. */
export interface WrittenValue {
  readonly resource: Resource;
  readonly field: FieldPath;
  readonly name: string;
  readonly text: string;
}

export function fixesForDefect({ cure, span }: Defect, written: WrittenValue, reader: Reader): Proposal[] {
  const { resource, field: path, name, text } = written;
  const isPlainText = !isKind(resource, SECRET) && path[0] !== "binaryData";
  if (!cure) return [];
  if (cure.type === "splice" && span && isPlainText)
    return [proposeSplice(cure.title, resource, path, span, cure.text)];
  if (cure.type === "splice" || cure.type === "replace") {
    const target = kubectlName(resource);
    const command =
      resource.origin.type === "cluster" ? `${reader.kubectl(resource.namespace)} edit ${target}` : undefined;
    const title = `${name}: ${cure.title.replace(/^./, (first) => first.toLowerCase())}`;
    return [{ title, status: "needs-value", command }];
  }
  const rewrite = REWRITES[cure.type];
  const title = `Store ${name} ${rewrite.title(text)}`;
  if (isPlainText) return [proposeSetting(title, resource, path, rewrite.apply(text))];
  const caveat = `${rewrite.byHand}. There is no diff, since it would hold the value`;
  if (resource.origin.type !== "cluster" || !isKind(resource, SECRET))
    return [{ title, status: "needs-value", caveat }];
  return [{ title, status: "advice", ...rewriteSecret(resource, name, name, { filter: rewrite.filter }, reader) }];
}

/**
 * The command that reads one key of a live Secret, changes the value with a shell filter or a Go template's function,
 * and stores it under a key. The value goes from kubectl to kubectl, and is never printed.
 */
export function rewriteSecret(
  secret: Resource,
  from: string,
  to: string,
  how: { readonly filter: string; readonly templateFunction?: string },
  reader: Reader,
): Pick<Proposal, "command" | "caveat"> {
  const kubectl = reader.kubectl(secret.namespace);
  const get = `${kubectl} get secret ${shellQuote(secret.name)} -o`;
  const stored = `index .data ${JSON.stringify(from)}`;
  // A shell variable cannot hold every byte, so it holds base64 unless a template has made text of the value.
  const [template, decode] = how.templateFunction
    ? [`${stored} | base64decode | ${how.templateFunction}`, ""]
    : [stored, "base64 -d | "];
  const changed = String.raw`printf %s "$value" | ${decode}${how.filter} | base64 | tr -d '\n'`;
  const printedBy = `printf ${shellQuote(`{"data":{${JSON.stringify(to)}:"%s"}}`)} "$(${changed})"`;
  const patch = patchOrReplace(kubectl, secret, { type: "merge", fields: [fieldOfKey(secret, to)], printedBy });
  const read = `${get} ${shellQuote(`go-template={{${template}}}`)}`;
  return { command: `(value=$(${read}) && ${patch.command})`, caveat: patch.caveat };
}
