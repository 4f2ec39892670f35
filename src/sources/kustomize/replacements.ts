import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, type Json, listAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import type { SourceDocument } from "../../model/origin.ts";
import { type CopiedText, fieldsSelected, type Replacement } from "../../systems/kit/kustomize/replaced-fields.ts";
import { firstManifestOf } from "../files/documents.ts";
import { type Member, maySelect } from "./members.ts";

/** An entry of `replacements`, in a kustomization or in a file that it names. */
export interface WrittenReplacement {
  readonly document: SourceDocument;
  readonly body: Json;
  readonly field: FieldPath;
}

/** The replacements that may write into a member, innermost first. */
export function replacementsFor(member: Member, members: readonly Member[]): Replacement[] {
  return member.layers
    .flatMap(({ replacements }) => replacements)
    .flatMap((written) => {
      const { document, body, field } = written;
      const targets = itemsAt(body, ...field, "targets").filter(
        ({ item }) =>
          maySelect(item.select, member) &&
          !listAt(item, "reject").some((one) => (at(one, "name") ?? at(one, "kind")) && maySelect(one, member)),
      );
      const copied = targets.length > 0 ? copiedText(written, members) : undefined;
      return targets.flatMap(({ item, path }) =>
        listAt(item, "fieldPaths").map((fieldPath, index) => ({
          fieldPath: String(fieldPath),
          entry: { document, field: [...path, "fieldPaths", index] },
          copied,
        })),
      );
    });
}

/** An object's name is no text to edit, since that would rename the object. A Secret's text is never pointed at. */
function copiedText({ document, body, field }: WrittenReplacement, members: readonly Member[]): CopiedText | undefined {
  const given = stringAt(body, ...field, "sourceValue");
  if (given !== undefined) return { document, body, field: [...field, "sourceValue"], start: 0, text: given };
  const selector = at(body, ...field, "source");
  const fieldPath = stringAt(selector, "fieldPath") ?? "metadata.name";
  const source = members.find((member) => maySelect(selector, member));
  if (!source || isKind(source, SECRET) || /^metadata\.name(?:space)?$/.test(fieldPath)) return undefined;
  const { manifest, file, names } = source;
  if (manifest) {
    const [path = []] = fieldsSelected(fieldPath, manifest.value);
    const text = stringAt(manifest.value, ...path);
    return text ? { document: manifest.document, body: manifest.value, field: path, start: 0, text } : undefined;
  }
  const kustomization = firstManifestOf(file);
  const generator = itemsAt(kustomization?.value, "configMapGenerator").find(
    ({ item }) => item.name === names[0]?.name,
  );
  const prefix = `${fieldsSelected(fieldPath, {})[0]?.[1]}=`;
  const literals = listAt(generator?.item, "literals").map(String);
  const index = literals.findIndex((literal) => literal.startsWith(prefix));
  const text = literals[index]?.slice(prefix.length);
  if (!kustomization || !generator || !text) return undefined;
  const literal = [...generator.path, "literals", index];
  return { document: kustomization.document, body: kustomization.value, field: literal, start: prefix.length, text };
}
