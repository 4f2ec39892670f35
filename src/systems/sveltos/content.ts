import { fieldOfKey } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { cappedRunner } from "../../model/template-field.ts";
import type { Trace } from "../../model/trace.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { BUCKET, GIT_REPOSITORY, OCI_REPOSITORY } from "../kit/kinds/flux-sources.ts";
import { actionsIn } from "../kit/templating/actions.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import { isSound, type YamlReader, yamlOutputFault } from "../kit/templating/yaml-output.ts";
import type { Holder } from "../world.ts";
import { installed, isBetween } from "./controllers.ts";
import { INSTANTIATE, LUA, SECRET_TYPE, TEMPLATE } from "./kinds.ts";
import { referencedBy, resolver } from "./references.ts";
import { type SveltosField, templateOf } from "./renderer.ts";
import type { RenderContext, Rollout, Stages } from "./rollout.ts";
import { annotate } from "./template-errors.ts";

/** How a list of references uses the objects that it names. */
export interface ContentUse {
  readonly reader?: YamlReader;
  /** The object holds an archive under this key, and no templates. */
  readonly archive?: string;
  /** A generator's source is rendered by event-manager alone, whatever its annotations. */
  readonly generates?: Kind;
}

const EVENT_DATA =
  /(?<![\w)])\.(?:(?:Resource|CloudEvent)\.[a-z]|MatchingResource\.|(?:Resources|MatchingResources|CloudEvents)$)/;
const CLUSTER_DATA = /(?<![\w)])\.(?:Cluster\.(?:metadata|spec|status|kind)|MgmtResources)\b|\bgetResource\s/;

/** Follows one reference to a ConfigMap, a Secret or a Flux source, and checks what it holds. */
export function followContent(rollout: Rollout, path: FieldPath, use: ContentUse): void {
  const written = use.generates?.kind ?? stringAt(rollout.owner.body, ...path, "kind") ?? "";
  const kind = [CONFIG_MAP, SECRET, GIT_REPOSITORY, OCI_REPOSITORY, BUCKET].find((known) => known.kind === written);
  if (!kind) return;
  const resolve = resolver(rollout, path);
  const stages: Stages = { event: true, deploy: use.generates ? undefined : "reference" };
  for (const { target, contexts } of referencedBy(rollout, path, kind, stages)) {
    const holder = target && resolve(target, contexts, { key: kind.group === "" ? use.archive : undefined }).holder;
    if (!holder?.stored) continue;
    checkType(rollout, holder.stored, holder);
    if (!use.archive) checkKeys(rollout, holder.stored, holder, contexts, use);
  }
}

export function checkType(rollout: Rollout, secret: Resource, { type }: Holder): void {
  if (secret.kind !== SECRET.kind || type === SECRET_TYPE) return;
  const kubectl = rollout.world.kubectl(secret.namespace);
  const filter = `.type = "${SECRET_TYPE}" | del(.metadata.uid, .metadata.resourceVersion)`;
  const fix: Proposal = proposeSetting(`Recreate it with the type ${SECRET_TYPE}`, secret, ["type"], SECRET_TYPE, {
    command:
      secret.origin.type === "cluster"
        ? `${kubectl} get secret ${shellQuote(secret.name)} -o json | jq ${shellQuote(filter)} | ${kubectl} replace --force -f -`
        : undefined,
    caveat: "A Secret's type is immutable: the Secret must be deleted and created again.",
    uncovers: true,
  });
  rollout.report({
    code: "field-invalid",
    resource: secret,
    field: ["type"],
    subject: "type",
    title: "Sveltos needs its own Secret type",
    message: `${labelOf(secret)} has the type ${type}, but ${labelOf(rollout.owner)} reads only Secrets of the type ${SECRET_TYPE} (unsupported secret type)`,
    chain: [
      objectLink(secret, { status: "broken", detail: `has the type ${type}`, field: ["type"] }),
      objectLink(rollout.owner, { status: "effect" }),
    ],
    fixes: [fix],
  });
}

function checkKeys(
  rollout: Rollout,
  resource: Resource,
  { keys, annotations = {} }: Holder,
  contexts: readonly RenderContext[],
  use: ContentUse,
): void {
  if (Object.hasOwn(annotations, LUA)) return;
  const event = rollout.isTrigger && (use.generates !== undefined || Object.hasOwn(annotations, INSTANTIATE));
  const deploy = !use.generates && Object.hasOwn(annotations, TEMPLATE) ? "full" : undefined;
  const asJson = event && isBetween(installed(rollout.world, "event-manager"), "0.0.0", "1.0.1");
  for (const [key, value] of keys) {
    const path = fieldOfKey(resource, key);
    if (value.state === "unknown" || path[0] === "binaryData") continue;
    const { text } = value;
    const field: SveltosField = { resource, path, text, secret: value.state === "hidden", reader: use.reader };
    const blob = asJson ? { container: { [key]: text }, place: [key] } : undefined;
    if (!isTemplated(text) || !(event || deploy)) checkPlainText(rollout, field);
    else if (deploy || use.generates || !leavesClusterData(text))
      rollout.declare({ ...field, event, deploy, blob }, contexts);
    else {
      const { traces } = rollout.declare({ ...field, event, blob, reader: undefined }, contexts);
      const rendered = traces.filter(({ output }) => output);
      reportUnrendered(rollout, field, TEMPLATE, rendered);
    }
  }
}

/** Whether event-manager hands on an escaped action that is meant for addon-controller. */
function leavesClusterData(text: string): boolean {
  return (
    !deploysSveltos(text) && actionsIn(text).some(({ body }) => /^["`].*\{\{/s.test(body) && CLUSTER_DATA.test(body))
  );
}

/** Content that is itself a profile, a trigger or their template is rendered once it has been deployed. */
function deploysSveltos(text: string): boolean {
  return /projectsveltos\.io\/(?:v1|template\b|instantiate\b)/.test(text);
}

/** Text that no stage renders must be usable as it is. */
export function checkPlainText(rollout: Rollout, field: SveltosField): void {
  const template = templateOf(rollout.world, rollout.owner, field, rollout.contexts.slice(0, 1));
  const traces = template.inputSets.map(cappedRunner(field.text));
  const bodies =
    deploysSveltos(field.text) && traces.every((trace) => !field.reader || isSound(trace, field.reader))
      ? []
      : actionsIn(field.text).map(({ body }) => body);
  const reads = (data: RegExp): boolean => bodies.some((body) => data.test(body));
  const annotation = rollout.isTrigger && reads(EVENT_DATA) ? INSTANTIATE : reads(CLUSTER_DATA) ? TEMPLATE : undefined;
  if (annotation) {
    reportUnrendered(rollout, field, annotation, traces);
    return;
  }
  const fault = field.reader && yamlOutputFault({ template, traces }, field.reader);
  if (fault) rollout.report({ ...fault, code: "value-invalid", stepper: undefined });
}

function reportUnrendered(rollout: Rollout, field: SveltosField, annotation: string, traces: readonly Trace[]): void {
  const { reader, resource } = field;
  const usable = !reader || traces.every((trace) => isSound(trace, reader));
  rollout.report({
    code: "field-invalid",
    severity: usable ? "warning" : "error",
    resource,
    field: ["metadata", "annotations"],
    subject: annotation,
    title: "a template is never rendered",
    message: `${formatPath(field.path)} of ${labelOf(resource)} reads ${annotation === TEMPLATE ? "cluster" : "event"} data, but without the annotation ${annotation} Sveltos takes it as text${usable ? "" : ", which is not valid YAML"}`,
    fixes: [annotate(resource, annotation)],
  });
}
