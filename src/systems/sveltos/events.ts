import { parseYamlStream } from "../../languages/yaml/parse.ts";
import { decodeBase64 } from "../../model/contents.ts";
import { type Data, type DataMap, Shaped, Unknown } from "../../model/data.ts";
import {
  at,
  booleanAt,
  isObject,
  itemsAt,
  type JsonObject,
  parseJson,
  stringAt,
  stringMapAt,
  stringsAt,
} from "../../model/json.ts";
import type { SecretField } from "../../model/object-source.ts";
import { labelValue, qualifiedName, type Resource } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import type { Cluster } from "./clusters.ts";
import { EVENT_REPORT, SOURCE_LABEL, SVELTOS_CLUSTER } from "./kinds.ts";
import { NIL_MAP, withSecretsHidden } from "./object-data.ts";

/** The root of event-manager's templates, for one profile that it would generate. */
export interface EventData {
  /** Empty when the profile is for all of a cluster's matches. */
  readonly label: string;
  readonly root: Data;
  /** No match is there to render with. */
  readonly invented: boolean;
}

const REFERENCE_FIELDS = {
  Kind: "kind",
  Namespace: "namespace",
  Name: "name",
  UID: "uid",
  APIVersion: "apiVersion",
  ResourceVersion: "resourceVersion",
  FieldPath: "fieldPath",
};
const BLANKED = "CloudEvents are not kept in the management cluster";

export function reportFor(outer: Reader, { object }: Cluster, source: string): Resource | undefined {
  if (!object) return undefined;
  const reports = outer.memo(`sveltos reports ${object.namespace}`, (reader) => {
    const entries = reader.select(EVENT_REPORT, { namespace: object.namespace }).items.map((report) => {
      const part = (label: string, field: string): string =>
        labelValue(report, label) ?? stringAt(report.body, "spec", field) ?? "";
      const type = part("eventreport.projectsveltos.io/cluster-type", "clusterType").toLowerCase();
      return [
        `${type} ${part("eventreport.projectsveltos.io/cluster-name", "clusterName")} ${sourceOf(report)}`,
        report,
      ] as const;
    });
    return new Map(entries);
  });
  return reports.get(`${object.kind === SVELTOS_CLUSTER.kind ? "sveltos" : "capi"} ${object.name} ${source}`);
}

export function sourceOf(report: Resource): string | undefined {
  return labelValue(report, SOURCE_LABEL) ?? stringAt(report.body, "spec", "eventSourceName");
}

/** Numbers stay float64 here, as event-manager decodes them. */
function collected(report: Resource | undefined): JsonObject[] {
  const stream = decodeBase64(stringAt(report?.body, "spec", "resources") ?? "") ?? "";
  const asJson = stream
    .split(/^---[ \t]*$/m)
    .filter((part) => part.trim() !== "")
    .map(parseJson);
  if (asJson.every(isObject)) return asJson;
  return parseYamlStream(stream).flatMap((document) =>
    "value" in document && isObject(document.value) ? [document.value] : [],
  );
}

function reference(read: (field: string) => Data): Data {
  const entries = Object.entries(REFERENCE_FIELDS).map(([name, field]) => [name, read(field)]);
  return new Shaped(Object.fromEntries(entries), { goType: "v1.ObjectReference" });
}

/** `source` is the EventSource, where it could be read. */
export function eventsOf(
  trigger: Resource,
  cluster: Cluster,
  source: Resource | undefined,
  report: Resource | undefined,
): EventData[] {
  const single = booleanAt(trigger.body, "spec", "oneForEvent") === true;
  const event = (label: string, entries: DataMap, invented = false): EventData => {
    const goType = single ? "*controllers.currentObject" : "*controllers.currentObjects";
    return { label, root: new Shaped({ ...entries, Cluster: cluster.data }, { goType }), invented };
  };
  const matches = itemsAt(report?.body, "spec", "matchingResources").map(({ item }) => item);
  const fromMessages = at(source?.body, "spec", "messagingMatchCriteria") !== undefined;
  const cloudEvent = fromMessages || !source ? new Unknown(BLANKED) : undefined;
  if (matches.length === 0) {
    const pending = new Unknown("no event has matched yet");
    const collects = !source || fromMessages || booleanAt(source.body, "spec", "collectResources") === true;
    const entries = single
      ? {
          Resource: collects ? pending : NIL_MAP,
          MatchingResource: reference(() => pending),
          CloudEvent: cloudEvent ?? pending,
        }
      : { Resources: collects ? pending : [], MatchingResources: pending, CloudEvents: cloudEvent ?? pending };
    return [event("", entries, true)];
  }
  const objects = collected(report);
  // A report lags behind its EventSource: once that collects, the objects will come.
  const awaited =
    objects.length === 0 && booleanAt(source?.body, "spec", "collectResources")
      ? new Unknown("the report does not hold the objects yet")
      : undefined;
  const references = matches.map((match) => reference((field) => stringAt(match, field) ?? ""));
  if (!single)
    return [
      event("", {
        Resources: awaited ?? objects.map(withSecretsHidden),
        MatchingResources: references,
        CloudEvents: cloudEvent ?? [],
      }),
    ];
  const identity = (kind: unknown, named: JsonObject | undefined): string =>
    `${kind} ${qualifiedName({ namespace: stringAt(named, "namespace"), name: stringAt(named, "name") ?? "" })}`;
  const byIdentity = new Map(
    objects.map((object) => [identity(object.kind, isObject(object.metadata) ? object.metadata : {}), object]),
  );
  return matches.map((match, index) => {
    const label = identity(match.kind, match);
    const object = byIdentity.get(label) ?? objects[index];
    return event(label, {
      Resource: object ? withSecretsHidden(object) : (awaited ?? NIL_MAP),
      MatchingResource: references[index],
      CloudEvent: cloudEvent ?? NIL_MAP,
    });
  });
}

export function readsCloudEvents(source: Resource | undefined): string | undefined {
  return at(source?.body, "spec", "messagingMatchCriteria") === undefined ? undefined : BLANKED;
}

/** A matched Secret sits in the report with its data, base64 inside base64. */
export function secretsInReport(report: Resource): SecretField[] {
  const encoded = collected(report).flatMap((object) =>
    object.kind === "Secret" ? Object.values(stringMapAt(object, "data")) : [],
  );
  return [
    { field: ["spec", "resources"], values: encoded.map((value) => decodeBase64(value) ?? value) },
    ...(stringsAt(report.body, "spec", "cloudEvents").length > 0
      ? [{ field: ["spec", "cloudEvents"], values: [] }]
      : []),
  ];
}
