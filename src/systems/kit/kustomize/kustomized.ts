import { parseYaml } from "../../../languages/yaml/parse.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Change, DocumentEdit } from "../../../model/fix.ts";
import { itemsAt, type Json, stringLeaves } from "../../../model/json.ts";
import { type ObjectSource, sourceOf, type Written } from "../../../model/object-source.ts";
import type { SourceDocument, SourceFile } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import { writtenPath } from "../../../model/written-path.ts";
import { editInPatch, type Patched, placeInPatch } from "./patched-fields.ts";

const SECRET_PATCH = /^\s*(?:kind: Secret$|stringData:|(?:- )?path: \/(?:stringData|data)\b)/m;

/** What kustomize did to one object. */
export interface BuildTrace extends Patched {
  readonly request: BuildRequest;
  /** The kustomization files that the object passed through, innermost first. */
  readonly kustomizations: readonly SourceFile[];
  /** Its name at the start, and after each transformer that changed it. The last entry is the built name. */
  readonly names: readonly NameChange[];
}

export interface NameChange {
  /** `source`, `secretGenerator`, `namespace`, `namePrefix`, `nameSuffix`, `hash`… */
  readonly by: string;
  readonly kustomization?: SourceFile;
  readonly namespace?: string;
  readonly name: string;
}

/** An object that kustomize built. A field was written in the last patch that set it, else in the manifest. */
export class Kustomized implements ObjectSource {
  constructor(
    readonly trace: BuildTrace,
    readonly document: SourceDocument | undefined,
  ) {}

  get build(): BuildRequest {
    return this.trace.request;
  }

  locate(object: Resource, field: FieldPath, span?: Span): Written | undefined {
    const { document, trace } = this;
    const patched = placeInPatch(object, trace, field, span);
    if (patched || !document) return patched ?? generatorOf(trace);
    const prefixes = field.map((_, cut) => writtenPath(field.slice(0, field.length - cut), object.body, trace.source));
    return { document, field: prefixes.find(Boolean) ?? [], span: prefixes[0] && span };
  }

  edit(object: Resource, change: Change): DocumentEdit | undefined {
    const { document, trace } = this;
    return editInPatch(object, trace, change) ?? (document && { document, body: object.body, changes: [change] });
  }

  secretPlaces(secretFields: readonly FieldPath[]): Written[] {
    const { document, trace } = this;
    const own = document ? secretFields.map((field) => ({ document, field })) : [];
    return [...own, ...trace.kustomizations.flatMap((file) => read(file).secretPlaces)];
  }
}

/** Undefined for an object that kustomize did not build. */
export function traceOf({ origin }: Resource): BuildTrace | undefined {
  const source = sourceOf(origin);
  return source instanceof Kustomized ? source.trace : undefined;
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
  const known = files.get(file);
  if (known) return known;
  const document = { file, start: 0, end: file.text.length, path: [] };
  const parsed = parseYaml(file.text);
  const fields = "value" in parsed ? parsed.value : undefined;
  const secretFields = [
    ...itemsAt(fields, "secretGenerator").map(({ path }) => [...path, "literals"]),
    ...[...stringLeaves(fields)].filter(({ text }) => SECRET_PATCH.test(text)).map(({ path }) => path),
  ];
  // All of a file that cannot be read counts as secret.
  const secretPlaces = (fields === undefined ? [[]] : secretFields).map((field) => ({ document, field }));
  files.set(file, { document, fields, secretPlaces });
  return { document, fields, secretPlaces };
}
