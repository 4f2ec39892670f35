import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { SCANNED } from "../../kit/repositories/folders.ts";
import type { Reader } from "../../world.ts";
import type { ApplicationFault } from "../application-faults.ts";
import type { Application, SourceCheckout } from "./application-source.ts";

interface AbsentPath {
  readonly place: FieldPath;
  readonly noun: "path" | "values file";
  readonly checkout: SourceCheckout;
  /** From the repository's root, as is `meant`. */
  readonly path: string;
  readonly meant: string | undefined;
}

/** A warning where the scanned checkout only seems to be the source, or where a template's parameters made the path. */
export function absentPathFault(
  { body, writtenIn: resource }: Application,
  { place, noun, checkout: { repository }, path, meant }: AbsentPath,
  reader: Reader,
): ApplicationFault {
  const isGenerated = body !== resource.body;
  const isGuess = repository === SCANNED && !reader.coverage.provesAbsence;
  const fixes = (field: FieldPath): Proposal[] => {
    const value = meant && respelt(stringAt(resource.body, ...field) ?? "", path, meant);
    return value ? [proposeSetting(`Use ${value}`, resource, field, value, { uncovers: true })] : [];
  };
  const holder = repository === SCANNED ? "this checkout" : "the repository";
  const hint = meant ? `. Did you mean ${foreign(meant)}?` : "";
  const written = stringAt(body, ...place) ?? "";
  const ref = written.startsWith("$") ? ` (${foreign(written)} counts from the root of that source's repository)` : "";
  return {
    code: isGenerated ? "template-output" : "field-invalid",
    severity: isGuess || isGenerated ? "warning" : "error",
    blocks: !isGenerated,
    place,
    subject: noun,
    title: `the ${noun === "path" ? "source path" : noun} does not exist`,
    gives: `gives the ${noun} ${foreign(path)}${ref}`,
    but: `${holder} has no such ${noun === "path" ? "folder (app path does not exist)" : "file, so Argo CD renders nothing"}${hint}`,
    fixes,
  };
}

/** The written text with the end of its path changed. Undefined when the difference lies in a part that it does not spell out. */
function respelt(written: string, path: string, meant: string): string | undefined {
  const [from, to] = [path.split("/"), meant.split("/")];
  const firstDifference = from.findIndex((step, index) => step !== to[index]);
  const shared = Math.min(firstDifference, from.length - 1);
  const ending = from.slice(shared).join("/");
  const text = written.replace(/\/+$/, "");
  return `/${text}`.endsWith(`/${ending}`) ? text.slice(0, -ending.length) + to.slice(shared).join("/") : undefined;
}
