import { RANDOM } from "../../../languages/gotemplate/set/samples.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";
import { itemsAt, type Json, type JsonObject, objectAt, stringLeaves } from "../../../model/json.ts";
import { isKind, isWorkload, SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import { listed } from "../../../model/wording.ts";
import { appendItem } from "../../kit/fixes/proposals.ts";
import type { ChartRelease } from "../../kit/helm/chart-release.ts";
import { chartSourceOf } from "../../kit/helm/chart-source.ts";
import { type FieldOrigin, originOf } from "../../kit/helm/field-origin.ts";
import { lineLabelOf, lineLink, templateLineOf } from "../../kit/helm/provenance.ts";
import type { World } from "../../world.ts";
import { type Application, fieldOf } from "./application-source.ts";

/** A webhook's certificate is made anew together with the bundle that trusts it. */
const CERTIFICATE = /\.(?:crt|pem)$|^(?:tls|ca)\.key$/;
const RESPECT = "RespectIgnoreDifferences=true";

/** Helm keeps a random password by reading it back with `lookup`, which finds nothing under Argo CD. */
export function reportRegenerated(application: Application, release: ChartRelease, world: World): void {
  const { body } = application;
  const names = (entry: JsonObject, { name }: Resource): boolean =>
    (entry.kind === SECRET.kind || entry.kind === "*") && (entry.name ?? name) === name;
  for (const secret of release.objects.filter((object) => isKind(object, SECRET))) {
    if (itemsAt(body, "spec", "ignoreDifferences").some(({ item }) => names(item, secret))) continue;
    const random = randomKeysOf(secret);
    const written = random[0] && templateLineOf(random[0].origin);
    if (!written) continue;
    const keys = random.map(({ key }) => key);
    const differs = itemsAt(body, "status", "resources").some(
      ({ item }) => names(item, secret) && item.status === "OutOfSync",
    );
    const asks = release.rendering.lookups.length > 0;
    world.report({
      code: "template-output",
      severity: differs ? "error" : "warning",
      blocks: false,
      written,
      subject: `random ${secret.name}`,
      title: "each sync makes a new password",
      message: `${lineLabelOf(written)} draws ${listed(keys, 3)} of ${labelOf(secret)} at random${asks ? ", and lookup finds nothing under Argo CD" : ""}. So each sync that renders the chart anew replaces what running programs and stored data rely on`,
      chain: [
        lineLink(written, { status: "broken", detail: "a new random value at each render" }),
        objectLink(secret, { status: "effect", detail: listed(keys, 3) }),
      ],
      explains: differs ? readersOf(secret, release, world).map((on) => ({ on })) : [],
      fixes: [
        { title: "Keep the password in a Secret of your own, and give the chart that", status: "needs-value" },
        {
          title: `Have Argo CD leave ${listed(keys, 3)} as it is`,
          edits: ignoreDifferences(application, secret, keys),
          caveat: "This keeps the value that the Secret has now, and does not bring back an earlier one",
        },
      ],
    });
  }
}

function ignoreDifferences(application: Application, { kind, name }: Resource, keys: readonly string[]): Edit[] {
  const add = (place: FieldPath, value: Json): Edit =>
    appendItem(application.writtenIn, fieldOf(application, place), value);
  const entry = add(["spec", "ignoreDifferences"], { kind, name, jsonPointers: keys.map((key) => `/data/${key}`) });
  const isRespected = JSON.stringify(objectAt(application.body, "spec", "syncPolicy") ?? {}).includes(RESPECT);
  return isRespected ? [entry] : [entry, add(["spec", "syncPolicy", "syncOptions"], RESPECT)];
}

function randomKeysOf(secret: Resource): { key: string; origin: FieldOrigin }[] {
  const source = chartSourceOf(secret);
  if (!source?.rendered.document.text.pieces.some(({ sources }) => sources.includes(RANDOM))) return [];
  return ["data", "stringData"].flatMap((field) =>
    Object.keys(objectAt(secret.body, field) ?? {}).flatMap((key) => {
      const origin = CERTIFICATE.test(key) ? undefined : originOf(source, [field, key]);
      return origin?.pieces.some(({ sources }) => sources.includes(RANDOM)) ? [{ key, origin }] : [];
    }),
  );
}

/** The live workloads of the release that name the Secret. */
function readersOf({ name }: Resource, release: ChartRelease, world: World): Resource[] {
  const namesIt = ({ body }: Resource): boolean =>
    [...stringLeaves(body.spec)].some(({ text, path }) => text === name && /secret/i.test(path.slice(-2).join()));
  return release.objects.flatMap((object) => (isWorkload(object) && namesIt(object) && found(world.get(object))) || []);
}
