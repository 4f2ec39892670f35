import { wordsOf } from "../../../containers/anchors.ts";
import { lastErrorIn } from "../../../containers/last-error.ts";
import type { Clue } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { isCredentialName } from "../../../model/credentials.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { type JsonObject, stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { textOf } from "../../../model/value.ts";
import { listed } from "../../../model/wording.ts";
import { appendItem, proposeRemoval, proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import { wasKilled } from "../crash-log.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { envEntryFrom, holderNamed, holderReferencesOf, keySourceLabel } from "../holders.ts";
import { givenTo, isTemplate } from "../last-error/given-text.ts";
import { containerLink, insideLink, keyLinks } from "../links.ts";

const VARIABLE_NAME = /(?<![\w/.-])[A-Z][A-Z\d]{0,40}(?:_[A-Z\d]{1,40}){1,10}(?![\w/(-]|\.\w)/g;
const ERROR_CODE = /^(?:ERR?|E|SSL|ERROR)_|_(?:ERROR|FAILED|NOT_FOUND|REQUIRED|MISSING)$/;
const LACKING =
  /\b(?:missing|unset|undefined|empty|required|mandatory|not (?:set|defined|configured|provided|specified)|must (?:have a value|be (?:set|defined|provided|given|specified))|(?:please|need to|must) (?:set|specify|provide|define))\b/i;

/** A variable that the crash log asks for. Without a log the image may always set it. */
export function checkUnsetVariable(evidence: ContainerEvidence): CheckResult[] {
  const { workload, view, crash } = evidence;
  const clue = crash?.clues.find(({ kind, isFinal }) => kind === "unset" && isFinal) ?? askedFor(evidence);
  const { container, environment } = view;
  const name = clue?.name;
  if (!clue || !name || isFilesOwnVariable(evidence, clue.line)) return [];
  const current = environment.variables.get(name);
  if (current && textOf(current.value) !== "") return [];
  const optional = container.env.find((entry) => entry.name === name && entry.holder);
  const keys = optional?.holder && holderNamed(evidence, optional.holder)?.keys;
  const meant = current || optional ? undefined : didYouMean(name, environment.variables.keys());
  const near = meant === undefined ? undefined : environment.variables.get(meant);
  const gap = current || optional || near ? undefined : importGap(evidence, name);
  const fixes: Proposal[] = gap?.fixes ?? [];
  let why = gap?.why ?? `It has ${listed([...environment.variables.keys()]) || "no variables"}`;
  if (current) why = `It is empty${current.source ? `, as is ${keySourceLabel(current.source)}` : ""}`;
  else if (optional?.holder) {
    const { kind, name: holder, nameField } = optional.holder;
    why = `Its reference is optional, and ${kind.kind} ${holder} ${keys ? `has no key ${optional.key}` : "does not exist"}`;
    const key = didYouMean(optional.key ?? "", keys?.keys() ?? []);
    if (key) fixes.push(proposeSetting(`Use the key ${key}`, workload, [...nameField.slice(0, -1), "key"], key));
  } else if (near) {
    why = `It has ${meant}`;
    const { source, field } = near;
    if (stringAt(workload.body, ...field, "name") === meant) {
      fixes.push(proposeSetting(`Rename ${meant} to ${name}`, workload, [...field, "name"], name));
    } else if (source) {
      const edits = [appendItem(workload, [...container.field, "env"], envEntryFrom(name, source))];
      fixes.push({ title: `Set ${name} from key ${source.key}`, edits });
    }
  }
  const imported = current && !current.source ? importerOf(evidence, name) : undefined;
  if (current && imported) {
    why = `Its entry in env is empty, and replaces the value from ${imported}`;
    fixes.push(proposeRemoval(`Remove the empty ${name}`, workload, current.field));
  }
  if (fixes.length === 0) fixes.push(...supply(evidence, name, current ?? optional));
  const source = (current ?? near)?.source;
  const fault: Fault = {
    code: current ? "value-invalid" : "key-missing",
    field: (current ?? optional ?? near ?? gap)?.field ?? container.field,
    subject: `variable ${name}`,
    mergeKey: `variable ${name}`,
    title: `variable ${foreign(name)} is ${current ? "empty" : "not set"}`,
    message: `By its log, ${containerLabel(container)} needs the variable ${foreign(name)}. ${why}.`,
    chain: [
      ...(source ? keyLinks(workload, source) : []),
      insideLink(workload, container, "variable", foreign(name), {
        status: "broken",
        detail: current ? "is empty" : "is not set",
      }),
      containerLink(workload, container, { status: "effect" }),
    ],
    fixes,
    observed: true,
  };
  return [{ fault, explains: "run", line: clue.line, isFallback: true }];
}

/**
 * A program that calls a variable unknown means one of its own language. The environment is to blame only if the file
 * that uses the variable is filled in from the environment first.
 */
function isFilesOwnVariable(evidence: ContainerEvidence, line: number): boolean {
  const name = /unknown "(\w{1,120})" variable/.exec(evidence.crash?.text?.split("\n")[line] ?? "")?.[1];
  if (!name) return false;
  const given = givenTo(evidence);
  const use = new RegExp(String.raw`\$\{?${name}\b`, "i");
  const isFilledIn = given.some(({ text }) => text.includes("envsubst"));
  return !isFilledIn && given.some((each) => each.kind === "file" && !isTemplate(each) && use.test(each.text));
}

/** A name in the form of a variable, in a last error that says that something is lacking. */
function askedFor({ crash, view }: ContainerEvidence): Pick<Clue, "name" | "line"> | undefined {
  if (!crash?.text || wasKilled(crash.failure)) return undefined;
  const lines = lastErrorIn(crash.text).slice(-3).reverse();
  for (const { text, index } of lines.filter(({ text }) => LACKING.test(text))) {
    const names = text.match(VARIABLE_NAME)?.filter((name) => !ERROR_CODE.test(name)) ?? [];
    const name = names.find((each) => textOf(view.environment.variables.get(each)?.value) === "") ?? names[0];
    if (name) return { name, line: index };
  }
  return undefined;
}

/** Sets the variable from a key of that name in an object that the pod reads already, or else to the user's own value. */
function supply(evidence: ContainerEvidence, name: string, entry: { field: FieldPath } | undefined): Proposal[] {
  const { workload, spec, view } = evidence;
  const hasEntry = entry !== undefined && stringAt(workload.body, ...entry.field, "name") === name;
  const write = (value: JsonObject): Edit[] => [
    hasEntry
      ? { resource: workload, op: "set", path: entry.field, value }
      : appendItem(workload, [...view.container.field, "env"], value),
  ];
  for (const holder of holderReferencesOf(spec)) {
    const keys = [...(holderNamed(evidence, holder)?.keys ?? [])];
    const [key] =
      keys.find(([each, value]) => wordsOf(each).join() === wordsOf(name).join() && textOf(value) !== "") ?? [];
    if (!key) continue;
    const source = { ...holder, key };
    return [{ title: `Set ${name} from ${keySourceLabel(source)}`, edits: write(envEntryFrom(name, source)) }];
  }
  const caveat = `Replace <VALUE> first${isCredentialName(name) ? ". A credential belongs in a Secret, read with secretKeyRef" : ""}`;
  return [{ title: `Set ${foreign(name)}`, status: "needs-value", edits: write({ name, value: "<VALUE>" }), caveat }];
}

/** Why no `envFrom` gives the variable, where one of them was meant to. */
function importGap(
  { workload, reader, view }: ContainerEvidence,
  name: string,
): { why: string; field: FieldPath; fixes: Proposal[] } | undefined {
  for (const { name: own, holder, field } of view.container.env) {
    if (own !== undefined || !holder) continue;
    const { kind, nameField } = holder;
    const label = `${kind.kind} ${holder.name}`;
    const lookup = reader.holder(targetOf(kind, workload.namespace, holder.name));
    if (lookup.state === "unknown")
      return { why: `It may be meant to come from ${label}, which was not read`, field, fixes: [] };
    if (lookup.state === "absent") {
      const names = reader.select(kind, { namespace: workload.namespace }).items.map((object) => object.name);
      const meant = didYouMean(holder.name, names);
      const fixes: Proposal[] = meant ? [proposeSetting(`Use ${kind.kind} ${meant}`, workload, nameField, meant)] : [];
      return { why: `Its envFrom names ${label}, which does not exist`, field: nameField, fixes };
    }
    const setsIt = (line: string): boolean => line.replace(/^export /, "").startsWith(`${name}=`);
    const [file] = [...lookup.value.keys].find(([, value]) => textOf(value)?.split("\n").some(setsIt)) ?? [];
    if (file) {
      const title = `Create ${label} with --from-env-file, which makes a key of each line`;
      const why = `It is a line inside key ${file} of ${label}, and envFrom makes one variable of each key`;
      return { why, field, fixes: [{ title, status: "needs-value" }] };
    }
  }
  return undefined;
}

/** The object whose `envFrom` gives the variable a value. */
function importerOf(evidence: ContainerEvidence, name: string): string | undefined {
  for (const { name: own, holder, body } of evidence.view.container.env) {
    if (own !== undefined || !holder || body.prefix) continue;
    if (textOf(holderNamed(evidence, holder)?.keys.get(name))) return `${holder.kind.kind} ${holder.name}`;
  }
  return undefined;
}
