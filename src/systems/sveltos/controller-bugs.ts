import { yamlValueOf } from "../../languages/yaml/parse.ts";
import { formatPath, spanOfMatch } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { foreign } from "../../model/marks.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { textOf } from "../../model/value.ts";
import { type Action, actionAt, actionsIn, proposeReplacing, type SpanReplacement } from "../kit/templating/actions.ts";
import type { Fault, Reader, Rendered } from "../world.ts";
import { type Installed, installed } from "./controllers.ts";
import { ENDS_IN_QUOTE } from "./encodings.ts";
import { INSTANTIATE, TEMPLATE } from "./kinds.ts";
import type { Quirk, QuirkError, QuirkTrace } from "./render-passes.ts";

const STRING = /`[^`]*`|"(?:[^"\\\n]|\\.)*"|\s*\n\s*/g;
const CLASSES: Readonly<Record<string, string>> = { w: "[[:word:]]", d: "[[:digit:]]", s: "[[:space:]]", ".": "[.]" };

const named = (name: string, { version }: Installed): string =>
  version ? `${name} v${version}` : `the installed ${name}`;

/** A valid template that fails only because of how the installed controller renders it. */
export function quirkFault(reader: Reader, template: TemplateField, error: QuirkError, quirk: Quirk): Partial<Fault> {
  const action = template.secret ? undefined : actionAt(template.text, error.span.start);
  const where = `${action ? `${foreign(action.text)} in ` : ""}${formatPath(template.field)}`;
  const { how, fixes } = explainQuirk(reader, template, quirk);
  return {
    code: "controller-bug",
    subject: quirk,
    title: quirk === "twice" ? "the values are rendered twice" : `a valid template breaks as ${quirk.toUpperCase()}`,
    message: `${where} is valid, but ${how}, and fails with: ${error.message}`,
    fixes,
  };
}

/** A valid template that the installed controller renders without an error, but to another meaning. */
export function silentQuirkFault(
  reader: Reader,
  { template, traces }: Rendered,
  quirks: readonly Quirk[],
): Fault | undefined {
  const meaning = (text: string | undefined): string | undefined => JSON.stringify(yamlValueOf(text ?? ""));
  const inputSet = traces.findIndex((trace) => (trace as QuirkTrace).intended !== undefined);
  const trace: QuirkTrace | undefined = traces[inputSet];
  const [intended, actual] = [trace?.intended, trace?.output].map((value) =>
    trace ? meaning(textOf(value)) : undefined,
  );
  if (intended === undefined || intended === actual) return undefined;
  const indents = actionsIn(template.text).some(({ body }) => /indent\b/.test(body));
  const quirk = quirks.includes("json") ? "json" : indents ? "yaml" : "twice";
  // Text that is escaped twice over is the known way round the second rendering.
  if (quirk === "twice" && /\{\{\s*[`"]/.test(textOf(trace?.intended) ?? "")) return undefined;
  const { how, fixes } = explainQuirk(reader, template, quirk);
  return {
    code: "controller-bug",
    severity: actual === undefined ? "error" : "warning",
    resource: template.resource,
    field: template.field,
    subject: quirk,
    title: "the controller changes the result",
    message: `${formatPath(template.field)} is valid, but ${how}, which ${actual === undefined ? "makes the result invalid YAML" : "silently changes the result"}`,
    stepper: { template, inputSet },
    fixes,
  };
}

function explainQuirk(reader: Reader, template: TemplateField, quirk: Quirk): { how: string; fixes: Proposal[] } {
  const actions = actionsIn(template.text);
  if (quirk === "json") {
    const manager = installed(reader, "event-manager");
    const needsOnlyQuotes = actions.every(
      (action) => forJson(action) === backquoted(action) && !action.text.includes("\n"),
    );
    const title = needsOnlyQuotes
      ? "Use backquotes"
      : "Use backquotes, one line for each action, and no quote function";
    const rewritten = proposeReplacing(title, template, rewrite(actions, forJson));
    const moved = { title: `Move the values to a valuesFrom ConfigMap annotated ${INSTANTIATE}` };
    const how = `${named("event-manager", manager)} renders its JSON encoding, where " is \\" and a line break is \\n`;
    return { how, fixes: [...(rewritten.length > 0 ? rewritten : [moved]), upgrade(reader, manager)] };
  }
  const addons = named("addon-controller", installed(reader, "addon-controller"));
  if (quirk === "twice") {
    const fixes = [{ title: `Move that text to a valuesFrom ConfigMap without the annotation ${TEMPLATE}` }];
    return { how: `${addons} renders values twice, so one level of escaping does not protect the text`, fixes };
  }
  const trailing = [...template.text.matchAll(/(?<![ \t])[ \t]+$/gm)].map((spaces) => ({
    span: spanOfMatch(spaces),
    text: "",
  }));
  const deeper = ({ text }: Action): string =>
    text.replace(/\bnindent (\d+)/, (_, width: string) => `nindent ${Number(width) + 2}`);
  return {
    how: `${addons} renders its YAML encoding, which indents it by two spaces, folds a long line, and escapes every " once it holds a tab, an emoji or a space at a line's end`,
    fixes: [
      ...proposeReplacing("Remove the spaces at the ends of lines", template, trailing),
      ...proposeReplacing("Use backquotes", template, trailing.length > 0 ? [] : rewrite(actions, backquoted)),
      ...proposeReplacing("Indent by two more", template, rewrite(actions, deeper)),
      { title: `Move the values to a valuesFrom ConfigMap annotated ${TEMPLATE}` },
    ],
  };
}

function rewrite(actions: readonly Action[], change: (action: Action) => string): SpanReplacement[] {
  return actions.flatMap((action) =>
    change(action) === action.text ? [] : [{ span: action.span, text: change(action) }],
  );
}

function backquoted({ text }: Action): string {
  return text.replace(STRING, (token) => {
    if (token.startsWith("`")) return token;
    return token.startsWith('"') ? (/[\\`]/.test(token) ? token : `\`${token.slice(1, -1)}\``) : " ";
  });
}

function forJson(action: Action): string {
  const classes = (literal: string): string =>
    literal.includes("[") ? literal : literal.replace(/\\([wds.])/g, (whole, name: string) => CLASSES[name] ?? whole);
  const plain = backquoted(action);
  const text = /\bregex|Regex/.test(action.body) ? plain.replace(/`[^`]*`/g, classes) : plain;
  return ENDS_IN_QUOTE.test(action.body) ? `"${text.replace(/\s*\|\s*quote(\s*-?\}\})$/, "$1")}"` : text;
}

function upgrade(reader: Reader, { controller }: Installed): Proposal {
  const title = "Upgrade event-manager to v1.13.0 or later, which renders each field on its own";
  if (controller?.workload.origin.type !== "cluster") return { title };
  const image = controller.image.replace(/(?::[^:/@]*)?(?:@.*)?$/, ":v1.13.0");
  const { name, namespace } = controller.workload;
  const command = `${reader.kubectl(namespace)} set image ${shellQuote(`deployment/${name}`)} ${shellQuote(`${controller.container.name}=${image}`)}`;
  return {
    title,
    status: "advice",
    command,
    caveat: "Sveltos's controllers and CRDs are released together: upgrade them all, the way they were installed.",
  };
}
