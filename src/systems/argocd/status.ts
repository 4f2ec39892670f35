import type { Code } from "../../model/codes.ts";
import { itemsAt, stringAt } from "../../model/json.ts";
import { isWorkload } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { conditionOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import { type FailingStatus, reportStatus } from "../kit/status/report-status.ts";
import type { Cause, Reader, World } from "../world.ts";
import { LOCAL_NAME, LOCAL_SERVER } from "./clusters.ts";

/** What an Application's message must say for a fault of its ApplicationSet to be the cause. */
const SIGNATURES: readonly (readonly [RegExp, readonly Code[]])[] = [
  [/yaml|app path does not exist|\{\{|<no value>|map\[/i, ["template-output", "template-eval", "template-syntax"]],
  [/not permitted|do not match any of the allowed|not allowed/, ["access-denied"]],
  [/project .* does not exist|cluster .* not found|no clusters with this name/, ["object-missing"]],
];

/** The controller's errors quote a whole field, inline passwords included. This keeps what follows the quotation. */
export function abridged(message: string): string {
  return message
    .replace(/(in the template=)".*?" starting from "( ?[\w./[\]-]* ?\}?).*/s, '$1"…" starting from "$2…"')
    .replace(/(failed to (?:parse|execute go) template) .*?(?=: template: (?:base)?:\d|$)/s, "$1 …")
    .replace(
      /(converting template to json|invalid templatePatch|templatePatch template to json) "(?:[^"\\]|\\.)*"?/s,
      '$1 "…"',
    )
    .replace(/(does not reference a secret key starting with '\$'): .*/s, "$1")
    .replace(/(found duplicate key \S+ with different value),.*/s, "$1");
}

/** Two further conditions repeat the message of `ErrorOccurred`. */
export function reportApplicationSetStatus(appSet: Resource, world: World): void {
  const error = conditionOf(appSet, "ErrorOccurred");
  const others = ["ResourcesUpToDate", "ParametersGenerated"].map((type) => conditionOf(appSet, type));
  const failing =
    error?.status === "True" ? error : error ? undefined : others.find((other) => other?.status === "False");
  if (failing) reportStatus(world, appSet, { ...failing, message: abridged(failing.message) });
}

export function applicationSetOf(application: Resource, reader: Reader): Resource | undefined {
  const owner = ownerOf(application);
  return owner?.kind === APPLICATION_SET.kind ? found(reader.get(owner)) : undefined;
}

export function reportApplicationStatus(application: Resource, world: World): void {
  const failure = failureOf(application);
  if (!failure) return;
  const causes: Cause[] = failure.reason === "Degraded" ? workloadsOf(application, world).map((on) => ({ on })) : [];
  const appSet = applicationSetOf(application, world);
  const codes = SIGNATURES.find(([signature]) => signature.test(failure.message))?.[1];
  if (appSet && codes) {
    world.follow(appSet);
    causes.push({ on: appSet, codes });
  }
  reportStatus(world, application, failure, causes);
}

function failureOf({ body }: Resource): FailingStatus | undefined {
  const read = (...path: string[]): string => stringAt(body, "status", ...path) ?? "";
  const condition = itemsAt(body, "status", "conditions").find(({ item }) =>
    stringAt(item, "type")?.endsWith("Error"),
  )?.item;
  if (condition) {
    const since = stringAt(condition, "lastTransitionTime");
    const message = withoutCommand(stringAt(condition, "message") ?? "");
    return { reason: stringAt(condition, "type") ?? "", message, since };
  }
  if (["Failed", "Error"].includes(read("operationState", "phase")) && read("sync", "status") !== "Synced")
    return {
      reason: "a failed sync",
      message: withoutCommand(read("operationState", "message")),
      since: read("operationState", "finishedAt") || undefined,
    };
  if (read("health", "status") !== "Degraded") return undefined;
  return {
    reason: "Degraded",
    message: read("health", "message"),
    since: read("health", "lastTransitionTime") || undefined,
  };
}

/** Helm's command line holds every `--set` value, and a hundred API versions before the error. */
function withoutCommand(message: string): string {
  return message.replace(/`helm template [^`]*`/g, "`helm template …`");
}

function workloadsOf({ body }: Resource, world: World): Resource[] {
  const local =
    stringAt(body, "spec", "destination", "server")?.startsWith(LOCAL_SERVER) ||
    stringAt(body, "spec", "destination", "name") === LOCAL_NAME;
  return (local ? itemsAt(body, "status", "resources") : []).flatMap(({ item }) => {
    const kind = { group: stringAt(item, "group") ?? "", kind: stringAt(item, "kind") ?? "" };
    if (!isWorkload(kind) && stringAt(item, "health", "status") !== "Degraded") return [];
    const object = found(world.get(targetOf(kind, stringAt(item, "namespace"), stringAt(item, "name") ?? "")));
    if (object) world.follow(object);
    return object ?? [];
  });
}
