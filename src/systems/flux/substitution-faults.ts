import { renderEnvsubst, type Variables } from "../../languages/envsubst/index.ts";
import { hasPlaceholder } from "../../languages/envsubst/placeholder.ts";
import { holdsKeys } from "../../model/contents.ts";
import { dataOf, Shaped } from "../../model/data.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { type Link, objectLink, partLink } from "../../model/graph.ts";
import { at } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { TemplateField } from "../../model/template-field.ts";
import type { TraceError } from "../../model/trace.ts";
import { listed } from "../../model/wording.ts";
import type { World } from "../world.ts";
import type { Strictness } from "./controller.ts";
import { type Site, SUBSTITUTE } from "./substitute.ts";
import { POST_BUILD } from "./variables.ts";

/** Judges the substitutions in the objects of one Kustomization. */
export class SubstitutionJudge {
  constructor(
    private readonly kustomization: Resource,
    private readonly variables: Variables,
    private readonly strictness: Strictness,
    private readonly world: World,
  ) {}

  /** `object` is the object as it was built. */
  judge(object: Resource, sites: readonly Site[]): void {
    if (sites.length > 0) this.world.offer(() => sites.map((site) => this.templateOf(object, site)));
    for (const site of sites) {
      const { error, reads = [] } = site.trace;
      if (error?.limit) this.world.unverified(`substitution stopped at ${error.limit}`);
      else if (error) this.reportError(object, site, error);
      else if (site.spoiled) this.reportSpoiled(object, site, site.spoiled);
      else if (this.variables.open && reads.some(({ path }) => !this.variables.values.has(String(path[0])))) {
        this.world.unverified(this.variables.open, { field: POST_BUILD });
      }
    }
  }

  private templateOf(resource: Resource, { field, text, isKey }: Site): TemplateField {
    const { variables, strictness } = this;
    const data = new Shaped(Object.fromEntries([...variables.values].map(([name, value]) => [name, dataOf(value)])), {
      open: variables.open,
    });
    const secret = isKind(resource, SECRET) && field[0] !== "metadata";
    return {
      resource,
      field,
      text,
      secret,
      language: "envsubst",
      readOnly: isKey,
      inputSets: [
        {
          label: labelOf(this.kustomization),
          data,
          run: (edited, record) => renderEnvsubst(edited, variables, { strict: strictness.strict, record, secret }),
        },
      ],
    };
  }

  private chain(object: Resource, field: FieldPath, detail: string): Link[] {
    return [
      objectLink(object),
      partLink(object, "field", formatPath(field), { field, status: "broken", detail }),
      objectLink(this.kustomization, { status: "effect" }),
    ];
  }

  private reportError(object: Resource, site: Site, error: TraceError): void {
    const template = this.templateOf(object, site);
    const { strict, assumed } = this.strictness;
    const name = error.missing?.name;
    const where = `${formatPath(site.field)} of ${labelOf(object)}`;
    const defined = `it defines ${listed(error.missing?.available ?? []) || "none"}`;
    const outcome = !strict
      ? "Flux replaces it with nothing"
      : assumed
        ? "Flux 2.9 (assumed) fails the build, and older versions replace it with nothing"
        : "The build fails";
    const why = template.secret || !error.explanation ? error.message : `${error.explanation} (${error.message})`;
    this.world.report({
      code: error.stage === "parse" ? "template-syntax" : "template-eval",
      severity: name && !strict ? "warning" : "error",
      resource: object,
      field: site.field,
      span: site.isKey ? undefined : error.span,
      subject: name ?? error.message,
      mergeKey: name && `${this.kustomization.key} ${name}`,
      title: name ? `the variable ${name} is not set` : "Flux cannot substitute a field",
      message: name
        ? `${where} uses \${${name}}, which ${labelOf(this.kustomization)} does not set; ${defined}. ${outcome}`
        : `${labelOf(this.kustomization)} fails on ${where}: ${why}`,
      chain: this.chain(object, site.field, name ? `${name} is not set` : error.message),
      fixes: this.fixesFor(object, site, error),
      stepper: { template, inputSet: 0 },
    });
  }

  private fixesFor(resource: Resource, { field, isKey }: Site, { repairs = [], missing }: TraceError): Proposal[] {
    const edits = repairs.map(
      ({ title, span, text }): Proposal => ({
        title,
        edits: isKey ? [] : [{ op: "splice", resource, path: field, span, text }],
        uncovers: true,
      }),
    );
    const optOut: Proposal = {
      title: `Turn substitution off for ${labelOf(resource)}`,
      edits: [{ op: "set", resource, path: ["metadata", "annotations", SUBSTITUTE], value: "disabled" }],
      caveat: "No variable in this object is filled in after that.",
    };
    // Scripts and dashboards have placeholders of their own. A short field rarely does.
    const isEmbedded = holdsKeys(resource) || String(at(resource.body, ...field)).includes("\n");
    if (!missing) return isEmbedded ? [...edits, optOut] : edits;
    const define: Proposal = {
      title: `Set ${missing.name} in ${labelOf(this.kustomization)}`,
      edits: [
        {
          op: "set",
          resource: this.kustomization,
          path: [...POST_BUILD, "substitute", missing.name],
          value: "<VALUE>",
        },
      ],
      status: "needs-value",
    };
    return isEmbedded ? [...edits, optOut, define] : [...edits.slice(0, -1), define];
  }

  private reportSpoiled(object: Resource, site: Site, result: string): void {
    const names = listed([...new Set(site.trace.reads?.map(({ path }) => String(path[0])))]);
    const quote = [...POST_BUILD, "substitute", "quote"];
    const hasQuote = at(this.kustomization.body, ...quote) === '"';
    this.world.report({
      code: "template-output",
      resource: object,
      field: site.field,
      subject: names,
      title: "a variable's value spoils a field",
      message: `With ${names} filled in, ${formatPath(site.field)} of ${labelOf(object)} ${result}; kustomize drops the quotes around it before Flux substitutes`,
      chain: this.chain(object, site.field, result),
      fixes: [
        {
          title: "Put the quotes in through a variable",
          edits: [
            {
              op: "splice",
              resource: object,
              path: site.field,
              span: { start: 0, end: site.text.length },
              text: `\${quote}${site.text}\${quote}`,
            },
            ...(hasQuote ? [] : [{ op: "set", resource: this.kustomization, path: quote, value: '"' } as const]),
          ],
        },
      ],
      stepper: { template: this.templateOf(object, site), inputSet: 0 },
    });
  }
}

/** With no variable at all, nothing is substituted, and no server takes such a name. */
export function reportUnsubstituted(kustomization: Resource, object: Resource, world: World): void {
  const member = (["name", "namespace"] as const).find((each) => hasPlaceholder(object[each] ?? ""));
  if (!member) return;
  const text = object[member] ?? "";
  world.report({
    code: "template-eval",
    field: POST_BUILD,
    subject: "no variables",
    title: "it sets no variables",
    message: `${labelOf(kustomization)} sets no variables, so Flux substitutes nothing, and the API server refuses the ${member} ${foreign(text)} of a ${object.kind}`,
    chain: [
      objectLink(kustomization, { status: "broken", detail: "sets no variables", field: POST_BUILD }),
      objectLink(object, { status: "effect" }),
    ],
    fixes: [{ title: "Set the variable under spec.postBuild.substitute" }],
  });
}
