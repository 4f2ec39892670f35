import { contentsOf } from "../../model/contents.ts";
import { type Json, stringMapAt } from "../../model/json.ts";
import { type Kind, SECRET } from "../../model/kinds.ts";
import { append } from "../../model/multimap.ts";
import { annotationsOf, labelsOf, type Resource } from "../../model/resource.ts";
import { matchesSelector } from "../../model/selector.ts";
import { textOf, UNKNOWN_TEXT } from "../../model/value.ts";
import { SECRET_TYPE } from "../kit/kinds/argo-cd.ts";
import { EXTERNAL_SECRET, SEALED_SECRET } from "../kit/kinds/producers.ts";
import { SECRET_TEMPLATE } from "../kit/kinds/secretgen.ts";
import { isCertain } from "../kit/templating/rendered-text.ts";
import type { Reader } from "../world.ts";

export const LOCAL_SERVER = "https://kubernetes.default.svc";
export const LOCAL_NAME = "in-cluster";

/** What a cluster Secret says, without its credentials. An encrypted value is ‹unknown›. */
export interface Cluster {
  readonly secret: Resource;
  readonly name: string;
  readonly server: string;
  readonly project: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
}

/** In files, a cluster Secret often stands as the object that will write it. */
const SECRET_WRITERS: readonly Kind[] = [EXTERNAL_SECRET, SEALED_SECRET, SECRET_TEMPLATE];

export class Clusters {
  private readonly index: Map<string, Cluster[]> = new Map();
  /** Why there may be more, or others. */
  readonly incomplete: string | undefined;

  constructor(
    readonly all: readonly Cluster[],
    incomplete: string | undefined,
  ) {
    const readable = all.every(({ name, server }) => isCertain(name + server));
    this.incomplete = incomplete ?? (readable ? undefined : "a cluster Secret is encrypted");
    for (const cluster of all) {
      append(this.index, `name ${cluster.name}`, cluster);
      append(this.index, `server ${withoutSlash(cluster.server)}`, cluster);
      for (const [key, value] of Object.entries(cluster.labels)) append(this.index, `label ${key}=${value}`, cluster);
    }
  }

  named(name: string): readonly Cluster[] {
    return this.index.get(`name ${name}`) ?? [];
  }

  at(server: string): readonly Cluster[] {
    return this.index.get(`server ${withoutSlash(server)}`) ?? [];
  }

  matching(selector: Json | undefined): Cluster[] {
    const narrowed = Object.entries(stringMapAt(selector, "matchLabels"))
      .map(([key, value]) => this.index.get(`label ${key}=${value}`) ?? [])
      .reduce((fewest, clusters) => (clusters.length < fewest.length ? clusters : fewest), this.all);
    return narrowed.filter(({ labels }) => matchesSelector(selector, labels));
  }
}

export function withoutSlash(server: string): string {
  return server.endsWith("/") ? server.slice(0, -1) : server;
}

export function clustersIn(reader: Reader, namespace: string | undefined): Clusters {
  return reader.memo(`argocd clusters ${namespace}`, (inner) => {
    const { items, incomplete } = inner.select(SECRET, {
      namespace,
      selector: { matchLabels: { [SECRET_TYPE]: "cluster" } },
    });
    const promised = inner.coverage.provesAbsence && willWriteCluster(inner, namespace);
    return new Clusters(items.map(toCluster), promised ? "a controller has yet to write a cluster Secret" : incomplete);
  });
}

function willWriteCluster(reader: Reader, namespace: string | undefined): boolean {
  const writers = SECRET_WRITERS.flatMap((kind) => reader.select(kind, { namespace }).items);
  return writers.some(({ body }) => JSON.stringify(body).includes(`"${SECRET_TYPE}":"cluster"`));
}

export function toCluster(secret: Resource): Cluster {
  const { keys } = contentsOf(secret);
  const read = (key: string): string => (keys.has(key) ? (textOf(keys.get(key)) ?? UNKNOWN_TEXT) : "");
  return {
    secret,
    name: read("name"),
    server: read("server"),
    project: read("project"),
    labels: labelsOf(secret),
    annotations: annotationsOf(secret),
  };
}
