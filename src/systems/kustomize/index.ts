import { sourceOf } from "../../model/object-source.ts";
import { findStaleReference } from "../kit/references/renamed-by-build.ts";
import type { Miss, MissExplanation, System } from "../system.ts";
import type { Reader } from "../world.ts";
import { chainOf, explanationOf, stepperOf } from "./explain.ts";
import { fixesFor } from "./fixes.ts";
import { explainUnlisted } from "./unlisted-file.ts";

/** It has no objects of its own: it explains any system's reference that a transformer left behind. */
export const kustomize: System = {
  name: "Kustomize",
  versions: "5",
  kinds: [],
  onMiss: (miss, reader) => explainRemovedKey(miss) ?? explainStale(miss, reader) ?? explainUnlisted(miss, reader),
};

function explainStale({ asker, need, holder }: Miss, reader: Reader): MissExplanation | undefined {
  const stale = holder ? undefined : findStaleReference(need, asker, reader);
  if (!stale) return undefined;
  const explanation = explanationOf(stale);
  return { explanation, chain: chainOf(stale), fixes: fixesFor(stale), stepper: stepperOf(stale) };
}

function explainRemovedKey({ need, holder }: Miss): MissExplanation | undefined {
  const stored = holder?.stored;
  const removals = stored && sourceOf(stored.origin)?.removals?.(stored);
  const removal = removals?.find(({ name }) => name === need.key);
  return removal && { explanation: removal.sentence, fixes: [removal.fix()] };
}
