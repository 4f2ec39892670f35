import { type Data, entriesOf, Hidden } from "../../model/data.ts";
import { formatPath } from "../../model/field-path.ts";
import { itemsAt, type JsonObject, stringAt, stringsAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { TemplateField } from "../../model/template-field.ts";
import type { Step } from "../../model/trace.ts";
import { listed } from "../../model/wording.ts";
import { type Action, actionsIn, proposeReplacing } from "../kit/templating/actions.ts";
import { isCommentedOut } from "../kit/templating/misprinted-values.ts";
import { HELM_VALUES, type YamlReader } from "../kit/templating/yaml-output.ts";
import type { Fault } from "../world.ts";
import { fieldAt } from "./object-data.ts";
import type { RenderContext } from "./rollout.ts";

// Reads of `templateResourceRefs` objects that raise no error, and still deploy the wrong text.

const PRINTED_CALL = /^(copy|getField|setField|removeField)\s+["`]([^"`]*)["`](?:\s+["`]([^"`]*)["`])?/;
const FALLBACK = /\b(?:default|coalesce|empty|ternary)\b/;
const RESOURCE = String.raw`\((?:getResource|index \.MgmtResources) +["\x60]([^"\x60]*)["\x60]\)\.data`;
const SECRET_VALUE = new RegExp(
  String.raw`^(?:${RESOURCE}\.\w+|index +${RESOURCE} +\S+|getField +["\x60]([^"\x60]*)["\x60] +["\x60]data\.\S+)(?: *\| *s?quote)?$`,
);
const PLAIN_CREDENTIAL = /(?:password|token|secret|username|apikey)["']?: *["']?$/i;

type ReadFault = Pick<Fault, "code" | "severity" | "subject" | "title" | "fixes"> & { readonly effect: string };

interface TemplateReading {
  readonly owner: Resource;
  readonly template: TemplateField;
  readonly reader: YamlReader | undefined;
}

export function resourceReadFaults(reading: TemplateReading, contexts: readonly RenderContext[]): Fault[] {
  const { template } = reading;
  return actionsIn(template.text).flatMap((action): Fault[] => {
    if (isCommentedOut(action, template.text)) return [];
    for (const [inputSet, context] of contexts.entries()) {
      const misread = emptyCall(reading, action, context) ?? staysBase64(reading, action);
      if (!misread || !runs(action, template, inputSet)) continue;
      const { effect, ...fault } = misread;
      const { resource, field, secret } = template;
      const message = `${secret ? "An action" : foreign(action.text)} in ${formatPath(field)} ${effect}`;
      return [{ ...fault, resource, field, span: action.span, message, stepper: { template, inputSet } }];
    }
    return [];
  });
}

/** Whether the template renders, and no condition skips the action. */
function runs({ span }: Action, template: TemplateField, inputSet: number): boolean {
  const trace = template.inputSets[inputSet]?.run(template.text, true);
  const isInside = (step: Step): boolean => !step.source && span.start <= step.span.start && step.span.end <= span.end;
  return trace?.output !== undefined && trace.steps.some(isInside);
}

function emptyCall(
  { owner, template }: TemplateReading,
  action: Action,
  { resources }: RenderContext,
): ReadFault | undefined {
  const [, call, identifier, path] = PRINTED_CALL.exec(action.body) ?? [];
  if (identifier === undefined || FALLBACK.test(action.body)) return undefined;
  const respell = (wrong: string, meant: string | undefined): Fault["fixes"] => {
    const text = action.text.replace(/(["`])(.*?)\1/g, (whole, mark: string, inner: string) =>
      inner === wrong ? mark + meant + mark : whole,
    );
    return meant === undefined ? [] : proposeReplacing(`Use ${meant}`, template, [{ span: action.span, text }]);
  };
  const declared = identifiersOf(owner);
  if (!declared.includes(identifier)) {
    return {
      code: "template-eval",
      subject: template.secret ? "identifier" : identifier,
      title: `${call} finds nothing`,
      effect: `prints nothing, with no error: ${offeredBy(owner)}`,
      fixes: respell(identifier, didYouMean(identifier, declared)),
    };
  }
  const object = resources.get(identifier);
  if (call !== "getField" || !path || object === undefined || fieldAt(object, path) !== undefined) return undefined;
  const parent = path.slice(0, path.lastIndexOf(".") + 1);
  const keys = keysOf(parent ? fieldAt(object, parent.slice(0, -1)) : object);
  const meant = didYouMean(path.slice(parent.length), keys);
  const watched = stringsAt(referenceOf(owner, identifier), "watchFields");
  const isDropped = watched.length > 0 && !watched.some((kept) => isOnPath(path, kept));
  // getField is also the way to read what may be absent, such as a label.
  if (meant === undefined && parent !== "data." && !isDropped) return undefined;
  const why = isDropped
    ? `watchFields keeps only ${foreign(listed(watched))}`
    : `the object has no such field${keys.length > 0 ? `; there is ${foreign(listed(keys))}` : ""}`;
  return {
    code: "template-eval",
    severity: "warning",
    subject: template.secret ? "getField" : path,
    title: "getField finds nothing",
    effect: `prints nothing, with no error: ${why}`,
    fixes: respell(path, meant && parent + meant),
  };
}

/** Whether one dotted path is the other, or lies inside it. */
export function isOnPath(one: string, other: string): boolean {
  return `${one}.`.startsWith(`${other}.`) || other.startsWith(`${one}.`);
}

function keysOf(data: Data | undefined): string[] {
  return Object.keys(entriesOf(data instanceof Hidden ? data.value : data) ?? {});
}

function staysBase64({ owner, template, reader }: TemplateReading, action: Action): ReadFault | undefined {
  const identifier = SECRET_VALUE.exec(action.body)?.slice(1).find(Boolean);
  if (identifier === undefined || stringAt(referenceOf(owner, identifier), "resource", "kind") !== "Secret")
    return undefined;
  const lines = template.text.slice(0, action.span.start).split("\n");
  const line = lines.pop() ?? "";
  const parent = lines.findLast((above) => above.trim() !== "" && above.search(/\S/) < line.search(/\S/))?.trim() ?? "";
  // Elsewhere the reader may well want base64: a Secret's data, a caBundle, a kubeconfig.
  const wantsText = reader === HELM_VALUES ? !/data|b(?:ase)?64/i.test(parent) : parent === "stringData:";
  if (!wantsText || !PLAIN_CREDENTIAL.test(line) || /b(?:ase)?64/i.test(line)) return undefined;
  const decoded = action.body.replace(/ *\| *s?quote$|$/, (quoting) => ` | b64dec${quoting}`);
  const text = action.text.replace(action.body, () => decoded);
  return {
    code: "template-output",
    severity: "warning",
    subject: "base64",
    title: "a Secret's value stays base64",
    effect: "prints base64 text, not the value: a Secret's data is never decoded",
    fixes: proposeReplacing("Decode it with b64dec", template, [{ span: action.span, text }]),
  };
}

function referenceOf(owner: Resource, identifier: string): JsonObject | undefined {
  return itemsAt(owner.body, "spec", "templateResourceRefs").findLast(({ item }) => item.identifier === identifier)
    ?.item;
}

export function identifiersOf(owner: Resource): string[] {
  return itemsAt(owner.body, "spec", "templateResourceRefs").map(({ item }) => stringAt(item, "identifier") ?? "");
}

export function offeredBy(owner: Resource): string {
  const declared = identifiersOf(owner);
  return `templateResourceRefs of ${labelOf(owner)} has ${declared.length > 0 ? `only ${listed(declared)}` : "no such identifier"}`;
}
