import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import type { RenderedObject } from "../../../languages/helm/output.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { valuesIn } from "../../../languages/helm/value-sources.ts";
import { nodeAt, type ValueLeaf, type ValueNode } from "../../../languages/helm/value-tree.ts";
import { trailOf } from "../../../languages/yaml/navigate.ts";
import type { SecretField, Written } from "../../../model/object-source.ts";
import type { ChartRelease } from "./chart-release.ts";
import { scalarsBelow } from "./field-origin.ts";

const DATA_FIELDS = ["data", "stringData"];
const IS_A_SECRET = /^kind: *["']?Secret["']?\s*$/m;

const PLACEHOLDER = /^(?:password|secret|admin|token|changeme)$/i;

const isSecretPiece = ({ sources }: Piece): boolean => sources.some(({ secret, madeUp }) => secret && !madeUp);

function leavesOf(node: ValueNode | undefined): ValueLeaf[] {
  if (!node || node.type === "leaf") return node ? [node] : [];
  return (node.type === "list" ? node.items : [...node.entries.values()]).flatMap(leavesOf);
}

/** The values that end up in a Secret's data. The rendering must have origins. */
export function valuesInSecrets(rendering: Rendering): ValueLeaf[] {
  const rendered = rendering.objects.flatMap(({ body, document: { root, text }, path }) => {
    if (body.kind !== "Secret" || !root) return [];
    return DATA_FIELDS.flatMap((field) => {
      const node = trailOf(root, [...path, field])[path.length]?.node;
      return node ? valuesIn(text.slice(node)).map(({ leaf }) => leaf) : [];
    });
  });
  const leaves = new Set([...rendered, ...valuesOfFailedSecrets(rendering)]);
  return [...leaves].filter(({ value }) => typeof value !== "boolean" && value !== "" && value !== null);
}

/** A Secret's template that did not get to its end gives no data to look at. Whatever it names may have gone there. */
function valuesOfFailedSecrets({ files, runs, objects, values, failures }: Rendering): ValueLeaf[] {
  if (failures.length === 0) return [];
  const failed = new Set(
    failures.map((failure) => ("document" in failure ? failure.document.name : "name" in failure && failure.name)),
  );
  const rendered = new Set([...objects.map(({ document }) => document.name), ...runs.map(({ name }) => name)]);
  return [...files].flatMap(([name, { text }]) => {
    if ((rendered.has(name) && !failed.has(name)) || !IS_A_SECRET.test(text)) return [];
    const prefix = [...name.matchAll(/\/charts\/([^/]+)/g)].map(([, subchart = ""]) => subchart);
    const data = text.slice(Math.max(0, text.search(/^(?:data|stringData):/m)));
    const paths = [...data.matchAll(/\.Values\.([\w.]+)/g)].map(([, path = ""]) => [...prefix, ...path.split(".")]);
    return paths.flatMap((path) => leavesOf(nodeAt(values, path)));
  });
}

export function secretPlacesOf(release: ChartRelease): Written[] {
  const leaves = [...release.valuesInSecrets, ...release.rendering.templateValues.secrets.map(({ leaf }) => leaf)];
  return leaves.flatMap(({ layer, path }) => layer.locate?.(path) ?? []);
}

/** A Secret that was rendered gives its own values, so flows are followed only when the chart fails. */
export function secretTextsOf(release: ChartRelease): string[] {
  const { failures, templateValues } = release.rendering;
  const leaves = [
    ...templateValues.secrets.map(({ leaf }) => leaf),
    ...(failures.length > 0 ? release.valuesInSecrets : []),
  ];
  return leaves.flatMap(textToHide);
}

/** A default such as `password: password` is public, and hiding that word everywhere would spoil every message. */
function textToHide({ value, layer }: ValueLeaf): string[] {
  return typeof value === "object" || (layer.isDefault && PLACEHOLDER.test(String(value))) ? [] : [String(value)];
}

/** The fields of an object that show, or were computed from, a value under a credential's name. */
export function secretFieldsOf({ document, path }: RenderedObject): SecretField[] {
  const { text } = document;
  const root = text.pieces.some(isSecretPiece) ? document.root : undefined;
  const node = root && (trailOf(root, path).at(-1)?.node ?? root);
  return (node ? scalarsBelow(node, []) : []).flatMap(({ scalar, path: field }) => {
    const pieces = text.slice(scalar).filter(isSecretPiece);
    const values = valuesIn(pieces).flatMap(({ leaf, secret }) => (secret ? textToHide(leaf) : []));
    return pieces.length > 0 ? [{ field, values }] : [];
  });
}
