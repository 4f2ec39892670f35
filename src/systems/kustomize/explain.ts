import { formatPath, type Span } from "../../model/field-path.ts";
import type { StepperStart } from "../../model/finding.ts";
import { type Link, objectLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { documentOf } from "../../model/origin.ts";
import { labelOf, qualifiedName, type Resource } from "../../model/resource.ts";
import type { Step, Trace } from "../../model/trace.ts";
import { known } from "../../model/value.ts";
import type { NameChange } from "../kit/kustomize/kustomized.ts";
import type { StaleReference } from "../kit/references/renamed-by-build.ts";

const WORDS: Readonly<Record<string, string>> = { hash: "the hash suffix", patch: "a patch or replacement" };

/** "`namespace` and `namePrefix` made this Secret a/b; kustomize does not rewrite this annotation" */
export function explanationOf(stale: StaleReference): string {
  const { changed, actual, missed } = stale;
  const causes = [...new Set(missed.map(({ by }) => WORDS[by] ?? `\`${by}\``))];
  const by = [causes.slice(0, -1).join(", "), causes.at(-1)].filter(Boolean).join(" and ");
  const made = isKind(changed.object, actual)
    ? `${by} made this ${actual.kind} ${qualifiedName(actual)}`
    : `${by} made its producer ${labelOf(changed.object)}, which writes ${labelOf(actual)}`;
  return `${made.replace(/^[a-z]/, (letter) => letter.toUpperCase())}; ${whyItStayed(stale)}`;
}

function whyItStayed({ need, referrer, changed, actual, apart }: StaleReference): string {
  const place = (namespace: string | undefined): string => (namespace ? `is in ${namespace}` : "has none");
  if (apart)
    return `kustomize rewrites references only within one namespace, but the ${changed.object.kind} ${place(actual.namespace)} and the ${referrer.object.kind} ${place(referrer.object.namespace)}`;
  if (!isKind(changed.object, actual))
    return `kustomize does not know which ${actual.kind} the ${changed.object.kind} writes`;
  return `kustomize does not rewrite this ${need.at.field.at(-2) === "annotations" ? "annotation" : "field"}`;
}

/** From the name as written, through each transformer, to the built object. */
export function chainOf({ changed: { object, trace }, actual }: StaleReference): Link[] {
  const links = trace.names.map(
    (change, index): Link => ({
      id: `${object.key}#name ${index}`,
      parent: object.key,
      kind: "note",
      label: index === 0 ? `${object.kind} ${qualifiedName(change)}` : settingOf(change, trace.names[index - 1]),
      detail: whereOf(change, object),
      status: "ok",
      resource: object,
    }),
  );
  const written = isKind(object, actual) ? [] : [objectLink(actual, { detail: "is what it writes" })];
  return [...links, objectLink(object, { detail: "is what gets applied" }), ...written];
}

/** Steps through the target's names, each beside the reference that stayed. */
export function stepperOf(stale: StaleReference): StepperStart {
  const { need, referrer, changed } = stale;
  const resource = referrer.object;
  const text = stringAt(resource.body, ...need.at.field) ?? qualifiedName(need.target);
  const run = (reference: string, record: boolean): Trace =>
    traceOf(stale, need.at.span ?? { start: 0, end: reference.length }, record);
  const inputSets = [{ label: `kustomize build ${changed.trace.request.path}`, run }];
  const secret = isKind(resource, SECRET) && need.at.field[0] !== "metadata";
  return {
    template: { resource, field: need.at.field, language: "kustomize", text, secret, readOnly: true, inputSets },
    inputSet: 0,
  };
}

function traceOf(stale: StaleReference, span: Span, record: boolean): Trace {
  const { need, changed, missed } = stale;
  const { names } = changed.trace;
  const asked = qualifiedName(need.target);
  const steps = names.map((change, index): Step => {
    const expression =
      index === 0
        ? `${changed.object.kind} as ${change.kustomization ? "generated" : "written"}`
        : settingOf(change, names[index - 1]);
    const note = [missed.includes(change) && `the reference stays ${asked}`, whereOf(change, changed.object)]
      .filter(Boolean)
      .join("; ");
    return { span, expression, value: known(qualifiedName(change)), note: note || undefined };
  });
  const message = `${labelOf(need.target)} is not in the build`;
  const last: Step = {
    span,
    expression: formatPath(need.at.field.slice(-1)).replace(/^\["|"\]$/g, ""),
    error: `${message}: ${whyItStayed(stale)}`,
  };
  return {
    steps: record ? [...steps, last] : [],
    error: { stage: "exec", message, span, explanation: explanationOf(stale) },
  };
}

function whereOf({ by, kustomization }: NameChange, object: Resource): string | undefined {
  const file = by === "source" ? documentOf(object.origin)?.file : kustomization;
  return file && `${by.endsWith("Generator") ? `from ${by} ` : ""}in ${file.path}`;
}

/** The line of the kustomization that made a change: "namePrefix: prod-". */
function settingOf({ by, name, namespace }: NameChange, before: NameChange | undefined): string {
  const length = before?.name.length ?? 0;
  if (by === "namespace") return `namespace: ${namespace ?? name}`;
  if (by === "namePrefix") return `namePrefix: ${name.slice(0, name.length - length)}`;
  if (by === "nameSuffix") return `nameSuffix: ${name.slice(length)}`;
  return by === "hash" ? `hash suffix ${name.slice(length)}` : (WORDS[by] ?? by);
}
