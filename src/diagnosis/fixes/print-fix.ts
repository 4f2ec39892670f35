import { changedFields } from "../../model/apply-change.ts";
import { spliceText } from "../../model/field-path.ts";
import { type ChangeLine, type Fix, NEEDS_JQ, type Proposal } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import { immutableAmong } from "../../model/immutable-fields.ts";
import { buildOf } from "../../model/object-source.ts";
import { isInCluster, keyOf, labelOf, ownerOf, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { differenceOf } from "../../model/text-difference.ts";
import type { Analysis } from "../analysis.ts";
import { createCommand, patchCommand } from "./command.ts";
import { type Diff, safeDiff } from "./diff.ts";
import { editAlone, sedCommand } from "./edit-alone.ts";
import type { Plan } from "./plan.ts";
import { changeLines } from "./preview.ts";

export interface Printed extends Pick<Fix, "command" | "diff"> {
  readonly caveats: readonly (string | undefined)[];
  /** The server would refuse one of the edits, and no command can get around that. */
  readonly isRefused?: boolean;
}

const byHand = (why: string): Printed => ({ caveats: [`Make this edit by hand: ${why}`] });

/** Prints a plan as a diff or a command, with what the user must know before applying it. */
export class FixPrinter {
  constructor(
    private readonly analysis: Analysis,
    /** It hides secrets even under --show-secrets: a command ends up in a shell's history. */
    private readonly gate: Gate,
    private readonly faultyLines: (file: string) => ReadonlySet<number>,
  ) {}

  print(proposal: Proposal, plan: Plan, home: Resource): Printed {
    const printed = this.diffOrCommand(proposal, plan, home);
    return { ...printed, caveats: [...printed.caveats, ...this.whoUndoes(proposal, plan)] };
  }

  /** Puts off the work. Only the edited part of each file is kept meanwhile, or a thousand fixes would keep a thousand copies. */
  lazyChange({ objects, creates, files }: Plan): () => ChangeLine[] {
    // A part of a string keeps the whole alive, and a clone of it does not.
    const edits = files?.map(({ file, text }) => ({ file, ...structuredClone(differenceOf(file.text, text)) }));
    return () => {
      const edited = edits?.map(({ file, span, replacement }) => ({
        file,
        text: spliceText(file.text, span, replacement),
      }));
      return changeLines({ objects, creates, files: edited }, this.gate);
    };
  }

  private diffOrCommand(proposal: Proposal, plan: Plan, home: Resource): Printed {
    const draft = this.diffOf(plan);
    const diff = draft?.lacksContext ? undefined : draft?.text;
    const immutable = plan.objects.filter(({ resource, changes }) => immutableAmong(resource, changedFields(changes)));
    if (proposal.command !== undefined && immutable.length === 0)
      return { command: this.ifSafe([proposal.command, ...(proposal.flags ?? [])].join(" ")), diff, caveats: [] };

    const edited = [...plan.objects.map(({ resource }) => resource), ...(plan.creates.length > 0 ? [home] : [])];
    const live = plan.objects.filter(({ resource }) => resource.origin.type === "cluster");
    if (diff !== undefined && live.length > 0) {
      const patches = this.commandsFor({ ...plan, objects: live, creates: [] });
      return {
        ...patches,
        diff,
        caveats: ["The diff mends the files, and the command what is only in the cluster", ...patches.caveats],
      };
    }
    if (diff !== undefined) return { diff, caveats: immutable.map(({ resource }) => cannotBeApplied(resource)) };
    if (edited.length > 0 && edited.every((object) => !object.yieldedBy && isInCluster(object)))
      return this.commandsFor(plan);
    if (edited.length > 0 && !plan.files) return byHand("it could not be written as a diff");
    if (!plan.files?.length) return { caveats: [] };
    const why = plan.files.every(({ file }) => file.patchable)
      ? "a diff would show values that may be secret"
      : "diffs are only for UTF-8 files under the current folder, so run kt from above the file for one";
    const edits = plan.files.map((change) => editAlone(change, this.gate));
    const commands = draft ? [applyCommand(draft.text)] : plan.files.map((change) => sedCommand(change, this.gate));
    const command = commands.includes(undefined) ? undefined : this.ifSafe(commands.join("\n"));
    if (!command) return byHand([why, ...edits].join("\n"));
    return { command, caveats: [...immutable.map(({ resource }) => cannotBeApplied(resource)), edits.join("\n")] };
  }

  private diffOf({ files = [] }: Plan): Diff | undefined {
    const diffs = files.flatMap((change) => safeDiff(change, this.gate, this.faultyLines(change.file.path)) ?? []);
    if (files.length === 0 || diffs.length < files.length) return undefined;
    return { text: diffs.map(({ text }) => text).join(""), lacksContext: diffs.some((diff) => diff.lacksContext) };
  }

  private commandsFor({ objects, creates }: Plan): Printed {
    const { kubectlFlags } = this.analysis.store.snapshot;
    const patches = objects.flatMap(
      ({ resource, changes }) => patchCommand(resource, changes, kubectlFlags, this.gate) ?? [],
    );
    if (patches.length < objects.length) return byHand("a command would show a secret value");
    const commands = [
      ...creates.map((body) => createCommand(body, kubectlFlags)),
      ...patches.flatMap(({ command }) => command ?? []),
    ];
    return {
      command: commands.length > 0 ? this.ifSafe(commands.join("\n")) : undefined,
      isRefused: patches.some(({ command }) => command === undefined),
      caveats: patches.flatMap(({ caveat, needsJq }) => [caveat, needsJq ? NEEDS_JQ : undefined]),
    };
  }

  private ifSafe(command: string): string | undefined {
    return printable(command) === command && !this.gate.holdsKnownSecret(command) ? command : undefined;
  }

  /** Who would undo an edit to a live object, and where the lasting edit goes. */
  private whoUndoes(proposal: Proposal, { objects }: Plan): string[] {
    const edited = new Set(objects.map(({ resource }) => resource.key));
    return objects.flatMap(({ resource }) => {
      if (buildOf(resource)) return [];
      const reader = this.analysis.readerFor(resource);
      const managed = this.analysis.registry.systems.flatMap((system) => system.managedAt?.(resource, reader) ?? []);
      const owner = ownerOf(resource);
      if (managed.length > 0 || !owner || proposal.caveat) return managed;
      return edited.has(keyOf(owner)) ? [] : [`${labelOf(owner)} owns the ${resource.kind}, and may undo this`];
    });
  }
}

/** For a diff whose context stops at a value that may be secret. */
function applyCommand(diff: string): string {
  return `printf %s ${shellQuote(diff)} | git apply --unidiff-zero`;
}

function cannotBeApplied(object: Resource): string {
  return `What this changes in ${labelOf(object)} is immutable: where it exists already, it must be replaced`;
}
