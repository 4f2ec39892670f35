import { posix } from "node:path";
import { type Gap, pathInside } from "../../../containers/gaps.ts";
import { containerLabel, type Mount, type Volume } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { namesOf } from "../../../languages/shell/file-system.ts";
import type { Script, Write } from "../../../languages/shell/file-tree.ts";
import type { Span } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { at, listAt } from "../../../model/json.ts";
import { CRON_JOB, DEPLOYMENT, STATEFUL_SET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { targetOf } from "../../../model/resource.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import { addSource } from "../../kit/pods/projected-volume.ts";
import { podSpecOf } from "../../kit/pods/workload.ts";
import type { Subject } from "../examination.ts";
import { spliceIn } from "./texts.ts";

const MOST_LOOPS_TRIED = 6;
const MOST_SINGLE_MOUNTS = 12;
const RESTART = "A pod reads its scripts and templates when it starts, so restart the workload";

function proposal(title: string, edits: readonly (Edit | undefined)[], caveat?: string): Proposal[] {
  return edits.every((edit) => edit !== undefined) ? [{ title, edits, caveat }] : [];
}

function scriptProposal(subject: Subject, title: string, script: Script, span: Span, text: string): Proposal[] {
  const edit = spliceIn(subject, script, span, text);
  return proposal(title, [edit], edit?.resource === subject.workload ? undefined : RESTART);
}

export function followLinks(subject: Subject, { site: { script, span } }: Write): Proposal[] {
  const options = /^(?:\S*\/)?cp(?:[ \t]+-\S+)*/.exec(script.text.slice(span.start, span.end))?.[0];
  const end = span.start + (options?.length ?? 0);
  const title = "Copy with cp -L, which follows the links";
  if (options) return scriptProposal(subject, title, script, { start: end, end }, " -L");
  return [];
}

/** Adds the file's folder to a loop that copies its neighbours, where that works; else appends a copy. */
export function copyItToo(subject: Subject, { init, from, to }: Extract<Gap, { type: "not-copied" }>): Proposal[] {
  const index = subject.pod.containers.indexOf(init);
  const works = ({ source, text }: Script, offset: number, added: string): boolean => {
    if (source === undefined) return false;
    const edited = text.slice(0, offset) + added + text.slice(offset);
    const run = subject.pod.withScripts(new Map([[source, edited]])).containers[index]?.run;
    return run !== undefined && !run.code && run.files.resolve(to).state === "present";
  };
  for (const { script, end } of (init.run?.wordLists ?? []).toReversed().slice(0, MOST_LOOPS_TRIED)) {
    const word = namesOf(from)
      .slice(-4)
      .find((name) => works(script, end, ` ${shellQuote(name)}`));
    if (word)
      return scriptProposal(
        subject,
        `Add ${word} to what ${containerLabel(init.container)} copies`,
        script,
        { start: end, end },
        ` ${shellQuote(word)}`,
      );
  }
  for (const script of (init.run?.scripts ?? []).toReversed().slice(0, MOST_LOOPS_TRIED)) {
    const end = script.text.trimEnd().length;
    const added = `${script.text.includes("\n") ? "\n" : " && "}mkdir -p ${shellQuote(posix.dirname(to))} && cp -L ${shellQuote(from)} ${shellQuote(to)}`;
    if (works(script, end, added))
      return scriptProposal(
        subject,
        `Copy ${posix.basename(from)} in ${containerLabel(init.container)}`,
        script,
        { start: end, end },
        added,
      );
  }
  return [];
}

/** Looks for the key in the volume's own objects, and then in a neighbour that projects the same path. */
export function projectIt({ workload, world }: Subject, volume: Volume, path: string): Proposal[] {
  const key = posix.basename(path);
  for (const { holder, items, field } of volume.sources ?? []) {
    if (!holder || items.length === 0 || items.some((item) => item.key === key)) continue;
    if (!found(world.holder(targetOf(holder.kind, workload.namespace, holder.name)))?.keys.has(key)) continue;
    const edit: Edit = {
      resource: workload,
      op: "insert",
      path: [...field, "items", items.length],
      value: { key, path },
    };
    return proposal(`Add the key ${key} to the items of volume ${volume.name}`, [edit]);
  }
  if (volume.type !== "projected" || !path.includes("/")) return [];
  const neighbours = [DEPLOYMENT, STATEFUL_SET, CRON_JOB].flatMap(
    (kind) => world.select(kind, { namespace: workload.namespace }).items,
  );
  for (const neighbour of neighbours) {
    if (neighbour.namespace !== workload.namespace) continue;
    for (const { holder, items } of podSpecOf(neighbour).volumes.flatMap(({ sources }) => sources ?? [])) {
      const itemKey = items.find((item) => item.path === path)?.key;
      if (!holder || !itemKey) continue;
      const title = `Project key ${itemKey} of ${holder.kind.kind} ${holder.name}, as ${neighbour.name} does`;
      return proposal(title, [addSource(workload, volume, { ...holder, key: itemKey }, path)]);
    }
  }
  return [];
}

export function renameItem({ workload }: Subject, { item }: VolumeFile, path: string): Proposal[] {
  return item
    ? proposal(`Write the file as ${path}`, [{ resource: workload, op: "set", path: item.pathField, value: path }])
    : [];
}

/** Has the reader ask for the path that is there. */
export function readInstead(subject: Subject, read: Read, path: string): Proposal[] {
  const title = `Read ${path}`;
  if (read.by === "setting" && read.span) {
    return proposal(title, [
      { resource: subject.workload, op: "splice", path: read.field, span: read.span, text: path },
    ]);
  }
  if (read.by !== "template" && read.by !== "script") return [];
  const [text, { start, end }] =
    read.by === "template" ? [read.template, read.read.span] : [read.access.site.script, read.access.site.span];
  const offset = text.text.slice(start, end).indexOf(read.path);
  if (offset < 0) return [];
  const edit = spliceIn(subject, text, { start: start + offset, end: start + offset + read.path.length }, path);
  return proposal(title, [edit], edit?.resource === subject.workload ? undefined : RESTART);
}

export function mountIt(
  { workload, view: { container, files } }: Subject,
  { volume, path: inside }: VolumeFile,
  path: string,
): Proposal[] {
  const folder = path.endsWith(`/${inside}`) ? path.slice(0, -inside.length - 1) : undefined;
  if (files.isReadOnly(path)) return [];
  // A whole mount on a folder of the image would hide the rest of that folder.
  const isOwnFolder =
    folder !== undefined && namesOf(folder).length > 1 && !files.mounts.some((mount) => mount.path === folder);
  const value = isOwnFolder
    ? { name: volume.name, mountPath: folder, readOnly: true }
    : { name: volume.name, mountPath: path, subPath: inside };
  const edit: Edit = {
    resource: workload,
    op: "insert",
    path: [...container.field, "volumeMounts", listAt(container.body, "volumeMounts").length],
    value,
  };
  return proposal(`Mount volume ${volume.name} at ${value.mountPath}`, [edit]);
}

export function setSubPath({ workload }: Subject, mount: Mount, path: string): Proposal[] {
  if (at(mount.body, "subPathExpr")) return [];
  return proposal(`Set subPath to ${path}`, [
    { resource: workload, op: "set", path: [...mount.field, "subPath"], value: path },
  ]);
}

/** Replaces the mount of a folder by one mount for each file, which leaves the image's files in sight. */
export function mountSingly({ workload, pod, view }: Subject, mount: Mount): Proposal[] {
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
  return proposal("Mount each file by itself, with subPath", edits, "A file mounted with subPath sees no later update");
}
