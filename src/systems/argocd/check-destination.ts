import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { SECRET_TYPE, SECRET_TYPE_FIELD } from "../kit/kinds/argo-cd.ts";
import type { Reader } from "../world.ts";
import { type ApplicationFault, certainAt } from "./application-faults.ts";
import { DESTINATION } from "./application-fields.ts";
import type { Cluster } from "./clusters.ts";
import { LOCAL_NAME, LOCAL_SERVER, toCluster, withoutSlash } from "./clusters.ts";
import type { GeneratedApplication } from "./generate-applications.ts";
import type { Reconcile } from "./reconcile.ts";
import { bothServerAndName, INVALID_DESTINATION } from "./sources/spec-faults.ts";

const LOCAL = { name: LOCAL_NAME, server: LOCAL_SERVER };

const NO_DESTINATION: ApplicationFault = {
  ...INVALID_DESTINATION,
  place: DESTINATION,
  gives: "gives neither a server nor a name",
};

export function destinationFaults(run: Reconcile, application: GeneratedApplication): ApplicationFault[] {
  const given = (["server", "name"] as const).filter((key) => stringAt(application.body, ...DESTINATION, key));
  const [key] = given;
  if (key === undefined || given.length > 1) {
    if (given.some((part) => certainAt(application, ...DESTINATION, part) === undefined) && application.set.invented)
      return [];
    return [key ? bothServerAndName(run.appSet) : NO_DESTINATION];
  }
  const value = certainAt(application, ...DESTINATION, key);
  return value === undefined ? [] : clusterFaults(run, key, value);
}

function clusterFaults(run: Reconcile, key: "server" | "name", value: string): ApplicationFault[] {
  const place = [...DESTINATION, key];
  const gives = `gives the ${key === "name" ? "cluster" : "server"} ${foreign(value)}`;
  const { installation, world } = run;
  if (withoutSlash(value) === LOCAL[key]) {
    if (stringAt(installation.config?.body, "data", "cluster.inClusterEnabled") !== "false") return [];
    const but = 'argocd-cm turns the local cluster off with cluster.inClusterEnabled: "false"';
    return [
      { code: "access-denied", place, subject: "in-cluster", title: "the local cluster is turned off", gives, but },
    ];
  }
  const { clusters } = run;
  const matching = key === "name" ? clusters.named(value) : clusters.at(value);
  for (const { secret } of matching) run.reads(secret);
  if (key === "name" && new Set(matching.map(({ server }) => server)).size > 1) {
    const but = `the Secrets ${listed(matching.map(({ secret }) => secret.name))} all have that name`;
    return [
      { code: "value-invalid", place, subject: "ambiguous", title: "several clusters have this name", gives, but },
    ];
  }
  if (matching.length > 0) return [];
  const unseen =
    clusters.incomplete ??
    (world.coverage.asksServer && !installation.isSeen ? "Argo CD's own namespace was not found" : undefined);
  if (unseen !== undefined) {
    world.unverified(`its clusters are not known: ${unseen}`);
    return [];
  }
  const stray = unregisteredCluster(run, key, value);
  const byObjectName = clusters.all.find(({ secret }) => secret.name === value);
  const known = (most?: number): string[] => [
    ...clusters.all.slice(0, most).map((cluster) => cluster[key]),
    LOCAL[key],
  ];
  const fixes = (path: FieldPath): Proposal[] => {
    if (stray) return [stray.fix];
    const meant =
      stringAt(run.appSet.body, ...path) === value ? (byObjectName?.[key] ?? didYouMean(value, known())) : undefined;
    return meant ? [proposeSetting(`Use ${meant}`, run.appSet, path, meant)] : [];
  };
  const hint =
    byObjectName && `Secret ${value} calls its cluster ${foreign(byObjectName.name)}, and only that name counts`;
  const but =
    stray?.why ??
    hint ??
    `no cluster Secret has that ${key}; there is ${foreign(known(5).join(", "))}${clusters.all.length > 5 ? " and more" : ""}`;
  const title = "the destination cluster is not known";
  return [{ code: "object-missing", place, subject: "cluster", title, gives, but, fixes }];
}

/** A Secret that describes the cluster, but that Argo CD does not take for one. */
function unregisteredCluster(
  { world, installation: { namespace } }: Reconcile,
  key: "server" | "name",
  value: string,
): { why: string; fix: Proposal } | undefined {
  const find = (name: string, where: Parameters<Reader["select"]>[1]): Resource | undefined =>
    world
      .memo(`argocd ${name} clusters ${namespace}`, (reader) => {
        const clusters = reader
          .select(SECRET, where)
          .items.map(toCluster)
          .filter(({ server }) => server !== "");
        const keysOf = ({ name, server }: Cluster): string[] => [`name ${name}`, `server ${withoutSlash(server)}`];
        return new Map(clusters.flatMap((cluster) => keysOf(cluster).map((key) => [key, cluster.secret])));
      })
      .get(`${key} ${withoutSlash(value)}`);
  const unlabelled = find("unlabelled", { namespace });
  if (unlabelled) {
    return {
      why: `${labelOf(unlabelled)}, which describes it, is not labelled ${SECRET_TYPE}: cluster`,
      fix: proposeSetting(`Label ${labelOf(unlabelled)}`, unlabelled, SECRET_TYPE_FIELD, "cluster"),
    };
  }
  const elsewhere = find("misplaced", { selector: { matchLabels: { [SECRET_TYPE]: "cluster" } } });
  if (!elsewhere || namespace === undefined) return undefined;
  const title = `Move Secret ${elsewhere.name} to namespace ${namespace}`;
  const why = `${labelOf(elsewhere)}, which describes it, is not in Argo CD's namespace, ${namespace}`;
  const isEditable = elsewhere.origin.type === "file";
  return { why, fix: isEditable ? proposeSetting(title, elsewhere, ["metadata", "namespace"], namespace) : { title } };
}
