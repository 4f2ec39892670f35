import { itemsAt, type JsonObject, listAt, stringAt, stringsAt } from "../../model/json.ts";
import type { Kind, KindInfo } from "../../model/kinds.ts";
import { ABSENT, found, type Lookup, present, unanswered } from "../../model/lookup.ts";
import { ApiError, failureOf } from "./api-error.ts";
import type { Client } from "./client.ts";

/** Where the server serves a kind. */
export interface Endpoint extends Kind {
  readonly apiVersion: string;
  readonly plural: string;
  readonly shortNames?: readonly string[];
  readonly namespaced: boolean;
}

/** One version of a group. An older server names its kinds only when asked. */
type Version = (signal: AbortSignal) => Promise<Lookup<readonly Endpoint[]>>;

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat("application/json")
  .join(",");

export class Discovery {
  /** The server named every kind in its first reply, so `kinds` costs no request. */
  isAggregated: boolean = false;
  /** The versions of each group, the preferred one first. */
  private groups: ReadonlyMap<string, readonly Version[]> = new Map();

  constructor(private readonly client: Client) {}

  async refresh(signal: AbortSignal): Promise<void> {
    const ask = (path: string): Promise<JsonObject> => this.client.json(path, signal, { accept: AGGREGATED });
    const replies = await Promise.all([ask("/api"), ask("/apis")]);
    const groups = new Map(replies.flatMap((reply) => this.groupsIn(reply)));
    if (!groups.has("") || groups.size === 1)
      throw new ApiError("lasting", "the reply does not come from a Kubernetes API server");
    this.groups = groups;
    this.isAggregated = replies.every(({ kind }) => kind === "APIGroupDiscoveryList");
  }

  /** Every kind in the groups that answer. */
  async kinds(signal: AbortSignal): Promise<KindInfo[]> {
    const versions = await Promise.all([...this.groups.values()].flat().map((version) => version(signal)));
    return versions
      .flatMap((served) => found(served) ?? [])
      .filter(({ kind }) => kind !== "")
      .map(({ group, kind, plural, shortNames = [], namespaced }) => ({
        group,
        kind,
        plural,
        shortNames,
        clusterScoped: !namespaced,
      }));
  }

  /** Absent when the kind is not served; unknown when its group does not answer, as with a dead aggregated API. */
  async find({ group, kind }: Kind, signal: AbortSignal): Promise<Lookup<Endpoint>> {
    let missing: Lookup<Endpoint> = ABSENT;
    for (const version of this.groups.get(group) ?? []) {
      const served = await version(signal);
      if (served.state === "unknown") missing = served;
      const endpoint = served.state === "present" && served.value.find((candidate) => candidate.kind === kind);
      if (endpoint) return present(endpoint);
    }
    return missing;
  }

  private groupsIn(reply: JsonObject): [string, Version[]][] {
    if (reply.kind === "APIVersions") return [["", stringsAt(reply, "versions").map((v) => this.askedVersion("", v))]];
    if (reply.kind === "APIGroupList") {
      return itemsAt(reply, "groups").map(({ item }) => {
        const group = stringAt(item, "name") ?? "";
        const versions = [item.preferredVersion, ...listAt(item, "versions")].flatMap(
          (v) => stringAt(v, "version") ?? [],
        );
        return [group, [...new Set(versions)].map((version) => this.askedVersion(group, version))];
      });
    }
    return itemsAt(reply, "items").map(({ item }) => {
      const group = stringAt(item, "metadata", "name") ?? "";
      return [group, itemsAt(item, "versions").map((version) => aggregatedVersion(group, version.item))];
    });
  }

  private askedVersion(group: string, version: string): Version {
    const apiVersion = apiVersionOf(group, version);
    const ask: Version = async (signal) => {
      try {
        const reply = await this.client.json(rootOf(apiVersion), signal);
        const endpoints = itemsAt(reply, "resources").map(({ item }) => ({
          group,
          apiVersion,
          kind: stringAt(item, "kind") ?? "",
          plural: stringAt(item, "name") ?? "",
          shortNames: stringsAt(item, "shortNames"),
          namespaced: item.namespaced === true,
        }));
        return present(endpoints.filter(({ plural }) => !plural.includes("/")));
      } catch (thrown) {
        return unanswered(failureOf(thrown).message);
      }
    };
    let answer: ReturnType<Version> | undefined;
    return (signal) => (answer ??= ask(signal));
  }
}

function aggregatedVersion(group: string, version: JsonObject): Version {
  const apiVersion = apiVersionOf(group, stringAt(version, "version") ?? "");
  return async () => {
    if (version.freshness === "Stale") return unanswered(`the API ${apiVersion} is unavailable`);
    const endpoints = itemsAt(version, "resources").map(({ item }) => ({
      group,
      apiVersion,
      kind: stringAt(item, "responseKind", "kind") ?? "",
      plural: stringAt(item, "resource") ?? "",
      shortNames: stringsAt(item, "shortNames"),
      namespaced: item.scope === "Namespaced",
    }));
    return present(endpoints);
  };
}

function apiVersionOf(group: string, version: string): string {
  return group === "" ? version : `${group}/${version}`;
}

export function rootOf(apiVersion: string): string {
  return `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
}
