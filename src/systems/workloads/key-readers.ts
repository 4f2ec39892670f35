import { posix } from "node:path";
import type { Container, HolderReference, Mount, PodSpec, VolumeSource } from "../../containers/pod-spec.ts";
import { type PodView, TEMPLATE_FOLDER, volumeFileOf } from "../../containers/pod-view.ts";
import { readsOf } from "../../containers/reads.ts";
import { templatesOf } from "../../containers/templates.ts";
import { getOrAdd, once } from "../../model/collections.ts";
import { partLink } from "../../model/graph.ts";
import type { Intake, Reading } from "../../model/graph-readers.ts";
import { at, itemsAt, listAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { groupBy } from "../../model/multimap.ts";
import { annotationsOf, labelValue, ownerOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { podSpecOf } from "../kit/pods/workload.ts";
import { podViewOf, type WorkloadTemplate } from "./evidence.ts";
import { holderReferencesOf } from "./holders.ts";
import { containerLink, insideLink, volumeLink } from "./links.ts";

type UptakeReason = Pick<Reading, "uptake" | "why">;

/** A reading in one pod spec. `container` is set where that container keeps the value that it started with. */
type SpecReading = Omit<Reading, "heldSince"> & { readonly container?: Container | undefined };

/** Pods that have one spec. `root` is the one that the spec was read from. */
interface Revision {
  readonly root: Resource;
  readonly spec: PodSpec;
  readonly pods: readonly Resource[];
}

/** What is asked of one pod spec. */
interface Question {
  readonly workload: Resource;
  readonly spec: PodSpec;
  readonly holder: Target;
  readonly keys: readonly string[];
  /** How a container's start-up uses up a file, by the file's id in the pod's view. */
  usedAtStart(container: Container, file: string): UptakeReason | undefined;
}

const VARIABLE: UptakeReason = { uptake: "restart", why: "a variable is set when its container starts" };
const SUB_PATH: UptakeReason = { uptake: "restart", why: "a subPath mount is never updated" };
const BY_INIT: UptakeReason = { uptake: "restart", why: "an init container runs once, so the pod must be replaced" };
const BY_SCRIPT: UptakeReason = { uptake: "restart", why: "the start script reads or copies the file once" };
const BY_TEMPLATE: UptakeReason = { uptake: "restart", why: "a template reads the file when the container starts" };
const MOUNTED: UptakeReason = {
  uptake: "in-place",
  why: "the kubelet updates the file; the program must read it again",
};
const UNSEEN: UptakeReason = { uptake: "next-use", why: "no container sees it, but a new pod's volume asks for it" };
const PULLED: UptakeReason = { uptake: "next-use", why: "the kubelet reads it at each image pull" };
const NEXT_RUN: UptakeReason = { uptake: "next-use", why: "each run starts a new pod" };
const RELOADED: UptakeReason = { uptake: "reloader", why: "its annotation asks Reloader to restart it" };

/**
 * How a workload reads a Secret or ConfigMap. Its running pods count beside its template, since the pods of an earlier
 * revision, or an injected container, may read a key that the template does not.
 */
export function intakeOf(template: WorkloadTemplate): Intake {
  const running = once(() => runningRevisionsOf(template));
  return {
    undeclared: once(() => running().flatMap(holdersOf)),
    readings: (holder, keys) => readingsOf(template, running(), holder, keys),
  };
}

function runningRevisionsOf({ family }: WorkloadTemplate): Revision[] {
  const running = family.pods.filter(
    ({ body }) => !/^(?:Succeeded|Failed)$/.test(stringAt(body, "status", "phase") ?? ""),
  );
  return [...groupBy(running, revisionOf).values()].flatMap((pods) =>
    pods.slice(0, 1).map((root) => ({ root, spec: podSpecOf(root), pods })),
  );
}

function holdersOf({ root, spec }: Revision): Target[] {
  const logins = listAt(spec.body, "imagePullSecrets").map((item) => ({
    kind: SECRET,
    name: stringAt(item, "name") ?? "",
  }));
  return [...holderReferencesOf(spec), ...logins].map(({ kind, name }) => targetOf(kind, root.namespace, name));
}

function readingsOf(
  template: WorkloadTemplate,
  revisions: readonly Revision[],
  holder: Target,
  keys: readonly string[],
): Reading[] {
  const { workload } = template;
  const usedAtStart = startUpOf(template);
  const readings = new Map<string, Reading>();
  for (const { root, spec, pods } of [{ root: workload, spec: template.spec, pods: [] }, ...revisions]) {
    for (const { container, ...reading } of readingsIn({ workload, spec, holder, keys, usedAtStart }, root)) {
      const id = `${reading.key} ${reading.through[0]?.id}`;
      const known = readings.get(id) ?? (root === workload ? reading : ofPodsOnly(reading, workload));
      const held = container ? pods.flatMap((pod) => containerStartOf(pod, container)) : [];
      readings.set(id, { ...known, heldSince: [...(readings.get(id)?.heldSince ?? []), ...held] });
    }
  }
  return [...readings.values()].map((reading) => {
    if (reading.uptake === "next-use") return reading;
    if (workload.kind === "CronJob") return { ...reading, ...NEXT_RUN, heldSince: [] };
    return asksReloader(workload, holder) ? { ...reading, ...RELOADED } : reading;
  });
}

function revisionOf(pod: Resource): string {
  return `${ownerOf(pod)?.name} ${labelValue(pod, "controller-revision-hash")}`;
}

/** Its fields are the pod's, and would point at nothing in the workload. */
function ofPodsOnly(reading: Omit<Reading, "heldSince">, { kind }: Resource): Reading {
  const through = reading.through.map((link) => ({ ...link, field: undefined }));
  return { ...reading, through, why: `${reading.why}; only running pods read it, and not the ${kind}'s template` };
}

function containerStartOf(pod: Resource, { name, role }: Container): [pod: string, time: string][] {
  const statuses = listAt(pod.body, "status", role === "main" ? "containerStatuses" : "initContainerStatuses");
  const status = statuses.find((each) => at(each, "name") === name);
  const time =
    stringAt(status, "state", "running", "startedAt") ??
    (role === "init" ? stringAt(status, "state", "terminated", "startedAt") : undefined);
  return time ? [[pod.name, time]] : [];
}

function asksReloader(workload: Resource, { kind, name }: Target): boolean {
  const annotations = annotationsOf(workload);
  const ofKind = `${kind.toLowerCase()}.reloader.stakater.com`;
  const names = annotations[`${ofKind}/reload`]?.split(",").map((each) => each.trim());
  return (
    [annotations["reloader.stakater.com/auto"], annotations[`${ofKind}/auto`]].includes("true") ||
    names?.includes(name) === true
  );
}

function isHolder(reference: HolderReference | undefined, holder: Target): boolean {
  return reference?.name === holder.name && isKind(reference.kind, holder);
}

function readingsIn(question: Question, root: Resource): SpecReading[] {
  return [...variableReadings(question), ...fileReadings(question), ...pullReadings(question, root)];
}

/** With no key known, one reading stands for them all. */
function everyKey({ keys }: Question): readonly (string | undefined)[] {
  return keys.length > 0 ? keys : [undefined];
}

function variableReadings(question: Question): SpecReading[] {
  const { workload, spec, holder } = question;
  return spec.containers.flatMap((container) =>
    container.env.flatMap(({ name, key: named, body, field, holder: reference }) => {
      if (!isHolder(reference, holder)) return [];
      return (named === undefined ? everyKey(question) : [named]).map((key) => {
        const variable = `${stringAt(body, "prefix") ?? ""}${key ?? "*"}`;
        const through = [
          insideLink(workload, container, "variable", name ?? foreign(variable), { field }),
          containerLink(workload, container),
        ];
        return { key, through, container, ...(container.role === "init" ? BY_INIT : VARIABLE) };
      });
    }),
  );
}

function fileReadings(question: Question): SpecReading[] {
  const { workload, spec, holder, usedAtStart } = question;
  const filesOf = ({ items }: VolumeSource): readonly { key: string | undefined; path: string }[] =>
    items.length > 0 ? items : everyKey(question).map((key) => ({ key, path: key ?? "*" }));
  return spec.volumes.flatMap((volume) =>
    (volume.sources ?? []).flatMap((source) => {
      if (!isHolder(source.holder, holder)) return [];
      return filesOf(source).flatMap(({ key, path }): SpecReading[] => {
        const seen = spec.containers.flatMap((container) =>
          container.mounts.flatMap((mount): SpecReading[] => {
            const seenAt = mount.volume === volume.name && pathThrough(mount, path, key === undefined);
            if (!seenAt) return [];
            const file = insideLink(workload, container, "file", foreign(seenAt), { field: mount.field });
            const isPinned = Boolean(mount.body.subPath || mount.body.subPathExpr);
            const inMain = (): UptakeReason | undefined =>
              isPinned ? SUB_PATH : usedAtStart(container, `${volume.name}/${path}`);
            const atStart = container.role === "init" ? BY_INIT : inMain();
            const through = [file, containerLink(workload, container)];
            return [{ key, through, container: atStart && container, ...(atStart ?? MOUNTED) }];
          }),
        );
        const isAskedFor = seen.length === 0 && source.items.length > 0;
        return isAskedFor ? [{ key, through: [volumeLink(workload, volume)], ...UNSEEN }] : seen;
      });
    }),
  );
}

/** Where a mount shows a file of its volume. A `subPathExpr` may name any file. */
function pathThrough({ path, body }: Mount, file: string, isAnyFile: boolean): string | undefined {
  const subPath = posix.normalize(stringAt(body, "subPath") || ".").replace(/^\.\.data\/|\/$/g, "");
  if (body.subPathExpr || (isAnyFile && subPath !== ".")) return path;
  const inside = posix.relative(`/${subPath}`, `/${file}`);
  return inside === ".." || inside.startsWith("../") ? undefined : posix.join(path, inside);
}

function pullReadings(question: Question, root: Resource): SpecReading[] {
  const { workload, spec, holder } = question;
  if (!isKind(holder, SECRET)) return [];
  return itemsAt(root.body, ...spec.field, "imagePullSecrets")
    .filter(({ item }) => item.name === holder.name)
    .flatMap(({ path: field }) => {
      const through = [partLink(workload, "field", "imagePullSecrets", { field })];
      return everyKey(question).map((key) => ({ key, through, ...PULLED }));
    });
}

/** Following a container's start-up is slow, so it is done only for one that has a script or templates. */
function startUpOf(template: WorkloadTemplate): Question["usedAtStart"] {
  const pod = once(() => podViewOf(template));
  const byContainer = new Map<string, Map<string, UptakeReason>>();
  return ({ name, body }, file) => {
    const hasScript = [...listAt(body, "command"), ...listAt(body, "args")].some((word) => /sh$/.test(String(word)));
    if (!hasScript && !listAt(body, "env").some((entry) => at(entry, "name") === TEMPLATE_FOLDER)) return undefined;
    return getOrAdd(byContainer, name, () => filesUsedAtStart(pod(), name)).get(file);
  };
}

function filesUsedAtStart(pod: PodView, name: string): Map<string, UptakeReason> {
  const used = new Map<string, UptakeReason>();
  const view = pod.containers.find(({ container }) => container.name === name);
  if (!view) return used;
  const templates = templatesOf(view);
  for (const { source } of templates) if (source) used.set(source, BY_TEMPLATE);
  // A script with such a loop may read the file again at any time.
  const loops = view.run?.scripts.some(({ text }) => /\b(?:while|until)\b/.test(text));
  for (const read of readsOf(view, templates)) {
    const isOnce = read.by === "template" || (read.by === "script" && read.access.how !== "test" && !loops);
    const found = isOnce ? read.files.resolve(read.path) : undefined;
    const file =
      found?.state === "present" && found.node.type === "file" && volumeFileOf(pod, found.node.origin.source);
    if (file) used.set(file.id, read.by === "template" ? BY_TEMPLATE : BY_SCRIPT);
  }
  return used;
}
