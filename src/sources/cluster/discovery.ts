import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { itemsAt, type JsonObject, listAt, stringAt, stringsAt } from "../../model/json.ts";
import { type Kind, type KindInfo, kindKey } from "../../model/kinds.ts";
import { ABSENT, found, type Lookup, present, unanswered } from "../../model/lookup.ts";
import { ApiError, failureOf } from "./api-error.ts";
import type { Client } from "./client.ts";

/** Where the server serves a kind. */
export interface Endpoint extends Kind {
  readonly apiVersion: string;
  readonly plural: string;
  readonly shortNames?: readonly string[];
  readonly namespaced: boolean;
  /** It can be listed and watched. */
  readonly isStored: boolean;
}

/** One version of a group. An older server names its kinds only when asked. */
type Version = (signal: AbortSignal) => Promise<Lookup<readonly Endpoint[]>>;

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat("application/json")
  .join(",");

/** An older server has no cheap way to tell of a new kind in a group that it had before. */
const ASK_AGAIN_MS = 60_000;
const GROUPS_AT_ONCE = 16;

export class Discovery {
  /** The server named every kind in its first reply, so `kinds` costs no request. */
  isAggregated: boolean = false;
  /** The versions of each group, the preferred one first. */
  private groups: ReadonlyMap<string, readonly Version[]> = new Map();

  private readonly replies: Map<string, { body: JsonObject; tag: string | undefined }> = new Map();
  private readonly asked: Map<string, Version> = new Map();
  private readonly limit = pLimit(GROUPS_AT_ONCE);
  private askedAt: number = Date.now();

  constructor(private readonly client: Client) {}

  /** Resolves to whether the kinds may have changed. */
  async refresh(signal: AbortSignal): Promise<boolean> {
    const before = [...this.replies.values()].map(({ body }) => body);
    const replies = await Promise.all(["/api", "/apis"].map((path) => this.ask(path, signal)));
    const isExpired = !this.isAggregated && Date.now() - this.askedAt > ASK_AGAIN_MS;
    if (!isExpired && replies.every((reply) => before.includes(reply))) return false;
    if (isExpired) {
      this.asked.clear();
      this.askedAt = Date.now();
    }
    const groups = new Map(replies.flatMap((reply) => this.groupsIn(reply)));
    if (!groups.has("") || groups.size === 1)
      throw new ApiError("lasting", "the reply does not come from a Kubernetes API server");
    this.groups = groups;
    this.isAggregated = replies.every(({ kind }) => kind === "APIGroupDiscoveryList");
    return true;
  }

  /** Every kind in the groups that answer, in its preferred version. */
  async endpoints(signal: AbortSignal): Promise<Endpoint[]> {
    const versions = await Promise.all([...this.groups.values()].flat().map((version) => version(signal)));
    const byKind = new Map<string, Endpoint>();
    for (const endpoint of versions.flatMap((served) => found(served) ?? []))
      if (endpoint.kind !== "" && !byKind.has(kindKey(endpoint))) byKind.set(kindKey(endpoint), endpoint);
    return [...byKind.values()];
  }

  async kinds(signal: AbortSignal): Promise<KindInfo[]> {
    return (await this.endpoints(signal)).map(({ group, kind, plural, shortNames = [], namespaced, isStored }) => ({
      group,
      kind,
      plural,
      shortNames,
      clusterScoped: !namespaced,
      ...(!isStored && { isComputed: true }),
    }));
  }

  /** The groups of which no version answers, so that their kinds are not known. */
  async silentGroups(signal: AbortSignal): Promise<string[]> {
    const silent = [...this.groups].map(async ([group, versions]) => {
      const answers = await Promise.all(versions.map((version) => version(signal)));
      return answers.length > 0 && answers.every(({ state }) => state === "unknown") ? [group] : [];
    });
    return (await Promise.all(silent)).flat();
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

  /** Gives the same object again while the server's reply is unchanged. */
  private async ask(path: string, signal: AbortSignal): Promise<JsonObject> {
    const earlier = this.replies.get(path);
    let tag: string | undefined;
    const onOpen = ({ etag }: { etag?: string | undefined }): void => {
      tag = etag;
    };
    try {
      const options = { accept: AGGREGATED, unlessTag: earlier?.tag, onOpen, brief: earlier !== undefined };
      const reply = await this.client.json(path, signal, options);
      const body = earlier && isDeepStrictEqual(earlier.body, reply) ? earlier.body : reply;
      this.replies.set(path, { body, tag });
      return body;
    } catch (thrown) {
      if (earlier && failureOf(thrown).status === 304) return earlier.body;
      throw thrown;
    }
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
        const reply = await this.limit(() => this.client.json(rootOf(apiVersion), signal));
        const endpoints = itemsAt(reply, "resources").map(({ item }) => ({
          group,
          apiVersion,
          kind: stringAt(item, "kind") ?? "",
          plural: stringAt(item, "name") ?? "",
          shortNames: stringsAt(item, "shortNames"),
          namespaced: item.namespaced === true,
          isStored: isStored(item),
        }));
        return present(endpoints.filter(({ plural }) => !plural.includes("/")));
      } catch (thrown) {
        return unanswered(failureOf(thrown).message);
      }
    };
    let answer: ReturnType<Version> | undefined;
    const once: Version = this.asked.get(apiVersion) ?? ((signal) => (answer ??= ask(signal)));
    this.asked.set(apiVersion, once);
    return once;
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
      isStored: isStored(item),
    }));
    return present(endpoints);
  };
}

function isStored(resource: JsonObject): boolean {
  return ["list", "watch"].every((verb) => stringsAt(resource, "verbs").includes(verb));
}

function apiVersionOf(group: string, version: string): string {
  return group === "" ? version : `${group}/${version}`;
}

export function rootOf(apiVersion: string): string {
  return `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
}
