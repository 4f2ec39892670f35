import type { Proposal } from "../../../model/fix.ts";
import { itemsAt, listAt, stringAt, stringLeaves } from "../../../model/json.ts";
import { isKind, isWorkload, SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { labelOf, type Resource, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { appendItem, proposeSetting } from "../../kit/fixes/proposals.ts";
import { podSpecField } from "../../kit/pods/workload.ts";
import { providerClassOf, SECRET_PROVIDER_CLASS } from "../../kit/references/csi-volume.ts";
import type { Miss, MissExplanation } from "../../system.ts";
import type { Reader, World } from "../../world.ts";
import type { Project } from "./rules.ts";

const SECRET_OBJECTS = ["spec", "secretObjects"];
/** How the providers name a mounted file, in YAML or JSON inside `parameters`. */
const FILE_NAME = /\b(?:objectName|objectAlias|fileName|path)"?: *["']?([\w.-]+)["',\s]/g;

export const SECRETS_STORE_CSI: Project = {
  name: "Secrets Store CSI driver",
  version: "1.6",
  summary: "Writes each `secretObjects[].secretName` that has a type and data, once a pod mounts the class.",
  rows: [
    {
      kind: SECRET_PROVIDER_CLASS,
      writes: [
        {
          each: "spec.secretObjects[]",
          nameAt: "secretName",
          keysAt: ["data[].key"],
          typeAt: "type",
          annotationsAt: "annotations",
          mounted: true,
          otherwise: "It writes the Secret only once a pod mounts it as a CSI volume, and none does",
        },
      ],
      opaque: ["spec.parameters"],
      check: checkSecretTypes,
      onMiss: explainUnsynced,
    },
  ],
};

function checkSecretTypes(resource: Resource, world: World): void {
  for (const { item, path } of itemsAt(resource.body, ...SECRET_OBJECTS)) {
    const name = stringAt(item, "secretName");
    if (!name || item.type) continue;
    const field = [...path, "type"];
    world.report({
      code: "field-invalid",
      field,
      subject: name,
      title: `Secret ${name} has no type`,
      message: `The driver does not write the Secret ${name}: its entry in secretObjects needs a type, which has no default`,
      fixes: [proposeSetting("Set the type to Opaque", resource, field, "Opaque")],
    });
  }
}

/** A workload expects a Secret from a class that only mounts files. */
function explainUnsynced({ asker, need, holder, certain, similar }: Miss, reader: Reader): MissExplanation | undefined {
  const { target, key } = need;
  if (holder || similar || !certain || !isKind(target, SECRET) || !isWorkload(asker)) return undefined;
  const classes = itemsAt(asker.body, ...podSpecField(asker), "volumes").flatMap(({ path }) => {
    const name = providerClassOf(asker.body, path)?.name;
    return (name && found(reader.get(targetOf(SECRET_PROVIDER_CLASS, asker.namespace, name)))) || [];
  });
  for (const resource of classes) {
    const synced = listAt(resource.body, ...SECRET_OBJECTS);
    if (synced.some((entry) => stringAt(entry, "secretName") === target.name)) return undefined;
    const files = [...stringLeaves(resource.body.spec)].flatMap(({ text }) =>
      [...text.matchAll(FILE_NAME)].map(([, name = ""]) => name),
    );
    const objectName = [key ?? "", target.name]
      .map((name) => (files.includes(name) ? name : didYouMean(name, files)))
      .find(Boolean);
    if (synced.length > 0 && !objectName) continue;
    const title = `Add ${target.name} to spec.secretObjects`;
    const value = { secretName: target.name, type: "Opaque", data: [{ objectName, key: key ?? objectName }] };
    const caveat = "The driver must run with syncSecret.enabled";
    const fix: Proposal = objectName
      ? { title, edits: [appendItem(resource, SECRET_OBJECTS, value)], caveat }
      : { title };
    return {
      explanation: `The pod mounts ${labelOf(resource)}, which gives files, and writes only the Secrets that its spec.secretObjects lists`,
      fixes: [fix],
    };
  }
  return undefined;
}
