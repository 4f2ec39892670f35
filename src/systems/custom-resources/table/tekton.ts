import type { KindInfo } from "../../../model/kinds.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import { parameterEngine } from "../templates/parameters.ts";
import type { InputRule, Project, TemplateRule } from "./rules.ts";

const TASK = defineKind("tekton.dev", "Task");
const PIPELINE = defineKind("tekton.dev", "Pipeline");

const parameters = parameterEngine({
  language: "tekton",
  // $(params.name), with a key or an index after it, or $(params["name"]).
  tag: /\$\(params(?:\.([\w-]+)|\["([^"]+)"\]|\['([^']+)'\])[\w.*[\]-]*\)/dg,
  declaredIn({ field }) {
    const embedded = field.indexOf("taskSpec");
    return [["spec", "params"], ...(embedded < 0 ? [] : [[...field.slice(0, embedded + 1), "params"]])];
  },
  complaint: (tag) => `non-existent variable in "${tag}"`,
});

/** Only the fields that the webhook checks. Elsewhere, and in a run, an unknown tag stays as text. */
const checked = (at: string): TemplateRule => ({
  at,
  engine: parameters,
  effect: "Tekton's webhook refuses the object",
});
const steps = (path: string): TemplateRule[] =>
  ["name|image|workingDir|script|command|args|volumeMounts|onError", "env[].value"].map((fields) =>
    checked(`${path}.steps[].${fields}`),
  );

/** With a resolver, a bundle or an apiVersion, the name is looked up somewhere else. */
const local = (kind: KindInfo, path: string): InputRule => ({
  kind,
  nameAt: `${path}.name`,
  where: { kind: /^(?:Task)?$/, resolver: /^$/, bundle: /^$/, apiVersion: /^$/ },
  severity: "warning",
  note: "Every run fails before it starts",
});

export const TEKTON: Project = {
  name: "Tekton",
  version: "1.15",
  summary: "Each `$(params.NAME)` in a Task or a Pipeline must be declared. A Pipeline's Tasks.",
  rows: [
    { kind: TASK, templates: steps("spec") },
    {
      kind: PIPELINE,
      reads: [local(TASK, "spec.tasks|finally[].taskRef")],
      templates: [checked("spec.tasks|finally[].params|matrix|when"), ...steps("spec.tasks|finally[].taskSpec")],
    },
  ],
};
