import { isKind } from "../../model/kinds.ts";
import { conditionOf, type Resource } from "../../model/resource.ts";
import { type Controller, findControllers, flagOf } from "../kit/controllers/find-controllers.ts";
import { isBefore } from "../kit/controllers/version.ts";
import type { Reader } from "../world.ts";
import { HELM_RELEASE } from "./kinds.ts";
import { pinsFluxBefore29 } from "./pinned-version.ts";

function controllerOf(object: Resource, reader: Reader): Controller | undefined {
  const image = isKind(object, HELM_RELEASE) ? /fluxcd\/(.*\/)?helm-controller$/ : /(^|\/)kustomize-controller$/;
  return findControllers(reader, { image }).items[0];
}

/** helm-controller has Helm 4 from 1.5. */
export function helmVersionFor(release: Resource, reader: Reader): 3 | 4 {
  return isBefore(controllerOf(release, reader)?.version, "1.5.0") ? 3 : 4;
}

export function blocksCrossNamespace(object: Resource, reader: Reader): boolean {
  const controller = controllerOf(object, reader);
  return controller !== undefined && flagOf(controller, "no-cross-namespace-refs")?.value === "true";
}

function featureGate(controller: Controller | undefined, name: string): boolean | undefined {
  const setting = new RegExp(`${name}=(\\w+)`);
  const value = controller?.args.map(({ text }) => setting.exec(text)?.[1]).findLast(Boolean);
  return value === undefined ? undefined : value === "true";
}

/** Whether a dependency must be Ready as well as meet its `readyExpr`. */
export function addsReadyExpr(object: Resource, reader: Reader): boolean {
  return featureGate(controllerOf(object, reader), "AdditiveCELDependencyCheck") === true;
}

export interface Strictness {
  /** An unset variable fails the build. */
  readonly strict: boolean;
  /** No controller was seen, so the newest is assumed. */
  readonly assumed: boolean;
}

/** Strict by default from kustomize-controller 1.9, which Flux 2.9 ships. */
export function strictnessOf(kustomization: Resource, reader: Reader): Strictness {
  const controller = controllerOf(kustomization, reader);
  const gate = featureGate(controller, "StrictPostBuildSubstitutions");
  if (gate !== undefined) return { strict: gate, assumed: false };
  if (controller?.version === undefined && pinsFluxBefore29(reader)) return { strict: false, assumed: false };
  // A strict controller would not show Ready over an unset variable.
  if (controller?.version === undefined)
    return { strict: conditionOf(kustomization, "Ready")?.status !== "True", assumed: true };
  return { strict: !isBefore(controller.version, "1.9.0"), assumed: false };
}
