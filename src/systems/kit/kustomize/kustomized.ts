import { yamlValueOf } from "../../../languages/yaml/parse.ts";
import { getOrAdd } from "../../../model/collections.ts";
import { type FieldPath, pathBeforeList, type Span } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit, TextEdit } from "../../../model/fix.ts";
import { at, itemsAt, type Json, stringLeaves } from "../../../model/json.ts";
import {
  type ObjectSource,
  type Provenance,
  type Removal,
  type SecretField,
  sourceOf,
  type Written,
} from "../../../model/object-source.ts";
import { documentOf, type SourceDocument, type SourceFile } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import { writtenPath } from "../../../model/written-path.ts";
import { type Patch, placeInPatch } from "./patch.ts";
import { editInPatch, type Patched, type PatchedField, patchBehind } from "./patched-fields.ts";
import { removalsFrom } from "./removed-fields.ts";
import { editReplaced, placeOfReplaced, type Replacement, replacementBehind } from "./replaced-fields.ts";

const SECRET_PATCH = /^\s*(?:kind: Secret$|stringData:|(?:- )?path: \/(?:stringData|data)\b)/m;

/** What kustomize did to one object. */
export interface BuildTrace extends Patched {
  readonly request: BuildRequest;
  /** The kustomization files that the object passed through, innermost first. */
  readonly kustomizations: readonly SourceFile[];
  /** Its name at the start, and after each transformer that changed it. The last entry is the built name. */
  readonly names: readonly NameChange[];
  /** For an object of `helmCharts`: its chart, which answers in place of a manifest. */
  readonly rendered?: ObjectSource | undefined;
  /** The replacements that may write into it, innermost first. Few objects are ever asked. */
  readonly replacements?: () => readonly Replacement[];
}

export interface NameChange {
  /** `source`, `secretGenerator`, `namespace`, `namePrefix`, `nameSuffix`, `hash`… */
  readonly by: string;
  readonly kustomization?: SourceFile;
  readonly namespace?: string;
  readonly name: string;
}

/** An object that kustomize built. A field was written in the last patch or replacement that set it, else in the manifest. */
export class Kustomized implements ObjectSource {
  private removed: readonly Removal[] | undefined;

  constructor(
    readonly trace: BuildTrace,
    readonly document: SourceDocument | undefined,
  ) {}

  get build(): BuildRequest {
    return this.trace.request;
  }

  locate(object: Resource, field: FieldPath, span?: Span): Written | undefined {
    const { document, trace } = this;
    const writer = this.writerOf(object, field);
    if (writer && "entry" in writer) return placeOfReplaced(writer, at(object.body, ...field), span);
    const patched = writer && placeInPatch(writer.patch, writer.path, span);
    if (!patched && trace.rendered) return trace.rendered.locate(object, this.renderedPath(object, field), span);
    if (patched || !document) return patched ?? generatorOf(trace);
    const prefixes = field.map((_, cut) => writtenPath(field.slice(0, field.length - cut), object.body, trace.source));
    return { document, field: prefixes.find(Boolean) ?? [], span: prefixes[0] && span };
  }

  edit(object: Resource, change: Change): DocumentEdit | Edit | TextEdit | undefined {
    const { document } = this;
    const { path } = change;
    const cut = path.findIndex((_, index) => at(object.body, ...path.slice(0, index + 1)) === undefined);
    const field = path.slice(0, change.op === "insert" && cut < 0 ? -1 : cut < 0 ? undefined : cut);
    const writer = this.writerOf(object, field);
    if (!writer && this.trace.rendered)
      return this.trace.rendered.edit(object, { ...change, path: this.renderedPath(object, path) });
    if (!writer) return document && { document, body: object.body, changes: [change] };
    return "entry" in writer ? editReplaced(writer, object.body, change) : editInPatch(object, writer, field, change);
  }

  secrets(object: Resource): readonly SecretField[] {
    const fields = this.trace.rendered?.secrets?.(object) ?? [];
    // A patch may have moved a list's items, so the whole list is hidden.
    return this.trace.patches?.length ? fields.map((each) => ({ ...each, field: pathBeforeList(each.field) })) : fields;
  }

  templates(object: Resource): readonly TemplateField[] {
    return this.trace.rendered?.templates?.(object) ?? [];
  }

  provenance(object: Resource, field: FieldPath, span?: Span): Provenance | undefined {
    const { rendered } = this.trace;
    if (!rendered || this.writerOf(object, field)) return undefined;
    return rendered.provenance?.(object, this.renderedPath(object, field), span);
  }

  removals(object: Resource): readonly Removal[] {
    this.removed ??= removalsFrom(object, this.trace);
    return this.removed;
  }

  private renderedPath(object: Resource, field: FieldPath): FieldPath {
    return writtenPath(field, object.body, this.trace.source) ?? field;
  }

  /** Replacements run after patches, unless an outer kustomization patches the field again. */
  private writerOf(object: Resource, field: FieldPath): PatchedField | Replacement | undefined {
    const patched = patchBehind(object, this.trace, field);
    const isExact = patched && at(patched.patch.value, ...patched.path) === at(object.body, ...field);
    return (isExact ? undefined : replacementBehind(this.trace.replacements?.() ?? [], object.body, field)) ?? patched;
  }

  secretPlaces(secretFields: readonly FieldPath[]): Written[] {
    const { document, trace } = this;
    const own = document ? secretFields.map((field) => ({ document, field })) : [];
    const inChart = trace.rendered?.secretPlaces(secretFields) ?? [];
    return [...own, ...inChart, ...trace.kustomizations.flatMap((file) => read(file).secretPlaces)];
  }
}

/** Undefined for an object that kustomize did not build. */
export function buildTraceOf({ origin }: Resource): BuildTrace | undefined {
  const source = sourceOf(origin);
  return source instanceof Kustomized ? source.trace : undefined;
}

/** Tells a built object that the patches which its controller added are written in the list at `field` of `resource`. */
export function withPatchesIn(resource: Resource, field: FieldPath, object: Resource): Resource {
  const trace = buildTraceOf(object);
  const isAdded = ({ inline }: Patch): boolean => inline !== undefined && inline.holder === undefined;
  if (!trace?.patches?.some(isAdded)) return object;
  const entries = itemsAt(resource.body, ...field);
  const patches = trace.patches.map((patch): Patch => {
    const entry = isAdded(patch) && entries.find(({ item }) => item.patch === patch.document.file.text);
    return entry ? { ...patch, inline: { holder: { resource, field: [...entry.path, "patch"] } } } : patch;
  });
  const source = new Kustomized({ ...trace, patches }, documentOf(object.origin));
  return { ...object, origin: { type: "built", source } };
}

/** The inline patches of a controller's object that may hold a Secret's values. */
export function secretPatchesIn({ body }: Resource, field: FieldPath): SecretField[] {
  return itemsAt(body, ...field)
    .filter(({ item }) => SECRET_PATCH.test(String(item.patch)) || at(item, "target", "kind") === "Secret")
    .map(({ path }) => ({ field: [...path, "patch"], values: [] }));
}

/** The generator's entry in its kustomization, else the top of that file. */
function generatorOf({ names: [first], kustomizations }: BuildTrace): Written | undefined {
  const file = first?.kustomization ?? kustomizations[0];
  if (!file) return undefined;
  const { document, fields } = read(file);
  const generator = first && itemsAt(fields, first.by).find(({ item }) => item.name === first.name);
  return { document, field: generator ? [...generator.path, "name"] : [] };
}

interface KustomizationFile {
  readonly document: SourceDocument;
  readonly fields: Json | undefined;
  readonly secretPlaces: readonly Written[];
}

const files: WeakMap<SourceFile, KustomizationFile> = new WeakMap();

function read(file: SourceFile): KustomizationFile {
  return getOrAdd(files, file, () => parseKustomization(file));
}

function parseKustomization(file: SourceFile): KustomizationFile {
  const document = { file, start: 0, end: file.text.length, path: [] };
  const fields = yamlValueOf(file.text);
  const secretFields = [
    ...itemsAt(fields, "secretGenerator").map(({ path }) => [...path, "literals"]),
    ...[...stringLeaves(fields)].filter(({ text }) => SECRET_PATCH.test(text)).map(({ path }) => path),
  ];
  // All of a file that cannot be read counts as secret.
  const secretPlaces = (fields === undefined ? [[]] : secretFields).map((field) => ({ document, field }));
  return { document, fields, secretPlaces };
}
