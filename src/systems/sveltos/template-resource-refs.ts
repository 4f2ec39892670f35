import { encodeBase64 } from "../../model/contents.ts";
import { type Data, Hidden, Shaped, Unknown } from "../../model/data.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { itemsAt, type JsonObject, stringAt, stringsAt } from "../../model/json.ts";
import { BUILT_IN_KINDS, CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { groupOf, type Target, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import type { Fault, Holder, Need, Resolution } from "../world.ts";
import { HOME_NAMESPACE } from "./kinds.ts";
import { fieldAt, objectData, withField } from "./object-data.ts";
import { referencedBy, resolver } from "./references.ts";
import type { RenderContext, Rollout } from "./rollout.ts";

const NOT_READ = new Unknown("the object was not read", true);
const STATUS_FIELDS = [["status"], ["metadata", "resourceVersion"], ["metadata", "managedFields"]];

/** Loads `templateResourceRefs` into each context, as `.MgmtResources`. */
export function loadResources(rollout: Rollout): void {
  const { owner, world } = rollout;
  const identifiers = new Set<string>();
  for (const { item, path: entryPath } of itemsAt(owner.body, "spec", "templateResourceRefs")) {
    const identifier = stringAt(item, "identifier") ?? "";
    if (identifiers.has(identifier)) rollout.report(repeatedIdentifierFault(identifier, entryPath));
    identifiers.add(identifier);
    const path = [...entryPath, "resource"];
    const apiVersion = stringAt(item, "resource", "apiVersion");
    const kind = { group: groupOf(apiVersion ?? ""), kind: stringAt(item, "resource", "kind") ?? "" };
    const usable =
      apiVersion !== undefined || BUILT_IN_KINDS.some((known) => known.kind === kind.kind && known.group === "");
    if (!usable) {
      const message = `${formatPath(path)} has no apiVersion, so ${kind.kind || "its kind"} is looked up in the core group`;
      rollout.report({
        code: "field-invalid",
        severity: "warning",
        field: path,
        subject: "apiVersion",
        title: "a resource has no apiVersion",
        message,
      });
    }
    const resolve = resolver(rollout, path);
    for (const { target, contexts } of referencedBy(rollout, path, kind, { event: true, deploy: "reference" })) {
      let data: Data | undefined = NOT_READ;
      if (target && usable) {
        const unscoped = { ...target, namespace: undefined };
        const clusterScoped =
          !stringAt(item, "resource", "namespace") &&
          found(world.get(unscoped))?.namespace === undefined &&
          world.get(unscoped).state === "present";
        const promised = willBeDeployed(rollout, target, contexts);
        const resolution = resolve(clusterScoped ? unscoped : target, contexts, {
          optional: promised || item.optional === true,
          ...generatedElsewhere(rollout, target, path),
        });
        const missing = resolution.state === "absent" && item.optional === true && !promised;
        const object = resolution.object && found(world.inVersion(resolution.object, apiVersion));
        data = missing ? undefined : narrowed(dataOf({ ...resolution, object }), item);
      }
      for (const context of data === undefined ? [] : contexts) context.resources.set(identifier, data ?? null);
    }
  }
}

function repeatedIdentifierFault(identifier: string, entry: FieldPath): Fault {
  return {
    code: "field-invalid",
    field: [...entry, "identifier"],
    subject: identifier,
    title: "an identifier is used twice",
    message: `${formatPath(entry)} repeats the identifier ${foreign(identifier)}. Templates see only the last resource that has it, and newer CRDs refuse the profile`,
    fixes: [{ title: "Give each resource its own identifier, and read each in the templates" }],
  };
}

/** What a trigger's generator writes is in Sveltos's namespace, wherever its source is. */
function generatedElsewhere({ owner, world, isTrigger }: Rollout, target: Target, path: FieldPath): Partial<Need> {
  const home = { ...target, namespace: HOME_NAMESPACE };
  const mayBeGenerated =
    isTrigger && target.namespace !== HOME_NAMESPACE && [SECRET.kind, CONFIG_MAP.kind].includes(target.kind);
  if (!mayBeGenerated || !found(world.holder(home))?.producers.some(({ id }) => id === owner.id)) return {};
  return {
    note: `A generator writes to the namespace ${HOME_NAMESPACE}.`,
    fixes: () => [proposeSetting(`Read it from ${HOME_NAMESPACE}`, owner, [...path, "namespace"], HOME_NAMESPACE)],
  };
}

function dataOf({ object, holder }: Resolution): Data {
  const stored = object ?? holder?.stored;
  const data: Data = stored
    ? objectData(stored)
    : holder
      ? { kind: holder.target.kind, metadata: new Unknown("it is yet to be written") }
      : NOT_READ;
  return holder ? (withField(withField(data, ["stringData"], undefined), ["data"], keysOf(holder)) ?? data) : data;
}

/** The API server folds `stringData` into `data`, and a producer may add to it. */
function keysOf({ keys, open, target }: Holder): Data | undefined {
  const secret = target.kind === SECRET.kind;
  if (keys.size === 0 && open === undefined) return undefined;
  const entries = [...keys].map(([key, value]) => {
    if (value.state === "unknown") return [key, new Unknown(value.reason, secret)];
    return [key, secret ? new Hidden(encodeBase64(value.text)) : value.text];
  });
  return new Shaped(Object.fromEntries(entries), open === undefined ? {} : { open, openIsSecret: secret });
}

/** `watchFields` drops every other field, even the name. `ignoreStatusChanges` drops what a new status changes. */
function narrowed(data: Data, reference: JsonObject): Data {
  if (data instanceof Unknown) return data;
  const watched = stringsAt(reference, "watchFields");
  if (watched.length > 0)
    return watched.reduce<Data>((part, path) => withField(part, path.split("."), fieldAt(data, path)) ?? part, {});
  const dropped = reference.ignoreStatusChanges === true ? STATUS_FIELDS : [];
  return dropped.reduce<Data>((rest, path) => withField(rest, path, undefined) ?? rest, data);
}

/** Whether content that the same profile deploys to the management cluster may create the object. */
function willBeDeployed({ owner, world }: Rollout, target: Target, contexts: readonly RenderContext[]): boolean {
  const local = ["policyRefs", "kustomizationRefs"]
    .flatMap((list) => itemsAt(owner.body, "spec", list))
    .filter(({ item }) => item.deploymentType === "Local");
  return local.some(({ item, path }) => {
    const kind = path[1] === "policyRefs" ? [CONFIG_MAP, SECRET].find((known) => known.kind === item.kind) : undefined;
    const [name, namespace] = [
      stringAt(item, "name") ?? "",
      stringAt(item, "namespace") || owner.namespace || contexts[0]?.cluster.namespace,
    ];
    const holder =
      kind && !isTemplated(name + namespace) ? found(world.holder(targetOf(kind, namespace, name))) : undefined;
    if (!holder) return true;
    const texts = [...holder.keys.values()].map(textOf);
    return texts.some((text) => text === undefined || /\bcopy\b|etField\b/.test(text) || text.includes(target.kind));
  });
}
