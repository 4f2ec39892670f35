import { contentsOf } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Json } from "../../model/json.ts";
import { at, itemsAt, listAt, stringAt, stringsAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { LOCAL_NAME, LOCAL_SERVER, withoutSlash } from "./clusters.ts";
import type { Generated } from "./generated.ts";
import { namespaceMatches } from "./installation.ts";
import { APP_PROJECT, SECRET_TYPE } from "./kinds.ts";
import type { Reconcile } from "./reconcile.ts";
import { certainAt, type Verdict } from "./verdicts.ts";
import { wildcard } from "./wildcard.ts";

const PROJECT: FieldPath = ["spec", "project"];

export function judgeProject(run: Reconcile, application: Generated): Verdict[] {
  const name = certainAt(application, ...PROJECT);
  const project = name ? needProject(run, application, name) : undefined;
  if (!project || inheritsRules(run, project)) return [];
  return [
    ...sourceRules(application, project),
    ...destinationRules(run, application, project),
    ...namespaceRule(run, application, project),
  ];
}

export function sourcePlaces({ body }: Generated): FieldPath[] {
  const sources = itemsAt(body, "spec", "sources").map(({ path }) => path);
  return sources.length > 0 ? sources : [["spec", "source"]];
}

function needProject(run: Reconcile, application: Generated, name: string): Resource | undefined {
  const { installation, world } = run;
  const target = targetOf(APP_PROJECT, installation.namespace, name);
  if (!installation.isSeen && world.get(target).state !== "present") {
    // The ApplicationSet's namespace is only a guess at Argo CD's.
    const [elsewhere] = world.named(APP_PROJECT, name);
    if (elsewhere || world.coverage.asksServer) return undefined;
  }
  const { field, stepper } = application.origin(PROJECT);
  return run.need({
    target,
    at: { field },
    stepper,
    optional: name === "default", // Argo CD makes this one itself.
    note: "AppProjects count only in Argo CD's own namespace.",
  })?.object;
}

/** Global projects, and repositories and clusters scoped to this one, widen what it allows. */
function inheritsRules({ installation, world }: Reconcile, project: Resource): boolean {
  if (stringAt(installation.config?.body, "data", "globalProjects")) return true;
  const { namespace } = installation;
  const scoped = world.memo(`argocd scoped projects ${namespace}`, (reader) => {
    const selector = { matchExpressions: [{ key: SECRET_TYPE, operator: "In", values: ["cluster", "repository"] }] };
    const { items, incomplete } = reader.select(SECRET, { namespace, selector });
    return incomplete ? undefined : new Set(items.map((secret) => textOf(contentsOf(secret).keys.get("project"))));
  });
  return scoped?.has(project.name) ?? true;
}

/** Braces list alternatives, which are given the benefit of the doubt. */
function allows(pattern: string, text: string): boolean {
  if (pattern === "*" || pattern.includes("{")) return true;
  return pattern.startsWith("!") ? !wildcard(pattern.slice(1))(text) : wildcard(pattern)(text);
}

function denied(
  run: { project: Resource; list: string; entry: Json | undefined },
  place: FieldPath,
  gives: string,
): Verdict {
  const { project, list, entry } = run;
  const path = ["spec", list, listAt(project.body, "spec", list).length];
  return {
    code: "access-denied",
    place,
    subject: list,
    title: "the project does not allow it",
    gives,
    but: `${list} of ${labelOf(project)} does not allow it. The Application is written, and then shows InvalidSpecError`,
    blocks: false,
    fixes: () =>
      entry === undefined
        ? []
        : [
            {
              title: `Allow it in ${labelOf(project)}`,
              edits: [{ resource: project, op: "insert", path, value: entry }],
              caveat: "This widens what every Application of the project may do.",
            },
          ],
  };
}

function sourceRules(application: Generated, project: Resource): Verdict[] {
  const plain = (url: string): string =>
    url
      .toLowerCase()
      .replace(/\/$/, "")
      .replace(/\.git$/, "")
      .replace(/^(!?)ssh:\/\//, "$1")
      .replace(/(@[^/:]+):/, "$1/");
  const patterns = stringsAt(project.body, "spec", "sourceRepos").map(plain);
  return sourcePlaces(application).flatMap((source) => {
    const place = [...source, "repoURL"];
    const url = certainAt(application, ...place);
    if (!url) return [];
    const refused = patterns.some((pattern) => pattern.startsWith("!") && !allows(pattern, plain(url)));
    if (!refused && patterns.some((pattern) => allows(pattern, plain(url)))) return [];
    const entry = refused || /:\/\/[^/]*:[^/]*@/.test(url) ? undefined : url;
    return [denied({ project, list: "sourceRepos", entry }, place, `gives the repository ${foreign(url)}`)];
  });
}

function destinationRules(run: Reconcile, application: Generated, project: Resource): Verdict[] {
  const [server, name, namespace] = ["server", "name", "namespace"].map((key) =>
    certainAt(application, "spec", "destination", key),
  );
  const stored = (server ? run.clusters.at(server) : run.clusters.named(name ?? ""))[0];
  const local = withoutSlash(server ?? "") === LOCAL_SERVER || name === LOCAL_NAME;
  const cluster = stored ?? (local ? { name: LOCAL_NAME, server: LOCAL_SERVER } : undefined);
  if (!cluster || !namespace) return [];
  const rules = itemsAt(project.body, "spec", "destinations").map(({ item }) => {
    const pattern = (key: string): string => stringAt(item, key) ?? "";
    const onCluster =
      allows(withoutSlash(pattern("server")), withoutSlash(cluster.server)) || allows(pattern("name"), cluster.name);
    const inNamespace = allows(pattern("namespace"), namespace);
    return {
      admits: onCluster && inNamespace,
      refuses: onCluster && !inNamespace && pattern("namespace").startsWith("!"),
    };
  });
  const refused = rules.some(({ refuses }) => refuses);
  if (!refused && rules.some(({ admits }) => admits)) return [];
  const entry = refused ? undefined : { server: cluster.server, namespace };
  const gives = `gives the namespace ${foreign(namespace)} on the cluster ${foreign(cluster.name)}`;
  return [denied({ project, list: "destinations", entry }, ["spec", "destination", "namespace"], gives)];
}

function namespaceRule({ appSet, installation }: Reconcile, application: Generated, project: Resource): Verdict[] {
  const { namespace } = appSet;
  if (!namespace || !installation.namespace || namespace === installation.namespace || !at(application.body, "spec"))
    return [];
  if (namespaceMatches(stringsAt(project.body, "spec", "sourceNamespaces"), namespace)) return [];
  return [
    denied(
      { project, list: "sourceNamespaces", entry: namespace },
      PROJECT,
      `puts Applications of the namespace ${namespace} into the project ${project.name}`,
    ),
  ];
}
