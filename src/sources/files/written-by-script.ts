import { basename, dirname } from "node:path";
import { type FileStore, isText, withSlashes } from "./store.ts";
import { listFolder } from "./walk.ts";

const SCRIPT = /\.(?:sh|bash|ps1|mk|py|ya?ml|groovy)$|^(?:[Mm]akefile|Jenkinsfile|[Jj]ustfile|Tiltfile)$/;
const LARGEST_SCRIPT = 256 * 1024;
const WRITES =
  /(?:^|[\s(;&|"'])(?:cp|mv|ln|tee|touch|curl|wget|rsync|install|clone)\s|\s(?:-o|--output(?:-dir)?)[\s=]|\s>>?\s*\S|^\s*dest:\s/;

/** The file of a checkout's scripts or pipelines that writes this path just before it builds, if one does. */
export function scriptThatWrites(path: string, checkout: string, store: FileStore): string | undefined {
  const name = basename(path);
  for (const candidate of listFolder(checkout, checkout, store).files) {
    const entry = SCRIPT.test(basename(candidate)) ? store.entry(candidate) : undefined;
    const file = entry && entry.size <= LARGEST_SCRIPT ? store.read(entry) : undefined;
    if (!file || !isText(file) || !file.text.includes(name)) continue;
    const lines = file.text.replaceAll("\\\n", " ").split("\n");
    // A bare name counts only where the script works in that folder.
    const knowsFolder = dirname(candidate) === dirname(path) || file.text.includes(`/${basename(dirname(path))}`);
    const namesIt = (word: string): boolean => {
      const literal = word.replace(/^.*[$})][^/]*\/|^(?:\.\.?\/)+/, "");
      return withSlashes(path).endsWith(`/${literal}`) && (literal.includes("/") || knowsFolder);
    };
    if (lines.some((line) => !/^\s*#/.test(line) && WRITES.test(line) && line.split(/[\s"'=>;]+/).some(namesIt)))
      return file.path;
  }
  return undefined;
}
