import type { RenderedObject } from "../../../languages/helm/output.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at, stringAt } from "../../../model/json.ts";
import { writtenIn } from "../../../model/object-source.ts";
import type { Fault } from "../../world.ts";
import type { ChartRelease } from "./chart-release.ts";
import { originIn } from "./field-origin.ts";
import { lineBreakCandidates } from "./invalid-yaml.ts";
import { lineLabelOf, linksOf, whereToLook } from "./provenance.ts";
import { proposeEdit } from "./value-edit.ts";

const NEEDED: readonly FieldPath[] = [["apiVersion"], ["kind"], ["metadata", "name"]];

/** `helm template` prints such a document, and `helm install` refuses it. */
export function namelessObjects(release: ChartRelease): Fault[] {
  return release.rendering.objects.flatMap((object) => {
    const isGenerated = (field: FieldPath): boolean =>
      field.length > 1 && stringAt(object.body, "metadata", "generateName") !== undefined;
    const lacking = NEEDED.find((field) => !stringAt(object.body, ...field) && !isGenerated(field));
    if (!lacking || Object.keys(object.body).length === 0) return [];
    // With no values given, a name that is left empty is one that the chart's user would give.
    const isLeftToUser =
      release.request.layers.length === 0 && [null, ""].some((empty) => at(object.body, ...lacking) === empty);
    return isLeftToUser ? [] : [faultOf(release, object, lacking)];
  });
}

function faultOf({ traced }: ChartRelease, rendered: RenderedObject, field: FieldPath): Fault {
  const { file, name, index } = rendered.document;
  const origin = originIn(traced, rendered, field);
  const key = field.join(".");
  const text = origin?.object.document.text;
  const swallowed = text?.text.search(new RegExp(`(?<=\\S)${field.at(-1)}:`)) ?? -1;
  const pieces = swallowed < 0 ? [] : (text?.slice({ start: swallowed, end: swallowed + 1 }) ?? []);
  const [join] = pieces.flatMap((piece) => lineBreakCandidates(traced, piece));
  const written = join?.written ?? (origin && whereToLook(origin)) ?? writtenIn(file, { start: 0, end: 0 });
  const problem = at(rendered.body, ...field) ? `whose ${key} is no string` : `with no ${key}`;
  return {
    code: "template-output",
    written,
    subject: `${name} ${index} ${key}`,
    title: `an object has no ${key}`,
    message: `${join ? `${lineLabelOf(written)} ${join.fault}, so the template` : file.path} gives an object ${problem}, which helm install refuses`,
    chain: origin && linksOf(origin),
    fixes: join ? [proposeEdit(join.title, join.edit, true)] : [],
  };
}
