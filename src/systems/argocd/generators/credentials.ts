import { fieldOfKey } from "../../../model/contents.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at, type JsonObject, objectAt, stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { SECRET_TYPE, SECRET_TYPE_FIELD } from "../../kit/kinds/argo-cd.ts";
import type { Reconcile } from "../reconcile.ts";
import type { GeneratorSite } from "./generator.ts";

const TOKEN_REFERENCES: readonly FieldPath[] = [
  ["tokenRef"],
  ["bearerToken", "tokenRef"],
  ["basicAuth", "passwordRef"],
  ["accessTokenRef"],
  ["appPasswordRef"],
];
const GITHUB_APP_KEYS = ["githubAppPrivateKey", "githubAppID"];

/** Every other map in an scmProvider or pullRequest generator is a provider, so new ones need no change here. */
export function providerNames({ spec }: GeneratorSite): string[] {
  return Object.keys(spec).filter((name) => name !== "values" && name !== "template" && objectAt(spec, name));
}

/** Follows the Secrets and ConfigMaps that an scmProvider or pullRequest generator names, whatever its provider. */
export function needCredentials(site: GeneratorSite): void {
  for (const name of providerNames(site)) {
    const provider = objectAt(site.spec, name) ?? {};
    const path = [...site.path, name];
    if (stringAt(provider, "appSecretName")) needGithubApp(site, provider, path);
    else for (const reference of TOKEN_REFERENCES) needToken(site, provider, path, reference);
    const authority = stringAt(provider, "caRef", "configMapName");
    if (!authority) continue;
    site.run.need({
      target: targetOf(CONFIG_MAP, site.run.appSet.namespace, authority),
      at: { field: [...path, "caRef", "configMapName"] },
      key: stringAt(provider, "caRef", "key"),
      keyAt: { field: [...path, "caRef", "key"] },
    });
  }
}

function needGithubApp({ run }: GeneratorSite, provider: JsonObject, path: FieldPath): void {
  const target = targetOf(SECRET, run.installation.namespace, stringAt(provider, "appSecretName") ?? "");
  const need = { target, at: { field: [...path, "appSecretName"] } };
  const note = "appSecretName is read from Argo CD's own namespace, unlike tokenRef.";
  if (run.need({ ...need, note })?.state !== "present") return;
  for (const key of GITHUB_APP_KEYS) run.need({ ...need, key });
  // Later versions ask GitHub for the installation.
  if (run.installation.isBefore("3.3.0")) run.need({ ...need, key: "githubAppInstallationID" });
}

function needToken({ run }: GeneratorSite, provider: JsonObject, path: FieldPath, reference: FieldPath): void {
  const name = stringAt(at(provider, ...reference), "secretName");
  if (!name) return;
  const field = [...path, ...reference];
  const { namespace } = run.appSet;
  const elsewhere = namespace !== run.installation.namespace;
  const key = stringAt(provider, ...reference, "key");
  const resolution = run.need({
    target: targetOf(SECRET, namespace, name),
    at: { field: [...field, "secretName"] },
    key,
    keyAt: { field: [...field, "key"] },
    note: elsewhere
      ? `${reference.at(-1)} is read from the ApplicationSet's namespace, not from Argo CD's.`
      : undefined,
  });
  const holder = resolution?.holder;
  if (holder?.stored && key !== undefined && /[\r\n]$/.test(textOf(resolution?.value) ?? ""))
    reportLineBreak(run, holder.stored, key);
  if (!holder?.stored || holder.labels?.[SECRET_TYPE] === "scm-creds") return;
  if (run.installation.setting("enable.tokenref.strict.mode") !== "true") return;
  run.report({
    code: "access-denied",
    field: [...field, "secretName"],
    subject: name,
    title: "the token Secret lacks a label",
    message: `${labelOf(holder.target)} is not labelled ${SECRET_TYPE}: scm-creds, which the controller's strict mode demands (not a valid SCM creds secret)`,
    fixes: [proposeSetting("Label the Secret", holder.stored, SECRET_TYPE_FIELD, "scm-creds")],
  });
}

function reportLineBreak(run: Reconcile, secret: Resource, key: string): void {
  run.report({
    code: "value-invalid",
    resource: secret,
    field: fieldOfKey(secret, key),
    subject: key,
    title: `${key} ends in a newline`,
    message: `Key ${key} of ${labelOf(secret)} ends in a newline. ${labelOf(run.appSet)} sends it untrimmed, so every request to the Git provider fails`,
    fixes: [{ title: `Store ${key} again without the newline, as printf %s writes it`, status: "needs-value" }],
  });
}
