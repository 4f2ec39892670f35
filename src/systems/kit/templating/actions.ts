import { escapeGoAction } from "../../../languages/gotemplate/index.ts";
import type { Span } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Repair } from "../../../model/trace.ts";

/** One `{{ … }}` of a Go template. It is found by its braces alone, so the template need not parse. */
export interface Action {
  readonly span: Span;
  readonly text: string;
  /** Without the braces, trim marks and padding. */
  readonly body: string;
}

export interface SpanReplacement {
  readonly span: Span;
  readonly text: string;
}

const STRING_OR_END = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|\}\}/g;

export function actionsIn(text: string): Action[] {
  const actions: Action[] = [];
  for (let start = text.indexOf("{{"); start >= 0; start = text.indexOf("{{", STRING_OR_END.lastIndex)) {
    STRING_OR_END.lastIndex = start + 2;
    let token = STRING_OR_END.exec(text);
    while (token && token[0] !== "}}") token = STRING_OR_END.exec(text);
    if (!token) break;
    const whole = text.slice(start, STRING_OR_END.lastIndex);
    const body = whole.slice(2, -2).replace(/^-\s|\s-$/g, "");
    actions.push({ span: { start, end: start + whole.length }, text: whole, body: body.trim() });
  }
  return actions;
}

export function actionAt(text: string, offset: number): Action | undefined {
  return actionsIn(text).find(({ span }) => span.start <= offset && offset < span.end);
}

/** No proposal where there is nothing to replace, or where the text is no plain copy of its field. */
export function proposeReplacing(
  title: string,
  template: TemplateField,
  parts: readonly SpanReplacement[],
): Proposal[] {
  if (parts.length === 0 || template.readOnly || template.secret) return [];
  const { resource, field: path } = template;
  return [{ title, edits: parts.map(({ span, text }) => ({ resource, op: "splice", path, span, text })) }];
}

const OTHER_ENGINE =
  /(?<![\w)])\.(?:Values|Release|Chart|Capabilities|Files|Template|CommonLabels|CommonAnnotations|GroupLabels)\b|\$(?:labels|value|externalLabels)\b|(?:^|[(|]\s*)(?:include|tpl|required|lookup|template)\s/;
const BLOCK = /^(?:if|else|end|range|with|define|block)\b/;

/** Whether an action is meant for Helm, Prometheus or Alertmanager. */
export function isForOtherEngine({ body }: Action, text: string): boolean {
  const match = OTHER_ENGINE.exec(body.replace(/"[^"]*"|`[^`]*`/g, '""'))?.[0];
  if (match === undefined) return false;
  if (match.startsWith("$")) return !new RegExp(`\\${match}\\s*(?::=|,)`).test(text);
  return !(match.includes("template") && /\{\{-?\s*define\s/.test(text));
}

/** The actions written so that they come out as they are. */
export function escaped(actions: readonly Action[]): SpanReplacement[] {
  return actions
    .filter(({ body }) => !BLOCK.test(body))
    .map(({ span, text }) => ({ span, text: escapeGoAction(text) }));
}

export function proposePassingThrough(template: TemplateField): Proposal[] {
  const others = actionsIn(template.text).filter((action) => isForOtherEngine(action, template.text));
  return proposeReplacing("Pass the other engine's expressions through as text", template, escaped(others));
}

export function proposeRepairs(template: TemplateField, repairs: readonly Repair[] = []): Proposal[] {
  return repairs.flatMap((repair) => proposeReplacing(repair.title, template, [repair]));
}
