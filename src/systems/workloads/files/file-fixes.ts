import { posix } from "node:path";
import { containerLabel, type Mount, type Volume } from "../../../containers/pod-spec.ts";
import type { ContainerView } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { type Gap, pathInside } from "../../../containers/why-missing.ts";
import { namesOf } from "../../../languages/shell/file-system.ts";
import type { Script, Write } from "../../../languages/shell/file-tree.ts";
import type { Span } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { CRON_JOB, DEPLOYMENT, STATEFUL_SET } from "../../../model/kinds.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import { appendItem, proposeSetting, proposeSplice } from "../../kit/fixes/proposals.ts";
import { addSource } from "../../kit/pods/projected-volume.ts";
import { podSpecOf } from "../../kit/pods/workload.ts";
import { selectAll } from "../../kit/references/select-all.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { holderNamed } from "../holders.ts";
import { type ScriptText, spliceIn } from "./script-sources.ts";

const MOST_LOOPS_TRIED = 6;
const MOST_SINGLE_MOUNTS = 12;
const RESTART = "A pod reads its scripts and templates when it starts, so restart the workload";

function editScript(
  evidence: ContainerEvidence,
  title: string,
  script: ScriptText,
  span: Span,
  text: string,
): Proposal[] {
  const edit = spliceIn(evidence, script, span, text);
  return edit ? [{ title, edits: [edit], caveat: edit.resource === evidence.workload ? undefined : RESTART }] : [];
}

export function followLinks(evidence: ContainerEvidence, { args }: ContainerView, { site }: Write): Proposal[] {
  const { script, span } = site;
  const title = "Copy with cp -L, which follows the links";
  // `command: [cp, -r, …]` has no script to edit.
  const operand = script.text === "" && args.find(({ text }, index) => index > 0 && !text.startsWith("-"));
  if (operand)
    return [{ title, edits: [{ resource: evidence.workload, op: "insert", path: operand.field, value: "-L" }] }];
  const options = /^(?:\S*\/)?cp(?:[ \t]+-\S+)*/.exec(script.text.slice(span.start, span.end))?.[0];
  const end = span.start + (options?.length ?? 0);
  return options ? editScript(evidence, title, script, { start: end, end }, " -L") : [];
}

/** Adds the file's folder to a loop that copies its neighbours, where that works; else appends a copy. */
export function copyItToo(
  evidence: ContainerEvidence,
  { init, from, to }: Extract<Gap, { type: "not-copied" }>,
): Proposal[] {
  const index = evidence.pod.containers.indexOf(init);
  const works = ({ source, text }: Script, offset: number, added: string): boolean => {
    if (source === undefined) return false;
    const edited = text.slice(0, offset) + added + text.slice(offset);
    const run = evidence.pod.withScripts(new Map([[source, edited]])).containers[index]?.run;
    return run !== undefined && !run.code && run.files.resolve(to).state === "present";
  };
  for (const { script, end } of (init.run?.wordLists ?? []).toReversed().slice(0, MOST_LOOPS_TRIED)) {
    const word = namesOf(from)
      .slice(-4)
      .find((name) => works(script, end, ` ${shellQuote(name)}`));
    const title = `Add ${word} to what ${containerLabel(init.container)} copies`;
    if (word) return editScript(evidence, title, script, { start: end, end }, ` ${shellQuote(word)}`);
  }
  for (const script of (init.run?.scripts ?? []).toReversed().slice(0, MOST_LOOPS_TRIED)) {
    const end = script.text.trimEnd().length;
    const added = `${script.text.includes("\n") ? "\n" : " && "}mkdir -p ${shellQuote(posix.dirname(to))} && cp -L ${shellQuote(from)} ${shellQuote(to)}`;
    const title = `Copy ${posix.basename(from)} in ${containerLabel(init.container)}`;
    if (works(script, end, added)) return editScript(evidence, title, script, { start: end, end }, added);
  }
  return [];
}

/** Looks for the key in the volume's own objects, and then in a neighbour that projects the same path. */
export function projectIt(evidence: ContainerEvidence, volume: Volume, path: string): Proposal[] {
  const { workload, reader } = evidence;
  const key = posix.basename(path);
  for (const { holder, items, field } of volume.sources ?? []) {
    if (!holder || items.length === 0 || items.some((item) => item.key === key)) continue;
    if (!holderNamed(evidence, holder)?.keys.has(key)) continue;
    const title = `Add the key ${key} to the items of volume ${volume.name}`;
    return [{ title, edits: [appendItem(workload, [...field, "items"], { key, path })] }];
  }
  if (volume.type !== "projected" || !path.includes("/")) return [];
  const neighbours = selectAll(reader, [DEPLOYMENT, STATEFUL_SET, CRON_JOB], { namespace: workload.namespace }).items;
  for (const neighbour of neighbours) {
    if (neighbour.namespace !== workload.namespace) continue;
    for (const { holder, items } of podSpecOf(neighbour).volumes.flatMap(({ sources }) => sources ?? [])) {
      const itemKey = items.find((item) => item.path === path)?.key;
      if (!holder || !itemKey) continue;
      const title = `Project key ${itemKey} of ${holder.kind.kind} ${holder.name}, as ${neighbour.name} does`;
      const edit = addSource(workload, volume, { ...holder, key: itemKey }, path);
      return edit ? [{ title, edits: [edit] }] : [];
    }
  }
  return [];
}

export function renameItem({ workload }: ContainerEvidence, { item }: VolumeFile, path: string): Proposal[] {
  return item ? [proposeSetting(`Write the file as ${path}`, workload, item.pathField, path)] : [];
}

/** Has the reader ask for the path that is there. */
export function readInstead(evidence: ContainerEvidence, read: Read, path: string): Proposal[] {
  const title = `Read ${path}`;
  if (read.by === "setting" && read.span) return [proposeSplice(title, evidence.workload, read.field, read.span, path)];
  if (read.by !== "template" && read.by !== "script") return [];
  const [text, { start, end }] =
    read.by === "template" ? [read.template, read.read.span] : [read.access.site.script, read.access.site.span];
  const offset = text.text.slice(start, end).indexOf(read.path);
  if (offset < 0) return [];
  return editScript(evidence, title, text, { start: start + offset, end: start + offset + read.path.length }, path);
}

export function mountIt(evidence: ContainerEvidence, { volume, path: inside }: VolumeFile, path: string): Proposal[] {
  const { container, files } = evidence.view;
  const folder = path.endsWith(`/${inside}`) ? path.slice(0, -inside.length - 1) : undefined;
  if (files.isReadOnly(path)) return [];
  // A whole mount on a folder of the image would hide the rest of that folder.
  const isOwnFolder =
    folder !== undefined && namesOf(folder).length > 1 && !files.mounts.some((mount) => mount.path === folder);
  const value = isOwnFolder
    ? { name: volume.name, mountPath: folder, readOnly: true }
    : { name: volume.name, mountPath: path, subPath: inside };
  const edits = [appendItem(evidence.workload, [...container.field, "volumeMounts"], value)];
  return [{ title: `Mount volume ${volume.name} at ${value.mountPath}`, edits }];
}

export function setSubPath({ workload }: ContainerEvidence, { body, field }: Mount, path: string): Proposal[] {
  return body.subPathExpr ? [] : [proposeSetting(`Set subPath to ${path}`, workload, [...field, "subPath"], path)];
}

/** Replaces the mount of a folder by one mount for each file, which leaves the image's files in sight. */
export function mountSingly({ workload, pod, view }: ContainerEvidence, mount: Mount): Proposal[] {
  const point = view.files.mountOf(mount.path);
  const [first, ...rest] = pod.volumes.get(mount.volume)?.files ?? [];
  if (!first || rest.length >= MOST_SINGLE_MOUNTS || !point || pathInside(point, mount.path) !== "") return [];
  const next = Number(mount.field.at(-1)) + 1;
  const edits: Edit[] = [
    { resource: workload, op: "set", path: [...mount.field, "mountPath"], value: posix.join(mount.path, first.path) },
    { resource: workload, op: "set", path: [...mount.field, "subPath"], value: first.path },
    ...rest.map(({ path }, index): Edit => {
      const value = { name: mount.volume, mountPath: posix.join(mount.path, path), subPath: path };
      return { resource: workload, op: "insert", path: [...mount.field.slice(0, -1), next + index], value };
    }),
  ];
  const caveat = "A file mounted with subPath sees no later update";
  return [{ title: "Mount each file by itself, with subPath", edits, caveat }];
}

/** Puts a copy that can be written in place of a Secret's or ConfigMap's mount. */
export function mountCopy({ workload, spec, view: { container } }: ContainerEvidence, mount: Mount): Proposal[] {
  const name = `${mount.volume.slice(0, 50)}-copy`;
  const copier = {
    name,
    image: stringAt(container.body, "image") ?? "",
    command: ["sh", "-c", "cp -rL /original/* /copy/"],
    volumeMounts: [
      { name: mount.volume, mountPath: "/original" },
      { name, mountPath: "/copy" },
    ],
    ...(container.body.securityContext && { securityContext: container.body.securityContext }),
  };
  const edits: Edit[] = [
    { resource: workload, op: "set", path: [...mount.field, "name"], value: name },
    ...(mount.body.readOnly ? [{ resource: workload, op: "remove", path: [...mount.field, "readOnly"] } as const] : []),
    appendItem(workload, [...spec.field, "volumes"], { name, emptyDir: {} }),
    { resource: workload, op: "insert", path: [...spec.field, "initContainers", 0], value: copier },
  ];
  const caveat = "The image must have sh and cp, and the copy sees no later update";
  return [{ title: "Copy the files to an emptyDir in an init container, and mount that", edits, caveat }];
}
