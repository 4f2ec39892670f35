import { diagnoseSnapshot } from "../diagnosis/doctor.ts";
import { isList, isObject, type Json } from "../model/json.ts";
import { present } from "../model/lookup.ts";
import { toResource } from "../model/resource.ts";
import { Snapshot } from "../model/snapshot.ts";
import { jsonReport } from "../reports/json.ts";
import type { Report } from "../reports/schema.ts";

export interface DiagnoseRequest {
  /** Kubernetes objects as plain data. Lists are unwrapped. They are not changed. */
  objects: readonly unknown[];
  /** Container logs, keyed by `namespace/pod/container`. */
  logs?: Readonly<Record<string, string>>;
  /** The objects are everything: one that is not among them is absent. */
  complete?: boolean;
}

/** The report that `kt doctor -o json` prints, with secret values hidden. */
export async function diagnose({ objects, logs = {}, complete = false }: DiagnoseRequest): Promise<Report> {
  if (!Array.isArray(objects)) throw new TypeError("diagnose: `objects` must be an array of Kubernetes objects");
  const snapshot = new Snapshot(complete ? "complete" : "partial");
  for (const [index, object] of objects.entries()) {
    const bodies = unwrap(asJson(object));
    const resources = bodies.flatMap((body) => toResource(body, { type: "cluster" }) ?? []);
    for (const resource of resources) snapshot.put(resource);
    if (resources.length === bodies.length) continue;
    const name = `objects[${index}]`;
    const message = `${name} was passed over: it is not plain data with an apiVersion, a kind and a name`;
    snapshot.notices.set(name, {
      code: "unverified",
      severity: "info",
      resource: { apiVersion: "", kind: "Input", name },
      subject: "no object",
      message,
    });
  }
  for (const [key, text] of Object.entries(logs)) {
    const [, namespace, pod, container] =
      /^(?:logs\/(?=.*\/.*\/))?([^/]+)\/([^/]+)\/([^/]+?)(?:\.log)?$/.exec(key) ?? [];
    if (!namespace || !pod || !container || typeof text !== "string") {
      throw new TypeError("diagnose: `logs` must map namespace/pod/container to a string");
    }
    for (const previous of [true, false])
      snapshot.answer({ type: "log", namespace, pod, container, previous }, present(text));
  }
  return jsonReport(diagnoseSnapshot(snapshot, { now: Date.now() }));
}

/** Dates and class instances, as a typed client returns them, become what the API would have sent. */
function asJson(value: unknown): Json | undefined {
  try {
    return JSON.parse(JSON.stringify(value)) as Json;
  } catch {
    return undefined;
  }
}

function unwrap(body: Json | undefined): readonly (Json | undefined)[] {
  if (!isObject(body) || typeof body.kind !== "string" || !body.kind.endsWith("List") || !isList(body.items))
    return [body];
  const lent = body.kind === "List" ? {} : { apiVersion: body.apiVersion, kind: body.kind.slice(0, -"List".length) };
  return body.items.map((item) => (isObject(item) ? { ...lent, ...item } : item));
}
