import { holdsKeys } from "../../../model/contents.ts";
import { objectAt } from "../../../model/json.ts";
import { CONFIG_MAP, type KindInfo, SECRET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import type { System } from "../../system.ts";
import { kindsOf, ROWS } from "../table/index.ts";
import { COPIERS } from "./copiers.ts";
import { checkStub, explainUncopied, provideCopies } from "./copies.ts";
import { ANNOTATING_KINDS } from "./copy-sources.ts";

const KINDS: readonly KindInfo[] = [
  SECRET,
  CONFIG_MAP,
  ...ANNOTATING_KINDS,
  ...kindsOf(ROWS.filter(({ writes }) => writes?.some(({ annotationsAt }) => annotationsAt))),
];

/** A Secret or ConfigMap that no copier is told about, as nearly all of a cluster's are. */
function isPlain(object: Resource): boolean {
  if (!holdsKeys(object)) return false;
  const names = Object.keys(objectAt(object.body, "metadata", "annotations") ?? {});
  return !names.some((name) => COPIERS.some(({ prefix }) => name.startsWith(prefix)));
}

export const copiers: System = {
  name: "Copiers",
  versions: "Reflector, Replicator",
  kinds: KINDS,
  producers: KINDS,
  provides: (object) => (isPlain(object) ? [] : provideCopies(object)),
  describe(object, world): void {
    if (!isPlain(object)) checkStub(object, world);
  },
  onMiss: explainUncopied,
};
