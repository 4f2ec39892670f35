import { yamlValueOf } from "../../languages/yaml/parse.ts";
import { contentsOf, fieldOfKey } from "../../model/contents.ts";
import { formatPath } from "../../model/field-path.ts";
import { objectLink } from "../../model/graph.ts";
import { stringLeaves, stringMapAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { labelOf, labelValue, type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { PART_OF } from "../kit/kinds/argo-cd.ts";
import type { Fault, World } from "../world.ts";
import { crashesWith } from "./controller-crash.ts";
import { installationFor, settingKey } from "./installation.ts";
import { DEFAULT_SECRET, parseSecretReference, type SecretReference } from "./secret-reference.ts";

const HOLDS_REFERENCES = /^(?:oidc|dex|extension)\.config(?:\..+)?$/;
const LEFT_AS_TEXT = "Argo CD then uses the reference itself as the value.";

/** Follows the `$` references in argocd-cm. */
export function describeConfig(config: Resource, world: World): void {
  // A kustomize patch of this ConfigMap has no labels of its own.
  if (world.coverage.isFinal(config) && labelValue(config, PART_OF) !== "argocd")
    world.report({
      ...unlabelled(config),
      code: "field-invalid",
      field: ["metadata", "labels"],
      message: `${labelOf(config)} lacks the label ${PART_OF}: argocd, without which Argo CD does not see it`,
    });
  for (const [key, text] of Object.entries(stringMapAt(config.body, "data"))) {
    if (!HOLDS_REFERENCES.test(key)) continue;
    for (const written of new Set([...stringLeaves(yamlValueOf(text))].map((leaf) => leaf.text))) {
      const offset = text.indexOf(written);
      const reference = parseSecretReference(written, { field: ["data", key] }, offset < 0 ? undefined : offset);
      // Dex fills in environment variables itself.
      if (reference) follow(config, reference, key === "dex.config" && /^\$[A-Z_][A-Z\d_]*$/.test(written), world);
    }
  }
}

/** The `webhook.*` values of argocd-secret that name another Secret. A bare `$word` may well be a password. */
export function webhookReferences(secret: Resource): Map<string, SecretReference> {
  const entries = [...contentsOf(secret).keys].flatMap(([key, value]) => {
    const text = key.startsWith("webhook.") ? (textOf(value)?.trim() ?? "") : "";
    const reference = text.includes(":") && parseSecretReference(text, { field: fieldOfKey(secret, key) }, undefined);
    return reference ? [[key, reference] as const] : [];
  });
  return new Map(entries);
}

export function describeSecret(secret: Resource, world: World): void {
  for (const reference of webhookReferences(secret).values()) follow(secret, reference, false, world);
}

function follow(asker: Resource, { name, ...places }: SecretReference, optional: boolean, world: World): void {
  const target = targetOf(SECRET, asker.namespace, name);
  if (name === DEFAULT_SECRET && world.coverage.readsFiles && world.holder(target).state === "absent") {
    world.unverified("Argo CD's own Secret is not in the files", { target });
    return;
  }
  const { holder, state } = world.need({ target, ...places, optional, note: LEFT_AS_TEXT });
  const stored = holder?.stored;
  if (!stored || state === "absent" || name === DEFAULT_SECRET || holder.labels?.[PART_OF] === "argocd") return;
  world.report({
    ...unlabelled(stored),
    // Kustomize or Helm may add the label on the way.
    severity: world.coverage.isFinal(stored) ? "error" : "warning",
    field: places.at.field,
    span: places.at.span,
    message: `${labelOf(stored)} lacks the label ${PART_OF}: argocd, so $${name}:${places.key} in ${formatPath(places.at.field)} does not find it. ${LEFT_AS_TEXT}`,
    chain: [
      objectLink(stored, { status: "broken", detail: `lacks the label ${PART_OF}` }),
      objectLink(asker, { status: "effect" }),
    ],
  });
}

function unlabelled(resource: Resource): Omit<Fault, "message"> {
  return {
    code: "access-denied",
    subject: resource.name,
    title: `Argo CD cannot see the ${resource.kind}`,
    fixes: [proposeSetting(`Label ${labelOf(resource)}`, resource, ["metadata", "labels", PART_OF], "argocd")],
  };
}

/** The controller refuses to start for other namespaces until SCM providers are restricted. */
export function describeParameters(parameters: Resource, world: World): void {
  const installation = installationFor(world, parameters.namespace);
  const namespaces = (installation.setting("namespaces") ?? "").split(",").map((name) => name.trim());
  if (namespaces.every((name) => name === "" || name === parameters.namespace)) return;
  if (installation.setting("allowed.scm.providers") || installation.setting("enable.scm.providers") === "false") return;
  const explains = crashesWith(world, installation, (log) =>
    log.includes("When enabling applicationset in any namespace"),
  );
  // A live controller that shows no such exit has its setting from somewhere else.
  if (explains.length === 0 && installation.controller?.workload.served) return;
  const path = ["data", settingKey("enable.scm.providers")];
  world.report({
    code: "field-invalid",
    severity: explains.length > 0 ? "error" : "warning",
    field: ["data", settingKey("namespaces")],
    subject: "scm providers",
    title: "SCM providers must be restricted",
    message: `${settingKey("namespaces")} is set without ${settingKey("allowed.scm.providers")}, so the ApplicationSet controller exits at start (When enabling applicationset in any namespace…)`,
    explains,
    fixes: [
      proposeSetting("Turn SCM providers off", parameters, path, "false", {
        caveat: "scmProvider and pullRequest generators then fail. Restart the controller.",
      }),
      { title: `List your providers' URLs in ${settingKey("allowed.scm.providers")}` },
    ],
  });
}
