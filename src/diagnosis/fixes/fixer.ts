import { isSymptom } from "../../model/codes.ts";
import { once } from "../../model/collections.ts";
import { formatPath, samePath } from "../../model/field-path.ts";
import type { ChangeLine, Fix, Proposal } from "../../model/fix.ts";
import type { Json } from "../../model/json.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Resource } from "../../model/resource.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { differenceOf } from "../../model/text-difference.ts";
import { bugReason } from "../../model/user-error.ts";
import type { Want } from "../../model/wants.ts";
import { listed, sentences } from "../../model/wording.ts";
import type { Analysis } from "../analysis.ts";
import { catchBugs, emptyOnBug } from "../catch-bugs.ts";
import type { Claim } from "../description.ts";
import { spotOf } from "../findings/identity.ts";
import type { Problem } from "../findings/problems.ts";
import { templateEdit } from "../render-field.ts";
import { type Plan, planOf } from "./plan.ts";
import type { FixPrinter } from "./print-fix.ts";
import { withRestarts } from "./restarts.ts";
import { simulate } from "./simulate.ts";

/** Each of a problem's many objects may propose a fix of its own, and add a caveat. Nobody reads more than these. */
const MOST_FIXES = 12;
const MOST_CAVEATS = 6;
/**
 * A trial describes each reader of the edited object again, so many faults among the same objects would take quadratic
 * time. Beyond the work of describing everything a few times, a run's trials may do this much.
 */
const SPARE_WORK = 30_000;
const MOST_PASSES = 2;

/** The strings, references and faults that an analysis went through. Unlike time, it is the same in every run. */
function workOf({ descriptions }: Analysis): number {
  let work = descriptions.size;
  for (const each of descriptions.values())
    if (each) work += stringsIn(each.object.body) + each.edges.length + each.claims.length;
  return work;
}

function stringsIn(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return Number(typeof value === "string");
  let count = 0;
  for (const member of Object.values(value)) count += stringsIn(member);
  return count;
}

/** A proposal with the claims that it means to cure. */
interface Candidate {
  readonly proposal: Proposal;
  readonly claims: readonly Claim[];
}

function combine(title: string, candidates: readonly Candidate[]): Candidate {
  const proposals = candidates.map(({ proposal }) => proposal);
  const commands = new Set(proposals.map(({ command }) => command));
  const proposal: Proposal = {
    ...proposals[0],
    title,
    edits: proposals.flatMap(({ edits }) => edits ?? []),
    creates: proposals.flatMap(({ creates }) => creates ?? []),
    files: proposals.flatMap(({ files }) => files ?? []),
    // Commands that come with edits each do their own part. Others say the same thing.
    command: proposals[0]?.edits?.length && !commands.has(undefined) ? [...commands].join("\n") : proposals[0]?.command,
    flags: [...new Set(proposals.flatMap(({ flags }) => flags ?? []))],
    uncovers: proposals.some(({ uncovers }) => uncovers),
  };
  return { proposal, claims: candidates.flatMap(({ claims }) => claims) };
}

function untried({ proposal, claims }: Candidate): Candidate {
  if (proposal.status) return { proposal, claims };
  const caveat = sentences(proposal.caveat, "Not tried: there are too many fixes to try in one run");
  return { proposal: { ...proposal, status: "advice", caveat }, claims };
}

/** How many objects share a cause. Each may have its own way to mend it. */
function readersAmong(claims: readonly Claim[]): number {
  return new Set(claims.filter(({ fault }) => fault.causeKey).map(({ describer }) => describer.key)).size;
}

/** The claims of a problem and of what it causes directly. What lies further on ends when these do. */
function symptomsOf(problem: Problem): Claim[] {
  return [problem, ...problem.effects].flatMap(({ claims }) => claims);
}

/** Tries the proposals of a problem, and offers those that hold. */
export class Fixer {
  /** Trial builds that some fix is waiting for. */
  readonly wants: Want[] = [];
  private readonly best: Map<Problem, Candidate> = new Map();
  private readonly onePass: () => number = once(() => workOf(this.analysis));
  private work = 0;

  constructor(
    private readonly analysis: Analysis,
    private readonly printer: FixPrinter,
  ) {}

  fixesOf(problem: Problem): Fix[] {
    const home = spotOf(problem.primary).resource;
    const symptoms = symptomsOf(problem);
    const proposed = (claim: Claim, proposals: readonly Proposal[] = []): Candidate[] =>
      proposals.map((proposal) => ({ proposal, claims: [claim] }));
    const candidates = [
      ...problem.claims.flatMap((claim) => proposed(claim, claim.fault.fixes)),
      ...symptoms.flatMap((claim) => proposed(claim, claim.fault.rollbacks?.(home))),
    ];
    const byTitle = groupBy(candidates, ({ proposal }) => proposal.title);
    const readers = readersAmong(problem.claims);
    const fixes = [...byTitle].slice(0, MOST_FIXES).flatMap(([title, same]) => {
      const candidate = combine(title, same);
      const fix = this.tryOut(this.isSpent() ? untried(candidate) : candidate, home, symptoms);
      if (fix?.status === "simulated" && !this.best.has(problem)) this.best.set(problem, candidate);
      const mended = readersAmong(candidate.claims);
      if (fix?.status !== "simulated" || mended === readers) return fix ?? [];
      return { ...fix, caveat: sentences(`It was tried for ${mended} of the ${readers} objects`, fix.caveat) };
    });
    return fixes.sort((a, b) => Number(b.status === "simulated") - Number(a.status === "simulated"));
  }

  /** The first simulated fix of each problem, as one. Call it after `fixesOf` for each. */
  together(problems: readonly Problem[]): Fix | undefined {
    const candidates = problems
      .flatMap((problem) => this.best.get(problem) ?? [])
      .filter(({ proposal }) => !proposal.command);
    const [first] = problems;
    if (!first || candidates.length < 2) return undefined;
    const title = [...new Set(candidates.map(({ proposal }) => proposal.title))].join("; ");
    const fix = this.tryOut(combine(title, candidates), spotOf(first.primary).resource, problems.flatMap(symptomsOf));
    return fix?.status === "simulated" ? fix : undefined;
  }

  /** The fix that puts a user's own text into a field. It is tried against the claims on that field. */
  fromEdit(template: TemplateField, text: string, claims: readonly Claim[]): Fix | undefined {
    const { span, replacement } = differenceOf(template.text, text);
    const { file } = template;
    const edit = file ? undefined : templateEdit(template, span, replacement);
    if (text === template.text || !(edit || file)) return undefined;
    const isTouched = ({ fault, describer }: Claim): boolean =>
      (fault.resource ?? describer).id === template.resource.id &&
      (samePath(fault.field ?? [], template.field) || fault.stepper?.template === template) &&
      (!fault.span || file !== undefined || (fault.span.start <= span.end && span.start <= fault.span.end));
    const title = `Use the edited ${file?.path ?? formatPath(template.field)}`;
    const proposal = { title, edits: edit ? [edit] : [], files: file ? [{ file, text }] : [], uncovers: true };
    const advice: Proposal = { ...proposal, status: "advice", caveat: "The finding stays, or the edit causes another" };
    return (
      this.tryOut({ proposal, claims: claims.filter(isTouched) }, template.resource) ??
      this.tryOut({ proposal: advice, claims: [] }, template.resource)
    );
  }

  private isSpent(): boolean {
    const exceeds = (onePass: number): boolean => this.work > SPARE_WORK + MOST_PASSES * onePass;
    // One pass is never less than the number of descriptions, which spares most runs the exact count.
    return exceeds(this.analysis.descriptions.size) && exceeds(this.onePass());
  }

  /** Undefined when the trial shows that the proposal does not help, or does harm. */
  private tryOut({ proposal, claims }: Candidate, home: Resource, symptoms: readonly Claim[] = []): Fix | undefined {
    const { title } = proposal;
    const attempt = (): Fix | undefined => {
      const plan = planOf(proposal, home);
      const trial = this.statusOf(proposal, plan, claims, home);
      if (!trial) return undefined;
      const { caveats, isRefused, ...printed } = this.printer.print(proposal, plan, home);
      const all = [...new Set([proposal.caveat, trial.caveat, ...caveats].filter(Boolean))];
      const more = all.length > MOST_CAVEATS ? "The like holds for more objects" : undefined;
      const caveat = sentences(...all.slice(0, MOST_CAVEATS), more) || undefined;
      const lines = this.printer.lazyChange(plan);
      const change = once(() => emptyOnBug(lines));
      return {
        title,
        status: isRefused ? "advice" : trial.status,
        ...printed,
        ...withRestarts({ command: printed.command, caveat }, proposal, home, symptoms),
        // Worked out when first read, since only the screen shows it.
        get change(): readonly ChangeLine[] {
          return change();
        },
      };
    };
    return catchBugs(attempt, (thrown) => ({
      title,
      status: "advice",
      caveat: `Not tried: ${bugReason("trials of fixes", thrown)}`,
    }));
  }

  private statusOf(
    proposal: Proposal,
    plan: Plan,
    claims: readonly Claim[],
    home: Resource,
  ): Pick<Fix, "status" | "caveat"> | undefined {
    const isEmpty = plan.objects.length + plan.creates.length + (plan.files?.length ?? 0) === 0;
    const isObserved = claims.length > 0 && claims.every(({ fault }) => fault.observed || isSymptom(fault.code));
    if (proposal.status || isEmpty || isObserved) return { status: proposal.status ?? "advice" };
    const curable = claims.filter(({ fault }) => !fault.observed);
    const trial = this.analysis.trial();
    const outcome = simulate(this.analysis, trial, plan, curable, home);
    this.work += workOf(trial);
    if (outcome.verdict === "remains") return undefined;
    if (outcome.verdict === "undecided") {
      this.wants.push(...outcome.wants);
      return { status: "advice", caveat: "Its effect could not be checked" };
    }
    if (outcome.appeared.length === 0) return { status: "simulated" };
    const uncovered = [...new Set(outcome.appeared.map(({ fault }) => fault.title))];
    return proposal.uncovers
      ? { status: "simulated", caveat: `It uncovers the next fault: ${listed(uncovered, 3)}` }
      : undefined;
  }
}
