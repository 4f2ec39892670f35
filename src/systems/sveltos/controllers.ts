import { DEPLOYMENT } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { type Controller, controllerLogs, findControllers, flagOf } from "../kit/controllers/find-controllers.ts";
import { isBefore } from "../kit/controllers/version.ts";
import type { Reader } from "../world.ts";

export interface Installed {
  readonly controller: Controller | undefined;
  readonly version: string | undefined;
}

export function installed(reader: Reader, name: "event-manager" | "addon-controller"): Installed {
  const query = {
    image: new RegExp(`projectsveltos/${name}$`),
    labels: [{ "control-plane": name }],
    kinds: [DEPLOYMENT],
  };
  const [controller] = findControllers(reader, query).items;
  const flagged = /^v?(\d{1,6}\.\d{1,6}\.\d{1,6})$/.exec(
    (controller && flagOf(controller, "version")?.value) ?? "",
  )?.[1];
  return { controller, version: controller?.version ?? flagged };
}

export function isBetween({ version }: Installed, first: string, fixed: string): boolean {
  return !isBefore(version, first) && isBefore(version, fixed);
}

const FAILURE = /"failed to (?:(?:parse|execute) (?:template|content)|update ClusterProfile for EventTrigger )/;

/** The last error that event-manager logged for a trigger. Before v1.13.0 it shows nowhere else. Raw foreign text. */
export function loggedError(outer: Reader, trigger: Resource): string | undefined {
  const errors = outer.memo("sveltos event-manager errors", (reader) => {
    const { controller } = installed(reader, "event-manager");
    const lines = controller ? controllerLogs(reader, controller).flatMap(({ text }) => text.split("\n")) : [];
    const entries = lines
      .filter((line) => FAILURE.test(line))
      .flatMap((line) => {
        const name = /(?:for EventTrigger |eventTrigger=")([\w.-]+)/.exec(line)?.[1];
        const error = / err="((?:[^"\\]|\\.)*)"/.exec(line)?.[1];
        return name && error ? [[name, error.replace(/\\(["\\])/g, "$1")] as const] : [];
      });
    return new Map(entries);
  });
  return errors.get(trigger.name);
}
