import { getOrAdd } from "../model/collections.ts";
import { formatPath } from "../model/field-path.ts";
import { isWorkload } from "../model/kinds.ts";
import { append } from "../model/multimap.ts";
import { sourceOf } from "../model/object-source.ts";
import type { Resource } from "../model/resource.ts";
import type { TemplateField } from "../model/template-field.ts";
import { emptyOnBug } from "./catch-bugs.ts";
import type { Description } from "./description.ts";
import { editableSpot } from "./findings/identity.ts";

const keysOf = (object: Resource): Set<string> => new Set([object.key, editableSpot(object, undefined).resource.key]);

/** The templated fields of each object: those that it runs, and those that it holds for others to run. */
export class TemplateIndex {
  private readonly declared: Map<Description, readonly TemplateField[]> = new Map();
  private readonly results: Map<string, readonly TemplateField[]> = new Map();
  private runners: Map<string, Description[]> | undefined;

  constructor(private readonly descriptions: readonly Description[]) {}

  of(object: Resource): readonly TemplateField[] {
    const { key, origin } = object;
    this.runners ??= this.findRunners();
    const relevant = (description: Description): readonly TemplateField[] =>
      this.templatesOf(description).filter(
        ({ resource }) => keysOf(description.object).has(key) || keysOf(resource).has(key),
      );
    const runners = this.runners.get(key) ?? [];
    const templates = getOrAdd(this.results, key, () => mergeInputSets(runners.flatMap(relevant)));
    const built = emptyOnBug(() => sourceOf(origin)?.templates?.(object) ?? []);
    return built.length > 0 ? [...templates, ...built] : templates;
  }

  /** By object key, the descriptions that may declare a template of that object. */
  private findRunners(): Map<string, Description[]> {
    const runners = new Map<string, Description[]>();
    for (const description of this.descriptions) {
      const { object, edges, templates } = description;
      if (templates.length === 0) continue;
      // Workloads are many, and following their scripts is costly, so go by what they use.
      const held = isWorkload(object)
        ? edges.flatMap(({ resolution }) => resolution.object?.key ?? [])
        : this.templatesOf(description).flatMap(({ resource }) => [...keysOf(resource)]);
      for (const key of new Set([...keysOf(object), ...held])) append(runners, key, description);
    }
    return runners;
  }

  private templatesOf(description: Description): readonly TemplateField[] {
    return getOrAdd(this.declared, description, () => description.templates.flatMap((declare) => emptyOnBug(declare)));
  }
}

/** A field that several objects run is one template with all their input sets. */
function mergeInputSets(templates: readonly TemplateField[]): TemplateField[] {
  const byField = new Map<string, TemplateField>();
  for (const template of templates) {
    const key = `${template.resource.id} ${formatPath(template.field)} ${template.language} ${template.text}`;
    const first = byField.get(key);
    byField.set(
      key,
      first ? { ...first, inputSets: [...new Set([...first.inputSets, ...template.inputSets])] } : template,
    );
  }
  return [...byField.values()];
}
