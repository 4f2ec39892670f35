// A Go template error in a status or an Event leads to the text that holds it, whatever the object's kind.
import { renderGoTemplate } from "../../../languages/gotemplate/index.ts";
import { holdsKeys } from "../../../model/contents.ts";
import { Unknown } from "../../../model/data.ts";
import { formatPath, type Span } from "../../../model/field-path.ts";
import { objectLink, partLink } from "../../../model/graph.ts";
import { stringLeaves } from "../../../model/json.ts";
import { SECRET } from "../../../model/kinds.ts";
import { lineAt } from "../../../model/lines.ts";
import { found } from "../../../model/lookup.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { LAST_APPLIED, labelOf, ownerOf, type Resource, targetOf } from "../../../model/resource.ts";
import type { InputSet } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";
import { warningsOf } from "../../kit/status/events.ts";
import { healthOf } from "../../kit/status/failures.ts";
import type { Reader, World } from "../../world.ts";
import { shapesIn } from "../references/shapes.ts";
import { guessTarget } from "../references/targets.ts";
import { rowsOf } from "../table/index.ts";
import { statedReferences } from "../table/references.ts";
import type { TemplateSite } from "./engine.ts";
import { functionsDespite, type GoError, goErrorsIn, locateError, type Match } from "./go-errors.ts";
import { sitesBelow } from "./sites.ts";
import { statedTemplates } from "./table-templates.ts";

interface Suspect extends Match {
  readonly site: TemplateSite;
}

const MOST_MESSAGES = 5;
const INPUTS = new Unknown("only its controller knows the inputs");

export function checkReportedTemplates(object: Resource, world: World): void {
  const { status = null } = object.body;
  const isWarned = warningsOf(object, world).some(({ message }) => speaksOfTemplate(message));
  if (!isWarned && !(status && speaksOfTemplate(JSON.stringify(status)))) return;
  const ofStatus = [...stringLeaves(status)].map(({ text }) => text).filter(speaksOfTemplate);
  const { failures, works, unknownBecause } = healthOf(object, world);
  // A status may list its errors in a field of any name, and keep them after it has recovered.
  const isCurrent = failures.length > 0 || (!works && !unknownBecause);
  const messages = [...failures.map(({ message }) => message).filter(speaksOfTemplate), ...(isCurrent ? ofStatus : [])];
  if (messages.length === 0) return;
  const sites = [object, ...referredTo(object, world)].flatMap(templatedSites);
  const seen = new Set<string>();
  for (const message of [...new Set(messages)].slice(0, MOST_MESSAGES)) {
    const [first] = goErrorsIn(message).flatMap((error) => {
      const suspect = bestSuspect(error, sites);
      return suspect ? [{ error, suspect }] : [];
    });
    const place = first && `${sites.indexOf(first.suspect.site)} ${first.suspect.span.start}`;
    if (!first || !place || seen.has(place)) continue;
    seen.add(place);
    report(object, first.error, first.suspect, works ? "warning" : "error", world);
  }
}

function speaksOfTemplate(text: string): boolean {
  return text.includes("template: ");
}

/** What it names, and its owner. An object that has an owner itself is a copy, such as a revision, and comes last. */
function referredTo(object: Resource, reader: Reader): Resource[] {
  const targets = [
    ...shapesIn(object).flatMap((shape) => guessTarget(object, shape, { text: "", missing: [] }, reader)?.target ?? []),
    ...rowsOf(object)
      .flatMap((row) => statedReferences(object, row))
      .map(({ input, name, namespace }) => targetOf(input.kind ?? SECRET, namespace ?? object.namespace, name)),
    ownerOf(object) ?? [],
  ].flat();
  const objects = new Set(targets.flatMap((target) => found(reader.get(target)) ?? []));
  objects.delete(object);
  return [...objects].sort((a, b) => Number(ownerOf(a) !== undefined) - Number(ownerOf(b) !== undefined));
}

function templatedSites(resource: Resource): TemplateSite[] {
  const members = holdsKeys(resource)
    ? ["data"]
    : Object.keys(resource.body).filter((name) => !/^(?:status|metadata)$/.test(name));
  return [...members.map((name) => [name]), ["metadata", "annotations"]]
    .flatMap((base) => sitesBelow(resource, base))
    .filter(({ text, field }) => text.includes("{{") && field.at(-1) !== LAST_APPLIED);
}

/** Undefined where different texts fit equally well. */
function bestSuspect(error: GoError, sites: readonly TemplateSite[]): Suspect | undefined {
  const suspects = sites.flatMap((site) => {
    const match = locateError(error, site.text);
    return match ? [{ ...match, site }] : [];
  });
  const weightOf = ({ isExact, site }: Suspect): number =>
    Number(isExact) * 2 + Number(site.field.includes(error.name));
  const [best, ...others] = suspects.sort((a, b) => weightOf(b) - weightOf(a));
  if (!best || best.isExact) return best;
  return others.some((other) => weightOf(other) === weightOf(best) && other.site.text !== best.site.text)
    ? undefined
    : best;
}

function report(
  object: Resource,
  error: GoError,
  { site, span }: Suspect,
  severity: "error" | "warning",
  world: World,
): void {
  const { resource, field, text, secret } = site;
  const stated = statedTemplates(resource, world).find((each) => each.site.text === text)?.evaluation;
  const known = stated?.inputSets.find(({ runsFor }) => runsFor?.key === object.key) ?? stated?.inputSets[0];
  // The table's engine fails by itself, and is reported with the object that holds the text.
  if (known?.run(text, false).error) {
    if (resource !== object) world.follow(resource);
    return;
  }
  const functions = functionsDespite(error);
  const inputs: InputSet = known ?? {
    label: labelOf(object),
    data: INPUTS,
    run: (edited, record) => renderGoTemplate(edited, INPUTS, { name: error.name, functions, record, secret }),
  };
  const mark = secret ? conceal : foreign;
  const run = (edited: string, record: boolean): Trace => {
    const trace = inputs.run(edited, record);
    const isUnchanged = edited.startsWith(text.slice(0, span.end + 1));
    const failsThere = trace.error?.stage === "parse" && trace.error.span.start === span.start;
    return isUnchanged && !failsThere ? failingAt(trace, span, text, mark(error.message), record) : trace;
  };
  const line = lineAt(text, span.start);
  const where = `${formatPath(field)}${resource === object ? "" : ` of ${labelOf(resource)}`}`;
  const expression = mark(text.slice(span.start, span.end).split("\n", 1)[0] ?? "");
  world.template({
    ...site,
    language: "gotemplate",
    inputSets: [{ ...inputs, run }],
    onError: () => ({
      severity,
      message: `${where} fails at line ${line}, at ${expression}. The controller of ${labelOf(object)} says: ${mark(error.message)}`,
      chain: [
        objectLink(resource),
        partLink(resource, "field", formatPath(field), { field, status: "broken", detail: expression }),
        ...(resource === object ? [] : [objectLink(object, { status: "effect" })]),
      ],
      causeKey: `${resource.id} ${formatPath(field)} ${span.start}`,
      explains: [{ on: object }],
      observed: true,
    }),
  });
}

/** Ends a trace at the controller's error. Our own run has unknown inputs, and so may not fail there. */
function failingAt(trace: Trace, span: Span, text: string, message: string, record: boolean): Trace {
  const reached = trace.steps.findIndex((step) => step.error || (step.span.start >= span.start && !step.stack?.length));
  const before = reached < 0 ? trace.steps : trace.steps.slice(0, reached);
  const step = { span, expression: text.slice(span.start, span.end), error: message };
  return { steps: record ? [...before, step] : [], error: { stage: "exec", message, span } };
}
