import { contentsOf, encodeBase64, fieldOfKey } from "../../../model/contents.ts";
import type { Edit } from "../../../model/fix.ts";
import { itemsAt, stringAt } from "../../../model/json.ts";
import { SECRET } from "../../../model/kinds.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, labelValue, type Resource } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { proposeRemoval, proposeSetting } from "../../kit/fixes/proposals.ts";
import { APPLICATION, SECRET_TYPE, SECRET_TYPE_FIELD } from "../../kit/kinds/argo-cd.ts";
import { asksForCredentials, locationOf } from "../../kit/repositories/urls.ts";
import type { Fault, Reader, World } from "../../world.ts";
import { fieldsAt } from "./path-patterns.ts";
import type { JsonType, Project } from "./rules.ts";

const CLUSTER_CONFIG: JsonType = {
  username: "string",
  password: "string",
  bearerToken: "string",
  proxyUrl: "string",
  disableCompression: "boolean",
  tlsClientConfig: { insecure: "boolean", serverName: "string", certData: "bytes", keyData: "bytes", caData: "bytes" },
  awsAuthConfig: { clusterName: "string", roleARN: "string", profile: "string" },
  execProviderConfig: {
    command: "string",
    args: ["string"],
    env: { "*": "string" },
    apiVersion: "string",
    installHint: "string",
  },
};

export const ARGO_CD_SECRETS: Project = {
  name: "Argo CD's cluster and repository Secrets",
  version: "3.5",
  summary:
    "A cluster's `config` must decode. When a repository refuses an Application, the Secret that nearly serves it: one of another project, with another form of the URL, or with no label.",
  rows: [
    {
      kind: SECRET,
      hasOwnSystem: true,
      json: [
        {
          key: "config",
          when: { at: [`metadata.labels["${SECRET_TYPE}"]`], is: "cluster" },
          type: CLUSTER_CONFIG,
          effect: "Argo CD passes over the Secret, and does not know the cluster",
          affects: applicationsOn,
        },
      ],
    },
    { kind: APPLICATION, hasOwnSystem: true, check: checkRepositorySecrets },
  ],
};

function textUnder(secret: Resource, key: string): string {
  return textOf(contentsOf(secret).keys.get(key))?.trim() ?? "";
}

function errorsOf({ body }: Resource): string {
  return itemsAt(body, "status", "conditions")
    .filter(({ item }) => stringAt(item, "type")?.endsWith("Error"))
    .map(({ item }) => stringAt(item, "message"))
    .join("\n");
}

function applicationsOn(cluster: Resource, reader: Reader): Resource[] {
  const values = ["server", "name"].map((key) => ({ key, value: textUnder(cluster, key) }));
  return reader
    .select(APPLICATION)
    .items.filter(({ body }) => values.some(({ key, value }) => stringAt(body, "spec", "destination", key) === value))
    .filter((application) => /cluster/i.test(errorsOf(application)));
}

/** Argo CD compares URLs without letter case, `.git` and the spelling of SSH. */
function normalized(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^([^/:]+@[^/:]+):/, "$1/")
    .replace(/^ssh:\/\/|\.git$/g, "");
}

/** A public repository needs no Secret, so only the server's refusal shows that this one does. */
function checkRepositorySecrets(application: Resource, world: World): void {
  if (!asksForCredentials(errorsOf(application))) return;
  const { body } = application;
  const project = stringAt(body, "spec", "project") ?? "";
  const labelled = world.select(SECRET, {
    selector: { matchExpressions: [{ key: SECRET_TYPE, operator: "In", values: ["repository", "repo-creds"] }] },
  });
  const unlabelled = world
    .select(SECRET, { namespace: application.namespace })
    .items.filter((secret) => !labelValue(secret, SECRET_TYPE));
  const serves = (secret: Resource, url: string): boolean =>
    labelValue(secret, SECRET_TYPE) === "repo-creds"
      ? normalized(url).startsWith(normalized(textUnder(secret, "url")))
      : normalized(url) === normalized(textUnder(secret, "url")) &&
        ["", project].includes(textUnder(secret, "project"));
  for (const field of ["spec.source.repoURL", "spec.sources[].repoURL"].flatMap((path) => fieldsAt(body, path))) {
    const url = stringAt(body, ...field);
    if (!url || labelled.items.some((secret) => serves(secret, url))) continue;
    const secret = [...labelled.items, ...unlabelled].find(
      (other) =>
        locationOf(textUnder(other, "url")) === locationOf(url) &&
        [...contentsOf(other).keys.keys()].some((key) => /password|privatekey|token/i.test(key)),
    );
    if (!secret) continue;
    const useItsUrl: Edit = { resource: application, op: "set", path: field, value: textUnder(secret, "url") };
    const { because, ...fault } = whyUnused(secret, project, url, useItsUrl);
    world.report({
      code: "access-denied",
      subject: secret.name,
      title: `the credentials in ${secret.name} are not used`,
      message: `${labelOf(application)} is refused by its repository, and Argo CD does not use ${labelOf(secret)} for it: ${because}`,
      causeKey: `${secret.id} ${because}`,
      explains: [{ on: application }],
      ...fault,
    });
  }
}

function whyUnused(
  resource: Resource,
  project: string,
  url: string,
  useItsUrl: Edit,
): Pick<Fault, "resource" | "field" | "fixes"> & { because: string } {
  if (!labelValue(resource, SECRET_TYPE)) {
    const fixes = [proposeSetting("Label it as a repository", resource, SECRET_TYPE_FIELD, "repository")];
    return { resource, field: SECRET_TYPE_FIELD, because: `it lacks the label ${SECRET_TYPE}`, fixes };
  }
  const own = textUnder(resource, "url");
  if (normalized(own) !== normalized(url)) {
    const fixes = /\/\/[^/]*:[^/]*@/.test(own)
      ? []
      : [{ title: "Write the URL as the Secret does", edits: [useItsUrl] }];
    return { field: useItsUrl.path, because: `it is for ${foreign(own)}, which is another URL to Argo CD`, fixes };
  }
  const field = fieldOfKey(resource, "project");
  const value = field[0] === "data" ? encodeBase64(project) : project;
  const scope = textUnder(resource, "project");
  return {
    resource,
    field,
    because: `it serves only the project ${scope}, and the Application is in ${project}`,
    fixes: [
      proposeRemoval("Let it serve every project", resource, field, {
        caveat: "Any project that allows this repository can then use the credentials",
      }),
      proposeSetting(`Scope it to ${project}`, resource, field, value, {
        caveat: `Applications in ${scope} lose the credentials`,
      }),
    ],
  };
}
