import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, type JsonObject, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { isAsServed, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { appendItem } from "../kit/fixes/proposals.ts";
import type { PredictionNotes } from "./prediction-notes.ts";
import { compileRegexp } from "./regexp.ts";
import { renderTransform } from "./template-dialect.ts";

const ILLEGAL = /[^\p{L}\p{N}._-]/gu;
const REWRITTEN: Contents = { keys: new Map(), open: "its keys come from a rewrite that cannot be followed" };

/** The keys of one `dataFrom` entry, after its rewrites or, with none, its conversion strategy. */
export function rewritten(secret: Resource, entry: FieldPath, fetched: Contents, notes: PredictionNotes): Contents {
  const steps = itemsAt(secret.body, ...entry, "rewrite");
  if (steps.length === 0) {
    const isUnicode = ["extract", "find"].some(
      (field) => stringAt(secret.body, ...entry, field, "conversionStrategy") === "Unicode",
    );
    const spell = (character: string): string =>
      isUnicode ? `_U${character.codePointAt(0)?.toString(16).padStart(4, "0")}_` : "_";
    return renamed(fetched, (key) => key.replace(ILLEGAL, spell));
  }
  const result = steps.reduce((contents, { item, path }) => applyStep(secret, item, path, contents, notes), fetched);
  const illegal = [...result.keys.keys()].filter((key) => key.search(ILLEGAL) >= 0);
  if (illegal.length > 0) {
    const field = [...entry, "rewrite"];
    const step = { regexp: { source: "[^a-zA-Z0-9._-]", target: "_" } };
    notes.faults.push({
      code: "template-output",
      field,
      subject: "invalid secret keys",
      title: "a rewrite leaves an invalid key",
      message: `The rewrite leaves ${listed(illegal)}, and a key may hold only letters, digits and -._ (with a rewrite, nothing is converted)`,
      fixes: [{ title: "Add a rewrite that turns other characters into _", edits: [appendItem(secret, field, step)] }],
    });
  }
  return { ...result, keys: new Map([...result.keys].filter(([key]) => key !== "")) };
}

function renamed(contents: Contents, rename: (key: string) => string): Contents {
  return { ...contents, keys: new Map([...contents.keys].map(([key, value]) => [rename(key), value])) };
}

function applyStep(
  secret: Resource,
  step: JsonObject,
  path: FieldPath,
  contents: Contents,
  notes: PredictionNotes,
): Contents {
  if (step.merge) return { keys: new Map(), open: "its keys are unpacked from remote JSON values" };
  if (step.regexp) return applyRegexp(secret, [...path, "regexp"], contents, notes);
  const template = stringAt(step, "transform", "template");
  if (template === undefined) return contents;
  if (!isKnown(secret, template)) return REWRITTEN;
  const keys = [...contents.keys.keys()];
  const traces = new Map(keys.map((key) => [key, renderTransform(template, key, false)]));
  notes.templates.push({
    field: [...path, "transform", "template"],
    language: "gotemplate",
    text: template,
    inputSets: (keys.length > 0 ? keys : [undefined]).map((key) => ({
      label: key === undefined ? "any key" : `key ${key}`,
      run: (text, record) => renderTransform(text, key, record),
    })),
  });
  if ([...traces.values()].some(({ output }) => textOf(output) === undefined)) return REWRITTEN;
  return renamed(contents, (key) => textOf(traces.get(key)?.output) ?? key);
}

function applyRegexp(secret: Resource, path: FieldPath, contents: Contents, notes: PredictionNotes): Contents {
  const source = stringAt(secret.body, ...path, "source") ?? "";
  const target = stringAt(secret.body, ...path, "target") ?? "";
  // Flux has yet to turn `$$` into `$`, or to fill in a variable.
  const isRaw = !isKnown(secret, source) || (!isAsServed(secret) && target.includes("$$"));
  if (isRaw) return REWRITTEN;
  const regexp = compileRegexp(source);
  if ("error" in regexp) {
    notes.faults.push({
      code: "field-invalid",
      field: [...path, "source"],
      subject: "regexp",
      title: "a rewrite's regexp does not compile",
      message: `The rewrite's source is no Go regular expression: ${foreign(regexp.error)}`,
    });
    return REWRITTEN;
  }
  if (/\$\{[A-Za-z_]/.test(target) && !source.includes("<")) return REWRITTEN;
  const glued = /\$(\d+)([A-Za-z_]\w*)/.exec(target);
  if (!glued) return renamed(contents, (key) => regexp.replaceAll(key, target));

  const [whole, group = "", rest = ""] = glued;
  const field = [...path, "target"];
  const span = { start: glued.index, end: glued.index + whole.length };
  const braced = `\${${group}}${rest}`;
  notes.faults.push({
    code: "template-output",
    field,
    span,
    subject: whole,
    title: "a rewrite names a group that is not there",
    message: `In the rewrite's target, ${whole} names a group "${group}${rest}", which is empty, so keys are lost without an error`,
    fixes: [
      {
        title: `Write ${braced}`,
        edits: [{ op: "splice", resource: secret, path: field, span, text: braced }],
        caveat: `Under Flux's post-build substitution, write $${braced}.`,
      },
    ],
  });
  return REWRITTEN;
}
