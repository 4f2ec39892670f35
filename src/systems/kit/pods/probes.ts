import { at, type Json, listAt, numberAt, stringAt } from "../../../model/json.ts";
import type { Reader } from "../../world.ts";
import type { PodFailure } from "./pod-failures.ts";

export const PROBES = ["startupProbe", "livenessProbe", "readinessProbe"] as const;

export interface FailedProbe {
  readonly probe: (typeof PROBES)[number];
  /** Raw: the kubelet's message. */
  readonly message: string;
  /** The probe as the failing pod has it, which may be older than the template. */
  readonly asRun: Json;
}

/** The probes that keep a container from being ready, or that had it killed. */
export function failedProbes({ pod, container, stage, exit }: PodFailure, reader: Reader): FailedProbe[] {
  const containers = [...listAt(pod.body, "spec", "initContainers"), ...listAt(pod.body, "spec", "containers")];
  const body = containers.find((each) => at(each, "name") === container);
  const uid = at(pod.body, "metadata", "uid");
  const timeOf = (event: Json): string => stringAt(event, "lastTimestamp") ?? "";
  const events = reader
    .events(pod)
    .map((event) => event.body)
    .filter((event) => event.reason === "Unhealthy" && (at(event, "involvedObject", "uid") ?? uid) === uid)
    .filter((event) => stringAt(event, "involvedObject", "fieldPath")?.endsWith(`{${container}}`) ?? true)
    .sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
  return PROBES.flatMap((probe) => {
    const asRun = at(body, probe);
    const start = probe.replace("Probe", " probe");
    const messages = events
      .flatMap((event) => stringAt(event, "message") ?? [])
      .filter((text) => text.toLowerCase().startsWith(start));
    // Every start is refused for a moment, so an answer says more than a refusal.
    const answer = stage === "run" ? messages.find((text) => !text.includes("connection refused")) : undefined;
    const message = answer ?? messages[0];
    if (!asRun || message === undefined) return [];
    if (stage !== "run") return [{ probe, message, asRun }];
    // A program that is asked to stop ends with one of these codes. One that ends sooner than the probe allows died by itself.
    const isAskedToStop = exit !== undefined && [0, 2, 137, 143].includes(exit.code) && exit.reason !== "OOMKilled";
    const earliest = secondsToKill(asRun) - (numberAt(asRun, "periodSeconds") ?? 10) - 1;
    return probe !== "readinessProbe" && isAskedToStop && exit.seconds >= earliest ? [{ probe, message, asRun }] : [];
  });
}

/** How long a container that never answers may run. */
export function secondsToKill(probe: Json | undefined): number {
  const [period, threshold] = [numberAt(probe, "periodSeconds") ?? 10, numberAt(probe, "failureThreshold") ?? 3];
  return (numberAt(probe, "initialDelaySeconds") ?? 0) + period * threshold;
}
