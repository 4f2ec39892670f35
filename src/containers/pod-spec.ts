import { posix } from "node:path";
import type { Contents } from "../model/contents.ts";
import type { FieldPath } from "../model/field-path.ts";
import { at, isObject, type Json, type JsonObject, listAt, numberAt, objectAt, stringAt } from "../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../model/kinds.ts";
import type { Lookup } from "../model/lookup.ts";
import type { Resource } from "../model/resource.ts";

/** The parts of a pod spec that decide what its containers see. Every `field` counts from the object's root. */
export interface PodSpec {
  readonly field: FieldPath;
  readonly body: JsonObject;
  /** The pod's labels and annotations. */
  readonly metadata: JsonObject;
  /** In the order in which they start. */
  readonly containers: readonly Container[];
  readonly volumes: readonly Volume[];
}

export interface Container {
  readonly name: string;
  readonly role: "init" | "sidecar" | "main";
  readonly field: FieldPath;
  readonly body: JsonObject;
  /** In the order in which the kubelet reads them. */
  readonly env: readonly EnvEntry[];
  readonly mounts: readonly Mount[];
}

/** One entry of `envFrom` or `env`. */
export interface EnvEntry {
  readonly field: FieldPath;
  readonly body: JsonObject;
  /** Undefined for `envFrom`. */
  readonly name: string | undefined;
  readonly holder: HolderReference | undefined;
  readonly key: string | undefined;
}

export interface Mount {
  readonly volume: string;
  /** Absolute, without a final slash. */
  readonly path: string;
  readonly field: FieldPath;
  readonly body: JsonObject;
}

export interface Volume {
  readonly name: string;
  readonly field: FieldPath;
  /** The name of its source field: `secret`, `projected`, `emptyDir`, `csi`… */
  readonly type: string;
  readonly defaultMode: number | undefined;
  readonly defaultUser: number | undefined;
  /** Undefined unless the kubelet writes its files. */
  readonly sources: readonly VolumeSource[] | undefined;
}

export interface VolumeSource {
  readonly type: string;
  readonly field: FieldPath;
  readonly holder: HolderReference | undefined;
  /** Empty when every key becomes a file. */
  readonly items: readonly VolumeItem[];
}

export interface VolumeItem {
  readonly key: string | undefined;
  readonly path: string;
  readonly mode: number | undefined;
  readonly user: number | undefined;
  readonly field: FieldPath;
  readonly pathField: FieldPath;
}

/** A Secret or ConfigMap in the pod's own namespace. */
export interface HolderReference {
  readonly kind: Kind;
  readonly name: string;
  readonly nameField: FieldPath;
  readonly optional: boolean;
}

/** Where a variable's or a file's text is kept. */
export interface KeySource {
  readonly kind: Kind;
  readonly name: string;
  readonly key: string;
}

export type FindHolder = (
  reference: Pick<HolderReference, "kind" | "name">,
) => Lookup<Contents & { readonly stored?: Resource | undefined }>;

/** As nearly every path is written. Testing for it costs a tenth of resolving one. */
const NORMAL_PATH = /^(?:\/[\w-][\w.-]*)+$/;

export function readPodSpec(root: JsonObject, field: FieldPath): PodSpec {
  const body = objectAt(root, ...field) ?? {};
  return {
    field,
    body,
    metadata: objectAt(root, ...field.slice(0, -1), "metadata") ?? {},
    containers: readEach(body, field, "initContainers", readInitContainer).concat(
      readEach(body, field, "containers", readContainer),
    ),
    volumes: readEach(body, field, "volumes", readVolume),
  };
}

export function readHolderReference(
  root: JsonObject,
  field: FieldPath,
  kind: Kind,
  nameKey = "name",
): HolderReference | undefined {
  return readHolder(at(root, ...field), field, kind, nameKey);
}

export function containerLabel({ role, name }: Pick<Container, "role" | "name">): string {
  return `${role === "init" ? "init " : ""}container ${name}`;
}

export function absolutePath(path: string): string {
  return NORMAL_PATH.test(path) ? path : posix.resolve("/", path);
}

/** Why a path does not stay inside its volume; undefined if it does. */
export function escapeOf(path: string): string | undefined {
  if (path.startsWith("/")) return "is absolute";
  return path.split("/").includes("..") ? 'holds ".."' : undefined;
}

/** Reads the maps in one list of `body`, which stands at `field`. Every workload of a cluster passes through here. */
function readEach<T>(
  body: Json | undefined,
  field: FieldPath,
  list: string,
  read: (item: JsonObject, field: FieldPath) => T | undefined,
): T[] {
  const results: T[] = [];
  listAt(body, list).forEach((item, index) => {
    const result = isObject(item) ? read(item, field.concat(list, index)) : undefined;
    if (result !== undefined) results.push(result);
  });
  return results;
}

function readContainer(body: JsonObject, field: FieldPath, role: Container["role"] = "main"): Container {
  const env = readEach(body, field, "envFrom", readImport).concat(readEach(body, field, "env", readVariable));
  const mounts = readEach(body, field, "volumeMounts", readMount);
  return { name: stringAt(body, "name") ?? "", role, field, body, env, mounts };
}

function readInitContainer(body: JsonObject, field: FieldPath): Container {
  return readContainer(body, field, body.restartPolicy === "Always" ? "sidecar" : "init");
}

function readImport(body: JsonObject, field: FieldPath): EnvEntry {
  const ref = body.secretRef ? "secretRef" : "configMapRef";
  const holder = readHolder(body[ref], field.concat(ref), body.secretRef ? SECRET : CONFIG_MAP, "name");
  return { field, body, name: undefined, holder, key: undefined };
}

function readVariable(body: JsonObject, field: FieldPath): EnvEntry {
  const ref = at(body.valueFrom, "secretKeyRef") ? "secretKeyRef" : "configMapKeyRef";
  const selector = at(body.valueFrom, ref);
  const key = stringAt(selector, "key");
  const kind = ref === "secretKeyRef" ? SECRET : CONFIG_MAP;
  const holder = key ? readHolder(selector, field.concat("valueFrom", ref), kind, "name") : undefined;
  return { field, body, name: stringAt(body, "name") ?? "", holder, key };
}

function readHolder(
  body: Json | undefined,
  field: FieldPath,
  kind: Kind,
  nameKey: string,
): HolderReference | undefined {
  const name = stringAt(body, nameKey);
  return name ? { kind, name, nameField: field.concat(nameKey), optional: at(body, "optional") === true } : undefined;
}

function readMount(body: JsonObject, field: FieldPath): Mount | undefined {
  const volume = stringAt(body, "name");
  const mountPath = stringAt(body, "mountPath");
  return volume && mountPath ? { volume, path: absolutePath(mountPath), field, body } : undefined;
}

function readVolume(body: JsonObject, field: FieldPath): Volume {
  const type = typeOf(body) ?? "emptyDir";
  const settings = objectAt(body, type) ?? {};
  let sources: VolumeSource[] | undefined;
  if (type === "projected") sources = readEach(settings, field.concat(type), "sources", readProjection);
  else if (type === "secret" || type === "configMap" || type === "downwardAPI")
    sources = [readSource(settings, field.concat(type), type, type === "secret" ? "secretName" : "name")];
  const defaultMode = numberAt(settings, "defaultMode");
  const defaultUser = numberAt(settings, "defaultUser");
  return { name: stringAt(body, "name") ?? "", field, type, defaultMode, defaultUser, sources };
}

function readProjection(body: JsonObject, field: FieldPath): VolumeSource | undefined {
  const type = typeOf(body);
  return type ? readSource(objectAt(body, type) ?? {}, field.concat(type), type, "name") : undefined;
}

function typeOf(body: JsonObject): string | undefined {
  return Object.keys(body).find((key) => isObject(body[key]));
}

function readSource(body: JsonObject, field: FieldPath, type: string, nameKey: string): VolumeSource {
  const kind = type === "secret" ? SECRET : type === "configMap" ? CONFIG_MAP : undefined;
  // A token, a trust bundle or a pod certificate has no items: the source itself names its files.
  const pathKeys = type === "podCertificate" ? ["credentialBundlePath", "keyPath", "certificateChainPath"] : ["path"];
  const items =
    kind || type === "downwardAPI"
      ? readEach(body, field, "items", readItem)
      : pathKeys.map((pathKey) => readItem(body, field, pathKey)).filter((item) => item !== undefined);
  return { type, field, holder: kind && readHolder(body, field, kind, nameKey), items };
}

function readItem(body: JsonObject, field: FieldPath, pathKey = "path"): VolumeItem | undefined {
  // A path that leaves the volume is reported as that, and is read here as if it stayed inside.
  const path = absolutePath(`/${stringAt(body, pathKey) ?? ""}`).slice(1);
  if (!path) return undefined;
  const key = stringAt(body, "key");
  const pathField = field.concat(pathKey);
  return { key, path, mode: numberAt(body, "mode"), user: numberAt(body, "user"), field, pathField };
}

export function containerNamed(spec: PodSpec, name: string | undefined): Container | undefined {
  return spec.containers.find((container) => container.name === name);
}

export function volumeNamed(spec: PodSpec, name: string | undefined): Volume | undefined {
  return spec.volumes.find((volume) => volume.name === name);
}
