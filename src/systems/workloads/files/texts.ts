import { posix } from "node:path";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { argumentSource, type ContainerView, type PodView, volumeFileOf } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { RenderedTemplate } from "../../../containers/templates.ts";
import type { Script, Site } from "../../../languages/shell/file-tree.ts";
import { type Blame, traceOf } from "../../../languages/shell/index.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { type Link, partLink } from "../../../model/graph.ts";
import { stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";

/** The object and field in which a script or template is written. */
export interface Home {
  readonly resource: Resource;
  readonly field: FieldPath;
  /** The field holds this very text, and no secret, so a span of the text is a span of the field. */
  readonly isEditable: boolean;
}

type Text = Pick<Script, "source" | "text" | "secret">;
type Pod = { readonly workload: Resource; readonly pod: PodView };

export function homeOf({ workload, pod }: Pod, { source, text, secret }: Text): Home | undefined {
  const home = (resource: Resource, field: FieldPath): Home => ({
    resource,
    field,
    isEditable: !secret && stringAt(resource.body, ...field) === text,
  });
  const file = volumeFileOf(pod, source);
  if (file?.stored && file.key) return home(file.stored, fieldOfKey(file.stored, file.key.key));
  for (const { container, args } of pod.containers) {
    const argument = args.find((_, index) => argumentSource(container, index) === source);
    if (argument) return home(workload, argument.field);
  }
  return undefined;
}

export function spliceIn(context: Pod, text: Text, span: Span, replacement: string): Edit | undefined {
  const home = homeOf(context, text);
  return home?.isEditable
    ? { resource: home.resource, op: "splice", path: home.field, span, text: replacement }
    : undefined;
}

/** A script for the stepper. `blame` marks the step at which it should open. */
export function scriptField(
  context: Pod,
  view: ContainerView,
  script: Script,
  blame?: Blame,
): TemplateField | undefined {
  const home = homeOf(context, script);
  const { source, text, secret } = script;
  if (!home || source === undefined) return undefined;
  const index = context.pod.containers.indexOf(view);
  const run = (edited: string, record: boolean): ReturnType<typeof traceOf> => {
    const isSame = edited === text;
    const result = isSame ? view.run : context.pod.withScripts(new Map([[source, edited]])).containers[index]?.run;
    return result ? traceOf(result, source, record, isSame ? blame : undefined) : { steps: [] };
  };
  const inputSets = [{ label: labelFor(context, view), run }];
  return {
    resource: home.resource,
    field: home.field,
    language: "shell",
    text,
    secret,
    readOnly: !home.isEditable,
    inputSets,
  };
}

export function templateField(
  context: Pod,
  view: ContainerView,
  template: RenderedTemplate,
): TemplateField | undefined {
  const home = homeOf(context, template);
  const { language, text, secret, render } = template;
  const inputSets = [{ label: labelFor(context, view), run: render }];
  return (
    home && {
      resource: home.resource,
      field: home.field,
      language,
      text,
      secret,
      readOnly: !home.isEditable,
      inputSets,
    }
  );
}

function labelFor({ workload }: Pod, { container }: ContainerView): string {
  return `${workload.kind} ${workload.name}, ${containerLabel(container)}`;
}

/** "gitlab.yml.erb:19" */
function lineLabel(name: string, text: string, { start }: Span): string {
  return `${name.startsWith("/") ? posix.basename(name) : name}:${text.slice(0, start).split("\n").length}`;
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

export function siteLink(context: Pod, site: Site, status: Link["status"], detail: string = siteText(site)): Link {
  return textLink(context, site.script, siteLabel(site), status, detail);
}

/** The line or setting that reads a path. */
export function readerLinks(context: Pod, read: Read): Link[] {
  if (read.by === "script")
    return read.access.site.script.text === "" ? [] : [siteLink(context, read.access.site, "effect")];
  if (read.by !== "template") return [];
  const { template } = read;
  return [
    textLink(context, template, lineLabel(template.path, template.text, read.read.span), "effect", read.read.call),
  ];
}

/** Who reads a path, as the subject of a sentence. */
export function readerName({ container }: ContainerView, read: Read): string {
  const own = containerLabel(container);
  if (read.by === "template") return `${lineLabel(read.template.path, read.template.text, read.read.span)} in ${own}`;
  if (read.by === "script")
    return read.access.site.script.text === "" ? own : `${siteLabel(read.access.site)} in ${own}`;
  return read.by === "setting" ? `${own} (${read.label})` : own;
}

function textLink(context: Pod, text: Text, label: string, status: Link["status"], detail: string): Link {
  const home = homeOf(context, text);
  return partLink(home?.resource ?? context.workload, "script", label, { status, detail, field: home?.field });
}
