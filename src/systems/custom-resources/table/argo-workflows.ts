import type { FieldPath } from "../../../model/field-path.ts";
import { at } from "../../../model/json.ts";
import type { KindInfo } from "../../../model/kinds.ts";
import { defineClusterKind, defineKind } from "../../kit/kinds/define-kind.ts";
import { statusFailuresOf } from "../../kit/status/failures.ts";
import type { Engine } from "../templates/engine.ts";
import { type ParameterDialect, parameterEngine } from "../templates/parameters.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const GROUP = "argoproj.io";
const WORKFLOW_TEMPLATE = defineKind(GROUP, "WorkflowTemplate", "wftmpl");
const CLUSTER_TEMPLATE = defineClusterKind(GROUP, "ClusterWorkflowTemplate", "clusterwftmpl", "cwft");
const INPUTS = ["inputs", "parameters"];
const TAGS: Pick<ParameterDialect, "language" | "complaint"> = {
  language: "fasttemplate",
  complaint: (tag) => `failed to resolve ${tag}`,
};

/** The path of the workflow's spec, which a CronWorkflow nests. */
const specOf = (field: FieldPath): FieldPath => field.slice(0, field.indexOf("templates"));

const inputs = parameterEngine({
  ...TAGS,
  tag: /\{\{\s*inputs\.parameters\.([\w-]+)\s*\}\}/dg,
  declaredIn({ field }) {
    const spec = specOf(field);
    const inline = field.flatMap((step, index) => (step === "inline" ? [field.slice(0, index + 1)] : [])).reverse();
    return [...inline, field.slice(0, spec.length + 2), [...spec, "templateDefaults"]].map((template) => [
      ...template,
      ...INPUTS,
    ]);
  },
});

const globals = parameterEngine({
  ...TAGS,
  tag: /\{\{\s*workflow\.parameters\.(?!json\b)([\w-]+)\s*\}\}/dg,
  declaredIn({ field, resource }) {
    const spec = specOf(field);
    // Whoever submits a file, or refers to a template, may add parameters.
    const isFinal = resource.kind === "CronWorkflow" || (resource.kind === "Workflow" && resource.served !== undefined);
    return isFinal && !at(resource.body, ...spec, "workflowTemplateRef") ? [[...spec, "arguments", "parameters"]] : [];
  },
});

/** A Workflow that has run is judged only while its failure counts. */
const whileCurrent =
  (engine: Engine): Engine =>
  (site, reader) => {
    const evaluation = engine(site, reader);
    const hasRun = site.resource.kind === "Workflow" && site.resource.body.status !== undefined;
    return evaluation && hasRun && statusFailuresOf(site.resource, reader).length === 0 ? undefined : evaluation;
  };

function workflow(kind: KindInfo, spec: string): Row {
  const effect = "Argo refuses any workflow that uses this template";
  const reference = (target: KindInfo, isCluster: boolean): InputRule => ({
    kind: target,
    nameAt: `${spec}.workflowTemplateRef.name`,
    [isCluster ? "when" : "unless"]: { at: [`${spec}.workflowTemplateRef.clusterScope`] },
    severity: "warning",
    note: "No workflow starts without it",
  });
  return {
    kind,
    reads: kind.kind === "CronWorkflow" ? [reference(WORKFLOW_TEMPLATE, false), reference(CLUSTER_TEMPLATE, true)] : [],
    // A cluster's template runs in the namespace of each workflow that uses it.
    opaque: kind.clusterScoped ? [spec] : [],
    templates: [inputs, globals].map((engine) => ({ at: `${spec}.templates`, engine: whileCurrent(engine), effect })),
  };
}

export const ARGO_WORKFLOWS: Project = {
  name: "Argo Workflows",
  version: "4.1",
  summary:
    "Each `{{inputs.parameters.NAME}}` must be declared by its template. So must `{{workflow.parameters.NAME}}`, where nobody can add one later. A CronWorkflow's template.",
  rows: [
    ...[defineKind(GROUP, "Workflow", "wf"), WORKFLOW_TEMPLATE, CLUSTER_TEMPLATE].map((kind) => workflow(kind, "spec")),
    workflow(defineKind(GROUP, "CronWorkflow", "cwf", "cronwf"), "spec.workflowSpec"),
  ],
};
