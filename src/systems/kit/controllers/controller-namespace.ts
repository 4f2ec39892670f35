import { DEPLOYMENT, NAMESPACE } from "../../../model/kinds.ts";
import type { Target } from "../../../model/resource.ts";
import type { Need, Reader, World } from "../../world.ts";
import { type ControllerQuery, findControllers, flagOf } from "./find-controllers.ts";

/** The one namespace in which a controller reads the inputs of its cluster-scoped objects. */
export interface Home {
  readonly controller: ControllerQuery;
  readonly flag: string;
  /** Without the flag. */
  readonly byDefault: string;
  /** As most installations set it. */
  readonly usual: string;
  /** Who reads there, as the start of a sentence. */
  readonly reader: string;
}

/** Undefined when the controller is not in view. */
export function namespaceAt(home: Home, reader: Reader): string | undefined {
  const { items } = findControllers(reader, { ...home.controller, kinds: [DEPLOYMENT] });
  const [namespace, ...others] = new Set(
    items.map((controller) => flagOf(controller, home.flag)?.value ?? home.byDefault),
  );
  return others.length === 0 && !namespace?.includes("$") ? namespace : undefined;
}

/** The need, moved to that namespace. Undefined, and unverified, where a guess at the namespace would decide it. */
export function needAt(home: Home, need: Need, world: World): Need | undefined {
  const known = namespaceAt(home, world);
  const target = { ...need.target, namespace: known ?? home.usual };
  if (world.holder(target).state === "present") return { ...need, target };
  const decided = known || need.provenMissing || isNowhere(target, world);
  if (!decided) {
    world.unverified(`its controller is not in view, so --${home.flag} is not known`, { field: need.at.field });
    return undefined;
  }
  const note = `${home.reader} reads only from the controller's --${home.flag}, which is ${known ?? `usually ${home.usual}`}`;
  return { ...need, target, note };
}

function isNowhere(target: Target, reader: Reader): boolean {
  if (!reader.coverage.provesAbsence || reader.named(target, target.name).length > 0) return false;
  return reader
    .select(NAMESPACE)
    .items.every(({ name }) => reader.holder({ ...target, namespace: name }).state === "absent");
}
