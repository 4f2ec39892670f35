import { holdsKeys } from "../../model/contents.ts";
import { numberAt, stringAt } from "../../model/json.ts";
import { kubectlName } from "../../model/patch-or-replace.ts";
import type { Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import type { PodFailure } from "../kit/pods/pod-failures.ts";
import type { Reader } from "../world.ts";

/** The command that makes an edit of these objects reach the failing pods. Undefined where they get it by themselves. */
export function restartAfter(
  edited: readonly Resource[],
  workload: Resource,
  { stage, pods }: PodFailure,
  reader: Reader,
): string | undefined {
  const { kind, body } = workload;
  const kubectl = reader.kubectl(workload.namespace);
  const deletion = `${kubectl} delete pod ${pods.map(({ name }) => shellQuote(name)).join(" ")} --ignore-not-found --wait=false`;
  const waitsForDeletion = kind === "StatefulSet" || stringAt(body, "spec", "updateStrategy", "type") === "OnDelete";
  if (edited.some(({ key }) => key === workload.key)) {
    const isPartitioned = Boolean(numberAt(body, "spec", "updateStrategy", "rollingUpdate", "partition"));
    return waitsForDeletion && !isPartitioned ? deletion : undefined;
  }
  // The kubelet keeps trying to mount a volume or to build the variables. A program reads them once.
  // A pod that crashed for want of a right needs no restart, but would wait out its back-off without one.
  const isGrant =
    stage === "run" && edited.some((each) => each.kind.endsWith("Role") || each.kind.endsWith("RoleBinding"));
  if ((stage !== "run" && stage !== "ready") || !(isGrant || edited.some(holdsKeys))) return undefined;
  if (waitsForDeletion) return deletion;
  return kind === "Deployment" || kind === "DaemonSet"
    ? `${kubectl} rollout restart ${kubectlName(workload)}`
    : undefined;
}
