import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { at, itemsAt, stringLeaves } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { actionsIn, isForOtherEngine } from "../kit/templating/actions.ts";
import type { Reconcile } from "./reconcile.ts";

// Places where a tag or a template can be written, but is never rendered.

const NO_STRING =
  /\.(?:automated\.(?:prune|selfHeal|allowEmpty|enabled)|directory\.recurse|helm\.(?:skipCrds|passCredentials|ignoreMissingValueFiles)|spec\.revisionHistoryLimit|retry\.limit)$/;
const SELECTS_INPUT = /^(?:clusters\.selector\.|git\.(?:repoURL|revision|(?:files|directories)\.\d+\.path)$)/;

function ownTags(run: Reconcile, root: FieldPath): { path: FieldPath; tag: string }[] {
  return [...stringLeaves(at(run.appSet.body, ...root), root)].flatMap(({ path, text }) => {
    const action = actionsIn(text).find((each) => !isForOtherEngine(each, text));
    return action ? [{ path, tag: foreign(action.text) }] : [];
  });
}

export function checkTypedFields(run: Reconcile): void {
  for (const { path, tag } of ownTags(run, ["spec", "template", "spec"])) {
    if (!NO_STRING.test(path.join(".")) || path.includes("valuesObject")) continue;
    run.report({
      code: "field-invalid",
      field: path,
      subject: "type",
      title: "only strings can be templated",
      message: `${formatPath(path)} holds ${tag}, but takes no string, so the API server refuses the ApplicationSet`,
      fixes: [{ title: "Set the field in spec.templatePatch, which is rendered before it is parsed" }],
    });
  }
}

export function checkChildTemplates(run: Reconcile, combination: FieldPath): void {
  for (const { item, path } of itemsAt(run.appSet.body, ...combination, "generators")) {
    for (const field of Object.keys(item).map((generator) => [...path, generator, "template"])) {
      // A stored generator has a template of empty strings.
      if ([...stringLeaves(at(run.appSet.body, ...field), [])].every(({ text }) => text === "")) continue;
      run.report({
        code: "field-invalid",
        severity: "warning",
        field,
        subject: "template",
        title: "a child's template is ignored",
        message: `${formatPath(field)} has no effect: the template of a child of a matrix or a merge is ignored`,
        fixes: [{ title: "Pass what differs as a parameter, and use it in spec.template" }],
      });
    }
  }
}

export function checkFirstChild(run: Reconcile, first: FieldPath): void {
  const early = ownTags(run, first).find(({ path }) => SELECTS_INPUT.test(path.slice(first.length).join(".")));
  if (!early) return;
  run.report({
    code: "template-eval",
    field: early.path,
    subject: "order",
    title: "a matrix's first child is never rendered",
    message: `${early.tag} in ${formatPath(early.path)} stays as text: only the second child of a matrix is rendered, with the parameters of the first`,
    fixes: [{ title: "Put the generator that gives the parameter first" }],
  });
}
