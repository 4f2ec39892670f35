import { posix } from "node:path";
import { type ErrorLine, lastErrorIn } from "../../../containers/last-error.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Span } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { Link } from "../../../model/graph.ts";
import { foreign } from "../../../model/marks.ts";
import { proposeSplice } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { keySourceLabel } from "../holders.ts";
import { containerLink, insideLink, keyLinks } from "../links.ts";
import { type Given, type GivenPlace, givenTo, isScript, lineAround, lineNumberOf } from "./given-text.ts";

const LONGEST_QUOTE = 600;
/** As in `--password $PASSWORD`. */
const UNQUOTED_VALUE = /\s--?[\w.-]{1,80} \$\{?(\w+)\}?(?=\s|$)/g;

/** A failing container's last error, beside all that the container was given. */
export interface LastError extends ContainerEvidence {
  /** Last line first. */
  readonly lines: readonly ErrorLine[];
  /** Raw: the whole log. */
  readonly log: string;
  readonly given: readonly Given[];
}

/** Undefined where the log does not end in an error. */
export function lastErrorOf(evidence: ContainerEvidence, log: string, isRunning = false): LastError | undefined {
  const lines = lastErrorIn(log, isRunning).toReversed();
  return lines.length > 0 ? { ...evidence, lines, log, given: givenTo(evidence) } : undefined;
}

/** The fault that an error leads to, and the line that it rests on. */
export interface Grounding {
  readonly fault: Fault;
  readonly line: ErrorLine;
}

/** One way to tie an error to something that the container was given. */
export type Grounder = (error: LastError) => Grounding | undefined;

/** The sentence that gives a finding's evidence, in the program's own words. */
export function logSays({ lines }: LastError, line: ErrorLine): string {
  // A line that only quotes the input needs the complaint that follows it.
  const complaint = line.isComplaint
    ? undefined
    : lines.findLast(({ index, isComplaint }) => isComplaint && index > line.index);
  const said = [line, complaint].flatMap((each) => each?.raw.trim() ?? []).join(" ");
  // Cutting a line could cut a secret in it short, so that it is no longer recognised.
  return said.length > LONGEST_QUOTE
    ? `This rests on line ${line.index + 1} of its log.`
    : `Its log says: ${foreign(said)}`;
}

/** "site.conf, line 3", "variable PORT" or "args[1]". */
export function placeLabel(place: GivenPlace): string {
  const { kind, name, text } = place.given;
  const label = kind === "file" ? posix.basename(name) : kind === "variable" ? `variable ${name}` : name;
  return place.span && text.trim().includes("\n") ? `${label}, line ${lineNumberOf(place)}` : label;
}

/** The label, and the key that holds the text. */
export function placeName(place: GivenPlace): string {
  const { key } = place.given;
  return placeLabel(place) + (key ? ` (${keySourceLabel(key)})` : "");
}

/** The members of a fault that point at a place. `detail` says what is wrong there. */
export function faultAt(
  { workload, view }: ContainerEvidence,
  place: GivenPlace,
  detail: string,
): Pick<Fault, "code" | "resource" | "field" | "span" | "subject" | "chain"> {
  const { kind, name, key, resource, field, isEditable } = place.given;
  const { container } = view;
  const broken = { status: "broken", detail, resource, field } as const;
  const suffering = kind === "argument" ? { ...broken, detail: `${name} ${detail}` } : ({ status: "effect" } as const);
  const inside: Link[] =
    kind === "argument" ? [] : [insideLink(workload, container, kind, name, key ? { status: "effect" } : broken)];
  return {
    code: key ? "value-invalid" : "field-invalid",
    resource,
    field,
    span: isEditable ? place.span : undefined,
    subject: key?.key ?? name,
    chain: [...(key ? keyLinks(workload, key, broken) : []), ...inside, containerLink(workload, container, suffering)],
  };
}

/** The program refuses what stands at a place. Only the program knows why, so the finding quotes it. */
export function rejected(
  error: LastError,
  place: GivenPlace,
  line: ErrorLine,
  fixes: readonly Proposal[] = [],
): Grounding {
  const empty = emptyVariableAt(error, place);
  if (empty) return emptyInLine(error, empty, place, line);
  const label = placeLabel(place);
  const isLine = label.includes(", line ");
  const fault: Fault = {
    ...faultAt(error, place, isLine ? `is rejected at line ${lineNumberOf(place)}` : "is rejected"),
    title: `${label} is rejected`,
    message: `The last error of ${containerLabel(error.view.container)} points to ${placeName(place)}. ${logSays(error, line)}`,
    fixes: fixes.length > 0 ? fixes : rewrite(place, `Correct ${label}`),
  };
  return { fault, line };
}

/** The one empty variable that a shell drops from a script's line, so that the words after it move up. */
function emptyVariableAt({ given: all }: LastError, { given, span }: GivenPlace): Given | undefined {
  if (!span || (given.kind !== "argument" && !isScript(given))) return undefined;
  const { start, end } = lineAround(given.text, span.start);
  const names = [...given.text.slice(start, end).matchAll(UNQUOTED_VALUE)].map(([, name]) => name);
  return only(all.filter(({ kind, name, text }) => kind === "variable" && text === "" && names.includes(name)));
}

function emptyInLine(error: LastError, variable: Given, use: GivenPlace, line: ErrorLine): Grounding {
  const place = { given: variable };
  const fault: Fault = {
    ...faultAt(error, place, "is empty"),
    title: `${placeLabel(place)} is empty`,
    message: `The last error of ${containerLabel(error.view.container)} points to ${placeName(use)}, where a flag has no value: ${placeName(place)} is empty. ${logSays(error, line)}`,
    fixes: rewrite(place, `Give ${variable.name} a value`),
  };
  return { fault, line };
}

export function replaceIn(given: Given, span: Span, text: string, title: string, caveat?: string): Proposal[] {
  if (!given.isEditable) return [{ title, status: "advice", caveat }];
  return [{ ...proposeSplice(title, given.resource, given.field, span, text), caveat }];
}

/** A fix that leaves the new text to the user. */
export function rewrite({ given, span }: GivenPlace, title: string): Proposal[] {
  if (!given.isEditable || (!span && given.text.includes("\n"))) return [{ title, status: "needs-value" }];
  const [fix] = replaceIn(given, span ?? { start: 0, end: given.text.length }, "<VALUE>", title);
  return [{ ...fix, title, status: "needs-value", caveat: "Replace <VALUE> first" }];
}
