import { Glob, type GlobDialect } from "../../languages/glob.ts";
import { contentsOf } from "../../model/contents.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, type Json, listAt, stringAt, stringsAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { textOf } from "../../model/value.ts";
import { appendItem } from "../kit/fixes/proposals.ts";
import { SECRET_TYPE } from "../kit/kinds/argo-cd.ts";
import { isCertain } from "../kit/templating/rendered-text.ts";
import type { Reader } from "../world.ts";
import type { ApplicationFault } from "./application-faults.ts";
import { DESTINATION } from "./application-fields.ts";
import { clustersIn, LOCAL_NAME, LOCAL_SERVER, withoutSlash } from "./clusters.ts";
import { type Installation, namespaceMatches } from "./installation.ts";
import { type Application, knownText, sourcePlaces } from "./sources/application-source.ts";

/** An Application in a project, written by hand or by an ApplicationSet. */
export interface ProjectMember extends Application {
  readonly installation: Installation;
  readonly reader: Reader;
}

const URL_GLOB: GlobDialect = { stopsAtSlash: true, doubleStar: true };

/** What an AppProject does not allow an Application. */
export function projectRefusals(member: ProjectMember, project: Resource): ApplicationFault[] {
  if (!isKnown(project, at(project.body, "spec")) || inheritsRules(member, project)) return [];
  return [sourceRefusals, destinationRefusals, namespaceRefusals].flatMap((rule) => rule(member, project));
}

/** Global projects, and repositories and clusters scoped to this one, widen what it allows. */
function inheritsRules({ installation, reader: outer }: ProjectMember, project: Resource): boolean {
  if (stringAt(installation.config?.body, "data", "globalProjects")) return true;
  const { namespace } = installation;
  const scoped = outer.memo(`argocd scoped projects ${namespace}`, (reader) => {
    const selector = { matchExpressions: [{ key: SECRET_TYPE, operator: "In", values: ["cluster", "repository"] }] };
    const { items, incomplete } = reader.select(SECRET, { namespace, selector });
    return incomplete ? undefined : new Set(items.map((secret) => textOf(contentsOf(secret).keys.get("project"))));
  });
  return scoped?.has(project.name) ?? true;
}

/** `!pattern` allows all that the pattern does not match. Braces list alternatives, and get the benefit of the doubt. */
function allows(pattern: string, text: string, dialect?: GlobDialect): boolean {
  if (pattern === "*" || pattern.includes("{")) return true;
  return new Glob(pattern.replace(/^!/, ""), dialect).matches(text) !== pattern.startsWith("!");
}

/** A `!pattern` that matches refuses the Application, whatever other entries allow. */
function denies(pattern: string, text: string, dialect?: GlobDialect): boolean {
  return pattern.startsWith("!") && !allows(pattern, text, dialect);
}

interface Refusal extends Pick<ApplicationFault, "place" | "gives"> {
  readonly list: string;
  /** The index of the `!` entry that refuses it, or -1 when merely no entry allows it. */
  readonly deniedBy: number;
  /** What to add to the list to allow it. */
  readonly entry: Json | undefined;
  readonly hint?: string;
}

function refusal(project: Resource, { list, deniedBy, entry, hint = "", ...where }: Refusal): ApplicationFault {
  const why =
    deniedBy < 0
      ? `${list} of ${labelOf(project)} does not allow it${hint}`
      : `${list}[${deniedBy}] of ${labelOf(project)} denies it`;
  const widen = (value: Json): Proposal => ({
    title: `Allow it in ${labelOf(project)}`,
    edits: [appendItem(project, ["spec", list], value)],
    caveat: "This widens what every Application of the project may do.",
  });
  return {
    ...where,
    code: "access-denied",
    subject: list,
    title: "the project does not allow it",
    but: `${why}. The Application then shows InvalidSpecError`,
    blocks: false,
    fixes: () => (deniedBy < 0 && entry !== undefined ? [widen(entry)] : []),
  };
}

/** As Argo CD compares them: `git@host:Org/repo.git` is `git@host/org/repo`. */
function normalizedUrl(url: string): string {
  const plain = url
    .trim()
    .toLowerCase()
    .replace(/\.git$/, "");
  return plain.includes("://") ? plain.replace(/^(!?)ssh:\/\//, "$1") : plain.replace(/(@[^/:]+):/, "$1/");
}

function sourceRefusals(member: ProjectMember, project: Resource): ApplicationFault[] {
  const patterns = stringsAt(project.body, "spec", "sourceRepos").map(normalizedUrl);
  return sourcePlaces(member.body).flatMap((source) => {
    const place = [...source, "repoURL"];
    const written = knownText(member, ...place);
    if (!written) return [];
    const url = normalizedUrl(written);
    const deniedBy = patterns.findIndex((pattern) => denies(pattern, url, URL_GLOB));
    if (deniedBy < 0 && patterns.some((pattern) => allows(pattern, url, URL_GLOB))) return [];
    const holdsPassword = /:\/\/[^/]*:[^/]*@/.test(written);
    return refusal(project, {
      list: "sourceRepos",
      deniedBy,
      entry: holdsPassword ? undefined : written,
      hint: patterns.some((pattern) => allows(pattern, url)) ? ": one * stops at a slash, where ** does not" : "",
      place,
      gives: `gives the repository ${foreign(written)}`,
    });
  });
}

function destinationRefusals(member: ProjectMember, project: Resource): ApplicationFault[] {
  const [server, name, namespace] = ["server", "name", "namespace"].map((key) =>
    knownText(member, ...DESTINATION, key),
  );
  const clusters = clustersIn(member.reader, member.installation.namespace);
  const [stored] = server ? clusters.at(server) : name ? clusters.named(name) : [];
  const isLocal = withoutSlash(server ?? "") === LOCAL_SERVER || name === LOCAL_NAME;
  const cluster = stored ?? (isLocal ? { name: LOCAL_NAME, server: LOCAL_SERVER } : undefined);
  if (!cluster || namespace === undefined || !isCertain(cluster.name + cluster.server)) return [];
  const address = withoutSlash(cluster.server);
  const rules = listAt(project.body, "spec", "destinations").map((item) => {
    const [servers = "", names = "", namespaces = ""] = ["server", "name", "namespace"].map((key) =>
      withoutSlash(stringAt(item, key) ?? ""),
    );
    const [onServer, inNamespace] = [allows(servers, address), allows(namespaces, namespace)];
    const admits = (onServer || allows(names, cluster.name)) && inNamespace;
    // A denied name holds in every namespace; a denied server or namespace only where the other one matches.
    const deniesCluster = !admits && (denies(names, cluster.name) || (denies(servers, address) && inNamespace));
    return { admits, deniesCluster, deniesNamespace: denies(namespaces, namespace) && onServer };
  });
  const deniedBy = rules.findIndex(({ deniesCluster, deniesNamespace }) => deniesCluster || deniesNamespace);
  if (deniedBy < 0 && rules.some(({ admits }) => admits)) return [];
  const key = namespace && !rules[deniedBy]?.deniesCluster ? "namespace" : server ? "server" : "name";
  return [
    refusal(project, {
      list: "destinations",
      deniedBy,
      entry: namespace ? { server: cluster.server, namespace } : undefined,
      place: [...DESTINATION, key],
      gives: `gives the cluster ${foreign(cluster.name)} with ${namespace ? `the namespace ${foreign(namespace)}` : "no namespace"}`,
    }),
  ];
}

function namespaceRefusals(
  { writtenIn: { namespace }, installation, body }: ProjectMember,
  project: Resource,
): ApplicationFault[] {
  if (!namespace || !installation.namespace || namespace === installation.namespace || !at(body, "spec")) return [];
  if (namespaceMatches(stringsAt(project.body, "spec", "sourceNamespaces"), namespace)) return [];
  const gives = `puts Applications of the namespace ${namespace} into the project ${project.name}`;
  const place = ["spec", "project"];
  return [refusal(project, { list: "sourceNamespaces", deniedBy: -1, entry: namespace, place, gives })];
}
