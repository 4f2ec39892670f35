import { basename, join, relative } from "node:path";
import { counted, listed } from "../../model/wording.ts";
import { findCharts } from "../helm/scan.ts";
import { findKustomizations } from "../kustomize/scan.ts";
import type { Builds, FindBuilds, ScanContext, ScannedFile } from "./builds.ts";
import { checkoutOf } from "./checkout.ts";
import { fileNotice } from "./notices.ts";
import type { FileRules } from "./reading.ts";
import { ignoredByFlux } from "./sourceignore.ts";
import { decode, type Entry, isText, readPart, shownPath, withSlashes } from "./store.ts";
import { listFolder } from "./walk.ts";

/** Each tool is offered the files that those before it do not own. */
const TOOLS: readonly FindBuilds[] = [findCharts, findKustomizations];
const LARGE_FILE = 4 * 1024 * 1024;
const MANIFEST_WORDS = /apiVersion|^\W*kind:|"kind"/im;
const RETIRED = /(?:^|\/)[._]?(?:archived?|graveyard|deprecated|disabled|retired|obsolete|unused)\//i;
/** As in `name: {TENANT_ID}-web`, which a script fills in. No cluster takes such a name. */
const PLACEHOLDER_NAME = /^metadata:.*\r?\n(?:[ \t].*\r?\n){0,20}? {1,4}name: *["']?[\w.-]*\{[A-Z][A-Z\d_]+\}/m;

/** Reads folders as the repositories that they are: what their tools build, and the manifests that go into no build. */
export async function scanFolders(
  folders: readonly string[],
  named: readonly ScannedFile[],
  context: ScanContext,
): Promise<void> {
  let files = [...named];
  for (const folder of folders) files = files.concat(await filesIn(folder, context));
  const tools: Builds[] = [];
  for (const findBuilds of TOOLS) {
    const builds = findBuilds(files, context);
    tools.push(builds);
    files = files.filter((file) => !builds.owns(file));
  }
  const forms = new Set(files.filter(({ file: { text } }) => !text.startsWith("{") && PLACEHOLDER_NAME.test(text)));
  noteForms([...forms], context);
  const readPlain = async (): Promise<void> => {
    for (const scanned of files.filter((each) => MANIFEST_WORDS.test(each.file.text) && !forms.has(each))) {
      await context.step(scanned.file.path);
      const rules: FileRules = Object.assign({ standing: "found" }, ...tools.map((tool) => tool.rulesFor?.(scanned)));
      context.reading.addFile(scanned.file, rules);
    }
  };
  await Promise.all([...tools.map((tool) => tool.run()), readPlain()]);
}

function noteForms(forms: readonly ScannedFile[], { reading }: ScanContext): void {
  const paths = forms.map(({ file }) => file.path);
  if (paths[0] === undefined) return;
  reading.partial = true;
  const message = `Not read: ${counted(paths.length, "file")} (${listed(paths, 3)}) with a {PLACEHOLDER} in an object's name. Fill it in, and pipe the result to kt doctor -f -`;
  reading.note(fileNotice(paths[0], "info", "placeholders", message));
}

async function filesIn(folder: string, { store, reading, step }: ScanContext): Promise<ScannedFile[]> {
  const checkout = checkoutOf(folder);
  const listing = listFolder(folder, checkout, store);
  for (const entered of listing.folders) reading.folders.push(entered);
  for (const logs of [join(folder, "logs"), ...listing.logFolders]) reading.logs.addFolder(logs, checkout);
  reading.checkouts.push(checkout);

  const passOver = (paths: readonly string[], noun: string, why: string): void => {
    if (paths.length === 0) return;
    const message = `Not read: ${counted(paths.length, noun)} (${listed(paths.map(shownPath), 3)}) ${why}`;
    reading.note(fileNotice(shownPath(folder), "info", why, message));
  };
  const linksOut = listing.linksOut.filter((path) => isYamlOrJson(path) || store.entry(path)?.type === "folder");
  passOver(listing.unreadable, "folder", "that cannot be listed");
  passOver(linksOut, "link", "out of the checkout. Name a link with -f to read it");
  passOver(
    listing.maybeTracked.filter(isYamlOrJson),
    "file",
    "matching .gitignore, with no Git to say what is tracked",
  );
  reading.partial ||= listing.unreadable.length > 0;

  const ignored = ignoredByFlux(folder, checkout, listing.files);
  passOver(
    [...ignored].filter(isYamlOrJson),
    "file",
    "that .sourceignore keeps from Flux. Name a file or folder with -f to read it",
  );

  const candidates = listing.files.filter((path) => isYamlOrJson(path) && !ignored.has(path));
  const isRetired = (path: string): boolean => RETIRED.test(withSlashes(relative(folder, path)));
  passOver(
    candidates.filter(isRetired),
    "file",
    "in a folder that is named as out of use, unless a build includes them. Name the folder with -f to read it",
  );

  const files: ScannedFile[] = [];
  for (const path of candidates.filter((path) => !isRetired(path))) {
    await step(shownPath(path));
    const entry = store.entry(path);
    if (!entry || !mayHoldManifests(entry)) continue;
    const file = store.read(entry);
    if (isText(file)) files.push({ path, real: entry.real, file, checkout });
    else if (file.suspect) reading.note(fileNotice(file.path, "error", "unreadable", `${file.path} ${file.reason}`));
  }
  return files;
}

function isYamlOrJson(path: string): boolean {
  return /\.(?:ya?ml|jsonl?)$/i.test(path) || basename(path) === "Kustomization";
}

/** A large file is most often data, and its start tells. */
function mayHoldManifests({ real, size }: Entry): boolean {
  try {
    return size < LARGE_FILE || MANIFEST_WORDS.test(decode(readPart(real, 0, 64 * 1024)));
  } catch {
    return true;
  }
}
