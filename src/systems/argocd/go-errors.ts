import { entriesOf } from "../../model/data.ts";
import { formatPath } from "../../model/field-path.ts";
import { foreign, unmarked } from "../../model/marks.ts";
import type { TemplateField } from "../../model/template-field.ts";
import type { TraceError } from "../../model/trace.ts";
import {
  type Action,
  actionAt,
  actionsIn,
  isForOtherEngine,
  proposePassingThrough,
  proposeRepairs,
  proposeReplacing,
} from "../kit/templating/actions.ts";
import type { Fault } from "../world.ts";
import { takesNoBraces } from "./application-fields.ts";
import { STOPS_ALL } from "./generators/generator.ts";
import { hasParameter, type ParameterSet } from "./parameters.ts";
import type { Reconcile } from "./reconcile.ts";
import { FUNCTION_SINCE } from "./template-engine.ts";

const FLAT_NAME = /^[A-Za-z_][\w./-]*(?:\[\d+\])?$/;
const KEYWORDS = new Set(["end", "else", "break", "continue", "nil", "true", "false"]);

/** What Argo CD adds to the interpreter's own account of an error, if anything. */
export function amendGoError(
  run: Reconcile,
  template: TemplateField,
  set: ParameterSet,
  error: TraceError,
): Partial<Fault> | undefined {
  const action = actionAt(template.text, error.span.start);
  if (!action) return undefined;
  const where = `${foreign(action.text)} in ${formatPath(template.field)}`;
  const said = `${STOPS_ALL} (${error.message})`;
  if (isForOtherEngine(action, template.text)) {
    return {
      title: "an expression for another engine",
      message: `${where} is meant for Helm or the application, but under goTemplate the controller runs it first. ${said}`,
      fixes: proposePassingThrough(template),
    };
  }
  if (goForm(action.body, set)) {
    const replacements = actionsIn(template.text).flatMap(({ span, body }) => {
      const form = goForm(body, set);
      return form ? [{ span, text: `{{ ${form} }}` }] : [];
    });
    return {
      // One mistake in many fields merges only under one code, though `values.k` parses where `name` does not.
      ...(hasUnparsableTag(run, set) && { code: "template-syntax" }),
      title: "a tag lacks its dot under goTemplate",
      message: `${where} is written for the default mode; under goTemplate it is {{ ${goForm(action.body, set)} }}. ${said}`,
      fixes: proposeReplacing("Write the tags as Go templates", template, replacements).map((fix) => ({
        ...fix,
        uncovers: true,
      })),
      mergeKey: `fasttemplate tags in ${run.appSet.id}`,
    };
  }
  const variable = /undefined variable "(\$\w+)"/.exec(unmarked(error.message))?.[1];
  const declaration = variable && new RegExp(`\\${variable}\\s*:=`);
  const declaring =
    declaration && [...run.fields.all()].find(({ text }) => text !== template.text && declaration.test(text));
  if (declaring) {
    return {
      title: "a variable comes from another field",
      message: `${where} uses a variable of ${formatPath(declaring.field)}, but each string is a template of its own. ${said}`,
      fixes: [{ title: `Declare ${foreign(variable)} again in this field` }],
    };
  }
  const name = /function "(\w+)" not defined/.exec(unmarked(error.message))?.[1] ?? "";
  const since = FUNCTION_SINCE.get(name);
  if (!since)
    return takesNoBraces(run.fields.find(template.field)?.place) ? withoutEscaping(template, error) : undefined;
  return {
    message: `${where} calls ${name}, which Argo CD v${run.installation.version} does not have yet. ${said}`,
    fixes: [{ title: `Upgrade Argo CD to v${since} or later` }],
  };
}

function hasUnparsableTag({ engine, fields }: Reconcile, set: ParameterSet): boolean {
  const functions = engine.functions?.() ?? [];
  const fails = ({ body }: Action): boolean =>
    goForm(body, set) !== undefined && !functions.includes(body.replace(/\..*/s, ""));
  return [...fields.all()].some(({ text }) => actionsIn(text).some(fails));
}

/** Drops the fix that escapes the action. No other engine reads a name or an address, so it would only move the fault. */
function withoutEscaping(template: TemplateField, { repairs = [] }: TraceError): Partial<Fault> | undefined {
  const useful = repairs.filter(({ text }) => !/^\{\{[`"]\{\{/.test(text));
  if (useful.length === repairs.length) return undefined;
  return { fixes: proposeRepairs(template, useful) };
}

/** A generator's `values` that a matrix rendered before its own parameters were there. */
export function tooEarlyFault(run: Reconcile, template: TemplateField, set: ParameterSet): Partial<Fault> | undefined {
  const later = set.tooEarlyFor && run.engine.inputSet(set.tooEarlyFor).run(template.text, false).output;
  if (!later || (later.state === "known" && later.text.includes("<no value>"))) return undefined;
  return {
    code: "controller-bug",
    title: "values are rendered too early",
    message: `${formatPath(template.field)} is valid, but Argo CD v${run.installation.version} renders the values of a matrix's second child with the first child's parameters only`,
    fixes: [{ title: "Make this generator the matrix's first child, or upgrade Argo CD to v3.4.0 or later" }],
  };
}

/** The Go spelling of a flat parameter name, if the set has such a parameter. */
function goForm(written: string, set: ParameterSet): string | undefined {
  // A dot alone does not convert path[0]: the segments have moved.
  const name = entriesOf(set.values.path)?.segments ? written.replace(/^\.(?=path\[)/, "") : written;
  if (!FLAT_NAME.test(name) || KEYWORDS.has(name)) return undefined;
  const [, head = "", segment] = /^(.*?)(?:\[(\d+)\])?$/.exec(name) ?? [];
  const [, map, key] = /^(metadata\.(?:labels|annotations)|values)\.(.+)$/.exec(head) ?? [];
  const [root = ""] = head.split(".");
  if (!hasParameter(set, root) && !(set.open !== undefined && head.includes("."))) return undefined;
  if (segment !== undefined) return `index .${head}.segments ${segment}`;
  if (key !== undefined && !/^\w+$/.test(key)) return `index .${map} "${key}"`;
  if (/[-/]/.test(head)) return `index . "${head}"`;
  return head === "path" && entriesOf(set.values.path) ? ".path.path" : `.${head}`;
}
