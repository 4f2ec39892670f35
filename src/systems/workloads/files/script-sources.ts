import { posix } from "node:path";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { argumentSource, type ContainerView, type PodView, volumeFileOf } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { Script, Site } from "../../../languages/shell/file-tree.ts";
import { type Blame, traceOf } from "../../../languages/shell/index.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { type Link, type LinkExtras, partLink } from "../../../model/graph.ts";
import { stringAt } from "../../../model/json.ts";
import { lineAt } from "../../../model/lines.ts";
import { foreign } from "../../../model/marks.ts";
import type { Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";

/** The object and field in which a script or template is written. */
interface ScriptSource {
  readonly resource: Resource;
  readonly field: FieldPath;
  /** The field holds this very text, and no secret, so a span of the text is a span of the field. */
  readonly isEditable: boolean;
}

export type ScriptText = Pick<Script, "source" | "text" | "secret">;
type Renderable = ScriptText & Pick<TemplateField, "language"> & { render(text: string, record: boolean): Trace };
type PodOfWorkload = { readonly workload: Resource; readonly pod: PodView };

function sourceOf({ workload, pod }: PodOfWorkload, { source, text, secret }: ScriptText): ScriptSource | undefined {
  const written = (resource: Resource, field: FieldPath): ScriptSource => ({
    resource,
    field,
    isEditable: !secret && stringAt(resource.body, ...field) === text,
  });
  const file = volumeFileOf(pod, source);
  if (file?.stored && file.key) return written(file.stored, fieldOfKey(file.stored, file.key.key));
  for (const { container, args } of pod.containers) {
    const argument = args.find((_, index) => argumentSource(container, index) === source);
    if (argument) return written(workload, argument.field);
  }
  return undefined;
}

export function spliceIn(context: PodOfWorkload, text: ScriptText, span: Span, replacement: string): Edit | undefined {
  const written = sourceOf(context, text);
  return written?.isEditable
    ? { resource: written.resource, op: "splice", path: written.field, span, text: replacement }
    : undefined;
}

/** A script for the stepper. `blame` marks the step at which it should open. */
export function scriptField(
  context: PodOfWorkload,
  view: ContainerView,
  script: Script,
  blame?: Blame,
): TemplateField | undefined {
  const { source, text } = script;
  if (source === undefined) return undefined;
  const index = context.pod.containers.indexOf(view);
  const render = (edited: string, record: boolean): Trace => {
    const isSame = edited === text;
    const result = isSame ? view.run : context.pod.withScripts(new Map([[source, edited]])).containers[index]?.run;
    return result ? traceOf(result, source, record, isSame ? blame : undefined) : { steps: [] };
  };
  return templateField(context, view, { ...script, language: "shell", render });
}

export function templateField(
  context: PodOfWorkload,
  view: ContainerView,
  template: Renderable,
): TemplateField | undefined {
  const written = sourceOf(context, template);
  if (!written) return undefined;
  const { resource, field, isEditable } = written;
  const { language, text, secret, render } = template;
  const label = `${context.workload.kind} ${context.workload.name}, ${containerLabel(view.container)}`;
  return { resource, field, language, text, secret, readOnly: !isEditable, inputSets: [{ label, run: render }] };
}

/** "gitlab.yml.erb:19" */
function lineLabel(name: string, text: string, { start }: Span): string {
  return `${name.startsWith("/") ? posix.basename(name) : name}:${lineAt(text, start)}`;
}

export function siteLabel({ script, span }: Site): string {
  return script.text === "" ? "its command" : lineLabel(script.label, script.text, span);
}

/** The command as written, on one line. */
export function siteText({ script, span }: Site): string {
  return script.secret
    ? "a command of a secret script"
    : foreign(script.text.slice(span.start, span.end).split("\n", 1)[0] ?? "");
}

export function siteLink(context: PodOfWorkload, site: Site, status: Link["status"]): Link {
  return textLink(context, site.script, siteLabel(site), { status, detail: siteText(site) });
}

/** The line or setting that reads a path. */
export function readerLinks(context: PodOfWorkload, read: Read): Link[] {
  if (read.by === "script")
    return read.access.site.script.text === "" ? [] : [siteLink(context, read.access.site, "effect")];
  if (read.by !== "template") return [];
  const label = lineLabel(read.template.path, read.template.text, read.read.span);
  return [textLink(context, read.template, label, { status: "effect", detail: read.read.call })];
}

/** Who reads a path, as the subject of a sentence. */
export function readerName({ container }: ContainerView, read: Read): string {
  const own = containerLabel(container);
  if (read.by === "template") return `${lineLabel(read.template.path, read.template.text, read.read.span)} in ${own}`;
  if (read.by === "script")
    return read.access.site.script.text === "" ? own : `${siteLabel(read.access.site)} in ${own}`;
  return read.by === "setting" ? `${own} (${read.label})` : own;
}

function textLink(context: PodOfWorkload, text: ScriptText, label: string, extras: LinkExtras): Link {
  const { resource = context.workload, field } = sourceOf(context, text) ?? {};
  return partLink(context.workload, "script", label, { ...extras, resource, field });
}
