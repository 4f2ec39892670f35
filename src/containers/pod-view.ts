import { FileSystem, type MountPoint, namesOf } from "../languages/shell/file-system.ts";
import { disturbed, EMPTY_FOLDER, type Node, unknownNode } from "../languages/shell/file-tree.ts";
import { interpret, type ShellRun } from "../languages/shell/index.ts";
import { SHELL, type SourcedValue } from "../languages/shell/scripts.ts";
import { type JsonObject, listAt, stringAt } from "../model/json.ts";
import { found } from "../model/lookup.ts";
import { known, textOf, type Value } from "../model/value.ts";
import { type Argument, argumentsOf, type Environment, environmentOf, expand } from "./environment.ts";
import { type AdmittedPod, injectedMounts, volumesSharedWithInjector } from "./injected.ts";
import {
  type Container,
  containerLabel,
  type EnvEntry,
  type FindHolder,
  type Mount,
  type PodSpec,
  type Volume,
  volumeNamed,
} from "./pod-spec.ts";
import { type BuiltVolume, buildVolume, HIDDEN_FOLDER, type VolumeFile } from "./volumes.ts";

/** Images that run their arguments and do nothing else. */
const PLAIN_IMAGE =
  /(?:^|\/)(?:busybox|alpine|bash|debian|ubuntu|minideb|os-shell|bitnami-shell|ubi\d*(?:-minimal|-micro)?|gitlab-base)(?:[:@]|$)/;

/** GitLab's images render the folder in this variable before they run their arguments. */
export const TEMPLATE_FOLDER = "CONFIG_TEMPLATE_DIRECTORY";

/** What every container of a pod sees, computed from its spec. */
export interface PodView {
  readonly spec: PodSpec;
  readonly volumes: ReadonlyMap<string, BuiltVolume>;
  readonly containers: readonly ContainerView[];
  /** The same pod with other texts for some scripts, by their sources. */
  withScripts(replacements: ReadonlyMap<string, string>): PodView;
}

export interface ContainerView {
  readonly container: Container;
  readonly environment: Environment;
  readonly variables: ReadonlyMap<string, Value>;
  readonly args: readonly Argument[];
  /** Its files when it starts. */
  readonly files: FileSystem;
  /** Undefined when the image decides what runs. */
  readonly run: ShellRun | undefined;
  /** An init container before it is sure to fail. */
  readonly isUnreached: boolean;
}

export function viewPod(root: JsonObject, spec: PodSpec, find: FindHolder, admitted?: AdmittedPod): PodView {
  const volumes = new Map(spec.volumes.map((volume) => [volume.name, buildVolume(volume, find)]));
  const shared = volumesSharedWithInjector(spec, admitted);
  const firstRoots = new Map<string, Node>();
  for (const { name, sources } of spec.volumes) {
    const root = volumes.get(name)?.root ?? EMPTY_FOLDER;
    const isShared = shared.includes(name) && !sources;
    firstRoots.set(name, isShared ? disturbed(root, "an injected container may write it") : root);
  }
  const prepared = spec.containers.map((container) => {
    const environment = environmentOf(root, container, find);
    const variables = new Map<string, Value>();
    for (const [name, { value }] of environment.variables) variables.set(name, value);
    const mounts = container.mounts.map((mount) => mountPointOf(mount, spec, environment));
    for (const { path, injector } of injectedMounts(spec, container, admitted)) {
      const volume = `of ${injector}`;
      firstRoots.set(volume, unknownNode(`${injector} mounts it`));
      mounts.push({ path, volume, inside: [], readOnly: false });
    }
    return { container, environment, variables, args: argumentsOf(container, environment), mounts };
  });
  const withScripts = (replacements: ReadonlyMap<string, string>): PodView => {
    let roots: ReadonlyMap<string, Node> = firstRoots;
    const afterWrites = (before: typeof roots, { container, mounts }: (typeof prepared)[number]): typeof roots =>
      mounts.every(({ readOnly }) => readOnly)
        ? before
        : new FileSystem(mounts, before).disturb("/", `${containerLabel(container)} may write it`).sharedVolumes();
    let isUnreached = false;
    const containers = prepared.map((own, position): ContainerView => {
      const { container, environment, variables, args, mounts } = own;
      // Init containers run one at a time. A sidecar or a main container runs on beside all that start after it.
      const beside = prepared.filter(
        (other, index) => other !== own && (index < position ? other.container : container).role !== "init",
      );
      const files = new FileSystem(mounts, beside.reduce(afterWrites, roots));
      const hasCommand = listAt(container.body, "command").length > 0;
      const startsShell = SHELL.test(args[0]?.text.split("/").at(-1) ?? "");
      const isPlain =
        hasCommand || (PLAIN_IMAGE.test(stringAt(container.body, "image") ?? "") && !variables.has(TEMPLATE_FOLDER));
      const run =
        args.length > 0 && (isPlain || startsShell)
          ? interpret({
              name: container.name,
              words: args.map((argument, index) =>
                wordOf(argument, argumentSource(container, index), environment, startsShell && index > 0),
              ),
              files: isPlain ? files : files.disturb("/", `the image of ${containerLabel(container)} may write it`),
              variables,
              folder: stringAt(container.body, "workingDir") || undefined,
              replacements,
            })
          : undefined;
      const view = { container, environment, variables, args, files, run, isUnreached };
      if (container.role === "init") {
        roots = run ? run.files.sharedVolumes() : afterWrites(roots, own);
        isUnreached ||= Boolean(run?.code) && run?.accesses.some(({ isFatal }) => isFatal) === true;
      }
      return view;
    });
    return { spec, volumes, containers, withScripts };
  };
  return withScripts(new Map());
}

/**
 * Whether a running pod could still hold a fault: a subPath, a `$(NAME)`, or a script or template that would fail at
 * the next start. Most have none, and working out what they see would be a third of a large cluster's diagnosis.
 */
export function mayHideFault({ containers }: PodSpec, find: FindHolder): boolean {
  const setsTemplateFolder = ({ name, body, holder }: EnvEntry): boolean => {
    if (name !== undefined || !holder) return name === TEMPLATE_FOLDER;
    const prefix = stringAt(body, "prefix") ?? "";
    return (
      TEMPLATE_FOLDER.startsWith(prefix) && found(find(holder))?.keys.has(TEMPLATE_FOLDER.slice(prefix.length)) === true
    );
  };
  return containers.some(({ body, env, mounts }) => {
    if (env.some((entry) => stringAt(entry.body, "value")?.includes("$("))) return true;
    if (mounts.length === 0) return false;
    return (
      body.command !== undefined ||
      body.args !== undefined ||
      mounts.some((mount) => mount.body.subPath || mount.body.subPathExpr) ||
      env.some(setsTemplateFolder)
    );
  });
}

/** The source of a script that is written into `command` or `args`. No volume's name holds a space. */
export function argumentSource(container: Container, index: number): string {
  return `${container.name} argument ${index}`;
}

/** The container's own mount that covers a path, and its volume. */
export function mountAt(
  { spec }: PodView,
  { container, files }: ContainerView,
  path: string,
): { mount?: Mount | undefined; volume?: Volume | undefined } {
  const point = files.mountOf(path);
  const mount = container.mounts.findLast((candidate) => candidate.path === point?.path);
  return { mount, volume: volumeNamed(spec, mount?.volume) };
}

export function volumeFileOf(pod: PodView, source: string | undefined): VolumeFile | undefined {
  return pod.volumes.get(source?.split("/", 1)[0] ?? "")?.files.find(({ id }) => id === source);
}

/** The mount's `subPath`, or its `subPathExpr` expanded; undefined when that is not known. */
export function subPathOf({ body }: Mount, environment: Environment): string | undefined {
  const expression = stringAt(body, "subPathExpr");
  if (!expression) return stringAt(body, "subPath") ?? "";
  const { value, literal } = expand(expression, environment);
  return literal.length === 0 && value.state === "known" ? value.text : undefined;
}

function mountPointOf(mount: Mount, spec: PodSpec, environment: Environment): MountPoint {
  const isWritten = volumeNamed(spec, mount.volume)?.sources !== undefined;
  const subPath = subPathOf(mount, environment);
  const readOnly = isWritten || mount.body.readOnly === true;
  const names = namesOf(subPath ?? "").filter((name) => name !== "." && !(isWritten && name === "..data"));
  // A part that is not known may be any part: it stands for the whole volume when it is written to.
  const isUnknown = subPath === undefined || /\$\{|\{\{/.test(subPath);
  const inside = isWritten && names.length > 0 ? [HIDDEN_FOLDER, ...names] : names;
  return { path: mount.path, volume: mount.volume, inside: isUnknown ? undefined : inside, readOnly };
}

/** In a script, a secret or unknown `$(NAME)` is read as the variable, so that the rest can still be followed and shown. */
function wordOf(
  { text, value }: Argument,
  source: string,
  { variables, appended }: Environment,
  mayBeScript: boolean,
): SourcedValue {
  if (value.state === "known" || !mayBeScript) return { ...value, source };
  const shown = [...variables].map(
    ([name, variable]) =>
      [name, variable.value.state === "known" ? variable : { ...variable, value: known(`\${${name}}`) }] as const,
  );
  const late = (appended ?? []).map((name) => [name, { value: known(`\${${name}}`), field: [] }] as const);
  const script = textOf(expand(text, { variables: new Map([...late, ...shown]), open: false }).value);
  return script === undefined ? value : { ...known(script), source };
}
