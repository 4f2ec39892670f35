import type { Link } from "../../../model/graph.ts";
import { type CloserLook, closerLookKey } from "../../keys/closer-look.ts";
import { clamp, movementKeys } from "../../keys/movement.ts";
import { latest, templateAt, templateOfChain } from "../../lookups.ts";
import {
  filtered,
  type Problem,
  type ProblemList,
  restingPlace,
  selectedIndex,
  selectedProblem,
} from "../../problem-list.ts";
import type { Context, KeyResult, Subject, View, ViewType } from "../../view.ts";
import { openEvents } from "../events.ts";
import { openFixes } from "../fixes.ts";
import { openLogs } from "../logs.ts";
import { openStepper } from "../stepper/stepper.ts";
import { openText } from "../text.ts";
import { openYaml } from "../yaml.ts";
import { firstFault, type Stops, stopsOf } from "./stops.ts";

export interface ProblemsState {
  /** The selected stop, while the problem's detail has the keys. */
  readonly cursor?: number | undefined;
}

export function shownProblems({ problems, filter }: Context): ProblemList {
  return filtered(problems, filter);
}

function stopsOfSelection(context: Context): Stops {
  const problem = selectedProblem(shownProblems(context));
  return problem && !problem.resolved
    ? stopsOf(problem.finding, problem.gate)
    : { message: "", causes: [], evidence: [], count: 0 };
}

function selectedLink({ cursor }: ProblemsState, context: Context): Link | undefined {
  const { causes, evidence } = stopsOfSelection(context);
  return [...causes, ...evidence][cursor ?? -1];
}

function subjectOf(state: ProblemsState, context: Context): Subject {
  const { diagnosis } = context;
  const problem = selectedProblem(shownProblems(context));
  if (!problem) return { resource: diagnosis.focused[0] };
  const { finding } = problem;
  if (problem.resolved) return { resource: finding.object && latest(diagnosis, finding.object), field: finding.field };
  const link = selectedLink(state, context);
  if (link) return { finding, resource: link.resource, field: link.field, node: link.id };
  const firstFix = stopsOfSelection(context).count - finding.fixes.length;
  const fix = state.cursor === undefined ? undefined : state.cursor - firstFix;
  return { finding, fix, resource: finding.object, field: finding.field };
}

/** What enter opens: the view that says most about the selection. */
function closerLook(state: ProblemsState, context: Context): CloserLook | undefined {
  const { diagnosis, gate } = context;
  const subject = subjectOf(state, context);
  const { finding, fix, resource, field } = subject;
  const yaml = resource && { verb: "yaml", run: () => ({ open: openYaml(resource, field, gate, finding) }) };
  if (!finding) return yaml;
  if (fix !== undefined) return { verb: "show fix", run: () => ({ open: openFixes([finding], finding.fixes, fix) }) };

  const link = selectedLink(state, context);
  const logs = { verb: "logs", run: () => openLogs(subject, context) };
  if (link?.kind === "log") return logs;
  if (link?.kind === "note" && link.label.startsWith("event"))
    return { verb: "events", run: () => openEvents(subject) };
  const template = link
    ? templateAt(diagnosis, subject)
    : (finding.stepper?.template ?? templateOfChain(diagnosis, finding));
  if (template) {
    const inputSet = template === finding.stepper?.template ? finding.stepper.inputSet : undefined;
    return { verb: "step", run: () => ({ open: openStepper(template, { finding, inputSet }) }) };
  }
  const hasLog = finding.panels.some(({ type }) => type === "log");
  if (hasLog && (link ? link.kind === "pod" : finding.code === "pod-crashloop")) return logs;
  const whole = (): string => gate.text(finding.message);
  return yaml ?? { verb: "read", run: () => ({ open: openText(gate.text(finding.title), whole) }) };
}

/** The problem at a place in the list, or the next in the same direction that the cursor may rest on. */
export function selectAt(list: ProblemList, place: number): KeyResult<ProblemsState> {
  const { problems } = list;
  const mayRest = (problem: Problem): boolean => restingPlace(problems, problem) === problem;
  const [before, after] = [problems.slice(0, place + 1).findLast(mayRest), problems.slice(place).find(mayRest)];
  const problem = place < selectedIndex(list) ? (before ?? after) : (after ?? before);
  return { select: problem?.finding.id, state: {} };
}

export const problemsView: ViewType<ProblemsState> = {
  name: "Problems",
  filters: true,
  bindings: [
    ...movementKeys<ProblemsState>({
      verb: "move",
      help: "Select a problem, or one of its links, log lines or fixes",
      at: ({ cursor }, context) => cursor ?? selectedIndex(shownProblems(context)),
      last: ({ cursor }, context) =>
        (cursor === undefined ? shownProblems(context).problems.length : stopsOfSelection(context).count) - 1,
      moveTo: ({ cursor }, place, context) =>
        cursor === undefined ? selectAt(shownProblems(context), place) : { state: { cursor: place } },
    }).map((binding) => ({
      ...binding,
      when: (_: ProblemsState, context: Context) => shownProblems(context).problems.length > 0,
    })),
    closerLookKey("Step through the failing template or script; without one, show the log or the YAML", closerLook),
    {
      keys: ["right", "tab"],
      help: "Follow the chain, link by link",
      when: ({ cursor }, context) => cursor === undefined && stopsOfSelection(context).count > 0,
      hint: () => ["→", "chain"],
      run: (_, context) => ({ state: { cursor: firstFault(stopsOfSelection(context).causes) } }),
    },
    {
      keys: ["left", "tab", "esc"],
      help: "Back to the list",
      when: ({ cursor }) => cursor !== undefined,
      hint: () => ["←", "list"],
      run: () => ({ state: {} }),
    },
  ],
  subject: subjectOf,
  refresh({ cursor }, context): ProblemsState {
    const { count } = stopsOfSelection(context);
    return { cursor: cursor === undefined || count === 0 ? undefined : clamp(cursor, count - 1) };
  },
};

export function openProblems(): View {
  return { type: problemsView, state: {} };
}
