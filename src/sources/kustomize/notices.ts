import { foreign } from "../../model/marks.ts";
import type { ScanContext } from "../files/builds.ts";
import { checkoutOf } from "../files/checkout.ts";
import { documentsOf } from "../files/documents.ts";
import { matchesGitignore } from "../files/gitignore.ts";
import { brokenDocuments, fileNotice, incompleteObject } from "../files/notices.ts";
import { shownPath, type TextFile } from "../files/store.ts";
import { scriptThatWrites } from "../files/written-by-script.ts";
import type { BuildResult } from "./builder.ts";
import { isLayer, resourceFilesOf } from "./plan.ts";

/** Notes a build's faults. Returns why it was left out, when that is no fault. */
export function noteBuild(
  folder: string,
  { plan, failure, leftOut }: BuildResult,
  viaFlux: boolean,
  { reading, store }: ScanContext,
  isUnreached = false,
): string | undefined {
  const parts = [...plan.layers.values()].flatMap(({ file, resources }) => [file, ...resources]);
  const files = parts.filter((part): part is TextFile => part !== undefined && !isLayer(part));
  const broken = files.flatMap((file) => brokenDocuments(file, "named"));
  reading.note(...broken);
  for (const { path } of files.filter((file) => file.utf16 && documentsOf(file).manifests.length > 1)) {
    const message = `${path} is UTF-16, of which kustomize keeps only the first document: save it as UTF-8`;
    reading.note(fileNotice(path, "warning", "UTF-16", message));
  }
  if (!failure && leftOut === undefined) {
    // kustomize passes on an object with no apiVersion, which kubectl then refuses.
    for (const file of resourceFilesOf(plan))
      reading.note(...documentsOf(file).manifests.map((manifest, index) => incompleteObject(manifest, "found", index)));
  }
  if (!failure) return leftOut;
  reading.partial = true;
  if (broken.length > 0) return undefined;
  if (failure.missing !== undefined && matchesGitignore(failure.missing)) return "needs a file that Git ignores";
  const script = failure.missing && scriptThatWrites(failure.missing, checkoutOf(folder), store);
  if (script) {
    reading.excused.add(failure.message);
    return `needs a file that ${script} writes`;
  }
  if (viaFlux && failure.missing === undefined) return "does not build without what Flux adds to it";
  const path = plan.layers.get(folder)?.file?.path ?? shownPath(folder);
  const location = failure.location ?? { file: path, line: 1, column: 1 };
  const message = `kustomize cannot build ${shownPath(folder)}: ${foreign(failure.message)}${isUnreached ? ". No path of Argo CD or Flux in the files leads there" : ""}`;
  reading.note(fileNotice(path, isUnreached ? "warning" : "error", "build", message, location));
  return undefined;
}
