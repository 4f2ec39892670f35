import { type PodView, viewPod } from "../../containers/pod-view.ts";
import { objectLink } from "../../model/graph.ts";
import { at, numberAt } from "../../model/json.ts";
import { isAsServed, ownerOf, type Resource } from "../../model/resource.ts";
import { type Failure, failuresOf, mayFail } from "../kit/pods/pod-failures.ts";
import { isReady, statusWord } from "../kit/pods/pod-status.ts";
import {
  type Family,
  familyOf,
  holderFinder,
  isFinished,
  isIdle,
  isOwnedByWorkload,
  podSpecOf,
  topWorkload,
} from "../kit/pods/workload.ts";
import { warningsOf } from "../kit/status/events.ts";
import type { World } from "../world.ts";
import { reportShortfall, type Shortfall, shortfallOf } from "./availability.ts";
import { checkContainers, mayHideFault } from "./containers.ts";
import { crashLog, withLog } from "./crash-log.ts";
import { filePaths, filesPanel, templateFields } from "./files/pictures.ts";
import { containerLink } from "./links.ts";
import { checkPullSecrets } from "./pull-secrets.ts";
import { declareReferences } from "./references.ts";
import { checkSpec, isWhole } from "./refusals.ts";
import { causesOf, type Incident, logPanel, reportFailure } from "./symptoms.ts";

/** Only the top workload is analysed, by its template: its pods and ReplicaSets are evidence. */
export function describeWorkload(workload: Resource, world: World): void {
  if (workload.kind === "Pod" && isOwnedByWorkload(workload) && !mayFail(workload)) return;
  if (isFinished(workload)) return;
  const top = topWorkload(workload, world);
  if (top !== workload) {
    world.follow(top);
    return;
  }
  // The node runs a static pod from its own disk, and the API holds only a copy.
  if (ownerOf(workload)?.kind === "Node" && !mayFail(workload)) return;

  const spec = podSpecOf(workload);
  const family = familyOf(workload, world);
  const shortfall = shortfallOf(workload, family, world);
  const failures = failuresOf(currentPods(workload, family, shortfall), world).map((failure) =>
    withLog(failure, world),
  );
  const logged = failures.find(({ stage }) => stage === "run") ?? failures.find(({ stage }) => stage === "ready");
  const incidents: Incident[] = failures.map((failure) => ({
    failure,
    log: failure.pod === logged?.pod || !world.coverage.asksServer ? crashLog(failure, world) : undefined,
  }));
  for (const { log } of incidents) {
    if (log?.state === "unknown" && world.coverage.asksServer) world.unverified(`its log: ${log.reason}`);
  }

  const complaints = complaintsOf(failures, shortfall, world);
  const suspects = declareReferences(workload, spec, complaints, world);
  for (const failure of failures) {
    if (failure.stage === "pull") suspects.push(...checkPullSecrets(workload, spec, failure, complaints, world));
  }

  const view = (): PodView => viewPod(workload.body, spec, holderFinder(world, workload.namespace));
  if (isWhole(workload, spec) || failures.length > 0) {
    const hasReadyPods = family.pods.some(isReady) || Boolean(numberAt(workload.body, "status", "readyReplicas"));
    const isRunning = isIdle(workload) || (hasReadyPods && !shortfall && failures.length === 0) || hasSucceeded(family);
    if (!isRunning || !isAsServed(workload)) checkSpec(workload, spec, world);
    const admitted = at(family.pods[0]?.body, "spec", "securityContext");
    if (!isRunning || incidents.length > 0 || mayHideFault(spec))
      checkContainers({ workload, pod: view(), world, incidents, isRunning, admitted, suspects });
  }

  const certain = suspects.filter(({ isPending }) => !isPending);
  let isReported = false;
  for (const incident of incidents) {
    const causes = causesOf(incident.failure, suspects);
    const isQuiet =
      incident.failure.stage === "starting" && !shortfall && causesOf(incident.failure, certain).length === 0;
    if (isQuiet || (incident.failure.stage === "ready" && !shortfall && workload.kind.endsWith("Job"))) continue;
    reportFailure({ workload, spec, children: family.children }, incident, causes, world);
    isReported = true;
  }
  if (shortfall?.reason === "FailedCreate") {
    const isAccount = /service ?account/i.test(shortfall.message);
    reportShortfall(
      workload,
      shortfall,
      isAccount ? causesOf({ stage: "create", container: undefined }, suspects) : [],
      world,
    );
  } else if (shortfall && !isReported) {
    // With no pod to look at, whatever would keep every pod from starting is the cause.
    const blocking = suspects.filter(({ fault }) => fault.severity !== "warning").map(({ fault }) => fault);
    reportShortfall(workload, shortfall, blocking, world);
  }

  // The view is made again when someone looks, so that thousands of them are not kept.
  world.offer(() => templateFields(workload, view()));
  world.attach(() => {
    const pod = view();
    const mounting = pod.containers.filter(({ container }) => container.mounts.length > 0);
    return [...incidents.flatMap(logPanel), ...mounting.map((container) => filesPanel(pod, container))];
  });
  world.draw(() => [
    ...filePaths(workload, view()),
    ...spec.containers.map((container) => [containerLink(workload, container), objectLink(workload)]),
    ...family.pods
      .filter((pod) => pod !== workload)
      .map((pod) => {
        const isFailing = failures.some(({ pods, stage }) => stage !== "starting" && pods.includes(pod));
        return [
          objectLink(workload),
          objectLink(pod, { detail: statusWord(pod), status: isFailing ? "broken" : "ok" }),
        ];
      }),
  ]);
}

function hasSucceeded({ children: [latest] }: Family): boolean {
  return latest?.kind === "Job" && isFinished(latest);
}

/** A pod that was evicted, or whose Job tried again, stays in the list. It counts only while nothing replaces it. */
function currentPods(
  workload: Resource,
  { pods, children }: Family,
  shortfall: Shortfall | undefined,
): readonly Resource[] {
  if (workload.kind === "Pod") return pods;
  const job = workload.kind === "CronJob" ? children[0] : workload.kind === "Job" ? workload : undefined;
  if (job && isFinished(job)) return [];
  const alive = pods.filter(({ body }) => at(body, "status", "phase") !== "Failed");
  if (job) return shortfall || (alive.length === 0 && !numberAt(job.body, "status", "succeeded")) ? pods : alive;
  return shortfall && alive.length === 0 ? pods : alive;
}

function complaintsOf(failures: readonly Failure[], shortfall: Shortfall | undefined, world: World): string[] {
  const blocked = failures.filter(({ stage }) => stage === "mount" || stage === "configure" || stage === "pull");
  return [
    ...(shortfall?.reason === "FailedCreate" ? [shortfall.message] : []),
    ...blocked.flatMap(({ stage, pod, reason, message }) => {
      // Older events may tell of what has been repaired since, so the newest word on each matter decides.
      if (stage === "configure") return [message];
      const newest = new Map<string, string>();
      for (const warning of warningsOf(pod, world)) {
        const matter = /for volume "[^"]*"/.exec(warning.message)?.[0] ?? warning.reason;
        if ((warning.reason === "FailedMount") === (stage === "mount") && !newest.has(matter))
          newest.set(matter, warning.message);
      }
      return [`${reason} ${message}`, ...newest.values()];
    }),
  ];
}
