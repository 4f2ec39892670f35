// The places in an object where its author may name something, and what each field's name hints at.
import type { FieldPath } from "../../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject } from "../../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../../model/kinds.ts";
import { asLowerCaseWords } from "../../kit/status/status-words.ts";

export interface FieldName {
  /** `password secret ref` */
  readonly words: string;
  /** `Secret` or `ConfigMap`, where the name ends in one. */
  readonly holder: string | undefined;
  /** The kinds that it may be about: `vaultAuthRef` may name a VaultAuth or an Auth. */
  readonly kinds: readonly string[];
  readonly isForAnotherReader: boolean;
}

export interface CandidateField {
  readonly value: string | JsonObject;
  readonly path: FieldPath;
  /** For a list's item, the list's. */
  readonly field: FieldName;
  readonly parent: JsonObject;
}

const DEEPEST = 24;
const NOT_WRITTEN_BY_AUTHOR = ["status", "apiVersion", "kind"];
/** What a chart, a patch or a schema holds is not read by this object's controller. */
const FOR_ANOTHER_READER =
  /^(?:values|valuesObject|helmValues|patch\w*|openAPIV3Schema|\w*[sS]elector|match|exclude|labels|annotations|metadata)$/;
const HOLDER_FIELD =
  /(?:^| )(secret|config ?map)s?(?: (?:key|target|env|value|source|to|from))*(?: refs?| references?| selector)?(?: names?)?$/;
const MOST_REMEMBERED_NAMES = 20_000;

/** A cluster's objects repeat a few thousand field names. */
const fieldNames: Map<string, FieldName> = new Map();

export function readFieldName(name: string): FieldName {
  const known = fieldNames.get(name);
  if (known) return known;
  const words = asLowerCaseWords(name);
  const [, noun] = HOLDER_FIELD.exec(words) ?? [];
  const holder = noun && (noun === "secret" ? SECRET.kind : CONFIG_MAP.kind);
  const parts = /^(.+) (?:refs?|name)$/.exec(words)?.[1]?.split(" ") ?? [];
  const kinds = holder ? [holder] : parts.map((_, index) => parts.slice(index).join(""));
  const field = { words, holder, kinds, isForAnotherReader: !holder && FOR_ANOTHER_READER.test(name) };
  if (fieldNames.size < MOST_REMEMBERED_NAMES) fieldNames.set(name, field);
  return field;
}

/** The strings and maps that `isWanted` picks. Few are wanted, so a path is copied only for those. */
export function candidateFieldsIn(
  body: JsonObject,
  isWanted: (value: CandidateField["value"], field: FieldName) => boolean,
): CandidateField[] {
  const sites: CandidateField[] = [];
  const path: (string | number)[] = [];
  const visit = (value: Json | undefined, step: string | number, field: FieldName, parent: JsonObject): void => {
    path.push(step);
    if (isList(value))
      for (const [index, item] of value.entries()) visit(isList(item) ? null : item, index, field, parent);
    else if (typeof value === "string" || (isObject(value) && !isManifest(value))) {
      if (isWanted(value, field)) sites.push({ value, path: [...path], field, parent });
      if (typeof value !== "string" && path.length < DEEPEST) visitMembers(value);
    }
    path.pop();
  };
  const visitMembers = (map: JsonObject): void => {
    for (const name of Object.keys(map)) {
      const field = readFieldName(name);
      if (!field.isForAnotherReader && !(map === body && NOT_WRITTEN_BY_AUTHOR.includes(name)))
        visit(map[name], name, field, map);
    }
  };
  visitMembers(body);
  return sites;
}

/** A whole object inside another is applied later, and often in another cluster. */
function isManifest({ apiVersion, kind, metadata, spec }: JsonObject): boolean {
  return typeof apiVersion === "string" && typeof kind === "string" && (isObject(metadata) || isObject(spec));
}
