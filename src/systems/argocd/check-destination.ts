import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed } from "../../model/wording.ts";
import { LOCAL_NAME, LOCAL_SERVER, withoutSlash } from "./clusters.ts";
import type { Generated } from "./generated.ts";
import type { Reconcile } from "./reconcile.ts";
import { certainAt, type Verdict } from "./verdicts.ts";

const DESTINATION: FieldPath = ["spec", "destination"];
const LOCAL = { name: LOCAL_NAME, server: LOCAL_SERVER };

export function judgeDestination(run: Reconcile, application: Generated): Verdict[] {
  const given = (["server", "name"] as const).filter((key) => stringAt(application.body, ...DESTINATION, key));
  const [key] = given;
  if (key === undefined || given.length > 1) {
    if (given.some((part) => certainAt(application, ...DESTINATION, part) === undefined) && application.set.invented)
      return [];
    const gives = key ? "gives both a server and a name" : "gives neither a server nor a name";
    const fixes = (field: FieldPath): Proposal[] =>
      key && field.at(-1) === "name"
        ? [{ title: "Keep only the server", edits: [{ resource: run.appSet, op: "remove", path: field }] }]
        : [];
    const place = key ? [...DESTINATION, "name"] : DESTINATION;
    return [
      {
        code: "field-invalid",
        place,
        subject: "destination",
        title: "the destination is invalid",
        gives,
        but: "a destination takes exactly one of them",
        fixes,
      },
    ];
  }
  const value = certainAt(application, ...DESTINATION, key);
  return value === undefined ? [] : judgeCluster(run, key, value);
}

function judgeCluster(run: Reconcile, key: "server" | "name", value: string): Verdict[] {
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
    (world.coverage === "cluster" && !installation.isSeen ? "Argo CD's own namespace was not found" : undefined);
  if (unseen !== undefined) {
    world.unverified(`its clusters are not known: ${unseen}`);
    return [];
  }
  const known = (most?: number): string[] => [
    ...clusters.all.slice(0, most).map((cluster) => cluster[key]),
    LOCAL[key],
  ];
  const fixes = (path: FieldPath): Proposal[] => {
    const meant = stringAt(run.appSet.body, ...path) === value ? didYouMean(value, known()) : undefined;
    return meant ? [{ title: `Use ${meant}`, edits: [{ resource: run.appSet, op: "set", path, value: meant }] }] : [];
  };
  const but = `no cluster Secret has that ${key}; there is ${foreign(known(5).join(", "))}${clusters.all.length > 5 ? " and more" : ""}`;
  return [
    {
      code: "object-missing",
      place,
      subject: "cluster",
      title: "the destination cluster is not known",
      gives,
      but,
      fixes,
    },
  ];
}
