import { referencesIn } from "../../../containers/environment.ts";
import { type FieldPath, jsonPointer, spliceText } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { SECRET } from "../../../model/kinds.ts";
import { patchOrReplace } from "../../../model/patch-or-replace.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { envEntryFrom, holderNamed } from "../holders.ts";
import { rewriteSecret } from "./value-fixes.ts";

/**
 * For `postgres://app:$(PASSWORD)@db`: keeps a percent-encoded copy of the password beside it, and puts that into the
 * URL. The password itself stays, since the server and others read it too.
 */
export function encodedPasswordFix(evidence: ContainerEvidence, entry: FieldPath): Proposal | undefined {
  const { workload, view, reader } = evidence;
  const path = [...entry, "value"];
  const written = stringAt(workload.body, ...path) ?? "";
  const reference = referencesIn(written).find(
    ({ span }) => written[span.start - 1] === ":" && written[span.end] === "@",
  );
  const source = reference && view.environment.variables.get(reference.name)?.source;
  if (!reference || source?.kind !== SECRET) return undefined;
  const secret = holderNamed(evidence, source)?.stored;
  const [name, key] = [`${reference.name}_ENCODED`, `${source.key}-encoded`];
  const title = `Put a percent-encoded copy of ${reference.name} into the URL`;
  if (secret?.origin.type !== "cluster" || workload.origin.type !== "cluster") {
    const caveat = `Add it to Secret ${source.name} as ${key}, and read that key in the URL alone`;
    return { title, status: "needs-value", caveat };
  }
  const pointer = jsonPointer(entry);
  const value = spliceText(written, reference.span, `$(${name})`);
  const operations = [
    { op: "test", path: `${pointer}/value`, value: written },
    { op: "replace", path: `${pointer}/value`, value },
    { op: "add", path: pointer, value: envEntryFrom(name, { ...source, key }) },
  ];
  const percentEncode = { templateFunction: "urlquery", filter: "sed 's/+/%20/g'" };
  const copy = rewriteSecret(secret, source.key, key, percentEncode, reader);
  const patch = { type: "json", fields: [path], text: JSON.stringify(operations) } as const;
  const { command, caveat } = patchOrReplace(reader.kubectl(workload.namespace), workload, patch);
  const caveats = [copy.caveat, caveat, "Renew the copy whenever the password changes"].filter(Boolean).join(". ");
  return { title, status: "advice", command: command && `${copy.command} &&\n${command}`, caveat: caveats };
}
