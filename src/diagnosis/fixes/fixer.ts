import { isSymptom } from "../../model/codes.ts";
import { formatPath, type Span, samePath } from "../../model/field-path.ts";
import type { Fix, Proposal } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import { groupBy } from "../../model/multimap.ts";
import { buildOf } from "../../model/object-source.ts";
import { documentOf } from "../../model/origin.ts";
import { labelOf, ownerOf, type Resource } from "../../model/resource.ts";
import type { TemplateField } from "../../model/template-field.ts";
import type { Want } from "../../model/wants.ts";
import { listed } from "../../model/wording.ts";
import type { Analysis } from "../analysis.ts";
import type { Claim } from "../description.ts";
import { spotOf } from "../findings/identity.ts";
import type { Problem } from "../findings/problems.ts";
import { sentences } from "../lookups/need-links.ts";
import { templateEdit } from "../templates.ts";
import { createCommand, patchCommand } from "./command.ts";
import { safeDiff } from "./diff.ts";
import { type Plan, planOf } from "./plan.ts";
import { simulate } from "./simulate.ts";

/** A proposal with the claims that it means to cure. */
interface Candidate {
  readonly proposal: Proposal;
  readonly claims: readonly Claim[];
}

type Printed = Pick<Fix, "command" | "diff" | "caveat">;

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
    uncovers: proposals.some(({ uncovers }) => uncovers),
  };
  return { proposal, claims: candidates.flatMap(({ claims }) => claims) };
}

/** The one stretch in which two texts differ. */
function differenceOf(old: string, changed: string): { span: Span; replacement: string } {
  const shortest = Math.min(old.length, changed.length);
  let start = 0;
  while (start < shortest && old[start] === changed[start]) start++;
  let tail = 0;
  while (tail < shortest - start && old.at(-tail - 1) === changed.at(-tail - 1)) tail++;
  return { span: { start, end: old.length - tail }, replacement: changed.slice(start, changed.length - tail) };
}

/** Tries proposals, and prints those that hold as commands or diffs. */
export class Fixer {
  /** Trial builds that some fix is waiting for. */
  readonly wants: Want[] = [];
  private readonly best: Map<Problem, Candidate> = new Map();
  private byFile: Map<string | undefined, Resource[]> | undefined;

  constructor(
    private readonly analysis: Analysis,
    /** It hides secrets even under --show-secrets: a command ends up in a shell's history. */
    private readonly gate: Gate,
    private readonly faultyLines: (file: string) => ReadonlySet<number>,
  ) {}

  fixesOf(problem: Problem): Fix[] {
    const candidates = problem.claims.flatMap((claim) =>
      (claim.fault.fixes ?? []).map((proposal) => ({ proposal, claims: [claim] })),
    );
    const byTitle = groupBy(candidates, ({ proposal }) => proposal.title);
    const home = spotOf(problem.primary).resource;
    const fixes = [...byTitle].flatMap(([title, same]) => {
      const candidate = combine(title, same);
      const fix = this.tryOut(candidate, home);
      if (fix?.status === "simulated" && !this.best.has(problem)) this.best.set(problem, candidate);
      return fix ?? [];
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
    const fix = this.tryOut(combine(title, candidates), spotOf(first.primary).resource);
    return fix?.status === "simulated" ? fix : undefined;
  }

  /** The fix that puts a user's own text into a field. It is tried against the claims on that field. */
  fromEdit(template: TemplateField, text: string, claims: readonly Claim[]): Fix | undefined {
    const { span, replacement } = differenceOf(template.text, text);
    const edit = text === template.text ? undefined : templateEdit(template, span, replacement);
    if (!edit) return undefined;
    const isTouched = ({ fault, describer }: Claim): boolean =>
      (fault.resource ?? describer).id === template.resource.id &&
      samePath(fault.field ?? [], template.field) &&
      (!fault.span || (fault.span.start <= span.end && span.start <= fault.span.end));
    const proposal = { title: `Use the edited ${formatPath(template.field)}`, edits: [edit], uncovers: true };
    const fix = this.tryOut({ proposal, claims: claims.filter(isTouched) }, template.resource);
    return (
      fix ??
      this.tryOut(
        {
          proposal: { ...proposal, status: "advice", caveat: "The finding stays, or the edit causes another" },
          claims: [],
        },
        template.resource,
      )
    );
  }

  /** Undefined when the trial shows that the proposal does not help, or does harm. */
  private tryOut({ proposal, claims }: Candidate, home: Resource): Fix | undefined {
    try {
      const plan = planOf(proposal, home);
      const verdict = this.verdictOn(proposal, plan, claims, home);
      if (!verdict) return undefined;
      const printed = this.print(proposal, plan, home);
      const caveat = sentences(proposal.caveat, verdict.caveat, printed.caveat, ...this.undoers(proposal, plan));
      return { title: proposal.title, status: verdict.status, ...printed, caveat: caveat || undefined };
    } catch {
      return { title: proposal.title, status: "advice", caveat: "A bug in kt kept this fix from being tried" };
    }
  }

  private verdictOn(
    proposal: Proposal,
    plan: Plan,
    claims: readonly Claim[],
    home: Resource,
  ): Pick<Fix, "status" | "caveat"> | undefined {
    const isEmpty = plan.objects.length + plan.creates.length + (plan.files?.length ?? 0) === 0;
    const isObserved = claims.length > 0 && claims.every(({ fault }) => fault.observed || isSymptom(fault.code));
    if (proposal.status || isEmpty || isObserved) return { status: proposal.status ?? "advice" };
    const outcome = simulate(
      this.analysis,
      plan,
      claims.filter(({ fault }) => !fault.observed),
      home,
    );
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

  private print(proposal: Proposal, plan: Plan, home: Resource): Printed {
    const diffs = (plan.files ?? []).map((change) =>
      safeDiff(change, this.objectsIn(change.file.path), this.gate, this.faultyLines(change.file.path)),
    );
    const diff = diffs.length > 0 && !diffs.includes(undefined) ? diffs.join("") : undefined;
    if (proposal.command !== undefined) return { command: this.checked(proposal.command), diff };

    const edited = [...plan.objects.map(({ resource }) => resource), ...(plan.creates.length > 0 ? [home] : [])];
    if (diff !== undefined || edited.length === 0) return { diff };
    const byHand = (why: string): Printed => ({ caveat: `Make this edit by hand: ${why}` });
    if (!edited.every(({ served, origin, yieldedBy }) => !yieldedBy && (served || origin.type === "cluster"))) {
      if (!plan.files) return byHand("it could not be written as a diff");
      if (plan.files.length === 0) return {};
      return byHand(
        plan.files.every(({ file }) => file.patchable)
          ? "a diff would show a secret value"
          : "diffs are only for UTF-8 files under the current folder, so run kt from above the file for one",
      );
    }
    const { kubectlFlags } = this.analysis.store.snapshot;
    const patches = plan.objects.map(({ resource, changes }) =>
      patchCommand(resource, changes, kubectlFlags, this.gate),
    );
    if (patches.includes(undefined)) return byHand("a command would show a secret value");
    const commands = [
      ...plan.creates.map((body) => createCommand(body, kubectlFlags)),
      ...patches.map((patch) => patch?.text),
    ];
    return {
      command: this.checked(commands.join("\n")),
      caveat: patches.some((patch) => patch?.needsJq) ? "Needs jq" : undefined,
    };
  }

  private checked(command: string): string | undefined {
    return printable(command) === command && !this.gate.holdsKnownSecret(command) ? command : undefined;
  }

  /** Who would undo an edit to a live object, and where the lasting edit goes. */
  private undoers(proposal: Proposal, plan: Plan): string[] {
    const notes = plan.objects.flatMap(({ resource }) => {
      if (buildOf(resource)) return [];
      const reader = this.analysis.readerFor(resource);
      const managed = this.analysis.registry.systems.flatMap((system) => system.managedAt?.(resource, reader) ?? []);
      const owner = ownerOf(resource);
      if (managed.length > 0 || !owner || proposal.caveat) return managed;
      const isEditedToo = plan.objects.some(
        (other) => other.resource.kind === owner.kind && other.resource.name === owner.name,
      );
      return isEditedToo ? [] : [`${labelOf(owner)} owns the ${resource.kind}, and may undo this`];
    });
    return [...new Set(notes)];
  }

  private objectsIn(path: string): readonly Resource[] {
    this.byFile ??= groupBy(this.analysis.store.everything(), ({ origin }) => documentOf(origin)?.file.path);
    return this.byFile.get(path) ?? [];
  }
}
