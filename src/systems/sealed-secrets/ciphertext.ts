import { decodeBase64 } from "../../model/contents.ts";
import type { Proposal } from "../../model/fix.ts";
import { stringAt, stringMapAt } from "../../model/json.ts";
import { annotationValue, labelOf, qualifiedName, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { isKnown } from "../../model/unknowns.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { World } from "../world.ts";

export const PREFIX = "sealedsecrets.bitnami.com/";
const TEMPLATE_METADATA = ["spec", "template", "metadata"];
const SCOPES = ["cluster-wide", "namespace-wide"] as const;
const SMALLEST_RSA_BLOCK = 128;
const GCM_TAG = 16;

function scopeIn(annotation: (name: string) => string | undefined): (typeof SCOPES)[number] | undefined {
  return SCOPES.find((scope) => annotation(PREFIX + scope) === "true");
}

function sealAgain(sealed: Resource): Proposal {
  const scope = scopeIn((name) => annotationValue(sealed, name)) ?? "strict";
  const place = `--namespace ${shellQuote(sealed.namespace ?? "<NAMESPACE>")} --name ${shellQuote(sealed.name)}`;
  return {
    title: `Seal the values again for ${qualifiedName(sealed)}`,
    status: "needs-value",
    command: `printf %s '<VALUE>' | kubeseal --raw --scope ${scope} ${place}`,
    caveat:
      "Replace <VALUE> first, run it against this cluster for each key, and put the output in spec.encryptedData.",
  };
}

/** Each value is a 2-byte length, an RSA block of that length, then AES-GCM data. That much needs no key. */
function problemIn(value: string): string | undefined {
  if (decodeBase64(value) === undefined) return "is not base64";
  const bytes = Buffer.from(value, "base64");
  const block = bytes.length < 2 ? 0 : bytes.readUInt16BE(0);
  if (block < SMALLEST_RSA_BLOCK || block % SMALLEST_RSA_BLOCK !== 0 || block > 2048) return "is not kubeseal's output";
  return bytes.length < 2 + block + GCM_TAG ? "is cut short" : undefined;
}

export function checkCiphertexts(sealed: Resource, world: World): void {
  for (const [key, value] of Object.entries(stringMapAt(sealed.body, "spec", "encryptedData"))) {
    const problem = !isKnown(sealed, value) || value.includes("{{") ? undefined : problemIn(value);
    if (!problem) continue;
    world.report({
      code: "value-invalid",
      field: ["spec", "encryptedData", key],
      subject: key,
      title: `${key} cannot be unsealed`,
      message: `The sealed value of ${key} ${problem}, and one bad entry fails the whole Secret`,
      fixes: [sealAgain(sealed)],
    });
  }
}

/** The ciphertext is bound to a name, and the template remembers which. That is evidence, and a failure is proof. */
export function checkScope(sealed: Resource, failure: string | undefined, world: World): void {
  if (failure !== undefined && !failure.includes("no key could decrypt")) return;
  const severity = failure === undefined ? "warning" : "error";
  const scope = scopeIn((name) => annotationValue(sealed, name));
  const sealedScope = scopeIn((name) => stringAt(sealed.body, ...TEMPLATE_METADATA, "annotations", name));
  if (sealedScope && !scope) {
    const field = ["metadata", "annotations", PREFIX + sealedScope];
    world.report({
      code: "field-invalid",
      severity,
      field,
      subject: "scope",
      title: `${sealedScope} is only on the template`,
      message: `Its template is annotated ${PREFIX}${sealedScope}, but on decryption only the SealedSecret's own annotations count`,
      fixes: [proposeSetting("Annotate the SealedSecret too", sealed, field, "true")],
    });
    return;
  }

  const original = (part: "name" | "namespace"): string | undefined =>
    stringAt(sealed.body, ...TEMPLATE_METADATA, part) || undefined;
  const bound = scope === "cluster-wide" ? [] : scope ? (["namespace"] as const) : (["namespace", "name"] as const);
  const changed = bound.find((part) => {
    const [then, now] = [original(part), sealed[part]];
    return then !== undefined && now !== undefined && then !== now && isKnown(sealed, [then, now]);
  });
  if (!changed) return;
  const then = qualifiedName({
    namespace: original("namespace") ?? sealed.namespace,
    name: original("name") ?? sealed.name,
  });
  world.report({
    code: "value-invalid",
    severity,
    field: [...TEMPLATE_METADATA, changed],
    subject: "scope",
    title: `sealed for another ${changed}`,
    message: `${labelOf(sealed)} ${failure ? "was" : "seems to have been"} sealed for ${then}, as its template says. In ${scope ?? "strict"} scope the ${changed} is part of the encryption, so it cannot be opened here`,
    fixes: [sealAgain(sealed)],
  });
}
