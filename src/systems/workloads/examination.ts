import { type Clue, cluesIn } from "../../containers/log-lines.ts";
import type { ContainerView, PodView } from "../../containers/pod-view.ts";
import type { Link } from "../../model/graph.ts";
import { at, type Json } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import type { Resource } from "../../model/resource.ts";
import type { Stage } from "../kit/pods/pod-failures.ts";
import type { Fault, World } from "../world.ts";
import type { Suspect } from "./references.ts";
import type { Incident } from "./symptoms.ts";

/** A workload's template as its containers would see it, beside what its pods show. */
export interface Examination {
  readonly workload: Resource;
  readonly pod: PodView;
  readonly world: World;
  readonly incidents: readonly Incident[];
  /** Its pods are ready. A fault that we merely infer is then none, or not yet one. */
  readonly isRunning: boolean;
  /** A live pod's security context. */
  readonly admitted: Json | undefined;
  readonly suspects: Suspect[];
}

/** One container of an examination, and its crash if it has one that a file or a variable could explain. */
export interface Subject extends Examination {
  readonly view: ContainerView;
  readonly crash: Crash | undefined;
}

export interface Crash {
  readonly incident: Incident;
  /** Raw: the log, then the runtime's message. Undefined when there is neither. */
  readonly text: string | undefined;
  readonly clues: readonly Clue[];
  /** The container as the failing pod has it, which may be older than the template. */
  readonly asRun: Json | undefined;
}

export function subjectOf(examination: Examination, view: ContainerView): Subject {
  const { name, role } = view.container;
  const incident = examination.incidents.find(({ failure }) => failure.stage === "run" && failure.container === name);
  if (!incident || incident.failure.exit?.reason === "OOMKilled") return { ...examination, view, crash: undefined };
  const { failure, log } = incident;
  const text = [found(log)?.trimEnd(), failure.message].filter(Boolean).join("\n") || undefined;
  const containers = at(failure.pod.body, "spec", role === "main" ? "containers" : "initContainers");
  const asRun = Array.isArray(containers)
    ? containers.find((container: Json) => at(container, "name") === name)
    : undefined;
  // A container that was killed, as by its liveness probe, did not stop over what it last said.
  const isKilled = failure.exit?.code === 137 || failure.exit?.code === 143;
  const clues = cluesIn(text ?? "").map((clue) => (isKilled ? { ...clue, isFinal: false } : clue));
  return { ...examination, view, crash: { incident, text, clues, asRun } };
}

/** How a fault bears on the container: it is the reason for a stage's failure, perhaps on the word of a log line. */
export interface Bearing {
  readonly stage?: Stage;
  readonly explains: boolean;
  readonly line?: number | undefined;
}

export function accuse(subject: Subject, fault: Fault, { stage = "run", explains, line }: Bearing): Fault {
  const reported = subject.world.report(fault);
  if (explains) subject.suspects.push({ fault: reported, stage, container: subject.view.container.name });
  if (explains && subject.crash) subject.crash.incident.telling ??= line;
  return reported;
}

export function isExplained({ suspects, view }: Subject): boolean {
  return suspects.some(({ stage, container }) => stage === "run" && container === view.container.name);
}

export function asEffects(links: readonly Link[]): Link[] {
  return links.map((link) => ({ ...link, status: "effect" }));
}
