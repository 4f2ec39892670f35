import { objectAt, parseJson, stringAt } from "../../model/json.ts";
import { DEPLOYMENT } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { type Resource, type Target, targetOf } from "../../model/resource.ts";
import {
  type ControllerQuery,
  controllerLogs,
  controllerPods,
  findControllers,
} from "../kit/controllers/find-controllers.ts";
import { SECRET_TEMPLATE } from "../kit/kinds/secretgen.ts";
import { podFailuresOf } from "../kit/pods/pod-failures.ts";
import type { Reader, World } from "../world.ts";

const NAME = "secretgen-controller";
const QUERY: ControllerQuery = { image: /secretgen-controller$/, labels: [{ app: NAME }], kinds: [DEPLOYMENT] };

export interface Crash {
  readonly workload: Resource;
  /** Its log shows the panic on a SecretTemplate without a template. */
  readonly panics: boolean;
  /** The SecretTemplate that the log blames. */
  readonly culprit?: Target | undefined;
}

/** The controller, when it keeps exiting. */
export function crashedController(outer: Reader): Crash | undefined {
  return outer.memo("secretgen: crashed controller", (reader) => {
    for (const controller of findControllers(reader, QUERY).items) {
      if (!podFailuresOf(controllerPods(reader, controller), reader).some(({ stage }) => stage === "run")) continue;
      const log = controllerLogs(reader, controller).find(
        ({ text }) =>
          text.includes("nil pointer dereference") && text.includes("(*SecretTemplateReconciler).reconcile"),
      );
      return { workload: controller.workload, panics: log !== undefined, culprit: log && culpritIn(log.text) };
    }
    return undefined;
  });
}

/** Reconcilers log side by side, so the line that counts is the last of the template reconciler, not the last of all. */
function culpritIn(log: string): Target | undefined {
  const line = log.split("\n").findLast((text) => /"sg[.-]template"/.test(text) && /"(?:request|name)"/.test(text));
  const entry = parseJson(line?.slice(line.indexOf("{")) ?? "");
  const [namespace, name] =
    stringAt(entry, "request")?.split("/") ?? ["namespace", "name"].map((key) => stringAt(entry, key));
  return name ? targetOf(SECRET_TEMPLATE, namespace, name) : undefined;
}

/** A run narrowed to the controller must still reach the object that brings it down. */
export function followCulprit(deployment: Resource, world: World): void {
  const labelled = stringAt(deployment.body, "spec", "template", "metadata", "labels", "app") === NAME;
  const crash = labelled || deployment.name.includes(NAME) ? crashedController(world) : undefined;
  if (!crash?.panics) return;
  const named = crash.culprit && found(world.get(crash.culprit));
  const suspects = named
    ? [named]
    : world.select(SECRET_TEMPLATE).items.filter(({ body }) => !objectAt(body, "spec", "template"));
  for (const suspect of suspects) world.follow(suspect);
}
