import { beside, inside, isWide, pane, type Row, type Size } from "../../frame.ts";
import { clamp, movementKeys } from "../../keys/movement.ts";
import { latest, panelsOf, templateAt, templateOfChain } from "../../lookups.ts";
import { type Problem, selectedIndex, selectedProblem, statusOf } from "../../problem-list.ts";
import { symbolOf } from "../../status.ts";
import { styled } from "../../text/line.ts";
import type { Context, KeyHint, KeyResult, Subject, View, ViewType } from "../../view.ts";
import { openFixes } from "../fixes.ts";
import { openLogs } from "../logs.ts";
import { openStepper } from "../stepper/stepper.ts";
import { openText } from "../text.ts";
import { openYaml } from "../yaml.ts";
import { detailExcerpt, detailLines } from "./detail.ts";
import { impactText, listExcerpt } from "./list.ts";
import { verdictPane } from "./verdict.ts";

interface ProblemsState {
  /** The selected link or fix, while the detail pane has the keys. */
  readonly cursor?: number | undefined;
}

function stopsOf(problem: Problem | undefined): number {
  return problem && !problem.resolved ? problem.finding.chain.length + problem.finding.fixes.length : 0;
}

function subjectOf({ cursor }: ProblemsState, { problems, diagnosis }: Context): Subject {
  const problem = selectedProblem(problems);
  if (!problem) return { resource: diagnosis.focused[0] };
  const { finding } = problem;
  if (problem.resolved) return { resource: finding.object && latest(diagnosis, finding.object), field: finding.field };
  const link = finding.chain[cursor ?? -1];
  if (link) return { finding, resource: link.resource, field: link.field, node: link.id };
  const fix = cursor === undefined ? undefined : cursor - finding.chain.length;
  return { finding, fix, resource: finding.object, field: finding.field };
}

/** What enter opens: the view that says most about the selection. */
function closerLook(state: ProblemsState, context: Context): { verb: string; open(): View } | undefined {
  const { diagnosis, gate } = context;
  const subject = subjectOf(state, context);
  const { finding, fix, resource, field } = subject;
  const problem = selectedProblem(context.problems);
  const yaml = resource && { verb: "yaml", open: () => openYaml(resource, field, gate) };
  if (!finding || !problem) return yaml;
  if (fix !== undefined) return { verb: "show fix", open: () => openFixes([finding], finding.fixes, fix) };

  const link = finding.chain[state.cursor ?? -1];
  const template = link
    ? templateAt(diagnosis, subject)
    : (finding.stepper?.template ?? templateOfChain(diagnosis, finding));
  if (template && link?.kind !== "log") {
    const inputSet = template === finding.stepper?.template ? finding.stepper.inputSet : undefined;
    return { verb: "step", open: () => openStepper(template, { finding, inputSet }) };
  }
  const logs = (link ? link.kind === "log" || link.kind === "pod" : finding.code === "pod-crashloop")
    ? panelsOf(diagnosis, subject, "log")
    : [];
  if (logs.length > 0) return { verb: "log", open: () => openLogs(logs, context) };
  return (
    yaml ?? { verb: "read", open: () => openText(gate.text(finding.title), (width) => detailLines(problem, width)) }
  );
}

function enterDetail({ problems }: Context): KeyResult<ProblemsState> {
  const fault = selectedProblem(problems)?.finding.chain.findIndex(({ status }) => status === "broken") ?? 0;
  return { state: { cursor: Math.max(0, fault) } };
}

function detailPane(problem: Problem, cursor: number | undefined, { now }: Context, size: Size): Row[] {
  const status = statusOf(problem);
  const { title, code, impact } = problem.finding;
  const facts = problem.resolved ? [] : [code, impactText(impact, now)].filter(Boolean);
  return pane(size, {
    title: [symbolOf(status), styled(problem.gate.text(title), "bold")],
    corner: [
      styled(status.word, status.style),
      styled(
        facts
          .slice(isWide({ ...size, width: size.width + 20 }) ? 0 : 1)
          .map((fact) => ` · ${fact}`)
          .join(""),
        "dim",
      ),
    ],
    ...detailExcerpt(problem, cursor, inside(size)),
  });
}

function listPane(context: Context, size: Size, active: boolean): Row[] {
  const place = `${selectedIndex(context.problems) + 1} of ${context.problems.problems.length}`;
  return pane(size, {
    title: [styled("Problems", "bold")],
    corner: [styled(place, "dim")],
    ...listExcerpt(context, inside(size), active),
  });
}

function drawProblems({ cursor }: ProblemsState, context: Context, problem: Problem, size: Size): Row[] {
  if (isWide(size)) {
    const width = Math.min(60, Math.floor(size.width * 0.38));
    const detail = detailPane(problem, cursor, context, { ...size, width: size.width - width });
    return beside(listPane(context, { ...size, width }, cursor === undefined), detail);
  }
  if (cursor !== undefined) return detailPane(problem, cursor, context, size);
  const { lines } = listExcerpt(context, { ...inside(size), height: Math.max(2, Math.floor(size.height / 4)) }, true);
  const list = listPane(context, { ...size, height: lines.length + 2 }, true);
  return [...list, ...detailPane(problem, cursor, context, { ...size, height: size.height - list.length })];
}

export const problemsView: ViewType<ProblemsState> = {
  name: "Problems",
  bindings: [
    ...movementKeys<ProblemsState>({
      verb: "move",
      help: "Select a problem, or a link or a fix of its chain",
      at: ({ cursor }, { problems }) => cursor ?? selectedIndex(problems),
      last: ({ cursor }, { problems }) =>
        (cursor === undefined ? problems.problems.length : stopsOf(selectedProblem(problems))) - 1,
      moveTo: ({ cursor }, place, { problems }) =>
        cursor === undefined ? { select: problems.problems[place]?.finding.id } : { state: { cursor: place } },
    }).map((binding) => ({
      ...binding,
      when: (_: ProblemsState, { problems }: Context) => problems.problems.length > 0,
    })),
    {
      keys: ["right", "tab"],
      help: "Follow the chain, link by link",
      when: ({ cursor }, { problems }) => cursor === undefined && stopsOf(selectedProblem(problems)) > 0,
      hint: () => ["→", "follow"],
      run: (_, context) => enterDetail(context),
    },
    {
      keys: ["left", "h", "tab", "esc"],
      help: "Back to the list",
      when: ({ cursor }) => cursor !== undefined,
      hint: () => ["←", "list"],
      run: () => ({ state: {} }),
    },
    {
      keys: ["enter"],
      help: "Step through the failing template or script; without one, show the log or the YAML",
      hint(state, context): KeyHint {
        const look = closerLook(state, context);
        return look && ["enter", look.verb];
      },
      run: (state, context) => ({ open: closerLook(state, context)?.open() }),
    },
  ],
  subject: subjectOf,
  refresh({ cursor }, { problems }): ProblemsState {
    const stops = stopsOf(selectedProblem(problems));
    return { cursor: cursor === undefined || stops === 0 ? undefined : clamp(cursor, stops - 1) };
  },
  draw(state, context): Row[] {
    const { size, problems } = context;
    const problem = selectedProblem(problems);
    if (!problem) return pane(size, verdictPane(context, inside(size).width, inside(size).height));
    if (problems.problems.some(({ finding, resolved }) => !resolved && finding.severity !== "info"))
      return drawProblems(state, context, problem, size);
    const verdict = verdictPane(context, inside(size).width, 3);
    const above = pane({ ...size, height: verdict.lines.length + 2 }, verdict);
    return [...above, ...drawProblems(state, context, problem, { ...size, height: size.height - above.length })];
  },
};

export function openProblems(): View {
  return { type: problemsView, state: {} };
}
