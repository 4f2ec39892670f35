import { posix } from "node:path";
import { newDocument } from "../../languages/yaml/new-document.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Change, Edit, FileChange, Proposal } from "../../model/fix.ts";
import { itemsAt, type Json, stringAt, stringsAt } from "../../model/json.ts";
import { documentOf, type SourceFile } from "../../model/origin.ts";
import { qualifiedName } from "../../model/resource.ts";
import type { BuiltObject, StaleReference } from "../kit/references/renamed-by-build.ts";
import { appended, applyEdits, fieldsOf, type KustomizationEdit } from "./kustomization-edit.ts";

const DELIMITERS = ["/", ":", "=", ",", ".", " "];
const NO_ROLLOUT = "Without the hash, a change to its contents no longer restarts the pods that use it";

/** The ways to make a reference follow, best first. Each is tried on a copy of the build before it is offered. */
export function fixesFor(stale: StaleReference): Proposal[] {
  const { need, changed, actual } = stale;
  // kustomize can copy a whole name, but not one that a producer derives from its own.
  const canFollow = actual.name === changed.object.name || actual.name === need.target.name;
  const proposals = stale.apart
    ? [joinNamespaces(stale)]
    : [canFollow ? (nameReference(stale) ?? replacements(stale)) : undefined, dropHash(stale), builtName(stale)];
  // Once the object is found, its keys can be checked. A fault after a move is the move's own doing.
  return proposals.flatMap((proposal) => (proposal ? { ...proposal, uncovers: !stale.apart } : []));
}

function proposalOf(
  title: string,
  edits: readonly (KustomizationEdit | undefined)[],
  caveat?: string,
  added: FileChange[] = [],
): Proposal | undefined {
  const files = edits.includes(undefined) ? undefined : applyEdits(edits.filter((edit) => edit !== undefined));
  return files && { title, files: [...files, ...added], caveat };
}

function joinNamespaces(stale: StaleReference): Proposal | undefined {
  const { need, referrer, changed, actual } = stale;
  const { namespace } = need.target;
  // kustomize links the names of its own kinds by itself, once the namespaces agree.
  const { group } = referrer.object;
  const link = group.includes(".") && !group.endsWith(".k8s.io") ? configuration(stale) : undefined;
  const edits = link ? [link.edit] : [];
  const added = link ? [link.added] : [];
  if (namespace === undefined) {
    const file = referrer.trace.kustomizations.at(-1);
    const changes = (): Change[] => [{ op: "set", path: ["namespace"], value: actual.namespace ?? null }];
    const caveat = "It moves all of that kustomization's objects";
    const title = `Set namespace: ${actual.namespace} in ${file?.path}`;
    return file && proposalOf(title, [{ file, changes }, ...edits], caveat, added);
  }
  const name = changed.trace.names[0]?.name;
  const title = `Put ${changed.object.kind} ${name} in namespace ${namespace}`;
  if (!documentOf(changed.object.origin))
    return proposalOf(title, [generatorEdit(changed, ["namespace"], namespace), ...edits], undefined, added);
  const move: Edit = { resource: changed.object, op: "set", path: ["metadata", "namespace"], value: namespace };
  return { title, ...proposalOf(title, edits, undefined, added), edits: [move] };
}

function nameReference(stale: StaleReference): Proposal | undefined {
  const { need, referrer, changed, actual } = stale;
  const link = actual.namespace === need.target.namespace ? configuration(stale) : undefined;
  const names = need.at.field.filter((step) => typeof step === "string");
  const title = `Add a nameReference, so that ${referrer.object.kind} ${names.slice(-2).join(".")} follows the ${changed.object.kind}`;
  return link && proposalOf(title, [link.edit], undefined, [link.added]);
}

/** A new file of `configurations`. It goes with the referrer, so that every overlay above gains by it. */
function configuration({
  need,
  referrer,
  changed,
}: StaleReference): { edit: KustomizationEdit; added: FileChange } | undefined {
  const [file] = referrer.trace.kustomizations;
  const { object } = referrer;
  if (!file || stringAt(object.body, ...need.at.field) !== need.target.name) return undefined;
  const taken = stringsAt(fieldsOf(file), "configurations").map((path) => posix.normalize(path));
  const names = [...taken, ""].map((_, index) => `name-reference${index === 0 ? "" : `-${index + 1}`}.yaml`);
  const name = names.find((candidate) => !taken.includes(candidate)) ?? "";
  const path = need.at.field.flatMap((step) => (typeof step === "string" ? step.replaceAll("/", "\\/") : [])).join("/");
  const text = newDocument({
    nameReference: [{ kind: changed.object.kind, fieldSpecs: [{ kind: object.kind, path }] }],
  });
  return {
    edit: { file, changes: (fields) => appended(fields, "configurations", [name]) },
    added: {
      file: { path: posix.join(posix.dirname(file.path), name), text: "", patchable: file.patchable },
      text: file.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text,
    },
  };
}

function replacements(stale: StaleReference): Proposal | undefined {
  const { need, referrer, changed, actual, missed } = stale;
  const { target } = need;
  const namespaceField =
    need.namespaceAt && stringAt(referrer.object.body, ...need.namespaceAt) ? need.namespaceAt : need.at.field;
  const copies: (Json | undefined)[] = [];
  if (actual.namespace !== target.namespace)
    copies.push(replacement(stale, "namespace", namespaceField, target.namespace));
  if (actual.name !== target.name) copies.push(replacement(stale, "name", need.at.field, target.name));
  const file = homeOfReplacements(stale);
  if (!file || !copies.every((copy) => copy !== undefined)) return undefined;
  const edit: KustomizationEdit = { file, changes: (fields) => appended(fields, "replacements", copies) };
  // Replacements run before the hash is added.
  const hashed = missed.some(({ by }) => by === "hash");
  const caveat = `An overlay that renames or moves it again needs the same${hashed ? `. ${NO_ROLLOUT}` : ""}`;
  const title = `Add replacements, so that ${referrer.object.kind} ${sourceName(referrer)} follows the ${changed.object.kind}`;
  return proposalOf(title, hashed ? [edit, hashEdit(changed)] : [edit], caveat);
}

/** Copies one part of the changed object's name to where `old` stands in a field. */
function replacement(stale: StaleReference, part: string, field: FieldPath, old: string | undefined): Json | undefined {
  const { referrer, changed } = stale;
  const text = stringAt(referrer.object.body, ...field);
  if (text === undefined || old === undefined) return undefined;
  const delimiter = DELIMITERS.find((candidate) => text !== old && text.split(candidate).includes(old));
  if (text !== old && delimiter === undefined) return undefined;
  const parts = delimiter === undefined ? [] : text.split(delimiter);
  const options = delimiter && { delimiter, index: part === "name" ? parts.lastIndexOf(old) : parts.indexOf(old) };
  const fieldPath = field
    .map((step) => (typeof step === "string" && step.includes(".") ? `[${step}]` : step))
    .join(".");
  return {
    source: { kind: changed.object.kind, name: sourceName(changed), fieldPath: `metadata.${part}` },
    targets: [{ select: { kind: referrer.object.kind, name: sourceName(referrer) }, fieldPaths: [fieldPath], options }],
  };
}

/** The innermost kustomization that holds both objects, and above which the name changes no more. */
function homeOfReplacements({ referrer, changed }: StaleReference): SourceFile | undefined {
  const { kustomizations, names } = changed.trace;
  const lastChange = names.findLast(({ kustomization }) => kustomization)?.kustomization;
  const last = kustomizations.findIndex(({ path }) => path === lastChange?.path);
  return kustomizations
    .slice(Math.max(0, last))
    .find((file) => referrer.trace.kustomizations.some(({ path }) => path === file.path));
}

function dropHash({ changed, missed }: StaleReference): Proposal | undefined {
  if (missed.length === 0 || missed.some(({ by }) => by !== "hash")) return undefined;
  const title = `Set disableNameSuffixHash for ${changed.object.kind} ${sourceName(changed)}`;
  return proposalOf(title, [hashEdit(changed)], NO_ROLLOUT);
}

function builtName({ need, referrer, actual, missed }: StaleReference): Proposal | undefined {
  const { at, target, namespaceAt } = need;
  const resource = referrer.object;
  if (missed.some(({ by }) => by === "hash")) return undefined;
  const moved = actual.namespace !== target.namespace;
  const text = at.spell ? at.spell(actual.name, actual.namespace) : actual.name;
  if (text === undefined || (moved && !at.spell && !namespaceAt)) return undefined;
  const edits: Edit[] = [
    at.span
      ? { resource, op: "splice", path: at.field, span: at.span, text }
      : { resource, op: "set", path: at.field, value: text },
  ];
  if (moved && namespaceAt) edits.push({ resource, op: "set", path: namespaceAt, value: actual.namespace ?? null });
  const caveat = "It holds only while the kustomization gives this name";
  return { title: `Write the built name, ${moved ? qualifiedName(actual) : actual.name}`, edits, caveat };
}

function hashEdit(generated: BuiltObject): KustomizationEdit | undefined {
  return generatorEdit(generated, ["options", "disableNameSuffixHash"], true);
}

function generatorEdit({ trace }: BuiltObject, path: FieldPath, value: Json): KustomizationEdit | undefined {
  const [first] = trace.names;
  if (!first?.kustomization) return undefined;
  return {
    file: first.kustomization,
    changes(fields): Change[] | undefined {
      const generator = itemsAt(fields, first.by).find(
        ({ item }) => item.name === first.name && item.namespace === first.namespace,
      );
      return generator && [{ op: "set", path: [...generator.path, ...path], value }];
    },
  };
}

/** Selectors match earlier names too, and this one is the same in every overlay. */
function sourceName({ object, trace }: BuiltObject): string {
  return trace.names[0]?.name ?? object.name;
}
