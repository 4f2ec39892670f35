import type { Piece } from "../../../languages/gotemplate/go/traced.ts";
import type { Execution } from "../../../languages/gotemplate/set/execution.ts";
import { withChanges } from "../../../languages/helm/chart.ts";
import { type ChartFailure, type Rendering, renderChart, sourceFileOf } from "../../../languages/helm/render.ts";
import { valuesIn } from "../../../languages/helm/value-sources.ts";
import type { Span } from "../../../model/field-path.ts";
import type { TextEdit } from "../../../model/fix.ts";
import { type Written, writtenIn } from "../../../model/object-source.ts";
import type { SourceFile } from "../../../model/origin.ts";
import type { Fault } from "../../world.ts";
import { callLinks, lineLabelOf, lineLink, named, valueLabelOf, valueLink, writtenOfPiece } from "./provenance.ts";
import { fileChangeOf, proposeEdit } from "./value-edit.ts";

export type OutputFailure = Extract<ChartFailure, { type: "output" }>;

/** Each try renders one template. */
const MOST_TRIES = 60;
/** A parser notices a wrong indent only when a later line does not fit. */
const MOST_SUSPECTS = 6;
export const INDENT = /\b(n?indent) +(\d+)/;
const STEPS = [2, -2, 4, -4, 6, -6, 8, 1, -1];

interface Candidate {
  readonly title: string;
  /** What is wrong, to follow the line's place. */
  readonly fault: string;
  readonly edit: TextEdit;
  readonly written: Written;
  readonly pieces: readonly Piece[];
}

/** Finds the line to blame by trying edits on the lines that led up to the parser's complaint. */
export function badOutput(rendering: Rendering, failure: OutputFailure): Fault {
  const { document, error } = failure;
  const { text } = document;
  const at = Math.min(error.span.start, text.text.trimEnd().length - 1);
  const lineEnd = text.text.indexOf("\n", at);
  const line = text.slice({ start: text.text.lastIndexOf("\n", at) + 1, end: lineEnd });
  const [complaint] = text.slice({ start: at, end: at + 1 });
  const upToComplaint = [...(complaint ? [complaint] : []), ...text.slice({ start: 0, end: lineEnd }).reverse()];
  const actions = [...new Set(upToComplaint.flatMap(actionsOf))];
  const suspects = actions.slice(0, MOST_SUSPECTS).map((action) => candidatesFor(rendering, failure, action));
  const isOnLine = (index: number): boolean => line.some(({ trail }) => trail?.some((each) => each === actions[index]));
  const [nearest = [], ...earlier] = suspects.filter((_, index) => !isOnLine(index));
  const firstText = line.find(({ text: part }) => part.trim() !== "");
  const candidates = [
    ...suspects.filter((_, index) => isOnLine(index)).flat(),
    ...line.flatMap((piece) => lineBreakCandidates(rendering, piece)),
    ...nearest,
    ...(firstText ? indentCandidates(rendering, firstText) : []),
    ...earlier.flat(),
  ];
  const cure = candidates.slice(0, MOST_TRIES).find(({ edit }) => rendersWith(rendering, document.name, edit));
  const written =
    cure?.written ??
    (complaint && writtenOfPiece(rendering, complaint)) ??
    writtenIn(document.file, { start: 0, end: 0 });
  const values = valuesIn(cure?.pieces ?? line).map(named);
  const [value] = values;
  const helmSays = `Helm says "${error.message}", and counts that line in the rendered text`;
  return {
    code: "template-output",
    written,
    subject: `${document.name} ${document.index}`,
    title: "a template's output is not YAML",
    message: [
      `${lineLabelOf(written)} ${cure?.fault ?? "writes a line that does not fit"}, so the output is not YAML: ${error.problem}`,
      value && `It prints the value ${valueLabelOf(value)}`,
      error.message.includes("line") && helmSays,
    ]
      .filter(Boolean)
      .join(". "),
    chain: [
      ...values.slice(0, 3).map((each) => valueLink(each)),
      lineLink(written, { status: "broken", detail: error.problem }),
      ...callLinks(rendering, (cure?.pieces[0] ?? complaint)?.trail?.[0]?.frame),
    ],
    fixes: cure ? [proposeEdit(cure.title, cure.edit, true)] : [],
  };
}

export function actionsOf({ trail = [] }: Piece): Execution[] {
  return trail.filter(({ statement, file }) => statement.type === "action" && !file.pieces).reverse();
}

function rendersWith({ request }: Rendering, name: string, edit: TextEdit): boolean {
  const chart = withChanges(request.chart, [fileChangeOf(edit)]);
  return renderChart({ ...request, chart, skipSchema: true }, { only: name }).failures.length === 0;
}

export function columnOf({ text }: SourceFile, offset: number): number {
  return offset - text.lastIndexOf("\n", offset - 1) - 1;
}

function candidatesFor(rendering: Rendering, { document }: OutputFailure, action: Execution): Candidate[] {
  const { statement } = action;
  const file = sourceFileOf(rendering, action.file);
  if (!file || statement.type !== "action") return [];
  const pieces = document.text.pieces.filter(({ trail }) => trail?.includes(action));
  const printed = pieces.map(({ text }) => text).join("");
  const source = file.text.slice(statement.start, statement.end);
  const candidate = (title: string, fault: string, span: Span, text: string): Candidate => ({
    title,
    fault,
    edit: { file, span, text },
    written: writtenIn(file, statement),
    pieces,
  });
  const { end } = statement.pipeline.commands.at(-1) ?? statement.pipeline;
  const piped = (through: string, fault: string): Candidate =>
    candidate(`Add | ${through}`, fault, { start: end, end }, ` | ${through}`);
  const column = columnOf(file, statement.start);
  const before = file.text.slice(statement.start - column, statement.start);
  const margin = before.search(/\S|$/);
  const indent = INDENT.exec(source);
  const candidates: Candidate[] = [];
  if (indent) {
    const { 0: call, 1: name = "", 2: digits, index } = indent;
    const span = { start: statement.start + index, end: statement.start + index + call.length };
    const use = (text: string, fault: string): Candidate => candidate(`Use ${text}`, fault, span, text);
    const width = Number(digits);
    if (name === "indent" && (column > 0 || source.startsWith("{{-")))
      candidates.push(use(`nindent ${width}`, `uses indent where the text does not start a line, which needs nindent`));
    const widths = new Set([before.trim() === "" ? column : margin + 2, ...STEPS.map((step) => width + step)]);
    for (const other of widths)
      if (other >= 0 && other !== width)
        candidates.push(use(`${name} ${other}`, `has ${call} where its place needs ${name} ${other}`));
  } else if (printed.trim().includes("\n") || source.includes("toYaml")) {
    const fault = "prints several lines with no nindent";
    for (const width of before.trim() === "" ? [column, column + 2] : [margin + 2, margin + 4])
      candidates.push(piped(`nindent ${width}`, fault));
  }
  const isInQuotes = /["']$/.test(before) && file.text[statement.end] === before.at(-1);
  const inner = file.text.slice(statement.start, end);
  if (isInQuotes) {
    const span = { start: statement.start - 1, end: statement.end + 1 };
    const text = `${inner} | quote${file.text.slice(end, statement.end)}`;
    const fault = "prints text that breaks out of its quotes";
    candidates.push(candidate("Use | quote in place of the quotes", fault, span, text));
  } else if (!indent && /[:-] +$/.test(before) && !source.includes("toYaml")) {
    candidates.unshift(piped("quote", "prints text that YAML cannot read without quotes"));
  }
  if (printed.includes("map[")) candidates.unshift(piped("toJson", "prints a map in Go's own form"));
  if (source.startsWith("{{-") && !indent) {
    const dash = { start: statement.start + 2, end: statement.start + 3 };
    candidates.push(candidate("Remove the - after {{", `joins two lines with {{-`, dash, ""));
  }
  return candidates;
}

/** `-}}` takes away the line break before the text that follows it. */
export function lineBreakCandidates(rendering: Rendering, piece: Piece): Candidate[] {
  const at = piece.offset === undefined ? undefined : writtenOfPiece(rendering, piece);
  if (!at?.at) return [];
  const { file } = at.document;
  const start = file.text.slice(0, at.at.start).trimEnd().length - "-}}".length;
  if (!file.text.startsWith("-}}", start)) return [];
  const edit = { file, span: { start, end: start + 1 }, text: "" };
  const written = writtenIn(file, { start, end: start + "-}}".length });
  return [{ title: "Remove the - before }}", fault: "joins two lines with -}}", edit, written, pieces: [piece] }];
}

/** Other indents to try for a line of the template's own text. */
function indentCandidates(rendering: Rendering, piece: Piece): Candidate[] {
  const at = piece.offset === undefined ? undefined : writtenOfPiece(rendering, piece);
  if (!at?.at) return [];
  const { file } = at.document;
  const first = at.at.start + piece.text.search(/\S/);
  const start = first - columnOf(file, first);
  if (file.text.slice(start, first).trim() !== "") return [];
  const written = writtenIn(file, { start: first, end: at.at.end });
  const widths = [0, ...STEPS].map((step) => first - start + step).filter((width) => width >= 0);
  return widths.map((width) => ({
    title: `Indent the line by ${width} spaces`,
    fault: "is wrongly indented",
    edit: { file, span: { start, end: first }, text: " ".repeat(width) },
    written,
    pieces: [piece],
  }));
}
