import type { Contents } from "../../model/contents.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { Trace } from "../../model/trace.ts";
import { proposeSplice } from "../kit/fixes/proposals.ts";
import type { TemplateDeclaration } from "../world.ts";
import { localNameOf } from "./fetched-keys.ts";
import type { PredictionNotes } from "./prediction-notes.ts";

/** An action that prints `index . "key"` with no fallback. The first group is what comes before the key. */
const PRINTED_INDEX = /(\{\{-?\s*index\s+\.\s+")([\w.-]+)"(?![^}]*\b(?:default|coalesce|empty|or)\b)/g;

/** `index` is how to read an optional key, so it is a fault only where another key was evidently meant. */
export function checkIndexed(
  template: TemplateDeclaration,
  { reads = [] }: Trace,
  { secret, input, notes }: { secret: Resource; input: Contents; notes: PredictionNotes },
): void {
  const { resource = secret, field, text } = template;
  if (input.open !== undefined || template.secret || template.readOnly) return;
  for (const { 1: lead = "", 2: key = "", index } of text.matchAll(PRINTED_INDEX)) {
    const span = { start: index + lead.length, end: index + lead.length + key.length };
    const wasRead = reads.some((read) => read.path[0] === key && read.span.start <= span.end && read.span.end >= index);
    // A key that is read twice is most likely tested first.
    if (reads.filter(({ path }) => path[0] === key).length > 1) continue;
    const unread = [...input.keys.keys()].filter((name) => !reads.some(({ path }) => path[0] === name));
    const meant = wasRead && !input.keys.has(key) && (localNameOf(secret, key) ?? didYouMean(key, unread));
    if (!meant || meant === key) continue;
    notes.faults.push({
      code: "template-eval",
      severity: "warning",
      resource,
      field,
      span,
      subject: key,
      title: "a template writes an empty value",
      message: `${formatPath(field)} reads ${key} with index, which gives an empty string and no error, since the fetched key is called ${meant}`,
      fixes: [proposeSplice(`Read the key ${meant}`, resource, field, span, meant)],
      stepper: { template: { ...template, resource }, inputSet: 0 },
    });
  }
}
