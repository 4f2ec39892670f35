import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt } from "../../model/json.ts";
import type { Kind } from "../../model/kinds.ts";
import { append } from "../../model/multimap.ts";
import { type Target, targetOf } from "../../model/resource.ts";
import { isCertain, isTemplated } from "../kit/templating/rendered-text.ts";
import type { Need, Resolution } from "../world.ts";
import { PROFILE } from "./kinds.ts";
import type { RenderContext, Rollout, Stages } from "./rollout.ts";

/** One object that a reference names, with the contexts in which it names that one. */
interface Referenced {
  /** Undefined when the name is not known. */
  readonly target: Target | undefined;
  readonly contexts: readonly RenderContext[];
}

/** The references whose namespace addon-controller overwrites with a Profile's own. */
const CONFINED =
  /^spec\.(?:policyRefs\.|kustomizationRefs\.\d+(?:$|\.valuesFrom)|helmCharts\.\d+\.registryCredentialsConfig)/;

function isConfined({ owner }: Rollout, path: FieldPath): boolean {
  return owner.kind === PROFILE.kind && CONFINED.test(path.join("."));
}

/** Renders the `name` and `namespace` at a path. An empty namespace is the cluster's. */
export function referencedBy(rollout: Rollout, path: FieldPath, kind: Kind, stages: Stages): Referenced[] {
  const { owner, world } = rollout;
  const nameIn = rollout.text([...path, "name"], stages);
  const namespaceIn = rollout.text([...path, "namespace"], stages);
  const forced = isConfined(rollout, path);
  const groups = new Map<string, RenderContext[]>();
  for (const context of rollout.contexts) {
    const namespace = forced ? (owner.namespace ?? "") : namespaceIn(context) || context.cluster.namespace;
    const key = `${namespace}/${nameIn(context)}`;
    append(groups, isCertain(key) && !key.endsWith("/") ? key : "", context);
  }
  if (groups.has(""))
    world.unverified("what it refers to depends on a cluster or an event that is not known", { field: path });
  return [...groups].map(([key, contexts]) => {
    const slash = key.indexOf("/");
    const target = key ? targetOf(kind, key.slice(0, slash) || undefined, key.slice(slash + 1)) : undefined;
    return { target, contexts };
  });
}

/** Resolves one reference for each object that it names. Of those that are missing, only the first is reported. */
export function resolver(
  rollout: Rollout,
  path: FieldPath,
): (target: Target, contexts: readonly RenderContext[], extra?: Partial<Need>) => Resolution {
  const { owner, world } = rollout;
  const isFixed = (key: string): boolean => !isTemplated(stringAt(owner.body, ...path, key) ?? "");
  const chooses = !isConfined(rollout, path) && isFixed("namespace");
  const note = isConfined(rollout, path)
    ? "A Profile reads this from its own namespace only."
    : stringAt(owner.body, ...path, "namespace")
      ? undefined
      : "Without a namespace, a reference means the cluster's.";
  let failed = false;
  return (target, contexts, extra) => {
    const resolution = world.need({
      target,
      at: { field: [...path, "name"], ...(!isFixed("name") && { spell: () => undefined }) },
      namespaceAt: chooses ? [...path, "namespace"] : undefined,
      // Nothing is deployed until a cluster matches.
      severity: contexts.some(({ cluster }) => cluster.object) ? "error" : "warning",
      note,
      ...extra,
      optional: failed || at(owner.body, ...path, "optional") === true || extra?.optional,
    });
    failed ||= resolution.state === "absent";
    return resolution;
  };
}
