import { stringAt, stringLeaves } from "../../model/json.ts";
import { isAsServed, type Resource } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { HELM_RELEASE, KUSTOMIZATION } from "./kinds.ts";

const ADMISSION_GROUP = "admissionregistration.k8s.io";
const MUTATORS = [
  { group: ADMISSION_GROUP, kind: "MutatingWebhookConfiguration" },
  { group: ADMISSION_GROUP, kind: "MutatingAdmissionPolicy" },
  { group: "kyverno.io", kind: "ClusterPolicy" },
];

function mutatesKustomizations({ body, group }: Resource): boolean {
  const leaves = [...stringLeaves(body)];
  return (
    leaves.some(({ text }) => text.includes(KUSTOMIZATION.group) || text === KUSTOMIZATION.kind) &&
    (group === ADMISSION_GROUP || leaves.some(({ path }) => path.includes("mutate")))
  );
}

/** A remote chart's webhook cannot be seen, so its name has to tell. */
function installsMutator({ body, name }: Resource): boolean {
  const chart = stringAt(body, "spec", "chart", "spec", "chart") ?? name;
  return /kustomiz/.test(chart) && /mutat/.test(chart);
}

/** Whether the files hold something that changes Kustomizations as the API server admits them, as to add variables. */
export function mayBeMutated(kustomization: Resource, outer: Reader): boolean {
  if (isAsServed(kustomization) || !outer.coverage.readsFiles) return false;
  return outer.memo(
    "flux mutators",
    (reader) =>
      MUTATORS.some((kind) => reader.select(kind).items.some(mutatesKustomizations)) ||
      reader.select(HELM_RELEASE).items.some(installsMutator),
  );
}
