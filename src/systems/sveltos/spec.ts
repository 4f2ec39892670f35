import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, stringAt, stringLeaves } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { textOf } from "../../model/value.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import { HELM_VALUES, KUBERNETES_OBJECTS } from "../kit/templating/yaml-output.ts";
import { checkPlainText, followContent } from "./content.ts";
import { referencedBy, resolver } from "./references.ts";
import { loadResources } from "./resources.ts";
import type { Rollout, Stages } from "./rollout.ts";

/** The fields of a chart that event-manager renders from v1.13.0 on. */
const CHART_EVENT_FIELDS = new Set([
  "repositoryURL",
  "repositoryName",
  "chartName",
  "chartVersion",
  "releaseName",
  "releaseNamespace",
]);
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
  }
  for (const path of entries("spec", "kustomizationRefs")) {
    for (const key of ["path", "components", "values"]) renderAll(rollout, [...path, key], BOTH);
    renderAll(rollout, [...path, "targetNamespace"], { event: true });
    followContent(rollout, path, { archive: "kustomize.tar.gz" });
    for (const values of entries(...path, "valuesFrom")) followContent(rollout, values, {});
  }
  for (const path of entries("spec", "patches")) renderAll(rollout, [...path, "patch"], { deploy: "full" });
  if (!rollout.isTrigger)
    for (const path of entries("spec", "patchesFrom")) followContent(rollout, path, { anyType: true });
}

export function renderAll(rollout: Rollout, root: FieldPath, stages: Stages): void {
  for (const { path } of stringLeaves(at(rollout.owner.body, ...root), root)) rollout.text(path, stages);
}

function checkChart(rollout: Rollout, chart: FieldPath): void {
  const { owner } = rollout;
  for (const { path, text } of stringLeaves(at(owner.body, ...chart), chart)) {
    const [key = "", part] = path.slice(chart.length).map(String);
    const isReference =
      key === "valuesFrom" || (key === "registryCredentialsConfig" && (part === "credentials" || part === "ca"));
    if (key === "values" && !isTemplated(text))
      checkPlainText(rollout, { resource: owner, path, text, reader: HELM_VALUES });
    else if (key === "values") rollout.text(path, { event: true, deploy: "values", reader: HELM_VALUES });
    else if (!isReference) rollout.text(path, { event: CHART_EVENT_FIELDS.has(key), deploy: "chart" });
  }
  checkRegistry(rollout, [...chart, "registryCredentialsConfig"]);
}

/** These Secrets may be of any type. */
function checkRegistry(rollout: Rollout, config: FieldPath): void {
  for (const part of ["credentials", "ca"]) {
    const path = [...config, part];
    if (!stringAt(rollout.owner.body, ...path, "name")) continue;
    const resolve = resolver(rollout, path);
    const key = part === "ca" ? "ca.crt" : stringAt(rollout.owner.body, ...config, "key");
    for (const { target, contexts } of referencedBy(rollout, path, SECRET, { deploy: "chart" })) {
      const holder = target && resolve(target, contexts, { key }).holder;
      if (!holder || key !== undefined) continue;
      const isDockerConfig = [...holder.keys.values()].some((value) => textOf(value)?.includes('"auths"') ?? true);
      const note = "Registry credentials are username and password, or a Docker config.";
      if (!isDockerConfig)
        for (const name of ["username", "password"]) resolve(holder.target, contexts, { key: name, note });
    }
  }
}
