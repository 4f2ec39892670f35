import { shownName } from "../../languages/envsubst/explain.ts";
import { renderEnvsubst, type Variables } from "../../languages/envsubst/index.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { type Link, objectLink, partLink } from "../../model/graph.ts";
import { groupBy } from "../../model/multimap.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { InputSet, TemplateField } from "../../model/template-field.ts";
import type { TraceError } from "../../model/trace.ts";
import { counted, listed } from "../../model/wording.ts";
import { valuesData } from "../kit/templating/json-data.ts";
import type { World } from "../world.ts";
import type { Strictness } from "./controller.ts";
import { isSecretField, type SubstitutedField, type VariableUse } from "./substitute.ts";
import { defineVariable, quoteThroughVariable, repairsFor } from "./substitution-fixes.ts";
import { POST_BUILD } from "./variables.ts";

function outcomeOf({ strict, assumed }: Strictness): string {
  if (!strict) return "Flux replaces it with nothing";
  return assumed ? "Flux 2.9 (assumed) fails the build, and older versions replace it with nothing" : "The build fails";
}

/** Judges the substitutions in the objects of one Kustomization. */
export class SubstitutionCheck {
  constructor(
    private readonly kustomization: Resource,
    private readonly variables: Variables,
    private readonly strictness: Strictness,
    private readonly world: World,
  ) {}

  reportFaults(uses: readonly VariableUse[]): void {
    const { world, variables } = this;
    if (uses.length > 0) world.offer(() => uses.map(({ object, site }) => this.templateOf(object, site)));
    for (const { object, site } of uses) {
      const { error, reads = [] } = site.trace;
      if (error?.limit) world.unverified(`substitution stopped at ${error.limit}`);
      else if (error && !error.missing) this.reportBadTag(object, site, error);
      else if (site.spoiled) this.reportSpoiled(object, site, site.spoiled);
      else if (variables.open && reads.some(({ path }) => !variables.values.has(String(path[0])))) {
        world.unverified(variables.open, { field: POST_BUILD });
      }
    }
    for (const [name, same] of groupBy(uses, ({ site }) => site.trace.error?.missing?.name)) {
      if (name !== undefined) this.reportUnset(name, same);
    }
  }

  private templateOf(resource: Resource, { field, text, isKey }: SubstitutedField): TemplateField {
    const { variables, strictness } = this;
    const data = valuesData(variables.values, { open: variables.open });
    const secret = isSecretField(resource, field) && !isKey;
    const run: InputSet["run"] = (edited, record) =>
      renderEnvsubst(edited, variables, { strict: strictness.strict, record, secret });
    const inputSets = [{ label: labelOf(this.kustomization), data, run }];
    return { resource, field, text, secret, language: "envsubst", readOnly: isKey, inputSets };
  }

  private chain(object: Resource, field: FieldPath, detail: string): Link[] {
    return [
      objectLink(object),
      partLink(object, "field", formatPath(field), { field, status: "broken", detail }),
      objectLink(this.kustomization, { status: "effect" }),
    ];
  }

  private reportBadTag(object: Resource, site: SubstitutedField, error: TraceError): void {
    const why = error.explanation ? `${error.explanation} (${error.message})` : error.message;
    this.world.report({
      code: error.stage === "parse" ? "template-syntax" : "template-eval",
      resource: object,
      field: site.field,
      span: site.isKey ? undefined : error.span,
      subject: error.message,
      title: "Flux cannot substitute a field",
      message: `${labelOf(this.kustomization)} fails on ${formatPath(site.field)} of ${labelOf(object)}: ${why}`,
      chain: this.chain(object, site.field, error.message),
      fixes: repairsFor([{ object, site }], this.variables),
      stepper: { template: this.templateOf(object, site), inputSet: 0 },
    });
  }

  /** One finding for each variable. When several objects use it, the Kustomization is what lacks something. */
  private reportUnset(name: string, uses: readonly VariableUse[]): void {
    const [first] = uses;
    if (!first) return;
    const { object, site } = first;
    const { kustomization, variables, strictness } = this;
    const template = this.templateOf(object, site);
    const shown = shownName(name, template.secret === true);
    const others = new Set(uses.map((use) => use.object.key)).size - 1;
    const place =
      others > 0
        ? { resource: kustomization, field: POST_BUILD }
        : { resource: object, field: site.field, span: site.isKey ? undefined : site.trace.error?.span };
    const users = `${formatPath(site.field)} of ${labelOf(object)}${others > 0 ? ` (and ${counted(others, "more object")})` : ""}`;
    this.world.report({
      code: "template-eval",
      severity: strictness.strict ? "error" : "warning",
      ...place,
      subject: shown === name ? name : "a variable",
      title: `the variable ${shown} is not set`,
      message: `${labelOf(kustomization)} does not set the variable ${shown}, which ${users} uses; it sets ${listed([...variables.values.keys()]) || "none"}. ${outcomeOf(strictness)}`,
      chain: this.chain(object, site.field, `${shown} is not set`),
      fixes: [...repairsFor(uses, variables), ...(shown === name ? [defineVariable(kustomization, name)] : [])],
      stepper: { template, inputSet: 0 },
    });
  }

  private reportSpoiled(object: Resource, site: SubstitutedField, result: string): void {
    const names = listed([...new Set(site.trace.reads?.map(({ path }) => String(path[0])))]);
    this.world.report({
      code: "template-output",
      resource: object,
      field: site.field,
      subject: names,
      title: "a variable's value spoils a field",
      message: `With ${names} filled in, ${formatPath(site.field)} of ${labelOf(object)} ${result}; kustomize drops the quotes around it before Flux substitutes`,
      chain: this.chain(object, site.field, result),
      fixes: [quoteThroughVariable(this.kustomization, { object, site })],
      stepper: { template: this.templateOf(object, site), inputSet: 0 },
    });
  }
}
