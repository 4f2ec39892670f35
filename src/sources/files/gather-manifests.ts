import { join, resolve } from "node:path";
import { PlainManifest } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import { type Build, type BuildRequest, bundleOf } from "../../model/wants.ts";
import { isInCheckout } from "./checkout.ts";
import { documentsOf } from "./documents.ts";
import { isToolSettings, objectOf } from "./objects.ts";
import { type FileStore, isText } from "./store.ts";

const MANIFEST_KEYS = ["apiVersion:", "kind:", "metadata:"];

/** The objects in a request's `files`, as they are written. A file that does not parse fails the build only if it is meant as a manifest. */
export function gatherManifests(request: BuildRequest, folder: string, checkout: string, store: FileStore): Build {
  const { changes, ...build } = request;
  const changed = new Map(changes?.map(({ file, text }) => [resolve(file.path), { ...file, text }]));
  const bundle = bundleOf(request);
  const objects: Resource[] = [];
  const files: string[] = [];
  let error: string | undefined;
  for (const name of request.files ?? []) {
    const entry = store.entry(join(folder, name));
    const file = entry && isInCheckout(checkout, entry.real) && (changed.get(entry.real) ?? store.read(entry));
    if (!file || !isText(file)) continue;
    files.push(file.path);
    const { manifests, broken } = documentsOf(file);
    if (broken[0] && MANIFEST_KEYS.every((key) => file.text.includes(key)))
      error ??= `${file.path} does not parse: ${broken[0].problem}`;
    for (const { value, document } of manifests) {
      const origin = { type: "built", source: new PlainManifest(document, build) } as const;
      const object = isToolSettings(value) ? undefined : objectOf(value, origin, bundle, request.namespace);
      if (object) objects.push(object);
    }
  }
  return error === undefined ? { objects, files } : { objects: [], files, error };
}
