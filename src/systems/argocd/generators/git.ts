import { parseYaml } from "../../../languages/yaml/parse.ts";
import { type DataMap, Unknown } from "../../../model/data.ts";
import { formatPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { at, isList, isObject, itemsAt, type JsonObject, stringAt, stringLeaves } from "../../../model/json.ts";
import { type Lookup, present, unanswered } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { actionsIn } from "../../kit/templating/actions.ts";
import { isCertain } from "../../kit/templating/rendered-text.ts";
import type { Reader } from "../../world.ts";
import { flatten, mapEntries, normalize, type ParameterSet, printed, unknowns } from "../parameters.ts";
import { failGenerator, GENERATOR_FAILED, type GeneratorSite, STOPS_ALL } from "./generator.ts";
import { type CheckoutPaths, matchingFiles, matchingFolders, type PathRule, toCheckout } from "./git-paths.ts";
import { withValues } from "./values.ts";

const VERSION_WITH_ZERO = /^[ -]*(\w*(?:version|revision|tag)): +(\d+\.\d*0) *(?:#.*)?$/gim;

function checkoutPathsOf(reader: Reader, repository: string): Lookup<CheckoutPaths> {
  return reader.memo(`argocd checkout ${repository}`, (inner) => {
    const tree = inner.tree(repository);
    return tree.state === "present" ? present(toCheckout(tree.value)) : tree;
  });
}

export function gitGenerator(site: GeneratorSite): ParameterSet[] {
  const { run, spec, path } = site;
  for (const name of ["repoURL", "revision"]) run.require([...path, name]);
  const kind = itemsAt(spec, "directories").length > 0 ? "directories" : "files";
  const rules = rulesOf(site, kind);
  if (rules.length === 0) return withoutPaths(site);
  const repository = stringAt(spec, "repoURL") ?? "";
  const decided = repository !== "" && isCertain(repository + rules.map(({ pattern }) => pattern).join());
  const checkout = decided ? checkoutPathsOf(run.world, repository) : unanswered("its repository or path is not known");

  let sets: ParameterSet[] = [];
  if (checkout.state === "unknown") run.world.unverified(checkout.reason, { field: path });
  else if (checkout.state === "present" && kind === "directories") {
    const folders = matchingFolders(checkout.value, rules);
    sets = folders.map((folder) => ({ label: `folder ${folder}`, values: pathParameters(site, folder) }));
  } else if (checkout.state === "present") {
    const doubleStar = run.installation.setting("enable.new.git.file.globbing") === "true";
    sets = matchingFiles(checkout.value, rules, doubleStar).flatMap((file) => fileSets(site, repository, file));
  }
  if (sets.length === 0)
    sets = [anyPath(site, kind, checkout.state === "unknown" ? checkout.reason : "no path matches yet")];
  return sets.map((set) => withValues(site, set));
}

function withoutPaths({ run, spec, path }: GeneratorSite): ParameterSet[] {
  const written = Object.keys(spec).find((key) => itemsAt(spec, key).some(({ item }) => item.path !== undefined));
  const meant = written && /file/i.test(written) ? "files" : "directories";
  const rename = (key: string): Proposal => ({
    title: `Write ${meant}`,
    edits: [{ resource: run.appSet, op: "move", path: [...path, key], to: [...path, meant] }],
    uncovers: true,
  });
  const fixes = [written ? rename(written) : { title: "Add directories or files, as a list of entries with a path" }];
  const problem = `lists neither directories nor files${written ? `; ${foreign(written)} is not a field of it` : ""}`;
  return failGenerator(run, path, { subject: "paths", title: "a git generator lists no paths", fixes }, problem);
}

function rulesOf({ run, spec, path }: GeneratorSite, kind: "directories" | "files"): PathRule[] {
  const excludes = kind === "directories" || !run.installation.isBefore("3.1.0");
  return itemsAt(spec, kind).map(({ item, path: itemPath }) => {
    const pattern = stringAt(item, "path") ?? "";
    const field = [...path, ...itemPath, "path"];
    const trim = (text: string): string => text.replace(/^\.?\/|\/$/g, "");
    if (kind === "directories" && trim(pattern) !== pattern) {
      const value = trim(stringAt(run.appSet.body, ...field) ?? "");
      run.report({
        code: "field-invalid",
        severity: "warning",
        field,
        subject: "pattern",
        title: "a directory pattern can match nothing",
        message: `${foreign(pattern)} in ${formatPath(field)} matches no folder: it is compared with paths that have no leading / or ./ and no trailing /`,
        fixes: [proposeSetting(`Write ${foreign(value)}`, run.appSet, field, value, { uncovers: true })],
      });
    }
    return { pattern, exclude: excludes && item.exclude === true };
  });
}

function pathParameters(site: GeneratorSite, folder: string, filename?: string): DataMap {
  const segments = folder.split("/");
  const basename = segments.at(-1) ?? "";
  const file = filename === undefined ? {} : { filename, filenameNormalized: normalize(filename) };
  const parts = { basename, basenameNormalized: normalize(basename), ...file };
  return underPathNames(site, folder, parts, segments);
}

/** The path parameters under their names for this mode and prefix. */
function underPathNames(
  { run, spec }: GeneratorSite,
  folder: string | Unknown,
  parts: DataMap,
  segments: readonly string[] | Unknown,
): DataMap {
  const prefix = stringAt(spec, "pathParamPrefix");
  if (run.engine.go) {
    const path = { path: folder, ...parts, segments };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const name = flatName(prefix);
  const numbered = segments instanceof Unknown ? [] : segments.map((segment, index) => [`${name}[${index}]`, segment]);
  return { [name]: folder, ...flatten({ [name]: parts }), ...Object.fromEntries(numbered) };
}

function flatName(prefix: string | undefined): string {
  return prefix ? `${prefix}.path` : "path";
}

function anyPath(site: GeneratorSite, kind: "directories" | "files", reason: string): ParameterSet {
  const names = ["basename", "basenameNormalized", ...(kind === "files" ? ["filename", "filenameNormalized"] : [])];
  return {
    label: kind === "files" ? "any file" : "any folder",
    values: underPathNames(site, new Unknown(reason), unknowns(names, reason), new Unknown(reason)),
    open: kind === "files" ? reason : undefined,
    openPrefixes: [`${flatName(stringAt(site.spec, "pathParamPrefix"))}[`],
    invented: true,
  };
}

function fileSets(site: GeneratorSite, repository: string, file: string): ParameterSet[] {
  const { run, path } = site;
  const slash = file.lastIndexOf("/");
  const place = pathParameters(site, slash < 0 ? "." : file.slice(0, slash), file.slice(slash + 1));
  const unread = (open: string): ParameterSet[] => [{ label: `file ${file}`, values: place, open, invented: true }];
  const text = run.world.file(repository, file);
  if (text.state !== "present") return unread(text.state === "unknown" ? text.reason : "the file cannot be read");

  const parsed = parseYaml(text.value);
  const content = "value" in parsed ? (parsed.value ?? {}) : undefined;
  const objects = isList(content) ? content : [content];
  if (objects.every(isObject)) {
    reportLostZeros(site, file, text.value, objects);
    return objects.map((object, index) => ({
      label: isList(content) ? `file ${file}, item ${index}` : `file ${file}`,
      values: { ...(run.engine.go ? object : mapEntries(flatten(object), printed)), ...place },
    }));
  }
  const why =
    "error" in parsed
      ? `line ${parsed.error.line}: ${parsed.error.problem}`
      : "it holds neither a map nor a list of maps";
  run.report({
    code: "value-invalid",
    field: [...path, "files"],
    subject: "file",
    title: "a generator's file cannot be parsed",
    message: `${file} matches ${formatPath([...path, "files"])} and cannot be parsed: ${why}. ${STOPS_ALL}`,
    fixes: [{ title: `Repair ${file}, or narrow the pattern; by default its * also crosses slashes` }],
  });
  return unread(GENERATOR_FAILED);
}

/** An unquoted `1.10` is the number 1.1, and the template then names another release. */
function reportLostZeros(
  { run, path }: GeneratorSite,
  file: string,
  text: string,
  objects: readonly JsonObject[],
): void {
  for (const [, key = "", written] of text.matchAll(VERSION_WITH_ZERO)) {
    const names = objects.flatMap((object) =>
      Object.entries(flatten(object)).flatMap(([name, value]) =>
        value === Number(written) && name.endsWith(key) ? [name] : [],
      ),
    );
    const isPrinted = [...stringLeaves(at(run.appSet.body, "spec"), [])].some((leaf) =>
      actionsIn(leaf.text).some(({ body }) => names.includes(body.replace(/^\.| *\| *quote$/g, ""))),
    );
    if (!isPrinted) continue;
    run.report({
      code: "value-invalid",
      severity: "warning",
      field: [...path, "files"],
      subject: `number ${key}`,
      title: `${key} is read as a number`,
      message: `${key}: ${written} in ${file} is a number, so the template prints ${Number(written)}`,
      fixes: [{ title: `Write ${key}: "${written}" in ${file}` }],
    });
  }
}
