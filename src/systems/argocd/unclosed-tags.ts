import { type BrokenTag, brokenTags, scanTags } from "../../languages/fasttemplate/tags.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { lineAt } from "../../model/lines.ts";
import { foreign } from "../../model/marks.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { counted, listed } from "../../model/wording.ts";
import { controllerLogs } from "../kit/controllers/find-controllers.ts";
import { proposeReplacing } from "../kit/templating/actions.ts";
import type { FaultQuery } from "../world.ts";
import { decidesIdentity } from "./application-fields.ts";
import { endTagFixedIn, isEndTagPanicOf } from "./controller-crash.ts";
import type { TemplatedField } from "./field-table.ts";
import { STOPS_ALL } from "./generators/generator.ts";
import { hasParameter } from "./parameters.ts";
import type { Reconcile } from "./reconcile.ts";

/** One finding for all of a field's tags that lack a brace, since mending only the last would just hide the error. */
export function reportUnclosedTags(run: Reconcile, entry: TemplatedField, template: TemplateField): boolean {
  const { text, field } = template;
  const tags = brokenTags(text, (name) => entry.sets.some((set) => hasParameter(set, name)));
  const [first] = tags;
  if (!first) return false;
  const fatal = scanTags(text).endless !== undefined;
  const fixedIn = fatal ? endTagFixedIn(run.installation) : undefined;
  const explains = fatal ? crashOf(run, text, fixedIn !== undefined) : [];
  const effect =
    explains.length > 0 || fixedIn
      ? `The ApplicationSet controller${run.installation.version ? ` v${run.installation.version}` : ""} panics on it (Cannot find end tag="}}"), which stops every ApplicationSet`
      : fatal
        ? `${STOPS_ALL} (Cannot find end tag="}}")`
        : "The controller reports nothing, and leaves the text as it is";
  const written = tags.map((tag) => describe(tag, text));
  run.report({
    code: "template-syntax",
    field,
    span: first.span,
    subject: first.name || "tag",
    title: tags.length === 1 ? "a tag lacks a brace" : `${tags.length} tags lack a brace`,
    message: `${listed(written, 4)} in ${formatPath(field)} ${tags.length === 1 ? "lacks" : "each lack"} a brace. ${effect}`,
    stepper: { template, inputSet: 0 },
    blocks: fatal || decidesIdentity(entry.place),
    explains,
    fixes: [...mend(template, tags), ...upgrade(fixedIn)],
  });
  entry.spoil();
  return true;
}

function describe({ span }: BrokenTag, text: string): string {
  const line = text.includes("\n") ? ` (line ${lineAt(text, span.start)})` : "";
  return foreign(text.slice(span.start, span.end)) + line;
}

/** Without a log to compare, a version that is known to panic is evidence enough. */
function crashOf(run: Reconcile, text: string, panics: boolean): FaultQuery[] {
  const { controller } = run.installation;
  if (controller && panics && controllerLogs(run.world, controller).length === 0)
    return [{ on: controller.workload, codes: ["pod-crashloop"] }];
  return run.crashes((log) => isEndTagPanicOf(text, log));
}

function mend(template: TemplateField, tags: readonly BrokenTag[]): Proposal[] {
  const replacements = tags.flatMap(({ span, mended }) => (mended ? [{ span, text: mended }] : []));
  if (replacements.length < tags.length) return [{ title: "Close the tag with }}, or remove its braces" }];
  const title = tags.length === 1 ? "Add the missing brace" : `Add the missing brace to ${counted(tags.length, "tag")}`;
  return proposeReplacing(title, template, replacements).map((proposal) => ({ ...proposal, uncovers: true }));
}

function upgrade(release: string | undefined): Proposal[] {
  return release
    ? [{ title: `Upgrade Argo CD to v${release} or later, where one such tag no longer stops all the others` }]
    : [];
}
