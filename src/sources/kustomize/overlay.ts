import { basename, dirname, relative } from "node:path";
import ignore from "ignore";
import { isList, isObject, type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { patternsIn } from "../files/gitignore.ts";
import { type FileStore, isWithin, withSlashes } from "../files/store.ts";
import { listFolder } from "../files/walk.ts";
import { KUSTOMIZATION_NAMES } from "./plan.ts";

/** What Flux's source controller leaves out of an artifact, as far as it can be YAML. */
const NOT_IN_ARTIFACT = [
  ".github/",
  ".circleci/",
  ".travis.yml",
  ".gitlab-ci.yml",
  "appveyor.yml",
  ".drone.yml",
  "cloudbuild.yaml",
  "codeship-services.yml",
  "codeship-steps.yml",
  ".goreleaser.yml",
  ".goreleaser.yaml",
  ".sops.yaml",
  ".flux.yaml",
];

/** Lays a controller's fields over a kustomization's own: lists and maps grow, an image replaces its namesake, and all else replaces. */
export function overlaid(own: JsonObject, overlay: JsonObject): JsonObject {
  const fields = { ...own };
  for (const [field, value] of Object.entries(overlay)) {
    if (isObject(value)) fields[field] = { ...objectAt(own, field), ...value };
    else if (!isList(value)) {
      if (value) fields[field] = value;
    } else if (value.length > 0) {
      const replaced = new Set(field === "images" ? value.map((image) => stringAt(image, "name")) : []);
      fields[field] = [...listAt(own, field).filter((item) => !replaced.has(stringAt(item, "name"))), ...value];
    }
  }
  return fields;
}

/** The kustomization that Flux gives a folder with none: every YAML file below, and each folder that has its own as a whole. */
export function generatedKustomization(folder: string, checkout: string, store: FileStore): JsonObject {
  const excluded = ignore()
    .add(NOT_IN_ARTIFACT)
    .add(patternsIn(checkout, ".sourceignore") ?? []);
  const files = listFolder(folder, checkout, store).files.filter(
    (path) => isWithin(folder, path) && !excluded.ignores(withSlashes(relative(checkout, path))),
  );
  const wholes = new Set(
    files.filter((path) => KUSTOMIZATION_NAMES.includes(basename(path))).map((path) => dirname(path)),
  );
  const resources = files.flatMap((path) => {
    let outermost = /\.ya?ml$/.test(path) ? path : undefined;
    for (let above = dirname(path); above !== folder; above = dirname(above)) if (wholes.has(above)) outermost = above;
    return outermost === undefined ? [] : [`./${withSlashes(relative(folder, outermost))}`];
  });
  return { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources: [...new Set(resources)] };
}
