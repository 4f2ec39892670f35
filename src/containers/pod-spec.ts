import { posix } from "node:path";
import type { Contents } from "../model/contents.ts";
import type { FieldPath } from "../model/field-path.ts";
import { at, isObject, itemsAt, type JsonObject, numberAt, objectAt, stringAt } from "../model/json.ts";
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
  const containersAt = (list: string): Container[] =>
    itemsAt(root, ...field, list).map(({ item, path }) => ({
      name: stringAt(item, "name") ?? "",
      role: list === "containers" ? "main" : item.restartPolicy === "Always" ? "sidecar" : "init",
      field: path,
      body: item,
      env: readEnvEntries(root, path),
      mounts: itemsAt(root, ...path, "volumeMounts").flatMap(readMount),
    }));
  return {
    field,
    body: objectAt(root, ...field) ?? {},
    metadata: objectAt(root, ...field.slice(0, -1), "metadata") ?? {},
    containers: [...containersAt("initContainers"), ...containersAt("containers")],
    volumes: itemsAt(root, ...field, "volumes").map(({ item, path }) => readVolume(root, item, path)),
  };
}

export function readHolderReference(
  root: JsonObject,
  field: FieldPath,
  kind: Kind,
  nameKey = "name",
): HolderReference | undefined {
  const body = at(root, ...field);
  const name = stringAt(body, nameKey);
  return name ? { kind, name, nameField: field.concat(nameKey), optional: at(body, "optional") === true } : undefined;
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

function readEnvEntries(root: JsonObject, container: FieldPath): EnvEntry[] {
  const imported = itemsAt(root, ...container, "envFrom").map(({ item, path }): EnvEntry => {
    const [ref, kind] = item.secretRef ? ["secretRef", SECRET] : ["configMapRef", CONFIG_MAP];
    const holder = readHolderReference(root, [...path, ref], kind);
    return { field: path, body: item, name: undefined, holder, key: undefined };
  });
  const named = itemsAt(root, ...container, "env").map(({ item, path }): EnvEntry => {
    const ref = at(item.valueFrom, "secretKeyRef") ? "secretKeyRef" : "configMapKeyRef";
    const key = stringAt(item.valueFrom, ref, "key");
    const kind = ref === "secretKeyRef" ? SECRET : CONFIG_MAP;
    const holder = key ? readHolderReference(root, path.concat("valueFrom", ref), kind) : undefined;
    return { field: path, body: item, name: stringAt(item, "name") ?? "", holder, key };
  });
  return imported.concat(named);
}

function readMount({ item, path }: { item: JsonObject; path: FieldPath }): Mount[] {
  const volume = stringAt(item, "name");
  const mountPath = stringAt(item, "mountPath");
  return volume && mountPath ? [{ volume, path: absolutePath(mountPath), field: path, body: item }] : [];
}

function readVolume(root: JsonObject, body: JsonObject, field: FieldPath): Volume {
  const type = typeOf(body) ?? "emptyDir";
  let sources: VolumeSource[] | undefined;
  if (type === "projected") {
    sources = itemsAt(root, ...field, type, "sources").flatMap(({ item, path }) => {
      const inner = typeOf(item);
      return inner ? [readSource(root, inner, [...path, inner], "name")] : [];
    });
  } else if (type === "secret" || type === "configMap" || type === "downwardAPI") {
    sources = [readSource(root, type, [...field, type], type === "secret" ? "secretName" : "name")];
  }
  const [defaultMode, defaultUser] = [numberAt(body, type, "defaultMode"), numberAt(body, type, "defaultUser")];
  return { name: stringAt(body, "name") ?? "", field, type, defaultMode, defaultUser, sources };
}

function typeOf(body: JsonObject): string | undefined {
  return Object.keys(body).find((key) => isObject(body[key]));
}

function readSource(root: JsonObject, type: string, field: FieldPath, nameKey: string): VolumeSource {
  const kind = type === "secret" ? SECRET : type === "configMap" ? CONFIG_MAP : undefined;
  // A token, a trust bundle or a pod certificate has no items: the source itself names its files.
  const entries =
    kind || type === "downwardAPI"
      ? itemsAt(root, ...field, "items")
      : [{ item: objectAt(root, ...field), path: field }];
  const pathKeys = type === "podCertificate" ? ["credentialBundlePath", "keyPath", "certificateChainPath"] : ["path"];
  const items = entries.flatMap(({ item, path: itemField }) =>
    pathKeys.flatMap((pathKey): VolumeItem[] => {
      // A path that leaves the volume is reported as that, and is read here as if it stayed inside.
      const path = absolutePath(`/${stringAt(item, pathKey) ?? ""}`).slice(1);
      const [key, mode, user] = [stringAt(item, "key"), numberAt(item, "mode"), numberAt(item, "user")];
      return path ? [{ key, path, mode, user, field: itemField, pathField: [...itemField, pathKey] }] : [];
    }),
  );
  return { type, field, holder: kind && readHolderReference(root, field, kind, nameKey), items };
}

export function containerNamed(spec: PodSpec, name: string | undefined): Container | undefined {
  return spec.containers.find((container) => container.name === name);
}

export function volumeNamed(spec: PodSpec, name: string | undefined): Volume | undefined {
  return spec.volumes.find((volume) => volume.name === name);
}
