import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, booleanAt, itemsAt, stringsAt } from "../../model/json.ts";
import { foreign, unmarked } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { TemplateField } from "../../model/template-field.ts";
import type { TraceError } from "../../model/trace.ts";
import { listed } from "../../model/wording.ts";
import { proposeRemoval, proposeSetting } from "../kit/fixes/proposals.ts";
import {
  actionAt,
  actionsIn,
  escaped,
  isForOtherEngine,
  proposePassingThrough,
  proposeReplacing,
} from "../kit/templating/actions.ts";
import type { Fault } from "../world.ts";
import { INSTANTIATE, TEMPLATE } from "./kinds.ts";
import { identifiersOf, isOnPath, offeredBy } from "./resource-reads.ts";
import type { RenderContext, Rollout } from "./rollout.ts";

const EVENT_FIELD = /^(?:Resource|MatchingResource|CloudEvent)s?$/;
const BY_IDENTIFIER = /\b(?:getResource|copy|getField|setField|removeField)\s+["`]([^"`]*)["`]/dg;
const STAGE_TWO =
  /\.(?:MgmtResources|KubeadmControlPlane|InfrastructureProvider)\b|\b(?:getResource|copy|getField|setField|removeField)\s+["`]/;

interface RenderFailure {
  readonly rollout: Rollout;
  readonly context: RenderContext;
  readonly template: TemplateField;
  readonly error: TraceError;
  /** The failing action; it may be secret. */
  readonly action: string;
  /** "ConfigMap a/b, data.c" or "spec.d" */
  readonly where: string;
}

/** What Sveltos adds to the interpreter's own account of an error, if anything. */
export function amendError(
  rollout: Rollout,
  context: RenderContext,
  template: TemplateField,
  error: TraceError,
): Partial<Fault> | undefined {
  const action = actionAt(template.text, error.span.start);
  const where = `${template.resource === rollout.owner ? "" : `${labelOf(template.resource)}, `}${formatPath(template.field)}`;
  const failure = { rollout, context, template, error, action: action?.text ?? "", where };
  const [, field = "", type = ""] =
    /can't evaluate field (\w+) in type \*controllers\.(\w+)/.exec(unmarked(error.message)) ?? [];
  if (EVENT_FIELD.test(field))
    return type === "currentClusterObjects" ? eventDataTooLate(failure, field) : wrongForm(failure, field);
  if (action && isForOtherEngine(action, template.text)) {
    const shown = template.secret ? "An action" : foreign(action.text);
    const message = `${shown} in ${where} is meant for Helm or the application, but Sveltos runs it first (${error.message})`;
    const moved = { title: `Move that text to a ConfigMap without the annotations ${TEMPLATE} and ${INSTANTIATE}` };
    const caveat =
      template.resource === rollout.owner && template.field.at(-1) === "values"
        ? "addon-controller v1.0.1 to v1.14 renders a chart's values twice, so there the text must be moved instead."
        : undefined;
    const passing = proposePassingThrough(template).map((fix) => ({ ...fix, caveat }));
    return { title: "an expression for another engine", message, fixes: [...passing, moved] };
  }
  return stageTwoTooEarly(failure) ?? notCollected(failure) ?? unknownIdentifier(failure) ?? notWatched(failure);
}

function wrongForm({ rollout, error, where }: RenderFailure, field: string): Partial<Fault> {
  const { owner, world } = rollout;
  const path = ["spec", "oneForEvent"];
  const wanted = !field.endsWith("s");
  const stored = at(owner.body, ...path);
  const other = wanted ? `the list .${field}s` : `.${field.slice(0, -1)}`;
  const title = `Set oneForEvent: ${wanted}`;
  const edits = [{ resource: owner, op: "set", path, value: wanted } as const];
  const filter = `.spec.oneForEvent = ${wanted} | del(.status, .metadata.uid, .metadata.resourceVersion)`;
  const recreate = `${world.kubectl()} get eventtrigger ${shellQuote(owner.name)} -o json | jq ${shellQuote(filter)} | ${world.kubectl()} replace --force -f -`;
  const caveat =
    "oneForEvent is immutable once it is set, so the EventTrigger must be deleted and created again, which withdraws what it has deployed.";
  const fix: Proposal =
    stored === undefined
      ? { title, edits }
      : { title, edits, caveat, command: owner.origin.type === "cluster" ? recreate : undefined };
  return {
    resource: owner,
    field: path,
    span: undefined,
    subject: "oneForEvent",
    title: `.${field} needs oneForEvent: ${wanted}`,
    message: `${where} reads .${field}, but oneForEvent is ${stored === undefined ? "not set" : String(stored)} in ${labelOf(owner)}, so there is only ${other} (${error.message})`,
    fixes: [{ ...fix, uncovers: true }],
  };
}

function eventDataTooLate({ rollout, template, error, where }: RenderFailure, field: string): Partial<Fault> {
  const { resource } = template;
  const said = `addon-controller renders it, and has no event data (${error.message})`;
  const common = { subject: "event data", title: `.${field} is read where there is no event` };
  if (!rollout.isTrigger)
    return { ...common, message: `${where} reads .${field}, which only an EventTrigger offers: ${said}`, fixes: [] };
  if (resource === rollout.owner || at(resource.body, "metadata", "annotations", INSTANTIATE) !== undefined)
    return {
      ...common,
      message: `${where} reads .${field}, but event-manager passes it on as it is: ${said}`,
      fixes: [],
    };
  return {
    ...common,
    message: `${where} reads .${field}, but is annotated ${TEMPLATE} and not ${INSTANTIATE}, so only ${said}`,
    fixes: [annotate(resource, INSTANTIATE)],
  };
}

export function annotate(resource: Resource, annotation: string): Proposal {
  const path = ["metadata", "annotations", annotation];
  return proposeSetting(`Annotate ${labelOf(resource)} with ${annotation}`, resource, path, "ok", { uncovers: true });
}

function stageTwoTooEarly({ rollout, template, error, action, where }: RenderFailure): Partial<Fault> | undefined {
  if (!rollout.isTrigger || !STAGE_TWO.test(action)) return undefined;
  if (!/currentObjects?$|wrong type for value|expected map|can't handle|not defined/.test(unmarked(error.message)))
    return undefined;
  const late = escaped(actionsIn(template.text).filter(({ body }) => STAGE_TWO.test(body)));
  const unmarkedCopy =
    template.resource !== rollout.owner &&
    at(template.resource.body, "metadata", "annotations", TEMPLATE) === undefined;
  const extra = unmarkedCopy ? (annotate(template.resource, TEMPLATE).edits ?? []) : [];
  return {
    title: "management data is read too early",
    message: `${where} reads the management cluster's objects, but event-manager renders it first, and only addon-controller has them (${error.message})`,
    fixes: proposeReplacing("Leave those actions for addon-controller", template, late).map((fix) => ({
      ...fix,
      edits: [...(fix.edits ?? []), ...extra],
    })),
  };
}

function notCollected({ context: { source }, error, where }: RenderFailure): Partial<Fault> | undefined {
  if (!source || booleanAt(source.body, "spec", "collectResources") || error.missing?.path.join() !== "Resource")
    return undefined;
  return uncollectedFault(source, `${where} reads .Resource, which is empty (${error.message})`);
}

export function uncollectedFault(source: Resource, effect: string): Fault {
  const path = ["spec", "collectResources"];
  return {
    code: "template-eval",
    resource: source,
    field: path,
    span: undefined,
    subject: "collectResources",
    title: "the matched objects are not collected",
    message: `${labelOf(source)} lacks collectResources: true, so its reports hold names only. ${effect}`,
    fixes: [proposeSetting("Set collectResources: true", source, path, true, { uncovers: true })],
  };
}

/** `getResource` gives a nil map for an identifier that it does not know, and the error then blames the next key. */
function unknownIdentifier({ rollout, context, template, error, where }: RenderFailure): Partial<Fault> | undefined {
  const [root, identifier] = error.missing?.path ?? [];
  if (root !== "MgmtResources" || typeof identifier !== "string" || context.resources.has(identifier)) return undefined;
  const declared = identifiersOf(rollout.owner);
  const meant = didYouMean(identifier, declared);
  const uses = [...template.text.matchAll(BY_IDENTIFIER)].flatMap((match) => {
    const [start = 0, end = 0] = match.indices?.[1] ?? [];
    return match[1] === identifier && meant ? [{ span: { start, end }, text: meant }] : [];
  });
  const why = declared.includes(identifier) ? "that optional object does not exist" : offeredBy(rollout.owner);
  return {
    subject: identifier,
    title: "getResource finds nothing",
    message: `${where} asks for the resource ${foreign(identifier)}, but ${why} (${error.message})`,
    fixes: proposeReplacing(`Use the identifier ${meant}`, template, uses),
  };
}

/** The object may well have the field, but its reference keeps it from the template. */
function notWatched({ rollout, context, template, error, where }: RenderFailure): Partial<Fault> | undefined {
  const { owner } = rollout;
  const [root, identifier, ...parents] = error.missing?.path ?? [];
  const reference = itemsAt(owner.body, "spec", "templateResourceRefs").find(
    ({ item }) => item.identifier === identifier,
  );
  if (template.secret || root !== "MgmtResources" || !reference || !context.resources.has(String(identifier)))
    return undefined;
  const read = [...parents, error.missing?.name].join(".");
  const watched = stringsAt(reference.item, "watchFields");
  const isWatched = watched.some((path) => isOnPath(read, path));
  const narrows = watched.length > 0;
  if (narrows ? isWatched : read !== "status" || reference.item.ignoreStatusChanges !== true) return undefined;
  const field = [...reference.path, narrows ? "watchFields" : "ignoreStatusChanges"];
  // Watching all of `metadata` would redeploy on every change, so the fix names the whole path that the action reads.
  const wanted = read + (/^(?:\.\w+)+/.exec(template.text.slice(error.span.end))?.[0] ?? "");
  const fix: Proposal = narrows
    ? {
        title: `Add ${foreign(wanted)} to watchFields`,
        edits: [{ resource: owner, op: "insert", path: [...field, watched.length], value: wanted }],
      }
    : proposeRemoval("Remove ignoreStatusChanges", owner, field);
  const setting = narrows
    ? `watchFields keeps only ${foreign(listed(watched))}`
    : "ignoreStatusChanges drops the status";
  return {
    resource: owner,
    field,
    span: undefined,
    subject: read,
    title: `${field.at(-1)} drops what a template reads`,
    message: `${where} reads ${foreign(read)} of the resource ${identifier}, but ${setting} (${error.message})`,
    fixes: [fix],
  };
}
