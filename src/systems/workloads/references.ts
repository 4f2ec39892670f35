import { posix } from "node:path";
import { envEntries } from "../../containers/environment.ts";
import {
  type Container,
  type HolderReference,
  type PodSpec,
  readHolderReference,
  type Volume,
  type VolumeItem,
} from "../../containers/pod-spec.ts";
import type { Link } from "../../model/graph.ts";
import { at, itemsAt, stringAt } from "../../model/json.ts";
import { SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import type { Stage } from "../kit/pods/pod-failures.ts";
import { isIdle, isImplicit } from "../kit/pods/workload.ts";
import { providerClassOf } from "../kit/references/csi-volume.ts";
import { saysNotFound } from "../kit/status/not-found.ts";
import type { Fault, Need, World } from "../world.ts";
import { containerLink, insideLink, volumeLink } from "./links.ts";
import { mayLackLogin } from "./pull-secrets.ts";

/** A fault, and the failure that it is evidence for. */
export interface Suspect {
  readonly fault: Fault;
  readonly stage: Stage;
  readonly container?: string | undefined;
  /** It becomes a finding only if a producer turns out to fail. */
  readonly isPending?: boolean;
}

/**
 * Declares every object and key that the pod spec names. `complaints` are the kubelet's and the controllers' messages
 * about failing pods: they prove an absence even where Secrets cannot be read.
 */
export function declareReferences(
  workload: Resource,
  spec: PodSpec,
  complaints: readonly string[],
  world: World,
): Suspect[] {
  const suspects: Suspect[] = [];
  const severity = isIdle(workload) ? "warning" : "error";
  const declare: Declare = (holder, stage, container, details) => {
    if (isImplicit(holder)) return undefined;
    const target = targetOf(holder.kind, workload.namespace, holder.name);
    const isGone = complaints.some((text) => saysNotFound(text, holder));
    const {
      state,
      fault,
      holder: contents,
    } = world.need({
      target,
      at: { field: holder.nameField },
      optional: holder.optional,
      severity,
      ...details,
      ...(isGone && { provenMissing: "object" }),
    });
    if (fault && stage) suspects.push({ fault, stage, container, isPending: state !== "absent" });
    return contents?.stored;
  };

  for (const container of spec.containers) {
    for (const { name, holder, key, field } of envEntries(workload.body, container)) {
      if (!holder) continue;
      const complaint = `couldn't find key ${key} in ${holder.kind.kind} `;
      const isProven = complaints.some(
        (text) => text.includes(complaint) && text.trimEnd().endsWith(`/${holder.name}`),
      );
      const stored = declare(holder, "configure", container.name, {
        key,
        keyAt: key === undefined ? undefined : { field: [...holder.nameField.slice(0, -1), "key"] },
        provenMissing: isProven ? "key" : undefined,
        via: () => [
          ...(name === undefined ? [] : [insideLink(workload, container, "variable", name, { field })]),
          containerLink(workload, container),
        ],
      });
      if (stored && key && !holder.optional && at(stored.body, "binaryData", key) !== undefined) {
        const fault = world.report({
          code: "key-missing",
          severity,
          field,
          subject: `${stored.name} ${key}`,
          title: `${key} is binary data`,
          message: `${labelOf(stored)} keeps ${key} in binaryData, which variables cannot read. Move it to data, or mount it as a file.`,
        });
        suspects.push({ fault, stage: "configure", container: container.name });
      }
    }
  }
  for (const volume of spec.volumes) declareVolume(workload, spec, volume, complaints, declare);

  for (const { item, path } of itemsAt(workload.body, ...spec.field, "imagePullSecrets")) {
    const name = stringAt(item, "name");
    if (!name) continue;
    const isProven = complaints.some((text) => /pull secrets \(([^)]*)\)/.exec(text)?.[1]?.split(", ").includes(name));
    const pullFails = mayLackLogin(complaints);
    declare(
      { kind: SECRET, name, nameField: [...path, "name"], optional: false },
      pullFails ? "pull" : undefined,
      undefined,
      {
        severity: pullFails ? severity : "warning",
        provenMissing: isProven ? "object" : undefined,
        note: "The kubelet pulls the image without it, which works only where the registry needs no login.",
      },
    );
  }

  const accountField = stringAt(spec.body, "serviceAccountName") ? "serviceAccountName" : "serviceAccount";
  const account = stringAt(spec.body, accountField);
  if (account && account !== "default") {
    const nameField = [...spec.field, accountField];
    declare({ kind: SERVICE_ACCOUNT, name: account, nameField, optional: false }, "create", undefined, {
      note: "No pod can be created without it.",
    });
  }
  return suspects;
}

type Declare = (
  holder: HolderReference,
  /** What it blocks; undefined when it blocks nothing. */
  stage: Stage | undefined,
  container: string | undefined,
  details: Partial<Need>,
) => Resource | undefined;

function declareVolume(
  workload: Resource,
  spec: PodSpec,
  volume: Volume,
  complaints: readonly string[],
  declare: Declare,
): void {
  const user = spec.containers.find(({ mounts }) => mounts.some((mount) => mount.volume === volume.name));
  const login = user && readHolderReference(workload.body, [...volume.field, "csi", "nodePublishSecretRef"], SECRET);
  const provider = user && volume.type === "csi" ? providerClassOf(workload.body, volume.field) : undefined;
  for (const holder of [login, provider])
    if (holder) declare(holder, "mount", undefined, { via: () => linksTo(workload, volume, user) });
  if (!volume.sources) return;
  const unused: Partial<Need> = user
    ? {}
    : { severity: "warning", note: `No container mounts volume ${volume.name}, so the pod starts without it.` };
  const aboutVolume = complaints.filter((text) => text.includes(`for volume "${volume.name}"`));
  const { sources } = volume;
  for (const { holder, items } of sources) {
    if (!holder) continue;
    if (items.length === 0)
      declare(holder, "mount", undefined, { ...unused, via: () => linksTo(workload, volume, user) });
    for (const item of items) {
      const { key } = item;
      // The message names no object, so it proves nothing when two of them are asked for this key.
      const isProven =
        aboutVolume.some((text) => missingKeys(text, holder).includes(key ?? "")) &&
        sources.every(
          (other) =>
            other.holder?.kind !== holder.kind ||
            other.holder.name === holder.name ||
            other.items.every((sibling) => sibling.key !== key),
        );
      declare(holder, "mount", undefined, {
        ...unused,
        key,
        keyAt: { field: [...item.field, "key"] },
        provenMissing: isProven ? "key" : undefined,
        via: () => linksTo(workload, volume, user, item),
      });
    }
  }
}

function linksTo(workload: Resource, volume: Volume, container: Container | undefined, item?: VolumeItem): Link[] {
  const mount = container?.mounts.find((candidate) => candidate.volume === volume.name);
  if (!container || !mount) return [volumeLink(workload, volume)];
  const isWhole = !mount.body.subPath && !mount.body.subPathExpr;
  const file = item && isWhole ? [insideLink(workload, container, "file", posix.join(mount.path, item.path))] : [];
  return [volumeLink(workload, volume), ...file, containerLink(workload, container)];
}

function missingKeys(text: string, { kind }: HolderReference): string[] {
  const pattern = kind === SECRET ? /non-existent secret key: ([\w.-]+)/g : /non-existent config key: ([\w.-]+)/g;
  return [...text.matchAll(pattern)].map(([, key = ""]) => key);
}
