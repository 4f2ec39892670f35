import type { FieldPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { stringAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import { annotationValue, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { CERTIFICATE } from "../kit/kinds/producers.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader } from "../world.ts";
import { CLUSTER_ISSUER, GROUP, ISSUER } from "./kinds.ts";

const KIND_FIELD = ["spec", "issuerRef", "kind"];
const ISSUER_ANNOTATION = `${GROUP}/issuer`;
const CLUSTER_ISSUER_ANNOTATION = `${GROUP}/cluster-issuer`;

export interface IssuerRef {
  readonly field: FieldPath;
  /** Undefined for an external issuer, of which nothing is known. */
  readonly target?: Target | undefined;
}

/** The issuer that a Certificate, or an annotated Ingress or Gateway, names. */
export function issuerRefOf(object: Resource): IssuerRef | undefined {
  const annotation = (name: string): FieldPath => ["metadata", "annotations", name];
  if (isKind(object, CERTIFICATE)) {
    const part = (name: string): FieldPath => ["spec", "issuerRef", name];
    return refAt(object, part("name"), stringAt(object.body, ...KIND_FIELD), stringAt(object.body, ...part("group")));
  }
  const [kind, group] = ["issuer-kind", "issuer-group"].map((name) => annotationValue(object, `${GROUP}/${name}`));
  const clusterIssuer = refAt(object, annotation(CLUSTER_ISSUER_ANNOTATION), CLUSTER_ISSUER.kind, GROUP);
  return clusterIssuer ?? refAt(object, annotation(ISSUER_ANNOTATION), kind, group);
}

function refAt(
  object: Resource,
  field: FieldPath,
  kind: string | undefined,
  group: string | undefined,
): IssuerRef | undefined {
  const name = stringAt(object.body, ...field);
  if (!name) return undefined;
  if (group && group !== GROUP) return { field };
  if (kind === CLUSTER_ISSUER.kind) return { field, target: targetOf(CLUSTER_ISSUER, undefined, name) };
  return { field, target: !kind || kind === ISSUER.kind ? targetOf(ISSUER, object.namespace, name) : undefined };
}

/** An Issuer is asked for and a ClusterIssuer of that name is there, or the other way round. */
export function explainWrongKind(
  { asker: described, need, holder }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  const { target, writtenIn: asker = described } = need;
  if (holder || !(isKind(target, ISSUER) || isKind(target, CLUSTER_ISSUER))) return undefined;
  const kind = isKind(target, ISSUER) ? CLUSTER_ISSUER : ISSUER;
  const other = targetOf(kind, kind.clusterScoped ? undefined : asker.namespace, target.name);
  if (reader.get(other).state !== "present") return undefined;

  const certificate = isKind(asker, CERTIFICATE);
  const annotation = kind.clusterScoped ? CLUSTER_ISSUER_ANNOTATION : ISSUER_ANNOTATION;
  const edit: Edit = certificate
    ? { resource: asker, op: "set", path: KIND_FIELD, value: kind.kind }
    : { resource: asker, op: "move", path: need.at.field, to: ["metadata", "annotations", annotation] };
  const defaulted =
    certificate && !stringAt(asker.body, ...KIND_FIELD) ? ", but issuerRef.kind defaults to Issuer" : "";
  const title = certificate ? `Set issuerRef.kind to ${kind.kind}` : `Use the annotation ${annotation}`;
  return { explanation: `There is a ${labelOf(other)}${defaulted}`, fixes: [{ title, edits: [edit] }] };
}
