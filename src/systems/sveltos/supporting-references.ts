import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { textOf } from "../../model/value.ts";
import type { Holder, Need } from "../world.ts";
import { checkType } from "./content.ts";
import { referencedBy, resolver } from "./references.ts";
import type { Rollout, Stages } from "./rollout.ts";

// Secrets and ConfigMaps that a profile needs but does not deploy: logins, keys to verify with, and Jobs that check.

interface ChartSecret {
  readonly at: readonly [string, string];
  /** Without one, the Secret is a registry login. */
  readonly key?: string;
  /** The repositories for which it is read; by default, all. */
  readonly repository?: RegExp;
}

/** These Secrets may be of any type. */
const CHART_SECRETS: readonly ChartSecret[] = [
  { at: ["registryCredentialsConfig", "credentials"] },
  { at: ["registryCredentialsConfig", "ca"], key: "ca.crt" },
  { at: ["signatureVerification", "secretRef"], key: "cosign.pub", repository: /^oci:/ },
  { at: ["provenanceVerification", "keyringSecretRef"], key: "keyring.gpg", repository: /^https?:/ },
];

/** Whether a path inside a chart's entry belongs to a reference to one of its Secrets. */
export function isChartSecret([section, field]: FieldPath): boolean {
  return CHART_SECRETS.some(({ at }) => at[0] === section && at[1] === field);
}

export function needChartSecrets(rollout: Rollout, chart: FieldPath): void {
  const entry = at(rollout.owner.body, ...chart);
  for (const { at: place, key: fixedKey, repository } of CHART_SECRETS) {
    const optional =
      repository?.test(stringAt(entry, "repositoryURL") ?? "") === false ||
      stringAt(entry, place[0], "provider") === "Keyless";
    const key = fixedKey ?? stringAt(entry, place[0], "key");
    const secrets = follow(rollout, [...chart, ...place], SECRET, "chart", { key, optional });
    for (const { holder, needKey } of key === undefined ? secrets : []) {
      const isDockerConfig = [...holder.keys.values()].some((value) => textOf(value)?.includes('"auths"') ?? true);
      const note = "Registry credentials are username and password, or a Docker config.";
      if (!isDockerConfig) for (const name of ["username", "password"]) needKey(name, note);
    }
  }
}

/** The login of a `policyRefs` or `kustomizationRefs` entry that is fetched from a URL. */
export function needRemoteLogin(rollout: Rollout, entry: FieldPath): void {
  const optional = entry[1] === "policyRefs" && at(rollout.owner.body, ...entry, "optional") === true;
  for (const { holder } of follow(rollout, [...entry, "remoteURL", "secretRef"], SECRET, "reference", { optional }))
    if (holder.stored) checkType(rollout, holder.stored, holder);
}

/** A check's `metricSource.secretRef` is not followed, since that Secret lives in the managed cluster. */
export function needJobManifest(rollout: Rollout, check: FieldPath): void {
  const path = [...check, "jobCheck", "jobRef"];
  const kind = [CONFIG_MAP, SECRET].find((known) => known.kind === stringAt(rollout.owner.body, ...path, "kind"));
  if (kind) follow(rollout, path, kind, "reference", {});
}

/** Needs each object that the reference at a path names, and returns those that were found. */
function follow(
  rollout: Rollout,
  path: FieldPath,
  kind: Kind,
  deploy: Stages["deploy"],
  need: Partial<Need>,
): { holder: Holder; needKey: (key: string, note: string) => void }[] {
  if (!stringAt(rollout.owner.body, ...path, "name")) return [];
  const resolve = resolver(rollout, path);
  return referencedBy(rollout, path, kind, { deploy }).flatMap(({ target, contexts }) => {
    const holder = target && resolve(target, contexts, need).holder;
    return holder ? { holder, needKey: (key, note) => resolve(holder.target, contexts, { key, note }) } : [];
  });
}
