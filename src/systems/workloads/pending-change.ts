import type { PodSpec } from "../../containers/pod-spec.ts";
import { contentsOf } from "../../model/contents.ts";
import { at } from "../../model/json.ts";
import { isContainedIn, twinOf } from "../../model/pending.ts";
import type { Resource } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import type { Reader } from "../world.ts";
import { holderNamed, holderReferencesOf } from "./holders.ts";

/** Whether files are about to change the pod template, or a key that it takes in. Ready pods then prove nothing. */
export function isAboutToChange(workload: Resource, spec: PodSpec, reader: Reader): boolean {
  if (!reader.coverage.appliesFiles) return false;
  if (!isContainedIn(spec.body, at(workload.served, ...spec.field))) return true;
  return holderReferencesOf(spec).some((holder) => {
    const coming = holderNamed({ workload, reader }, holder);
    const live = coming?.stored && (twinOf(coming.stored) ?? coming.stored);
    if (!coming || !live) return false;
    return [...contentsOf(live).keys].some(([key, value]) => {
      const next = coming.keys.get(key);
      return next?.state !== "unknown" && textOf(next) !== textOf(value);
    });
  });
}
