import { locateOffset } from "../../languages/yaml/locate.ts";
import { formatPath } from "../../model/field-path.ts";
import { documentsOf } from "../files/documents.ts";
import type { Member } from "./members.ts";
import { type KustomizationError, type Plan, resourceFilesOf } from "./plan.ts";

/** In order. kustomize quotes whole objects, patches and literals, any of which may be secret. */
const TIDYING: readonly [RegExp, string][] = [
  [/^error: /i, ""],
  [
    /^.*accumulating resources from '([^']*)': missing (?:Resource metadata|kind|metadata\.name).*/,
    "$1 holds a document that has no kind or no name",
  ],
  [
    /^.*(?:recursed accumulation of path|accumulating resources from|recursed merging from path|couldn't make target for path) '[^']*': /,
    "",
  ],
  [/^.*already registered id: (\w+)\.\S*\/([\w.-]*\w).*/, "it includes the $1 $2 twice"],
  [/^.*(mapping key "[^"]*" already defined).*/, "$1"],
  [
    /merging from generator .*?Kind:"(\w+)".*?Name:"([\w.-]*)".* does not exist.*/,
    "no base has a $1 $2 for the generator to merge into or replace",
  ],
  [
    /merging from generator .*?Kind:"(\w+)".*?Name:"([\w.-]*)".* exists.*/,
    "there is a $1 $2 already, so its generator needs behavior: merge or replace",
  ],
  [/var '\{(\w+) .*cannot be mapped.*/, "the var $1 names an object or a field that the build lacks"],
  [/(no resource matches strategic merge patch "[^"]*").*/, "$1: no object has that kind, name and namespace"],
  [
    /^.*unable to parse SM or JSON patch from \[path: "([^"]*)"\].*/,
    "$1 is no patch: it needs a kind and a name, or a list of operations",
  ],
  [/literal sources? .*/, "a generator has a literal that is not KEY=VALUE"],
  [/(?:env source files|invalid utf8 bytes).*/, "a generator's env file has a line that is not KEY=VALUE"],
  [/(repeats the key) `([\w.-]+)`/, "$1 $2"],
  [/ with config: .*/, ": check its syntax, and that a patch has a kind and a name"],
  [/(?:\[patch: |map\[|[{`]|\\n|apiVersion: |unknown anchor |node contents|with value).*/, "…"],
];
const LONGEST_MESSAGE = 400;

/** kustomize's complaint on one line, less the trail of includes and whatever it quotes. */
export function tidyError(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => !line.startsWith("# Warning"));
  const text = lines.join(" ").replace(/\s+/g, " ").trim();
  return TIDYING.reduce((tidied, [pattern, plain]) => tidied.replace(pattern, plain), text).slice(0, LONGEST_MESSAGE);
}

/** Found here, since kustomize counts lines from the document, and must not be fed an alias bomb. */
export function brokenResource(plan: Plan): KustomizationError | undefined {
  for (const file of resourceFilesOf(plan)) {
    const [broken] = documentsOf(file).broken;
    if (!broken) continue;
    const location = locateOffset(file, broken.at);
    return { message: `${file.path}:${location.line} does not parse: ${broken.problem}`, location };
  }
  return undefined;
}

/** kustomize counts this line from the document too. */
export function duplicateKey(error: string, members: readonly Member[]): KustomizationError | undefined {
  for (const { manifest } of error.includes("already defined") ? members : []) {
    const duplicate = manifest?.surprises.find(({ type }) => type === "duplicate-key");
    if (!manifest || !duplicate) continue;
    const location = locateOffset(manifest.document.file, manifest.document.start + duplicate.at);
    return { message: `${location.file}:${location.line} repeats the key ${formatPath(duplicate.path)}`, location };
  }
  return undefined;
}
