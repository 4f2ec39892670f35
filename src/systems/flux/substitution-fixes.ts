import { renderEnvsubst, type Variables } from "../../languages/envsubst/index.ts";
import { holdsKeys } from "../../model/contents.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { at } from "../../model/json.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { Repair } from "../../model/trace.ts";
import { isCommand, isSecretField, SUBSTITUTE, type VariableUse } from "./substitute.ts";
import { POST_BUILD } from "./variables.ts";

const MOST_REPAIRS = 200;

/** Scripts, dashboards and regular expressions have placeholders of their own. A name or a short setting has none. */
function isEmbedded({ object, site: { field, text, trace } }: VariableUse): boolean {
  if (field[0] === "metadata" && field[1] !== "annotations") return false;
  // Escaping a Secret's whole value would make the variable's name the password.
  if (isSecretField(object, field) && /^\$\{[A-Z][A-Z0-9_]{2,}\}$/.test(text)) return false;
  return (
    holdsKeys(object) || isCommand(field) || text.includes("\n") || !/^[A-Z_]/.test(trace.error?.missing?.name ?? "")
  );
}

/** Edits to the objects for one fault, wherever it occurs in them. */
export function repairsFor(uses: readonly VariableUse[], variables: Variables): Proposal[] {
  const [first] = uses;
  if (!first) return [];
  const embedded = uses.every(isEmbedded);
  const offered = (first.site.trace.error?.repairs ?? []).filter((repair) => embedded || repair.text !== "$");
  const repairs = offered.map(({ title }) => ({
    title,
    edits: uses.flatMap((use) => editsFor(use, title, variables)),
    uncovers: true,
  }));
  const { object } = first;
  if (!embedded || uses.some((use) => use.object.key !== object.key)) return repairs;
  const optOut: Proposal = {
    title: `Turn substitution off for ${labelOf(object)}`,
    edits: [{ op: "set", resource: object, path: ["metadata", "annotations", SUBSTITUTE], value: "disabled" }],
    caveat: "No variable in this object is filled in after that.",
  };
  return [...repairs, optOut];
}

/** A run stops at the first error, so the same mistake further on in the text shows only in what follows it. */
function editsFor({ object, site }: VariableUse, title: string, variables: Variables): Edit[] {
  const edits: Edit[] = [];
  const original = site.trace.error;
  let [error, offset] = [site.isKey ? undefined : original, 0];
  for (let step = 0; error && step < MOST_REPAIRS; step++) {
    const isSame = error.missing?.name === original?.missing?.name;
    const repair: Repair | undefined = isSame ? error.repairs?.find((each) => each.title === title) : undefined;
    if (repair) {
      const span = { start: offset + repair.span.start, end: offset + repair.span.end };
      edits.push({ op: "splice", resource: object, path: site.field, span, text: repair.text });
    }
    offset += error.span.end;
    error = renderEnvsubst(site.text.slice(offset), variables, { strict: true }).error;
  }
  return edits;
}

export function defineVariable(resource: Resource, name: string): Proposal {
  return {
    title: `Set ${name} in ${labelOf(resource)}`,
    edits: [{ op: "set", resource, path: [...POST_BUILD, "substitute", name], value: "<VALUE>" }],
    status: "needs-value",
  };
}

export function quoteThroughVariable(
  kustomization: Resource,
  { object, site: { field, text } }: VariableUse,
): Proposal {
  const span = { start: 0, end: text.length };
  const edits: Edit[] = [{ op: "splice", resource: object, path: field, span, text: `\${quote}${text}\${quote}` }];
  const path = [...POST_BUILD, "substitute", "quote"];
  if (at(kustomization.body, ...path) !== '"') edits.push({ op: "set", resource: kustomization, path, value: '"' });
  return { title: "Put the quotes in through a variable", edits };
}
