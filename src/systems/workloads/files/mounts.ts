import { posix } from "node:path";
import { expand, referencesIn } from "../../../containers/environment.ts";
import { pathInside } from "../../../containers/gaps.ts";
import { findLine } from "../../../containers/log-lines.ts";
import { containerLabel, escapeOf, type Mount, type Volume } from "../../../containers/pod-spec.ts";
import { subPathOf } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import { FileSystem, isBelow } from "../../../languages/shell/file-system.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { textOf } from "../../../model/value.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault } from "../../world.ts";
import { accuse, type Subject } from "../examination.ts";
import { containerLink, insideLink, volumeLink } from "../links.ts";
import { setSubPath } from "./repairs.ts";

interface Conflict {
  readonly field: string;
  readonly title: string;
  readonly message: string;
  readonly fixes: readonly Proposal[];
  /** The container cannot even start. */
  readonly isFatal?: boolean;
}

/** Reports mounts that do not give what they seem to. Returns their paths: what is missing below them is no news. */
export function checkMounts(subject: Subject, reads: readonly Read[]): string[] {
  const { workload, pod, view, crash, isRunning } = subject;
  return view.container.mounts.flatMap((mount) => {
    const volume = pod.spec.volumes.find(({ name }) => name === mount.volume);
    for (const fault of checkSubPathExpr(subject, mount))
      accuse(subject, fault, { stage: "configure", explains: true });
    if (!volume?.sources) return [];
    const clue = crash?.clues.find(
      ({ kind, name }) => kind !== "unset" && (name ? isBelow(name, mount.path) : kind === "folder"),
    );
    const refusal = findLine(crash?.text ?? "", (line) => /not a directory/i.test(line) && line.includes(mount.path));
    const line = clue?.line ?? refusal;
    const isWantedAsFile =
      clue?.kind === "folder" || refusal !== undefined || reads.some(({ path }) => path === mount.path);
    const conflict =
      emptySubPath(subject, mount, volume) ??
      nestedFile(subject, mount) ??
      (isWantedAsFile ? folderForFile(subject, mount, clue?.name === mount.path) : undefined);
    if (!conflict) return [];
    // A running program has shown that it can do without the file.
    if (isRunning && conflict.field !== "subPath") return [mount.path];
    const { field, title, message, fixes } = conflict;
    const isMentioned = crash?.text === undefined || crash.text.includes(posix.basename(mount.path));
    const chain = [
      volumeLink(workload, volume),
      insideLink(workload, view.container, "file", mount.path, { status: "broken", detail: title, field: mount.field }),
      containerLink(workload, view.container, { status: "effect" }),
    ];
    accuse(
      subject,
      {
        code: "mount-conflict",
        severity: isRunning ? "warning" : "error",
        field: [...mount.field, field],
        subject: mount.path,
        mergeKey: mount.path,
        title,
        message,
        chain,
        fixes,
      },
      { explains: conflict.isFatal === true || line !== undefined || isMentioned, line },
    );
    return [mount.path];
  });
}

function emptySubPath(subject: Subject, mount: Mount, volume: Volume): Conflict | undefined {
  const { pod, view } = subject;
  const subPath = subPathOf(mount, view.environment);
  const built = pod.volumes.get(volume.name);
  if (!subPath || escapeOf(subPath) || !built || built.hasGap) return undefined;
  const whole = new FileSystem([{ path: "/", volume: volume.name, inside: [], readOnly: true }], view.files.volumes);
  if (whole.resolve(`/${subPath}`).state !== "absent") return undefined;
  const paths = built.files.map(({ path }) => path);
  const meant =
    built.files.find(({ key }) => key?.key === subPath)?.path ??
    didYouMean(subPath, paths) ??
    paths.find((path) => path === posix.basename(mount.path) || paths.length === 1);
  return {
    field: mount.body.subPathExpr ? "subPathExpr" : "subPath",
    title: `subPath ${subPath} names nothing`,
    message: `Volume ${volume.name} has no ${subPath}; it has ${listed(paths) || "no files"}. The kubelet mounts an empty folder at ${mount.path} in ${containerLabel(view.container)}.`,
    fixes: meant ? setSubPath(subject, mount, meant) : [],
  };
}

function nestedFile({ pod, view }: Subject, mount: Mount): Conflict | undefined {
  const own = view.files.resolve(mount.path);
  const outer = view.files.mountOf(posix.dirname(mount.path));
  const isOuterWritten = pod.spec.volumes.some(({ name, sources }) => name === outer?.volume && sources);
  if (!outer || outer.path === mount.path || !isOuterWritten || own.state !== "present" || own.node.type !== "file")
    return undefined;
  // The runtime can mount a file over one that the outer volume has.
  const beneath = new FileSystem([outer], view.files.volumes).resolve(mount.path);
  if (beneath.state !== "absent") return undefined;
  return {
    field: "mountPath",
    title: `${posix.basename(mount.path)} is mounted inside ${outer.volume}`,
    message: `The file ${mount.path} is mounted inside volume ${outer.volume}, where the kubelet prepares a folder for it, so ${containerLabel(view.container)} fails with "not a directory".`,
    fixes: [{ title: `Join volumes ${outer.volume} and ${mount.volume} in one projected volume`, status: "advice" }],
    isFatal: true,
  };
}

function folderForFile(subject: Subject, mount: Mount, isLogged: boolean): Conflict | undefined {
  const { pod, view } = subject;
  const point = view.files.mountOf(mount.path);
  const paths = pod.volumes.get(mount.volume)?.files.map(({ path }) => path) ?? [];
  const name = posix.basename(mount.path);
  const looksLikeFile = paths.includes(name) && posix.extname(name) !== "";
  if (!point || pathInside(point, mount.path) !== "" || !(isLogged || looksLikeFile)) return undefined;
  const meant = paths.includes(name) ? name : paths.length === 1 ? paths[0] : didYouMean(name, paths);
  return {
    field: "mountPath",
    title: `${name} is a folder, not a file`,
    message: `${mount.path} is a folder in ${containerLabel(view.container)}: a mount without subPath always is${meant ? `, and the file is at ${posix.join(mount.path, meant)}` : `, and it holds ${listed(paths) || "no files"}`}.`,
    fixes: meant ? setSubPath(subject, mount, meant) : [],
  };
}

/** The kubelet refuses a `subPathExpr` whose variable is unset or empty, or whose value leaves the volume. */
function checkSubPathExpr({ workload, view: { environment, container }, isRunning }: Subject, mount: Mount): Fault[] {
  const expression = stringAt(mount.body, "subPathExpr") ?? "";
  const field = [...mount.field, "subPathExpr"];
  const common = { severity: isRunning ? "warning" : "error", field } as const;
  const { value, literal } = expand(expression, environment);
  const missing = referencesIn(expression).flatMap(({ name, span }): Fault[] => {
    const isUnset = !environment.open && literal.some((reference) => reference.name === name);
    if (!isUnset && textOf(environment.variables.get(name)?.value) !== "") return [];
    const meant = isUnset ? didYouMean(name, environment.variables.keys()) : undefined;
    const edits = [{ resource: workload, op: "splice", path: field, span, text: `$(${meant})` } as const];
    return [
      {
        ...common,
        code: isUnset ? "key-missing" : "value-invalid",
        span,
        subject: name,
        title: `subPathExpr needs ${name}`,
        message: `The mount at ${mount.path} uses $(${name}), which ${containerLabel(container)} ${isUnset ? "does not set" : "sets to an empty value"}. The kubelet refuses it with "missing value for ${name}".`,
        fixes: [meant ? { title: `Use $(${meant})`, edits } : { title: `Give ${name} a value`, status: "needs-value" }],
      },
    ];
  });
  const problem = value.state === "known" && !escapeOf(expression) ? escapeOf(value.text) : undefined;
  if (missing.length > 0 || !problem) return missing;
  const message = `The mount at ${mount.path} in ${containerLabel(container)} has subPathExpr ${expression}, whose value ${problem}. The kubelet takes only a path inside the volume.`;
  return [{ ...common, code: "value-invalid", subject: mount.path, title: `subPathExpr ${problem}`, message }];
}
