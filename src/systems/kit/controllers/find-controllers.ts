import { argumentsOf, type Environment, environmentOf } from "../../../containers/environment.ts";
import type { Container } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at, listAt, numberAt, stringAt } from "../../../model/json.ts";
import { DAEMON_SET, DEPLOYMENT, type Kind, STATEFUL_SET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { labelsOf, labelValue, type Resource } from "../../../model/resource.ts";
import { matchesSelector } from "../../../model/selector.ts";
import type { Reader } from "../../world.ts";
import { selectsPodsOf } from "../pods/long-running.ts";
import { podFailuresOf } from "../pods/pod-failures.ts";
import { containerStatusOf } from "../pods/pod-status.ts";
import { familyOf, holderFinder, newestFirst, podSpecOf } from "../pods/workload.ts";
import { selectAll } from "../references/select-all.ts";

/** How to recognise a controller. A workload matches by its image, or by any one set of labels. */
export interface ControllerQuery {
  /** Tried on the image's name without its tag or digest: `/(^|\/)argocd$/`. It also picks the container. */
  readonly image?: RegExp;
  /** Each set must match in full, on the workload or on its pod template. */
  readonly labels?: readonly Readonly<Record<string, string>>[];
  /** Tried on the container's name and its command line, where one image holds several programs. */
  readonly command?: RegExp;
  /** By default Deployments, StatefulSets and DaemonSets. */
  readonly kinds?: readonly Kind[];
}

export interface Controller {
  /** Name it in `explains: [{ on: workload }]` to claim its crashing pods. */
  readonly workload: Resource;
  readonly container: Container;
  readonly image: string;
  /** `1.2.3` or `1.2.3-rc1`, from the image's tag, else from the version label. */
  readonly version: string | undefined;
  /** `command` and `args` with `$(VAR)` expanded, where the value is known and no secret. */
  readonly args: readonly { readonly text: string; readonly field: FieldPath }[];
  readonly environment: Environment;
}

export interface ControllerLog {
  readonly pod: Resource;
  readonly container: string;
  /** Raw foreign text. */
  readonly text: string;
  /** It is the log of a run that ended. */
  readonly crashed: boolean;
}

/** Every installation of a controller. `incomplete` says why there may be more. */
export function findControllers(
  outer: Reader,
  query: ControllerQuery,
): { items: Controller[]; incomplete: string | undefined } {
  const kinds = query.kinds ?? [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
  const key = `controllers ${query.image} ${query.command} ${JSON.stringify([query.labels, kinds])}`;
  return outer.memo(key, (reader) => {
    const { items, incomplete } = selectAll(reader, kinds);
    return { items: items.flatMap((workload) => asController(workload, query, reader) ?? []), incomplete };
  });
}

/** The last `--name=value` or `--name value`. A flag without a value gives "true". */
export function flagOf({ args }: Controller, name: string): { value: string; field: FieldPath } | undefined {
  const index = args.findLastIndex(({ text }) => [`--${name}`, `-${name}`].includes(text.split("=", 1)[0] ?? ""));
  const [flag, next] = [args[index], args[index + 1]];
  if (!flag) return undefined;
  if (flag.text.includes("=")) return { value: flag.text.slice(flag.text.indexOf("=") + 1), field: flag.field };
  return next && !next.text.startsWith("-")
    ? { value: next.text, field: next.field }
    : { value: "true", field: flag.field };
}

/** Newest first. */
export function controllerPods(reader: Reader, { workload }: Controller): Resource[] {
  return newestFirst(familyOf(workload, reader).pods);
}

/** The log tails of one pod, a crashing one if there is one: its last failed run first, then the current run. */
export function controllerLogs(reader: Reader, controller: Controller): ControllerLog[] {
  const container = controller.container.name;
  const pods = controllerPods(reader, controller);
  const crash = podFailuresOf(pods, reader).find(
    (failure) => failure.stage === "run" && failure.container === container,
  );
  const pod = crash?.pod ?? pods.find(({ body }) => at(body, "status", "phase") === "Running") ?? pods[0];
  if (!pod) return [];
  const status = containerStatusOf(pod, container);
  const hasRestarted = at(status, "state", "running") !== undefined && (numberAt(status, "restartCount") ?? 0) > 0;
  const logs = (hasRestarted ? [true, false] : [false]).flatMap((previous) => {
    const text = found(reader.log(pod, container, previous));
    return text === undefined
      ? []
      : [{ pod, container, text, crashed: previous || (crash !== undefined && !hasRestarted) }];
  });
  return logs[0]?.text === logs[1]?.text ? logs.slice(0, 1) : logs;
}

function asController(workload: Resource, query: ControllerQuery, reader: Reader): Controller | undefined {
  const hasImage = (image: string | undefined): boolean => query.image?.test(splitImage(image ?? "").name) === true;
  const labelled = query.labels?.some(
    (matchLabels) => matchesSelector({ matchLabels }, labelsOf(workload)) || selectsPodsOf(matchLabels, workload),
  );
  const bodies = listAt(workload.body, "spec", "template", "spec", "containers");
  if (!labelled && !bodies.some((body) => hasImage(stringAt(body, "image")))) return undefined;
  const containers = podSpecOf(workload).containers.filter(({ role }) => role === "main");
  const runsIt = ({ name, body }: Container): boolean =>
    hasImage(stringAt(body, "image")) &&
    (query.command?.test([name, ...listAt(body, "command"), ...listAt(body, "args")].join(" ")) ?? true);
  const container =
    containers.find(runsIt) ??
    (labelled ? (containers.find(({ name }) => !name.includes("proxy")) ?? containers[0]) : undefined);
  if (!container) return undefined;
  const image = stringAt(container.body, "image") ?? "";
  const environment = environmentOf(workload.body, container, holderFinder(reader, workload.namespace));
  const args = argumentsOf(container, environment).map(({ text, value, field }) => ({
    text: value.state === "known" ? value.text : text,
    field,
  }));
  const version = versionIn(splitImage(image).tag) ?? versionIn(labelValue(workload, "app.kubernetes.io/version"));
  return { workload, container, image, version, args, environment };
}

function splitImage(image: string): { name: string; tag: string | undefined } {
  const [reference = ""] = image.split("@", 1);
  const colon = reference.lastIndexOf(":");
  if (colon <= reference.lastIndexOf("/")) return { name: reference, tag: undefined };
  return { name: reference.slice(0, colon), tag: reference.slice(colon + 1) };
}

function versionIn(text: string | undefined): string | undefined {
  const [, major, minor, patch = "0", candidate = ""] =
    /^v?(\d+)\.(\d+)(?:\.(\d+))?(-(?:rc|alpha|beta)[.\d]*\d)?/.exec(text ?? "") ?? [];
  return major === undefined ? undefined : `${Number(major)}.${Number(minor)}.${Number(patch)}${candidate}`;
}
