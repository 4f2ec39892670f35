import { containerNamed } from "../../../containers/pod-spec.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import { objectLink } from "../../../model/graph.ts";
import { at, isObject, listAt, parseJson, stringAt } from "../../../model/json.ts";
import { SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { labelOf, targetOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { REGISTRY_KEYS } from "../../kit/secrets/secret-rules.ts";
import type { Fault, Holder } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { Evidence } from "../evidence.ts";

const CONFIG_TYPE = "kubernetes.io/dockerconfigjson";
const PULL_FAILS = /pull(?:ing)? (?:and unpack )?image|ErrImagePull/i;
const REFUSED = /unauthorized|authoriz|authenticat|denied|forbidden|credentials|\b40[13]\b/i;
const NOT_THE_LOGIN =
  /: not found|code = NotFound|manifest unknown|no match for platform|no such host|timeout|connection refused|x509|no space left/i;

/** Whether a pull fails, and the registry's answer leaves room for a missing login as the reason. */
export function mayLackLogin(messages: readonly string[]): boolean {
  const said = messages.filter((text) => PULL_FAILS.test(text));
  return said.some((text) => REFUSED.test(text)) || (said.length > 0 && !said.some((text) => NOT_THE_LOGIN.test(text)));
}

/** Pull Secrets that exist and give no login for an image that cannot be pulled. One that may work clears them all. */
export function checkPullSecrets(evidence: Evidence): CheckResult[] {
  return evidence.failures.flatMap(({ stage, container }) =>
    stage === "pull" ? uselessSecrets(evidence, container).map((fault) => ({ fault, explains: stage, container })) : [],
  );
}

function uselessSecrets({ workload, spec, messages, reader }: Evidence, container: string | undefined): Fault[] {
  const image = stringAt(containerNamed(spec, container)?.body, "image");
  if (!image || !mayLackLogin(messages)) return [];
  // Docker Hub gives one answer for a private image and for a misspelt one.
  const isRefused = messages.some((text) => REFUSED.test(text) && !text.includes("repository does not exist"));
  const registry = registryOf(image);
  const faults: Fault[] = [];
  for (const reference of listAt(spec.body, "imagePullSecrets")) {
    const lookup = reader.holder(targetOf(SECRET, workload.namespace, stringAt(reference, "name") ?? ""));
    if (lookup.state === "absent") continue;
    const holder = found(lookup);
    const why = holder && whyNoLogin(holder, registry, isRefused);
    if (!holder?.stored || !why) return [];
    const { stored } = holder;
    const key = REGISTRY_KEYS.get(holder.type);
    const title = `Create it again with kubectl create secret docker-registry --docker-server=${registry}`;
    const caveat = key
      ? "Keep its logins for other registries"
      : "A Secret's type cannot be changed, so delete it first";
    faults.push({
      code: key ? "value-invalid" : "field-invalid",
      resource: stored,
      field: key ? fieldOfKey(stored, key) : ["type"],
      subject: key ? `login ${registry}` : "pull secret type",
      title: key ? "the pull Secret gives no login" : "the pull Secret has the wrong type",
      message: `${labelOf(stored)} ${why}, so ${labelOf(workload)} pulls its image without a login.`,
      chain: [objectLink(stored, { status: "broken", detail: why }), objectLink(workload, { status: "effect" })],
      fixes: [{ title, status: "needs-value", caveat }],
    });
  }
  return faults;
}

/** Completes "the Secret …". It quotes nothing of the value. */
function whyNoLogin({ type, keys }: Holder, registry: string, isRefused: boolean): string | undefined {
  const key = REGISTRY_KEYS.get(type);
  if (!key) return `has the type ${type ?? "Opaque"}, which the kubelet passes over: it reads ${CONFIG_TYPE}`;
  const text = textOf(keys.get(key));
  if (text === undefined) return undefined;
  const config = parseJson(text);
  if (config === undefined) return `holds no valid JSON in ${key}`;
  const logins = type === CONFIG_TYPE ? at(config, "auths") : config;
  const own = Object.entries(isObject(logins) ? logins : {}).filter(([server]) => serves(server, registry));
  // It may be meant for another image, while this one is public.
  if (own.length === 0) return isRefused ? `has no entry for ${registry}` : undefined;
  const hasLogin = own.some(([, login]) => isObject(login) && (login.auth || login.password || login.identitytoken));
  return hasLogin
    ? undefined
    : `has an entry for ${registry} with no credentials, as a Docker credential helper leaves it`;
}

function registryOf(image: string): string {
  const [first = "", ...rest] = image.split("/");
  return rest.length > 0 && /[.:]|^localhost$/.test(first) ? first : "docker.io";
}

/** Errs towards yes: a path in the entry is not compared, and `*` stands for any part of a host. */
function serves(server: string, registry: string): boolean {
  const partsOf = (address: string): string[] =>
    (address.replace(/^https?:\/\//, "").split("/", 1)[0] ?? "")
      .toLowerCase()
      .replace(/^(?:index|registry-1)\.(?=docker\.io$)/, "")
      .split(/[.:]/);
  const [offered, wanted] = [partsOf(server), partsOf(registry)];
  return (
    offered.length === wanted.length && offered.every((part, index) => part.includes("*") || part === wanted[index])
  );
}
