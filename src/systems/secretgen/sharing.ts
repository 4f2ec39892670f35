import { type Contents, contentsOf } from "../../model/contents.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { itemsAt, listAt, parseJson, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { annotationsOf, annotationValue, labelOf, labelsOf, type Resource, targetOf } from "../../model/resource.ts";
import { listed } from "../../model/wording.ts";
import { appendItem, proposeSetting } from "../kit/fixes/proposals.ts";
import { SECRET_EXPORT, SECRET_IMPORT } from "../kit/kinds/secretgen.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { Miss, MissExplanation, Provision } from "../system.ts";
import type { Holder, Reader, World } from "../world.ts";
import { admission, EXCLUDED, namespacesOf, SELECTOR_FIELD } from "./export-namespaces.ts";
import { explainGeneratedKey } from "./generators.ts";
import { failureOf, hasSucceeded } from "./status.ts";

const FROM_FIELD = ["spec", "fromNamespace"];
const NAME_FIELD = ["metadata", "name"];
const PLACEHOLDER = "secretgen.carvel.dev/image-pull-secret";
const PULL_SECRET_TYPE = "kubernetes.io/dockerconfigjson";
const ONE_NAME = "A Secret, its SecretExport and each SecretImport must all have one name";

export function provideImported(imported: Resource): Provision {
  const from = stringAt(imported.body, ...FROM_FIELD);
  const sourceIn = (reader: Reader): Holder | undefined =>
    from ? found(reader.holder(targetOf(SECRET, from, imported.name))) : undefined;
  return {
    kind: SECRET,
    namespace: imported.namespace,
    name: imported.name,
    field: NAME_FIELD,
    contents(reader): Contents | undefined {
      const source = sourceIn(reader);
      const metadata = { labels: labelsOf(imported), annotations: annotationsOf(imported) };
      if (!source) return { keys: new Map(), open: "the exported Secret is not in view", ...metadata };
      return { keys: source.keys, open: source.open, type: source.type, ...metadata };
    },
    explainKey: (key, reader) =>
      sourceIn(reader)
        ?.producers.map((producer) => explainGeneratedKey(producer, key, reader))
        .find(Boolean),
  };
}

export function checkImport(imported: Resource, world: World): void {
  const from = stringAt(imported.body, ...FROM_FIELD);
  if (!from) {
    const offers = world.named(SECRET_EXPORT, imported.name).flatMap(({ namespace }) => namespace ?? []);
    world.report({
      code: "field-invalid",
      field: FROM_FIELD,
      subject: "fromNamespace",
      title: "spec.fromNamespace is absent",
      message: `${labelOf(imported)} does not say which namespace to import from`,
      fixes: offers.map((value) => proposeSetting(`Import from ${value}`, imported, FROM_FIELD, value)),
    });
    return;
  }
  const { object: exported } = world.need({
    target: targetOf(SECRET_EXPORT, from, imported.name),
    at: { field: FROM_FIELD, spell: (name, namespace) => (name === imported.name ? namespace : undefined) },
    ready: true,
    note: ONE_NAME,
    fixes: () =>
      world.holder(targetOf(SECRET, from, imported.name)).state === "present" ? [newExport(imported, from)] : [],
  });
  if (exported && !admitsNobody(exported) && !hasSucceededOn(imported, exported))
    checkAdmitted(imported, exported, world);
}

/** A Namespace in a dump may lack the label that a selector matched in the cluster. */
function hasSucceededOn(imported: Resource, exported: Resource): boolean {
  return hasSucceeded(imported) && listAt(exported.body, ...SELECTOR_FIELD).length > 0;
}

function newExport({ name, namespace, apiVersion }: Resource, from: string): Proposal {
  return {
    title: `Export Secret ${from}/${name} to ${namespace}`,
    creates: [
      { apiVersion, kind: SECRET_EXPORT.kind, metadata: { name, namespace: from }, spec: { toNamespace: namespace } },
    ],
    caveat: `Whoever can read Secrets in ${namespace} can then read this one.`,
  };
}

function checkAdmitted(imported: Resource, exported: Resource, world: World): void {
  const { namespace } = imported;
  const verdict = admission(exported, namespace, world);
  if (verdict === "admitted") return;
  if (verdict === "unknown" || namespace === undefined) {
    world.unverified("whether the export admits its namespace cannot be told", { field: FROM_FIELD });
    return;
  }
  const names = namespacesOf(exported);
  const globbed = names.some((name) => name !== "*" && name.includes("*")) ? ' (only a lone "*" is a wildcard)' : "";
  const selected = listAt(exported.body, ...SELECTOR_FIELD).length > 0 ? ["those that its selector matches"] : [];
  const why =
    verdict === "excluded"
      ? `its "*" skips namespaces annotated ${EXCLUDED}`
      : `it admits only ${listed([...names, ...selected])}${globbed}`;
  const list = ["spec", "toNamespaces"];
  world.report({
    code: "access-denied",
    field: FROM_FIELD,
    subject: "export",
    title: `the export leaves out ${namespace}`,
    message: `${labelOf(exported)} does not admit the namespace ${namespace}: ${why}. The controller deletes any Secret ${imported.name} there`,
    // A selector whose list is misspelt admits nobody.
    causes: itemsAt(exported.body, ...SELECTOR_FIELD).some(({ item }) => item.operator === "In" && !item.values)
      ? [{ on: exported, codes: ["field-invalid"] }]
      : undefined,
    chain: [
      objectLink(exported, { status: "broken", detail: `does not admit ${namespace}`, field: list }),
      objectLink(imported, { status: "effect", detail: "matches no export" }),
    ],
    fixes: [
      {
        title: `Add ${namespace} to the export's toNamespaces`,
        edits: [appendItem(exported, list, namespace)],
        caveat: `Whoever can read Secrets in ${namespace} can then read this one.`,
      },
    ],
  });
}

function admitsNobody(exported: Resource): boolean {
  return namespacesOf(exported).length === 0 && listAt(exported.body, ...SELECTOR_FIELD).length === 0;
}

export function checkExport(exported: Resource, world: World): void {
  world.need({
    target: targetOf(SECRET, exported.namespace, exported.name),
    at: { field: NAME_FIELD, spell: () => undefined },
    note: ONE_NAME,
    provenMissing: failureOf(exported) === "Missing exported secret" ? "object" : undefined,
  });
  if (!admitsNobody(exported)) return;
  world.report({
    code: "field-invalid",
    field: ["spec", "toNamespaces"],
    subject: "toNamespaces",
    title: "it exports to no namespace",
    message: `${labelOf(exported)} needs spec.toNamespace, spec.toNamespaces or spec.dangerousToNamespacesSelector`,
    fixes: [{ title: "List the namespaces in spec.toNamespaces", status: "needs-value" }],
  });
}

function loginExports(outer: Reader): Resource[] {
  return outer.memo("secretgen: exported logins", (reader) => {
    const exportsLogin = ({ namespace, name }: Resource): boolean =>
      found(reader.holder(targetOf(SECRET, namespace, name)))?.type === PULL_SECRET_TYPE;
    return reader.select(SECRET_EXPORT).items.filter(exportsLogin);
  });
}

/** A Secret that asks to be filled with the registry logins exported to its namespace. */
export function checkPlaceholder(secret: Resource, world: World): void {
  if (annotationValue(secret, PLACEHOLDER) === undefined) return;
  const { type } = contentsOf(secret);
  if (type !== PULL_SECRET_TYPE) {
    world.report({
      code: "field-invalid",
      field: ["type"],
      subject: "placeholder",
      title: "a placeholder of the wrong type",
      message: `${labelOf(secret)} is annotated ${PLACEHOLDER}, but is filled only if its type is ${PULL_SECRET_TYPE}, not ${type}`,
      fixes: [{ title: `Create it again with type ${PULL_SECRET_TYPE} and .dockerconfigjson: e30K`, status: "advice" }],
    });
  }
  // No match is a success too, so the exports only appear in the graph.
  const offers = loginExports(world).filter((exported) => admission(exported, secret.namespace, world) === "admitted");
  world.draw(() => offers.map((exported) => [objectLink(exported), objectLink(secret)]));
  const status = parseJson(annotationValue(secret, "secretgen.carvel.dev/status") ?? "");
  const failure = itemsAt(status, "conditions").find(({ item }) => item.type === "ReconcileFailed");
  if (failure)
    reportStatus(world, secret, { reason: "ReconcileFailed", message: stringAt(failure.item, "message") ?? "" });
}

/** A Secret that is offered to the namespace, where nobody took up the offer. */
export function explainUnimported({ need, holder, certain }: Miss, reader: Reader): MissExplanation | undefined {
  const { name, namespace } = need.target;
  if (holder || !certain || !isKind(need.target, SECRET)) return undefined;
  const exported = reader
    .named(SECRET_EXPORT, name)
    .find((offer) => offer.namespace !== namespace && admission(offer, namespace, reader) === "admitted");
  if (!exported) return undefined;
  const { apiVersion, namespace: fromNamespace } = exported;
  return {
    explanation: `${labelOf(exported)} offers it to this namespace, but an export alone creates nothing: a SecretImport must take it`,
    fixes: [
      {
        title: `Import ${name} from ${fromNamespace}`,
        creates: [{ apiVersion, kind: SECRET_IMPORT.kind, metadata: { name, namespace }, spec: { fromNamespace } }],
      },
    ],
  };
}
