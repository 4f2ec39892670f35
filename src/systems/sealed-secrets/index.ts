import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, itemsAt, stringAt, stringLeaves } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import type { SecretField } from "../../model/object-source.ts";
import { annotationValue, conditionOf, labelOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { type ProposalDetails, proposeSetting } from "../kit/fixes/proposals.ts";
import { SEALED_SECRET } from "../kit/kinds/producers.ts";
import { checkWritten } from "../kit/secrets/written-secret.ts";
import { type FailingStatus, reportStatus } from "../kit/status/report-status.ts";
import type { Provision, System } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { checkCiphertexts, checkScope, PREFIX } from "./ciphertext.ts";
import { checkTemplates, TEMPLATE_DATA, unsealedContents } from "./template.ts";

export const sealedSecrets: System = {
  name: "Sealed Secrets",
  versions: "v1alpha1, up to chart 2.18",
  kinds: [SEALED_SECRET],
  producers: [SEALED_SECRET],

  provides(sealed): Provision[] {
    const secret = { kind: SECRET, namespace: sealed.namespace, name: sealed.name, field: ["metadata", "name"] };
    return [
      {
        ...secret,
        exclusive: true,
        contents: (reader) =>
          patches(sealed, reader) || secretInTheWay(sealed, reader) ? undefined : unsealedContents(sealed),
      },
      {
        ...secret,
        mode: "merge",
        contents: (reader) => (patches(sealed, reader) ? unsealedContents(sealed) : undefined),
      },
    ];
  },

  // It is no field of a SealedSecret, and whoever writes it there writes plain values.
  secrets(sealed): SecretField[] {
    const field = ["spec", "template", "stringData"];
    const values = [...stringLeaves(at(sealed.body, ...field))].map(({ text }) => text);
    return values.length > 0 ? [{ field, values }] : [];
  },

  describe(sealed, world): void {
    const synced = conditionOf(sealed, "Synced");
    const failure =
      synced?.status === "False" ? { ...synced, reason: synced.reason || "Synced=False" } : failedEvent(sealed, world);
    checkTemplates(sealed, world);
    // That the controller opened it overrules all that can be guessed from outside.
    if (synced?.status === "True") return;
    checkCiphertexts(sealed, world);
    checkScope(sealed, failure?.message, world);

    const fieldOfKey = (key: string): FieldPath =>
      at(sealed.body, ...TEMPLATE_DATA, key) === undefined ? ["spec", "encryptedData", key] : [...TEMPLATE_DATA, key];
    const contents = unsealedContents(sealed);

    checkWritten(sealed, world, patches(sealed, world) ? { ...contents, type: undefined } : contents, {
      typeField: ["spec", "template", "type"],
      fieldOfKey,
    });
    checkOwner(sealed, world);
    if (failure) reportStatus(world, sealed, failure);
  },
};

/** A Secret that is annotated `patch` keeps its own keys beside the sealed ones. */
function patches(sealed: Resource, reader: Reader): boolean {
  const secret = found(reader.get(targetOf(SECRET, sealed.namespace, sealed.name)));
  return secret !== undefined && annotationValue(secret, `${PREFIX}patch`) === "true";
}

/** A controller that does not update statuses tells of a failure only in an Event, which outlives the repair. */
function failedEvent(sealed: Resource, reader: Reader): FailingStatus | undefined {
  if (reader.get(targetOf(SECRET, sealed.namespace, sealed.name)).state !== "absent") return undefined;
  const event = reader
    .events(sealed)
    .findLast(({ body }) => body.reason === "ErrUnsealFailed" || body.reason === "ErrUpdateFailed");
  return event && { reason: String(event.body.reason), message: stringAt(event.body, "message") ?? "" };
}

/** A Secret of the same name that the controller will leave alone. In a repository, that is the plain source. */
function secretInTheWay(sealed: Resource, reader: Reader): Resource | undefined {
  const secret = found(reader.get(targetOf(SECRET, sealed.namespace, sealed.name)));
  if (!secret || conditionOf(sealed, "Synced")?.status === "True") return undefined;
  if (!reader.coverage.isFinal(secret)) return undefined;
  const owned = itemsAt(secret.body, "metadata", "ownerReferences").some(({ item }) => item.kind === sealed.kind);
  return owned || ["managed", "patch"].some((name) => annotationValue(secret, PREFIX + name) === "true")
    ? undefined
    : secret;
}

function checkOwner(sealed: Resource, world: World): void {
  const secret = secretInTheWay(sealed, world);
  if (!secret) return;
  const owner = ownerOf(secret);
  const annotate = (title: string, name: string, details?: ProposalDetails): Proposal =>
    proposeSetting(title, secret, ["metadata", "annotations", PREFIX + name], "true", details);
  world.report({
    code: "ownership-conflict",
    field: ["metadata", "name"],
    subject: labelOf(secret),
    title: `Secret ${secret.name} is not its own`,
    message: `${labelOf(secret)} exists already${owner ? `, owned by ${owner.kind} ${owner.name}` : ""}, and the controller leaves alone a Secret that it does not manage`,
    chain: [
      objectLink(secret, { status: "broken", detail: "is not managed by the SealedSecret" }),
      objectLink(sealed, { status: "effect", detail: "writes nothing" }),
    ],
    fixes: owner
      ? [{ title: `Rename one of the two, or remove ${owner.kind} ${owner.name}` }]
      : [
          annotate("Let the SealedSecret take the Secret over", "managed", {
            caveat: "The Secret's present keys are replaced.",
          }),
          annotate("Let the SealedSecret add its keys to the Secret", "patch"),
        ],
  });
}
