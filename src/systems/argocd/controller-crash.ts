import { parseJson } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { controllerLogs } from "../kit/controllers/find-controllers.ts";
import { APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import type { FaultQuery, Reader, World } from "../world.ts";
import { applicationSetControllers, type Installation } from "./installation.ts";

const END_TAG_PANIC = 'panic: Cannot find end tag="}}" in the template="';
const SIGNATURES = /panic: |When enabling applicationset in any namespace/;

/** The first release of each line in which an unclosed tag no longer kills the controller. */
const END_TAG_FIXED = ["2.5.22", "2.6.14", "2.7.10"];

export function crashesWith(
  reader: Reader,
  { controller }: Installation,
  signature: (log: string) => boolean,
): FaultQuery[] {
  if (!controller) return [];
  const crashed = controllerLogs(reader, controller).some(({ text, crashed }) => crashed && signature(text));
  return crashed ? [{ on: controller.workload }] : [];
}

/** The release to upgrade to, when the installed one panics on an unclosed tag. */
export function endTagFixedIn(installation: Installation): string | undefined {
  if (!installation.isBefore("2.8.0")) return undefined;
  const line = installation.version?.replace(/\.\d+(?:-.*)?$/, ".") ?? "";
  const fixed = END_TAG_FIXED.find((release) => release.startsWith(line)) ?? "2.8.0";
  return installation.isBefore(fixed) ? fixed : undefined;
}

/** The panic names no object, but quotes the field; v2.4 quotes the whole Application as JSON. */
export function isEndTagPanicOf(field: string, log: string): boolean {
  const start = log.indexOf(END_TAG_PANIC);
  if (start < 0) return false;
  const [line = ""] = log.slice(start + END_TAG_PANIC.length).split("\n", 1);
  const [quoted = ""] = line.split('" starting from "', 1);
  const text = parseJson(`"${quoted}"`);
  // Go and JSON escape rare characters differently, and a long line may be cut: then the start must do.
  if (typeof text !== "string" || quoted === line)
    return quoted.startsWith(JSON.stringify(field).slice(1, -1).slice(0, 200));
  return text === field || (text.startsWith("{") && text.includes(JSON.stringify(field)));
}

/** A run narrowed to a crashing controller must still look at the ApplicationSets, one of which is the cause. */
export function followCrashCauses(deployment: Resource, world: World): void {
  if (!/applicationset/.test(deployment.name + JSON.stringify(deployment.body.metadata))) return;
  const controller = applicationSetControllers(world).find(({ workload }) => workload.id === deployment.id);
  if (!controller) return;
  const logs = controllerLogs(world, controller);
  if (logs.length > 0 && !logs.some(({ text, crashed }) => crashed && SIGNATURES.test(text))) return;
  const everywhere = world.select(APPLICATION_SET).items;
  const beside = world.select(APPLICATION_SET, { namespace: deployment.namespace }).items;
  for (const appSet of new Set([...beside, ...everywhere])) world.follow(appSet);
}
