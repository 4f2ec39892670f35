import { gunzipSync } from "node:zlib";
import type { ChartFiles } from "../../../languages/helm/chart.ts";
import { templateValues } from "../../../languages/helm/value-sources.ts";
import { mergeLayers } from "../../../languages/helm/value-tree.ts";
import { yamlValueOf } from "../../../languages/yaml/parse.ts";
import { getOrAdd } from "../../../model/collections.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import {
  at,
  isObject,
  itemsAt,
  type JsonObject,
  objectAt,
  parseJson,
  stringAt,
  stringLeaves,
} from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import type { SourceFile } from "../../../model/origin.ts";
import { labelValue, type Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";

/** For one revision. Its Secret holds at most 1 MiB, packed. */
export const RELEASE_LIMITS = { bytes: 32 * 1024 * 1024, files: 20_000 } as const;

/** What the labels of a release's Secret say. */
export interface ReleaseRevision {
  readonly secret: Resource;
  readonly name: string;
  readonly number: number;
  readonly status: string;
}

export function revisionOf(secret: Resource): ReleaseRevision | undefined {
  if (!isKind(secret, SECRET) || !secret.name.startsWith("sh.helm.release.v1.")) return undefined;
  const [name, version, status] = ["name", "version", "status"].map((label) => labelValue(secret, label));
  return name && status ? { secret, name, number: Number(version), status } : undefined;
}

/** Newest first. A cluster leaves out those that are superseded. */
export function releaseRevisionsOf(name: string, namespace: string | undefined, reader: Reader): ReleaseRevision[] {
  const { items } = reader.select(SECRET, { namespace, selector: { matchLabels: { owner: "helm", name } } });
  return items.flatMap((secret) => revisionOf(secret) ?? []).sort((a, b) => b.number - a.number);
}

/** One revision's payload: the top chart, the user's values as one map, and what they gave. */
export class StoredRelease {
  private files: ChartFiles | undefined;

  constructor(private readonly payload: JsonObject) {}

  /** Foreign text: why it failed. */
  get description(): string {
    return stringAt(this.payload, "info", "description") ?? "";
  }

  get namespace(): string {
    return stringAt(this.payload, "namespace") || "default";
  }

  get values(): JsonObject {
    return objectAt(this.payload, "config") ?? {};
  }

  get defaults(): JsonObject {
    return objectAt(this.payload, "chart", "values") ?? {};
  }

  get metadata(): JsonObject {
    return objectAt(this.payload, "chart", "metadata") ?? {};
  }

  get helm(): 3 | 4 {
    return this.payload.apply_method === undefined ? 3 : 4;
  }

  /** Without its defaults, whose lines are lost, and without its subcharts, which Helm does not store. */
  get chart(): ChartFiles {
    const path = String(this.metadata.name);
    const fileOf = (name: string, text: string): [string, SourceFile] => [
      name,
      { path: `${path}/${name}`, text, patchable: false },
    ];
    const stored = (): [string, SourceFile][] =>
      ["templates", "files"]
        .flatMap((list) => itemsAt(this.payload, "chart", list))
        .map(({ item }) => fileOf(String(item.name), Buffer.from(stringAt(item, "data") ?? "", "base64").toString()));
    this.files ??= {
      path,
      files: new Map([fileOf("Chart.yaml", JSON.stringify(this.metadata)), ...stored()]),
      incomplete: "a release does not keep its subcharts",
    };
    return this.files;
  }

  /** The objects of one kind that it installed, each with the name of its template. */
  objectsOf(kind: string): { readonly template: string | undefined; readonly body: JsonObject }[] {
    const hooks = itemsAt(this.payload, "hooks").map(({ item }) => `# Source: ${item.path}\n${item.manifest}`);
    return [...(stringAt(this.payload, "manifest") ?? "").split(/^---.*$/m), ...hooks].flatMap((text) => {
      const body = text.includes(kind) ? yamlValueOf(text) : undefined;
      return isObject(body) && body.kind === kind ? [{ template: /^# Source: (.+)/m.exec(text)?.[1], body }] : [];
    });
  }

  /** The data of its Secrets, and the user's values that stand under a credential's name. */
  secretValues(): string[] {
    const { secrets } = templateValues(mergeLayers([{ label: "", values: this.values }]), {});
    const data = this.objectsOf(SECRET.kind).flatMap(({ body }) => [
      ...[...stringLeaves(body.data)].map(({ text }) => decodeBase64(text) ?? text),
      ...[...stringLeaves(body.stringData)].map(({ text }) => text),
    ]);
    return [...secrets.map(({ leaf }) => String(leaf.value)), ...data];
  }
}

const unpacked: WeakMap<JsonObject, StoredRelease | string> = new WeakMap();

/** Fetches and unpacks the payload. A string says why it is not at hand. */
export function payloadOf({ secret }: ReleaseRevision, reader: Reader): StoredRelease | string {
  const whole = reader.whole(secret);
  if (whole.state !== "present") return whole.state === "unknown" ? whole.reason : "it is gone";
  const { body } = whole.value;
  return getOrAdd(unpacked, body, () => unpack(stringAt(body, "data", "release") ?? ""));
}

/** The payload, if a diagnosis has read it. Nothing of any other can reach an output. */
export function unpackedPayloadOf({ body }: Resource): StoredRelease | undefined {
  const release = unpacked.get(body);
  return typeof release === "string" ? undefined : release;
}

/** A payload is JSON, packed with gzip and then encoded in base64 twice. */
function unpack(text: string): StoredRelease | string {
  const packed = Buffer.from(Buffer.from(text, "base64").toString("latin1"), "base64");
  try {
    const payload = parseJson(gunzipSync(packed, { maxOutputLength: RELEASE_LIMITS.bytes }).toString());
    if (!isObject(payload)) return "its payload cannot be read";
    const files = ["templates", "files"].flatMap((list) => at(payload, "chart", list) ?? []).length;
    return files > RELEASE_LIMITS.files
      ? `its payload is over the limit of ${RELEASE_LIMITS.files} files`
      : new StoredRelease(payload);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE"
      ? `its payload is over the limit of ${RELEASE_LIMITS.bytes / 1024 / 1024} MiB, unpacked`
      : "its payload cannot be read";
  }
}
