import { looksLikeCredential } from "../model/credentials.ts";
import type { FieldPath, Span } from "../model/field-path.ts";
import { spanOfMatch } from "../model/field-path.ts";
import { at, type JsonObject, listAt, stringAt } from "../model/json.ts";
import { SECRET } from "../model/kinds.ts";
import { found } from "../model/lookup.ts";
import { hidden, joinValues, known, textOf, unknown, type Value } from "../model/value.ts";
import { appendedVariables } from "./injected.ts";
import type { Container, FindHolder, KeySource } from "./pod-spec.ts";

export interface Variable {
  readonly value: Value;
  /** Its entry in `env` or `envFrom`. */
  readonly field: FieldPath;
  readonly source?: KeySource | undefined;
}

/** What the pod spec sets. The image may add more, so a name that is not here is never known to be unset. */
export interface Environment {
  readonly variables: ReadonlyMap<string, Variable>;
  /** An `envFrom` could not be read, and may set any name. */
  readonly open: boolean;
  /** Names that a controller sets after all of `env`. */
  readonly appended?: readonly string[];
  /** The `$(NAME)` references in `env` that stay literal text. */
  readonly unexpanded: readonly (VariableReference & { readonly variable: string; readonly field: FieldPath })[];
}

export interface VariableReference {
  readonly name: string;
  readonly span: Span;
}

/** Chained references can double a value at each entry. */
const LONGEST_VALUE = 1_048_576;
const REFERENCE = /\$\$|\$\(([^)]{0,253})\)/g;
const SERVICE_VARIABLE = /_(?:SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_(?:TCP|UDP)\w*)$|^KUBERNETES_PORT$/;

export function environmentOf(root: JsonObject, container: Container, find: FindHolder): Environment {
  const variables = new Map<string, Variable>();
  const unexpanded: Environment["unexpanded"][number][] = [];
  let open = false;
  const set = (name: string, { value, ...rest }: Variable): void => {
    const isCredential = value.state === "known" && looksLikeCredential(name, value.text);
    variables.set(name, { value: isCredential ? hidden(value.text) : value, ...rest });
  };
  for (const { field, body, name, holder, key } of container.env) {
    const lookup = holder && find(holder);
    const contents = found(lookup);
    const isBinary = (entry: string): boolean => at(contents?.stored?.body, "binaryData", entry) !== undefined;
    const whole = lookup?.state === "absent" || (contents !== undefined && contents.open === undefined);
    if (name === undefined) {
      if (!holder) continue;
      open ||= !whole;
      for (const [entry, value] of contents?.keys ?? []) {
        const source = { kind: holder.kind, name: holder.name, key: entry };
        if (!isBinary(entry)) set((stringAt(body, "prefix") ?? "") + entry, { value, field, source });
      }
    } else if (holder && key) {
      const value = isBinary(key) ? undefined : contents?.keys.get(key);
      if (!value && whole && holder.optional) continue;
      const source = { kind: holder.kind, name: holder.name, key };
      const why = whole ? "its source is missing" : "its source was not read";
      set(name, { value: value ?? unknown(why, holder.kind === SECRET), field, source });
    } else if (body.valueFrom) {
      const isNamespace = stringAt(body, "valueFrom", "fieldRef", "fieldPath") === "metadata.namespace";
      const namespace = isNamespace ? stringAt(root, "metadata", "namespace") : undefined;
      variables.set(name, { value: namespace ? known(namespace) : unknown("set when the pod starts"), field });
    } else {
      const text = typeof body.value === "object" ? "" : String(body.value ?? "");
      const { value, literal } = expand(text, { variables, open });
      for (const reference of literal) unexpanded.push({ ...reference, variable: name, field });
      set(name, { value, field });
    }
  }
  return { variables, open, appended: appendedVariables(root), unexpanded };
}

/** Each `$(NAME)` in a text. */
export function referencesIn(text: string): VariableReference[] {
  return [...text.matchAll(REFERENCE)].flatMap((match) =>
    match[1] === undefined ? [] : [{ name: match[1], span: spanOfMatch(match) }],
  );
}

/** Replaces `$(NAME)` as the kubelet does. `literal` lists the references that stay as they are. */
export function expand(
  text: string,
  { variables, open, appended }: Pick<Environment, "variables" | "open" | "appended">,
): { value: Value; literal: VariableReference[] } {
  const literal: VariableReference[] = [];
  if (!text.includes("$")) return { value: known(text), literal };
  const parts: Value[] = [];
  let position = 0;
  let length = 0;
  for (const { 0: whole, 1: name, index } of text.matchAll(REFERENCE)) {
    parts.push(known(text.slice(position, index)));
    position = index + whole.length;
    let part = name === undefined ? known("$") : variables.get(name)?.value;
    if (!part && name !== undefined) {
      if (SERVICE_VARIABLE.test(name) || appended?.includes(name) || (open && /^[A-Z_][A-Z0-9_]*$/.test(name)))
        part = unknown("set when the pod starts");
      else literal.push({ name, span: { start: index, end: position } });
    }
    length += textOf(part)?.length ?? 0;
    parts.push(length > LONGEST_VALUE ? unknown("longer than 1 MiB", true) : (part ?? known(whole)));
  }
  return { value: joinValues([...parts, known(text.slice(position))]), literal };
}

export interface Argument {
  readonly field: FieldPath;
  /** As written. */
  readonly text: string;
  readonly value: Value;
}

/** `command`, then `args`. */
export function argumentsOf(container: Container, environment: Environment): Argument[] {
  return ["command", "args"].flatMap((list) =>
    listAt(container.body, list).map((item, index) => {
      const text = typeof item === "object" ? "" : String(item);
      return { field: [...container.field, list, index], text, value: expand(text, environment).value };
    }),
  );
}
