import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, stringLeaves } from "../../model/json.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import { HELM_VALUES, KUBERNETES_OBJECTS } from "../kit/templating/yaml-output.ts";
import { checkPlainText, followContent } from "./content.ts";
import type { Rollout, Stages } from "./rollout.ts";
import { isChartSecret, needChartSecrets, needJobManifest, needRemoteLogin } from "./supporting-references.ts";
import { loadResources } from "./template-resource-refs.ts";

/** The fields of a chart that event-manager renders from v1.13.0 on. */
const CHART_EVENT_FIELDS = new Set([
  "repositoryURL",
  "repositoryName",
  "chartName",
  "chartVersion",
  "releaseName",
  "releaseNamespace",
]);
const CHECK_LISTS = ["validateHealths", "preDeployChecks", "preDeleteChecks", "postDeleteChecks"];
const BOTH: Stages = { event: true, deploy: "full" };

/** Checks the part of the spec that triggers and profiles share. */
export function checkSpec(rollout: Rollout): void {
  const entries = (...path: FieldPath): FieldPath[] => itemsAt(rollout.owner.body, ...path).map((entry) => entry.path);
  loadResources(rollout);
  for (const chart of entries("spec", "helmCharts")) {
    checkChart(rollout, chart);
    for (const path of entries(...chart, "valuesFrom")) followContent(rollout, path, { reader: HELM_VALUES });
  }
  for (const path of entries("spec", "policyRefs")) {
    renderAll(rollout, [...path, "path"], BOTH);
    followContent(rollout, path, { reader: KUBERNETES_OBJECTS });
    needRemoteLogin(rollout, path);
  }
  for (const path of entries("spec", "kustomizationRefs")) {
    for (const key of ["path", "components", "values"]) renderAll(rollout, [...path, key], BOTH);
    renderAll(rollout, [...path, "targetNamespace"], { event: true });
    followContent(rollout, path, { archive: "kustomize.tar.gz" });
    needRemoteLogin(rollout, path);
    for (const values of entries(...path, "valuesFrom")) followContent(rollout, values, {});
  }
  for (const path of entries("spec", "patches")) renderAll(rollout, [...path, "patch"], { deploy: "full" });
  if (!rollout.isTrigger) for (const path of entries("spec", "patchesFrom")) followContent(rollout, path, {});
  for (const check of CHECK_LISTS.flatMap((list) => entries("spec", list))) needJobManifest(rollout, check);
}

export function renderAll(rollout: Rollout, root: FieldPath, stages: Stages): void {
  for (const { path } of stringLeaves(at(rollout.owner.body, ...root), root)) rollout.text(path, stages);
}

function checkChart(rollout: Rollout, chart: FieldPath): void {
  const { owner } = rollout;
  for (const { path, text } of stringLeaves(at(owner.body, ...chart), chart)) {
    const key = String(path[chart.length]);
    const isReference = key === "valuesFrom" || isChartSecret(path.slice(chart.length));
    if (key === "values" && !isTemplated(text))
      checkPlainText(rollout, { resource: owner, path, text, reader: HELM_VALUES });
    else if (key === "values") rollout.text(path, { event: true, deploy: "values", reader: HELM_VALUES });
    else if (!isReference) rollout.text(path, { event: CHART_EVENT_FIELDS.has(key), deploy: "chart" });
  }
  needChartSecrets(rollout, chart);
}
