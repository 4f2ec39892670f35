import { type Container, containerLabel, containerNamed } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at, stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { PodFailure } from "../../kit/pods/pod-failures.ts";
import { failedProbes } from "../../kit/pods/probes.ts";
import type { Evidence } from "../evidence.ts";
import { adviseSetting, type Blocker } from "./blocker.ts";

/** What a registry's answer means. The first row that matches holds. */
const PULL_ANSWERS: readonly (readonly [RegExp, string])[] = [
  [/InvalidImageName|invalid reference format/, "is no valid name"],
  [/ErrImageNeverPull/, "is not on the node, and imagePullPolicy is Never"],
  [/no match for platform/, "is not built for the node's platform"],
  [/toomanyrequests|429 Too Many/i, "is held back by the registry's rate limit"],
  [/unauthorized|denied|authoriz|40[13] /i, "needs a login, or does not exist"],
  [/not found|manifest unknown/i, "does not exist in its registry"],
  [/no such host|dial tcp|x509|timeout|lookup /i, "is in a registry that the node cannot reach"],
];

export function kubeletBlocker(evidence: Evidence, failure: PodFailure): Blocker | undefined {
  const { spec, messages } = evidence;
  const { stage, message } = failure;
  const volume = stage === "mount" && spec.volumes.find(({ name }) => message.includes(`for volume "${name}"`));
  if (volume) return { field: volume.field, title: `volume ${volume.name} cannot be mounted` };
  const container = containerNamed(spec, failure.container);
  if (!container) return undefined;
  if (stage === "pull") {
    const why = PULL_ANSWERS.find(([words]) => messages.some((text) => words.test(text)))?.[1] ?? "cannot be pulled";
    const explanation = `Image ${foreign(stringAt(container.body, "image") ?? "")} ${why}`;
    const title = `${failure.reason}: its image cannot be pulled`;
    return { field: [...container.field, "image"], title, explanation };
  }
  const limit = ["resources", "limits", "memory"];
  if (failure.exit?.reason === "OOMKilled" && at(container.body, ...limit))
    return { field: [...container.field, ...limit], title: `OOMKilled: ${container.name} runs out of memory` };
  return stage === "configure"
    ? nonRootBlocker(evidence, container, message)
    : probeBlocker(evidence, container, failure);
}

function nonRootBlocker({ workload, spec }: Evidence, container: Container, message: string): Blocker | undefined {
  if (!/runAsNonRoot|non-root policy/.test(message)) return undefined;
  const fieldOf = (name: string): FieldPath => [
    ...(at(container.body, "securityContext", name) === undefined ? spec.field : container.field),
    "securityContext",
    name,
  ];
  const isZero = message.includes("non-root policy");
  const user = isZero ? fieldOf("runAsUser") : [...container.field, "securityContext", "runAsUser"];
  const why = isZero
    ? "runAsUser is 0"
    : /non-numeric/.test(message)
      ? "with no runAsUser the kubelet cannot check the image's user, which is a name"
      : "with no runAsUser the image runs as root";
  const caveat = "Use the number of the image's own user if it has one: that user owns its files";
  return {
    field: isZero ? user : fieldOf("runAsNonRoot"),
    title: "runAsNonRoot needs a runAsUser",
    explanation: `runAsNonRoot is set for ${containerLabel(container)}, and ${why}`,
    fixes: [adviseSetting("Set runAsUser, say to 65534", workload, user, 65534, caveat)],
  };
}

/** A probe that has the container killed, where nothing shows whether the probe or the program is wrong. */
function probeBlocker({ workload, reader }: Evidence, container: Container, failure: PodFailure): Blocker | undefined {
  const [failed] = failure.stage === "run" || failure.stage === "ready" ? failedProbes(failure, reader) : [];
  if (!failed || !at(container.body, failed.probe)) return undefined;
  const { probe, message } = failed;
  const field = [...container.field, probe];
  const timeout = Number(at(container.body, probe, "timeoutSeconds") ?? 1);
  const isSlow = /deadline exceeded|timed out|Timeout exceeded/.test(message) && timeout < 5;
  const title = `Give the ${probe} 5 seconds to answer, not ${timeout}`;
  const caveat = "A program that hangs will still fail it";
  const fixes = isSlow ? [adviseSetting(title, workload, [...field, "timeoutSeconds"], 5, caveat)] : [];
  if (failure.stage === "ready") return { field, title: `running, but its ${probe} fails`, fixes };
  const explanation = `The kubelet kills it over its ${probe}: ${foreign(message.trim())}`;
  return { field, title: `killed by its ${probe}`, explanation, fixes };
}
