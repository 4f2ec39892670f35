import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, listAt, objectAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { annotationsOf, conditionOf, labelOf, labelsOf, type Resource } from "../../model/resource.ts";
import { maskedText, whollySecret } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { targetWrittenBy } from "../kit/kinds/producers.ts";
import { isMisplaced } from "../kit/schemas/unknown-fields.ts";
import type { KeyAdvice, Provision } from "../system.ts";
import type { Reader } from "../world.ts";
import { decoded, inputOf, localNameOf } from "./fetched-keys.ts";
import { PredictionNotes } from "./prediction-notes.ts";
import { dialectOf } from "./template-dialect.ts";
import { TEMPLATE, templateSources } from "./template-sources.ts";
import { renderSource } from "./templates.ts";

export const TARGET_NAME: FieldPath = ["spec", "target", "name"];
export const CREATION_POLICY: FieldPath = ["spec", "target", "creationPolicy"];
const MERGE_POLICY = [...TEMPLATE, "mergePolicy"];

export function creationPolicyOf(secret: Resource): string {
  return stringAt(secret.body, ...CREATION_POLICY) || "Owner";
}

/** Whether the controller has deleted the Secret because the remote one is gone. The object still shows Ready. */
export function isDeleted(secret: Resource): boolean {
  return conditionOf(secret, "Ready")?.reason === "SecretDeleted";
}

export function provisionsOf(secret: Resource): Provision[] {
  const policy = creationPolicyOf(secret);
  if (policy === "None" || isDeleted(secret)) return [];
  const target = targetWrittenBy(secret);
  // A restore from a backup: it writes once, and leaves the Secret to its real producer.
  const isSeed = policy === "Orphan" && stringAt(secret.body, "spec", "refreshPolicy") === "CreatedOnce";
  return [
    {
      kind: target,
      namespace: target.namespace,
      name: target.name,
      field: at(secret.body, ...TARGET_NAME) ? TARGET_NAME : ["metadata", "name"],
      mode: policy === "Merge" ? "merge-only" : policy === "CreateOrMerge" || isSeed ? "merge" : "replace",
      exclusive: policy === "Owner",
      contents: (reader) => predict(secret, reader, new PredictionNotes()),
      explainKey: (key, reader) => explainKey(secret, key, reader),
    },
  ];
}

function dropsInput({ body }: Resource): boolean {
  const hasKeys =
    Object.keys(objectAt(body, ...TEMPLATE, "data") ?? {}).length + listAt(body, ...TEMPLATE, "templateFrom").length >
    0;
  return hasKeys && stringAt(body, ...MERGE_POLICY) !== "Merge";
}

/** What the controller will write. */
export function predict(secret: Resource, reader: Reader, notes: PredictionNotes): Contents {
  const input = inputOf(secret, reader, notes);
  const isTemplated = objectAt(secret.body, ...TEMPLATE) !== undefined;
  const keys = new Map(dropsInput(secret) ? [] : input.keys);
  let open = dropsInput(secret) ? undefined : input.open;
  if (!isTemplated && isMisplaced(secret, TEMPLATE, reader)) open ??= "its template is misplaced";
  const labels = isTemplated ? {} : { ...labelsOf(secret) };
  const annotations = isTemplated ? {} : { ...annotationsOf(secret) };
  for (const source of templateSources(secret, reader, notes)) {
    const written = renderSource(source, { secret, input, dialect: dialectOf(reader), notes });
    for (const [key, value] of written.keys) {
      if (source.target === "data") keys.set(key, whollySecret(decoded(value, source.decodingStrategy)));
      else if (source.target === "labels") labels[key] = maskedText(value);
      else if (source.target === "annotations") annotations[key] = maskedText(value);
    }
    if (source.target !== "labels" && source.target !== "annotations") open ??= written.open;
  }
  const type = isKind(targetWrittenBy(secret), SECRET) ? stringAt(secret.body, ...TEMPLATE, "type") : undefined;
  return { keys, open, type, labels: { ...labels, "reconcile.external-secrets.io/managed": "true" }, annotations };
}

function explainKey(secret: Resource, key: string, reader: Reader): KeyAdvice | undefined {
  if (dropsInput(secret)) {
    if (!inputOf(secret, reader, new PredictionNotes()).keys.has(key)) return undefined;
    const reads = /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `index . ${JSON.stringify(key)}`;
    return {
      explanation: `${labelOf(secret)} fetches ${key}, but its template replaces all fetched keys (mergePolicy is Replace by default).`,
      fixes: [
        proposeSetting("Keep the fetched keys with mergePolicy: Merge", secret, MERGE_POLICY, "Merge"),
        proposeSetting(`Add ${key} to the template`, secret, [...TEMPLATE, "data", key], `{{ ${reads} }}`),
      ],
    };
  }
  const meant = localNameOf(secret, key);
  if (!meant || meant === key) return undefined;
  return {
    meant,
    explanation: `${key} is the name in the remote store; ${labelOf(secret)} writes it under its secretKey, ${meant}.`,
  };
}
