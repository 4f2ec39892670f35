import { only } from "../../../model/collections.ts";
import { DEPLOYMENT, NAMESPACE } from "../../../model/kinds.ts";
import type { Target } from "../../../model/resource.ts";
import type { Need, Reader, World } from "../../world.ts";
import { type ControllerQuery, findControllers, flagOf } from "./find-controllers.ts";

/** The flag that sets the one namespace in which a controller reads the inputs of its cluster-scoped objects. */
export interface NamespaceFlag {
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
export function controllerNamespace(setting: NamespaceFlag, reader: Reader): string | undefined {
  const { items } = findControllers(reader, { ...setting.controller, kinds: [DEPLOYMENT] });
  const namespace = only(new Set(items.map((each) => flagOf(each, setting.flag)?.value ?? setting.byDefault)));
  return namespace?.includes("$") ? undefined : namespace;
}

/** The need, moved to that namespace. Undefined, and unverified, where a guess at the namespace would decide it. */
export function inControllerNamespace(setting: NamespaceFlag, need: Need, world: World): Need | undefined {
  const known = controllerNamespace(setting, world);
  const target = { ...need.target, namespace: known ?? setting.usual };
  if (world.holder(target).state === "present") return { ...need, target };
  const decided = known || need.provenMissing || isNowhere(target, world);
  if (!decided) {
    world.unverified(`its controller is not in view, so --${setting.flag} is not known`, { field: need.at.field });
    return undefined;
  }
  const note = `${setting.reader} reads only from the controller's --${setting.flag}, which is ${known ?? `usually ${setting.usual}`}`;
  return { ...need, target, note };
}

function isNowhere(target: Target, reader: Reader): boolean {
  if (!reader.coverage.provesAbsence || reader.named(target, target.name).length > 0) return false;
  return reader
    .select(NAMESPACE)
    .items.every(({ name }) => reader.holder({ ...target, namespace: name }).state === "absent");
}
