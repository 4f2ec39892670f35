import { posix } from "node:path";
import {
  type Container,
  type HolderReference,
  readHolderReference,
  type Volume,
  type VolumeItem,
} from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Link } from "../../../model/graph.ts";
import { at, itemsAt, stringAt } from "../../../model/json.ts";
import { SECRET, SERVICE_ACCOUNT } from "../../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../../model/resource.ts";
import type { Stage } from "../../kit/pods/pod-failures.ts";
import { isReady } from "../../kit/pods/pod-status.ts";
import { isIdle, isImplicit } from "../../kit/pods/workload.ts";
import { providerClassOf } from "../../kit/references/csi-volume.ts";
import { saysNotFound } from "../../kit/status/not-found.ts";
import type { Fault, Need } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { Evidence } from "../evidence.ts";
import { holderNamed } from "../holders.ts";
import { containerLink, insideLink, volumeLink } from "../links.ts";
import { mayLackLogin } from "./pull-secrets.ts";

export function checkEnvReferences(evidence: Evidence): CheckResult[] {
  const { workload, spec, messages } = evidence;
  return spec.containers.flatMap((container) =>
    container.env.flatMap(({ name, holder, key, field }): CheckResult[] => {
      if (!holder) return [];
      const noKey = `couldn't find key ${key} in ${holder.kind.kind} `;
      const isProven = messages.some((text) => text.includes(noKey) && text.trimEnd().endsWith(`/${holder.name}`));
      const details: Partial<Need> = {
        key,
        keyAt: key === undefined ? undefined : { field: [...holder.nameField.slice(0, -1), "key"] },
        provenMissing: isProven ? "key" : undefined,
        via: () => [
          ...(name === undefined ? [] : [insideLink(workload, container, "variable", name, { field })]),
          containerLink(workload, container),
        ],
      };
      const results = reference(evidence, holder, "configure", details, container.name);
      const fault = key && binaryKeyFault(evidence, holder, key, field);
      return fault ? [...results, { fault, explains: "configure", container: container.name }] : results;
    }),
  );
}

/** Variables see only a ConfigMap's `data`. */
function binaryKeyFault(evidence: Evidence, holder: HolderReference, key: string, field: FieldPath): Fault | undefined {
  if (holder.optional || holder.kind === SECRET || isImplicit(holder)) return undefined;
  const stored = holderNamed(evidence, holder)?.stored;
  if (!stored || at(stored.body, "binaryData", key) === undefined) return undefined;
  return {
    code: "key-missing",
    severity: severityFor(evidence.workload),
    field,
    subject: `${stored.name} ${key}`,
    title: `${key} is binary data`,
    message: `${labelOf(stored)} keeps ${key} in binaryData, which variables cannot read. Move it to data, or mount it as a file.`,
  };
}

export function checkVolumeReferences(evidence: Evidence): CheckResult[] {
  return evidence.spec.volumes.flatMap((volume) => volumeReferences(evidence, volume));
}

export function checkPullSecretReferences(evidence: Evidence): CheckResult[] {
  const { workload, spec, messages } = evidence;
  return itemsAt(workload.body, ...spec.field, "imagePullSecrets").flatMap(({ item, path }) => {
    const name = stringAt(item, "name");
    if (!name) return [];
    const isProven = messages.some((text) => /pull secrets \(([^)]*)\)/.exec(text)?.[1]?.split(", ").includes(name));
    const pullFails = mayLackLogin(messages);
    const holder = { kind: SECRET, name, nameField: [...path, "name"], optional: false };
    return reference(evidence, holder, pullFails ? "pull" : undefined, {
      severity: pullFails ? severityFor(workload) : "warning",
      provenMissing: isProven ? "object" : undefined,
      note: "The kubelet pulls the image without it, which works only where the registry needs no login.",
    });
  });
}

export function checkServiceAccount(evidence: Evidence): CheckResult[] {
  const { spec } = evidence;
  const field = stringAt(spec.body, "serviceAccountName") ? "serviceAccountName" : "serviceAccount";
  const name = stringAt(spec.body, field);
  if (!name || name === "default") return [];
  const holder = { kind: SERVICE_ACCOUNT, name, nameField: [...spec.field, field], optional: false };
  return reference(evidence, holder, "create", { note: "No pod can be created without it." });
}

function severityFor(workload: Resource): "warning" | "error" {
  return isIdle(workload) ? "warning" : "error";
}

/** The kubelet's and the controllers' messages prove an absence even where Secrets cannot be read. */
function reference(
  { workload, messages, isRunning, family }: Evidence,
  holder: HolderReference,
  explains: Stage | undefined,
  details: Partial<Need>,
  container?: string,
): CheckResult[] {
  if (isImplicit(holder)) return [];
  const need: Need = {
    target: targetOf(holder.kind, workload.namespace, holder.name),
    at: { field: holder.nameField },
    optional: holder.optional,
    severity: severityFor(workload),
    note:
      isRunning && (family.isSummarised || family.pods.some(isReady))
        ? "The pods run, and will fail at their next restart."
        : undefined,
    ...details,
    ...(messages.some((text) => saysNotFound(text, holder)) && { provenMissing: "object" }),
  };
  return [{ need, explains, container }];
}

function volumeReferences(evidence: Evidence, volume: Volume): CheckResult[] {
  const { workload, spec, messages } = evidence;
  const { sources = [] } = volume;
  const user = spec.containers.find(({ mounts }) => mounts.some((mount) => mount.volume === volume.name));
  const mounted = (holder: HolderReference, item?: VolumeItem, details: Partial<Need> = {}): CheckResult[] =>
    reference(evidence, holder, "mount", {
      ...(!user && {
        severity: "warning",
        note: `No container mounts volume ${volume.name}, so the pod starts without it.`,
      }),
      via: () => linksTo(workload, volume, user, item),
      ...details,
    });
  // The message names no object, so it proves nothing when two of them are asked for this key.
  const isProvenMissing = (holder: HolderReference, key: string | undefined): boolean =>
    messages.some(
      (text) => text.includes(`for volume "${volume.name}"`) && missingKeys(text, holder).includes(key ?? ""),
    ) &&
    sources.every(
      (other) =>
        other.holder?.kind !== holder.kind ||
        other.holder.name === holder.name ||
        other.items.every((sibling) => sibling.key !== key),
    );
  const login = user && readHolderReference(workload.body, [...volume.field, "csi", "nodePublishSecretRef"], SECRET);
  const provider = user && volume.type === "csi" ? providerClassOf(workload.body, volume.field) : undefined;
  return [
    ...[login, provider].flatMap((holder) => (holder ? mounted(holder) : [])),
    ...sources.flatMap(({ holder, items }) => {
      if (!holder) return [];
      if (items.length === 0) return mounted(holder);
      return items.flatMap((item) =>
        mounted(holder, item, {
          key: item.key,
          keyAt: { field: [...item.field, "key"] },
          provenMissing: isProvenMissing(holder, item.key) ? "key" : undefined,
        }),
      );
    }),
  ];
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
