import type { Data, DataMap } from "../../model/data.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import type { Change, DocumentEdit, Edit } from "../../model/fix.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { type Written, writtenIn } from "../../model/object-source.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";
import { parseYamlStream, readDocument } from "../yaml/parse.ts";
import type { BadFile } from "./chart.ts";

/** One source of values: a file, a flag, a field of an object. Paths count from the top of its values. */
export interface ValuesLayer {
  /** `values-prod.yaml`, `--set`, `HelmRelease shop/web`. No two layers of one release may share it. */
  readonly label: string;
  /** `Hidden` marks what is secret, `Unknown` what is not known. A `number` is a float64 and a `bigint` an int64. */
  readonly values?: DataMap | undefined;
  /** As `--set` makes them. They come after `values`, and can reach into a list that an earlier layer gave. */
  readonly assignments?: readonly Assignment[] | undefined;
  /** A chart's own values.yaml. */
  readonly isDefault?: boolean | undefined;
  /** How a number is made a string here, where quotes do not do it: `with forceString: true`. */
  readonly asString?: string | undefined;
  /** The keys that it has twice, each where it is written again. */
  readonly repeated?: readonly { readonly path: FieldPath; readonly written: Written }[] | undefined;
  /** Where a value is written. */
  locate?(path: FieldPath, span?: Span): Written | undefined;
  /** The edit that makes this change to the layer's values. */
  edit?(change: Change): DocumentEdit | Edit | undefined;
}

export interface Assignment {
  readonly path: FieldPath;
  readonly value: Data;
}

/** One layer for each document of a values file. */
export function readValuesFile(file: SourceFile, isDefault = false): ValuesLayer[] | BadFile {
  const layers: ValuesLayer[] = [];
  for (const parsed of parseYamlStream(file.text)) {
    if ("error" in parsed) return { file, span: parsed.error.span, problem: `is not YAML: ${parsed.error.problem}` };
    const { start, end, value } = parsed;
    if (!isObject(value)) return { file, span: { start, end: start }, problem: "must hold a map of values" };
    const label = layers.length === 0 ? file.path : `${file.path}, document ${layers.length + 1}`;
    const repeated = isDefault ? [] : repeatedKeysIn(file, parsed);
    layers.push({ ...documentLayer({ file, start, end, path: [] }, value), label, isDefault, repeated });
  }
  return layers;
}

function repeatedKeysIn(file: SourceFile, { start, end }: Span): ValuesLayer["repeated"] {
  const read = readDocument(file.text.slice(start, end));
  return ("surprises" in read ? read.surprises : [])
    .filter(({ type }) => type === "duplicate-key")
    .map(({ path, at }) => {
      const key = { start: start + at, end: start + at + String(path.at(-1)).length };
      return { path, written: writtenIn(file, key) };
    });
}

function documentLayer(document: SourceDocument, values: JsonObject): Omit<ValuesLayer, "label"> {
  return {
    values,
    locate: (field, span) => ({ document, field, span }),
    edit: (change) => (document.file.patchable ? { document, body: values, changes: [change] } : undefined),
  };
}
