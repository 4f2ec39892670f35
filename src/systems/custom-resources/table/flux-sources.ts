import type { Proposal } from "../../../model/fix.ts";
import { at, stringAt } from "../../../model/json.ts";
import type { KindInfo } from "../../../model/kinds.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { BUCKET, GIT_REPOSITORY, HELM_REPOSITORY, OCI_REPOSITORY } from "../../kit/kinds/flux-sources.ts";
import { asksForCredentials, hostOf } from "../../kit/repositories/urls.ts";
import { hasCondition, notReadyCondition } from "../../kit/status/conditions.ts";
import type { World } from "../../world.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const SECRET_REF = ["spec", "secretRef"];

const credentials = (provider: RegExp, keys: readonly string[]): InputRule => ({
  nameAt: "spec.secretRef.name",
  when: { at: ["spec.provider"], is: provider },
  keys,
  keysOnly: true,
});

function source(kind: KindInfo, reads: readonly InputRule[] = []): Row {
  return { kind, hasOwnSystem: true, reads, check: checkAnonymous };
}

export const FLUX_SOURCES: Project = {
  name: "Flux sources",
  version: "source-controller 1.9",
  summary:
    "The keys that a Bucket's or an OCIRepository's Secret needs. A source that is refused, and names no Secret.",
  rows: [
    source(GIT_REPOSITORY),
    source(HELM_REPOSITORY),
    source(OCI_REPOSITORY, [
      {
        ...credentials(/^(?:generic)?$/, [".dockerconfigjson"]),
        orKeys: [[".dockercfg"]],
        severity: "warning",
        note: "Flux pulls without credentials",
      },
    ]),
    source(BUCKET, [
      credentials(/^(?:generic|aws)?$/, ["accesskey", "secretkey"]),
      credentials(/^gcp$/, ["serviceaccount"]),
    ]),
  ],
};

/** A public source needs no credentials, so only the server's refusal shows that this one does. */
function checkAnonymous(resource: Resource, world: World): void {
  const { body } = resource;
  const ready = notReadyCondition(resource);
  const logsInOtherwise =
    (stringAt(body, "spec", "provider") ?? "generic") !== "generic" || at(body, "spec", "serviceAccountName");
  if (!ready || !asksForCredentials(ready.message)) return;
  if (at(body, ...SECRET_REF) || at(body, "spec", "suspend") || logsInOtherwise) return;
  const serverOf = (other: Resource): string => {
    const url = stringAt(other.body, "spec", "url") ?? stringAt(other.body, "spec", "endpoint") ?? "";
    return `${url.startsWith("ssh:")} ${hostOf(url)}`;
  };
  const { items } = world.select(resource, { namespace: resource.namespace });
  const lender = items.find(
    (other) =>
      serverOf(other) === serverOf(resource) &&
      stringAt(other.body, ...SECRET_REF, "name") &&
      hasCondition(other, "Ready"),
  );
  const name = stringAt(lender?.body, ...SECRET_REF, "name");
  const caveat = "Its credentials must be allowed to read this source too";
  const fix: Proposal = name
    ? proposeSetting(`Use the Secret ${name}`, resource, SECRET_REF, { name }, { caveat })
    : { title: "Create a Secret with credentials, and name it in spec.secretRef" };
  world.report({
    code: "access-denied",
    field: SECRET_REF,
    subject: "secretRef",
    title: "it is refused, and has no secretRef",
    message: `${labelOf(resource)} has no spec.secretRef, and its server asks for credentials, as it may also do for a wrong address${lender ? `. ${labelOf(lender)} reaches the same host with the Secret ${name}` : ""}`,
    fixes: [fix],
  });
}
