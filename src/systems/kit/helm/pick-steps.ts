import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import type { SetTrace } from "../../../languages/gotemplate/set/set-run.ts";
import { descendants, type Statement } from "../../../languages/gotemplate/syntax/nodes.ts";
import type { Step } from "../../../model/trace.ts";

export interface OwnedStep {
  readonly step: Step;
  readonly owner: Execution | undefined;
}

function variablesReadBy(statement: Statement): string[] {
  const pipeline = "pipeline" in statement ? statement.pipeline : undefined;
  return descendants(pipeline ? [pipeline] : []).flatMap((node) =>
    node.type === "lookup" && typeof node.base === "string" && node.base !== "$" ? [node.base] : [],
  );
}

function* ancestorsOf(execution: Execution | undefined): Generator<Execution> {
  for (let each = execution; each; each = each.parent) yield each;
}

/**
 * Of a whole file's steps, those that explain what some statements wrote: all that ran inside them, the blocks and
 * calls around them, and the statements that set the variables which any of these read.
 */
export function stepsBehind(
  { steps, owners }: SetTrace,
  writers: readonly Execution[],
  around: readonly Execution[] = [],
): OwnedStep[] {
  const whole = new Set(writers);
  const outer = new Set<Execution>();
  const wanted = new Map<Execution["frame"], Set<string>>();
  const keep = (execution: Execution): void => {
    for (const each of ancestorsOf(execution)) {
      if (outer.has(each)) return;
      outer.add(each);
      wanted.set(each.frame, new Set([...(wanted.get(each.frame) ?? []), ...variablesReadBy(each.statement)]));
    }
  };
  for (const execution of [...writers, ...around]) keep(execution);
  const last = owners.findLastIndex((owner) => owner && outer.has(owner));
  // Backwards, since a variable's own statement may read further ones.
  for (const owner of owners.slice(0, last).reverse()) {
    const sets = owner?.statement.type === "action" ? owner.statement.pipeline.variables : [];
    if (!owner || !sets.some((name) => wanted.get(owner.frame)?.has(name))) continue;
    whole.add(owner);
    keep(owner);
  }
  const isKept = (owner: Execution | undefined): boolean =>
    owner !== undefined && (outer.has(owner) || [...ancestorsOf(owner)].some((each) => whole.has(each)));
  return steps.map((step, index) => ({ step, owner: owners[index] })).filter(({ owner }) => isKept(owner));
}

/** `.Values`, `.Values.auth` and `.Values.auth.key` are one step to a reader. */
export function withoutPrefixes(steps: readonly Step[]): Step[] {
  return steps.filter((step, index) => {
    const next = steps[index + 1];
    const isPrefix = next?.span.start === step.span.start && next.expression.startsWith(`${step.expression}.`);
    return !isPrefix || step.note === "no such key" || next.error !== undefined;
  });
}
