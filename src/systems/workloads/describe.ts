import { type Link, objectLink } from "../../model/graph.ts";
import { ownerOf, type Resource } from "../../model/resource.ts";
import { mayFail } from "../kit/pods/pod-failures.ts";
import { statusWord } from "../kit/pods/pod-status.ts";
import { familyOf, isFinished, topWorkload } from "../kit/pods/workload.ts";
import type { World } from "../world.ts";
import type { CheckResult } from "./check.ts";
import { CHECKS } from "./checks/index.ts";
import { type Evidence, gatherEvidence, podViewOf } from "./evidence.ts";
import { type ExplainedFailure, explainFailure, symptomsOf } from "./explain.ts";
import { filePaths, filesPanel, templateFields } from "./files/panels-and-graph.ts";
import { isOnFirstStart } from "./first-start.ts";
import { intakeOf } from "./key-readers.ts";
import { containerLink } from "./links.ts";
import { reportResults } from "./report-results.ts";
import { withReturnedService } from "./returned-service.ts";

/** Only the top workload is analysed, by its template: its pods and ReplicaSets are evidence. */
export function describeWorkload(workload: Resource, world: World): void {
  if (isFinished(workload)) return;
  const top = topWorkload(workload, world);
  if (top !== workload) {
    world.follow(top);
    return;
  }
  // The node runs a static pod from its own disk, and the API holds only a copy.
  if (ownerOf(workload)?.kind === "Node" && !mayFail(workload)) return;

  const [evidence, results] = examine(workload, world, true);
  const explanations = reportResults(results, world);
  const failures = evidence.failures.map((failure) =>
    withReturnedService(explainFailure(failure, explanations), evidence),
  );
  const symptoms = symptomsOf(evidence, failures, explanations);
  if (symptoms.length > 0 && explanations.length === 0 && isOnFirstStart(evidence, failures))
    world.unverified("it was created less than a minute ago, and is still starting");
  else for (const symptom of symptoms) world.report(symptom);
  for (const { log } of failures) {
    if (log?.state === "unknown" && world.coverage.asksServer) world.unverified(`its log: ${log.reason}`);
  }
  offerViews(evidence, failures, world);
}

/** Pods that a summary vouches for are read only if something seems wrong without them. */
function examine(workload: Resource, world: World, trustsSummary: boolean): [Evidence, CheckResult[]] {
  const evidence = gatherEvidence(workload, familyOf(workload, world, trustsSummary), world);
  const results = CHECKS.flatMap((check) => check(evidence));
  const needsPods = evidence.family.isSummarised && (evidence.shortfall || results.some((result) => "fault" in result));
  return needsPods ? examine(workload, world, false) : [evidence, results];
}

/** What the containers see is worked out again when someone looks, so that thousands of views are not kept. */
function offerViews({ workload, spec, family }: Evidence, failures: readonly ExplainedFailure[], world: World): void {
  const template = { workload, spec, family, reader: world };
  world.offer(() => templateFields(workload, podViewOf(template)));
  world.attach(() => {
    const pod = podViewOf(template);
    return [
      ...failures.flatMap(({ panels }) => panels),
      ...pod.containers.map((container) => filesPanel(pod, container)),
    ];
  });
  world.drawIntake(intakeOf(template));
  world.draw(() => {
    const failing = new Set(failures.flatMap(({ stage, pods }) => (stage === "starting" ? [] : pods)));
    const podLink = (pod: Resource): Link =>
      objectLink(pod, { detail: statusWord(pod), status: failing.has(pod) ? "broken" : "ok" });
    return [
      ...filePaths(workload, podViewOf(template)),
      ...spec.containers.map((container) => [containerLink(workload, container), objectLink(workload)]),
      ...family.pods
        .filter((pod) => pod !== workload)
        .map((pod) => [objectLink(workload), { ...podLink(pod), parent: workload.key }]),
    ];
  });
}
