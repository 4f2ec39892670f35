import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { stringAt, stringMapAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { append } from "../../model/multimap.ts";
import { ownerOf } from "../../model/resource.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { counted, listed } from "../../model/wording.ts";
import { proposeSplice } from "../kit/fixes/proposals.ts";
import { APPLICATION, APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import { isValidLabelValue } from "../kit/secrets/secret-rules.ts";
import { actionsIn } from "../kit/templating/actions.ts";
import type { Reader } from "../world.ts";
import { type ApplicationFault, certainAt, reportApplicationFaults } from "./application-faults.ts";
import { claimedNames } from "./claimed-names.ts";
import type { GeneratedApplication } from "./generate-applications.ts";
import { flatten } from "./parameters.ts";
import type { Reconcile } from "./reconcile.ts";
import { isLabelKey, isNamespaceName, isObjectName } from "./valid-names.ts";

const NAME: FieldPath = ["metadata", "name"];
const NORMALIZED: ReadonlyMap<string, string> = new Map([
  ["name", "nameNormalized"],
  ["path", "path.basenameNormalized"],
  ["path.basename", "path.basenameNormalized"],
  ["path.filename", "path.filenameNormalized"],
]);
const MOST_CANDIDATES = 40;

export function checkNames(run: Reconcile, applications: readonly GeneratedApplication[]): void {
  reportApplicationFaults(run, applications, (application) => [
    ...invalidNames(run, application),
    ...takenName(run, application),
  ]);
  reportDuplicates(run, applications);
}

function invalidNames(run: Reconcile, { body }: GeneratedApplication): ApplicationFault[] {
  const faults: ApplicationFault[] = [];
  const check = (
    place: FieldPath,
    text: string,
    what: string,
    isValid: (text: string) => boolean,
    rule: string,
  ): void => {
    // What is not known may be anything, so only the rest can be wrong.
    if (isValid(text.replaceAll(UNKNOWN_TEXT, "x"))) return;
    faults.push({
      code: "template-output",
      place,
      subject: `invalid ${what}`,
      title: `the ${what} is not valid`,
      gives: text === "" ? `gives no ${what}` : `gives the ${what} ${foreign(text)}`,
      but: `a ${what} must be ${rule}`,
      blocks: place[0] === "metadata",
      fixes: (field) => normalizing(run, field),
    });
  };
  const name = stringAt(body, ...NAME) ?? "";
  check(NAME, name, "name", isObjectName, "lower-case letters, digits, - and ., at most 253 of them");
  const namespace = stringAt(body, "spec", "destination", "namespace");
  const namespaceRule = "lower-case letters, digits and -, at most 63 of them";
  if (namespace) check(["spec", "destination", "namespace"], namespace, "namespace", isNamespaceName, namespaceRule);
  const labelRule = "letters, digits, -, _ and ., at most 63 of them";
  for (const [key, value] of Object.entries(stringMapAt(body, "metadata", "labels"))) {
    check(["metadata", "labels"], key, "label key", isLabelKey, `${labelRule}, after an optional prefix/`);
    check(["metadata", "labels", key], value, "label value", isValidLabelValue, labelRule);
  }
  return faults;
}

function normalizing(run: Reconcile, path: FieldPath): Proposal[] {
  const text = path.at(-1) === "templatePatch" ? "" : (stringAt(run.appSet.body, ...path) ?? "");
  const edits = actionsIn(text).flatMap(({ span, body }) => {
    const normalized = run.engine.go
      ? /^\.[\w.]+$/.test(body) && `{{ ${body} | normalize }}`
      : NORMALIZED.has(body) && `{{${NORMALIZED.get(body)}}}`;
    return normalized ? [{ resource: run.appSet, op: "splice", path, span, text: normalized } as const] : [];
  });
  return edits.length > 0 ? [{ title: "Normalize the parameters in it", edits }] : [];
}

function takenName(run: Reconcile, application: GeneratedApplication): ApplicationFault[] {
  const name = application.set.invented ? undefined : certainAt(application, ...NAME);
  if (name === undefined) return [];
  const { world, appSet } = run;
  const [, refused, reported] =
    /Object \S+\/(\S+) is already owned by another ApplicationSet controller ([\w.-]+)/.exec(run.lastError) ?? [];
  const holder = ownersByName(world, appSet.namespace).get(name) ?? (refused === name ? reported : undefined);
  const owner = holder ?? claimedNames(world, appSet).get(name);
  if (owner === undefined || owner === appSet.name) return [];
  return [
    {
      code: "ownership-conflict",
      place: NAME,
      subject: "name",
      title: "another ApplicationSet owns the name",
      gives: `gives the name ${name}`,
      but: holder
        ? `that Application belongs to ApplicationSet ${owner}`
        : `ApplicationSet ${owner} gives it too, and only one can own the Application`,
    },
  ];
}

function ownersByName(outer: Reader, namespace: string | undefined): ReadonlyMap<string, string> {
  return outer.memo(`argocd owners ${namespace}`, (reader) => {
    const owners = reader.select(APPLICATION, { namespace }).items.flatMap((application) => {
      const owner = ownerOf(application);
      return owner?.kind === APPLICATION_SET.kind ? [[application.name, owner.name] as const] : [];
    });
    return new Map(owners);
  });
}

function reportDuplicates(run: Reconcile, applications: readonly GeneratedApplication[]): void {
  const byName = new Map<string, GeneratedApplication[]>();
  for (const application of applications) {
    const name = certainAt(application, ...NAME);
    if (name && !application.set.invented) append(byName, name, application);
  }
  const clashes = [...byName].filter(([, group]) => group.length > 1);
  const [[name, group] = ["", []]] = clashes;
  const origin = group.at(-1)?.origin(NAME);
  if (!origin) return;
  const more = clashes.length > 1 ? `; ${counted(clashes.length - 1, "other name")} would repeat too` : "";
  const labels = group.map(({ set }) => set.label);
  run.report({
    code: "template-output",
    ...origin,
    subject: "duplicate name",
    title: "several Applications get one name",
    message: `${formatPath(origin.field)} gives the name ${foreign(name)} for ${listed(labels, 2)}${more} (contains applications with duplicate name)`,
    fixes: proposeDistinctNames(run, origin.field, [...byName.values()]),
  });
}

/** Appends a parameter that tells apart all Applications of one name. */
function proposeDistinctNames(
  run: Reconcile,
  path: FieldPath,
  groups: readonly (readonly GeneratedApplication[])[],
): Proposal[] {
  const text = stringAt(run.appSet.body, ...path);
  if (text === undefined || path.at(-1) !== "name") return [];
  const values = groups.map((group) => group.map(({ set }) => flatten(set.values)));
  const candidates = Object.keys(values[0]?.[0] ?? {}).filter(
    (key) => !run.engine.go || /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*$/.test(key),
  );
  const key = candidates.slice(0, MOST_CANDIDATES).find((candidate) =>
    values.every((group) => {
      const parts = group.map((flat) => flat[candidate]);
      return (
        parts.every((part) => typeof part === "string" && isObjectName(part)) && new Set(parts).size === parts.length
      );
    }),
  );
  if (key === undefined) return [];
  const tag = run.engine.go ? `{{ .${key} }}` : `{{${key}}}`;
  const span = { start: text.length, end: text.length };
  const caveat =
    "This renames every Application. The controller deletes those with the old names, and by default their resources too.";
  return [{ ...proposeSplice(`Add ${tag} to the name`, run.appSet, path, span, `-${tag}`), caveat }];
}
