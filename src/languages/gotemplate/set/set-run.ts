import { Unknown } from "../../../model/data.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import { RunFailure, type Step, type TraceError } from "../../../model/trace.ts";
import { known } from "../../../model/value.ts";
import type { CallSite } from "../functions/define.ts";
import { bare, observe, truthOf } from "../go/marks.ts";
import { formatValue } from "../go/printf.ts";
import { quoteGo } from "../go/quote.ts";
import { appendPiece, gapPiece, NO_SOURCES, type Piece, plainPiece, Traced } from "../go/traced.ts";
import type { GoValue } from "../go/values.ts";
import { checkSize, PARSED_PER_STEP, spend } from "../limits.ts";
import { errorOf } from "../render.ts";
import { evaluatePipeline } from "../run/evaluate.ts";
import { type Cause, Fault, type Miss } from "../run/fault.ts";
import { valueOfPieces } from "../run/preview.ts";
import { Recorder } from "../run/recorder.ts";
import { type Slot, State } from "../run/state.ts";
import { type Exit, Walker } from "../run/walk.ts";
import { type Block, type Statement, spanOf, type TemplateCall } from "../syntax/nodes.ts";
import type { Decision, Execution, FileSpan, Frame, TemplateFile } from "./execution.ts";
import { PieceText } from "./piece-text.ts";
import { type Definition, TemplateSet } from "./template-set.ts";

/** A call through a function takes about as much of the stack as this many blocks. */
const DEPTH_OF_A_CALL = 2;
/** The steps of a whole file are recorded, and those of one field are picked from them afterwards. */
const MOST_STEPS = 200_000;

export interface SetOptions {
  /** Keeps each piece's trail, and the decisions. */
  readonly origins?: boolean | undefined;
  /** Records steps, and gives each the members that this returns. It needs `origins`. */
  readonly record?: ((step: StepPlace) => Partial<Step>) | undefined;
  /** Why more definitions may exist. A call to one that is not in the set is then unknown, and no error. */
  readonly open?: string | undefined;
  /** This block goes the other way, to see what it would give. */
  readonly flip?: Block | undefined;
}

export interface StepPlace {
  readonly file: TemplateFile;
  readonly frame: Frame | undefined;
  readonly dot: GoValue;
  readonly value: GoValue;
  /** The path into the input that this step read. */
  readonly read: FieldPath | undefined;
}

export interface SetError {
  readonly error: TraceError;
  /** The text that the error's span counts in. */
  readonly file: TemplateFile;
  readonly frame: Frame | undefined;
  readonly cause?: Cause | undefined;
  /** The last key that the failing action did not find. */
  readonly miss?: Miss | undefined;
  /** What the dot and `$` held. */
  readonly dot?: GoValue;
  readonly root?: GoValue;
}

export interface SetTrace {
  /** After an error, what was written until then. */
  readonly pieces: readonly Piece[];
  readonly failure: SetError | undefined;
  readonly steps: readonly Step[];
  /** For each step, the statement that it belongs to. */
  readonly owners: readonly (Execution | undefined)[];
  readonly decisions: readonly Decision[];
}

/** What a function can do while a set runs. */
export interface SetSite {
  /** Where the call is written. */
  readonly place: FileSpan;
  /** Runs a definition, within the run's own limits, and returns what it writes. */
  include(name: string, dot: GoValue): GoValue;
  /** The same for a string that is parsed first. Its definitions last only as long as it runs. */
  runText(name: string, pieces: readonly Piece[], dot: GoValue): readonly Piece[];
}

export function setSiteOf(site: CallSite): SetSite {
  if (site instanceof SetState && site.walker) return site.walker;
  throw new Error("this function needs a set of templates");
}

/** Runs one definition. The caller sets the step limit, so that all files of a set can share one. */
export function runInSet(set: TemplateSet, { file, body }: Definition, dot: GoValue, options: SetOptions): SetTrace {
  const state = new SetState(file, set);
  state.walker = new SetWalker(state, file, options);
  return state.walker.runFile(body, dot);
}

class SetState extends State {
  walker: SetWalker | undefined;

  constructor(
    { template, name }: TemplateFile,
    public set: TemplateSet,
  ) {
    super(template, null, { name, missingKey: "zero", functions: set.functions });
  }

  override definitionNames(): Iterable<string> {
    return this.set.names();
  }
}

class SetWalker extends Walker implements SetSite {
  private readonly top: Piece[] = [];
  /** Where output goes now: `top`, or the result of a call. */
  private pieces: Piece[] = this.top;
  private written = 0;
  private frame: Frame | undefined;
  private execution: Execution | undefined;
  private dot: GoValue;
  /** Of the file that is running, when it is a string. */
  private fileText: PieceText | undefined;
  private readsBefore = 0;
  private readonly owners: (Execution | undefined)[] = [];
  private readonly decisions: Decision[] = [];

  constructor(
    protected override readonly state: SetState,
    private file: TemplateFile,
    private readonly options: SetOptions,
  ) {
    super(state);
    state.notesReads = options.origins ?? false;
    if (options.record) state.recorder = this.recorderFor(options.record);
  }

  get place(): FileSpan {
    return { file: this.file, span: spanOf(this.state.reader) };
  }

  runFile(body: readonly Statement[], dot: GoValue): SetTrace {
    const { state, owners, decisions } = this;
    let failure: SetError | undefined;
    try {
      state.variables = [{ name: "$", slot: { value: dot } }];
      this.list({ value: dot }, body);
    } catch (thrown) {
      // Nothing is restored on the way out, so the walker still stands where the run failed.
      const { file, frame } = this;
      const error = thrown instanceof RunFailure ? thrown.error : errorOf(thrown, state, this.current, file.name);
      const cause = thrown instanceof Fault ? thrown.cause : undefined;
      const root = state.variables[0]?.slot.value;
      failure = { error, file, frame, cause, miss: state.lastMiss, dot: this.dot, root };
    }
    return { pieces: this.top, failure, steps: state.recorder?.finish(failure?.error) ?? [], owners, decisions };
  }

  include(name: string, dot: GoValue): GoValue {
    const { state } = this;
    const { span } = this.place;
    const definition = this.find(name, span);
    if (definition instanceof Unknown) return definition;
    state.recorder?.value(span, dot, `runs the definition ${state.quote(quoteGo(name))}`);
    const run = (): Traced | string => Traced.join(this.capture(() => this.enter(name, span, definition, dot)));
    // Origins tell one call from another, and so does a secret that chose this branch.
    if (this.options.origins || state.veiled) return run();
    state.lastMiss = undefined;
    return state.set.memo.resultOf(definition, dot, run);
  }

  runText(name: string, pieces: readonly Piece[], dot: GoValue): readonly Piece[] {
    const { state, place } = this;
    const { text } = new PieceText(pieces);
    if (!text.includes("{{")) return pieces;
    spend(text.length / PARSED_PER_STEP);
    state.recorder?.value(place.span, dot, "runs the text as a template");
    const outer = state.set;
    state.set = new TemplateSet(outer.functions, outer);
    const { file, error } = state.set.add(name, text, pieces);
    if (error) {
      this.frame = { file: place.file, span: place.span, name, caller: this.frame };
      this.file = file;
      throw new RunFailure(error);
    }
    const output = this.capture(() => this.enter(name, place.span, { file, body: file.template.body }, dot));
    state.set = outer;
    return output;
  }

  protected override callTemplate(dot: Slot, call: TemplateCall): undefined {
    const { state } = this;
    const definition = this.find(call.name, call);
    const value = call.pipeline && evaluatePipeline(state, dot, call.pipeline);
    if (definition instanceof Unknown) return this.emit(gapPiece(definition));
    state.recorder?.value(call, value, `runs the definition ${state.quote(quoteGo(call.name))}`);
    this.enter(call.name, spanOf(call), definition, value);
    return undefined;
  }

  protected override statement(dot: Slot, statement: Statement): Exit {
    const { execution: parent, dot: outerDot, file, frame, readsBefore } = this;
    this.dot = dot.value;
    if (this.options.origins) this.execution = { file, statement, parent, frame };
    this.readsBefore = this.state.reads.length;
    const exit = super.statement(dot, statement);
    this.execution = parent;
    this.dot = outerDot;
    this.readsBefore = readsBefore;
    return exit;
  }

  protected override decide(block: Block, value: GoValue): boolean | Unknown {
    const truth = truthOf(value);
    if (truth instanceof Unknown) return truth;
    if (this.options.origins) {
      const reads = this.state.reads.slice(this.readsBefore);
      const sources = value instanceof Traced ? value.sources : NO_SOURCES;
      this.decisions.push({ file: this.file, block, truth, reads, sources });
    }
    return block === this.options.flip ? !truth : truth;
  }

  protected override copy(statement: Statement, text: string): undefined {
    if (this.fileText) for (const piece of this.fileText.slice(statement)) this.emit(piece);
    else this.emit({ text, sources: NO_SOURCES, offset: statement.start });
    return undefined;
  }

  protected override leaveGap(why: Unknown): void {
    this.emit(gapPiece(why, true));
  }

  protected override print(_: Statement, value: GoValue): undefined {
    for (const piece of piecesOf(value)) this.emit(piece);
    return undefined;
  }

  private emit(piece: Piece): undefined {
    const { execution, pieces } = this;
    const trail = execution && [...(piece.trail ?? []), execution];
    this.written += appendPiece(pieces, trail ? { ...piece, trail } : piece).length;
    checkSize(this.written);
    if (pieces === this.top) this.state.recorder?.wrote(piece.text === "" ? known("") : valueOfPieces([piece]));
    return undefined;
  }

  private find(name: string, span: Span): Definition | Unknown {
    const { state, options } = this;
    const definition = state.set.get(name) ?? (options.open === undefined ? undefined : new Unknown(options.open));
    return definition ?? state.fail(`no template ${state.quote(quoteGo(name))}`, span, { kind: "no-template", name });
  }

  private capture(run: () => void): Piece[] {
    const { pieces, written } = this;
    const captured: Piece[] = [];
    this.pieces = captured;
    this.written = 0;
    this.depth += DEPTH_OF_A_CALL;
    run();
    this.depth -= DEPTH_OF_A_CALL;
    this.pieces = pieces;
    this.written = written;
    return captured;
  }

  private enter(name: string, span: Span, called: Definition, dot: GoValue): void {
    const { state, file, fileText, frame, current } = this;
    const { variables, definition, at, reader } = state;
    const slot = { value: bare(dot) === null ? undefined : dot };
    this.frame = { name, file, span, caller: frame };
    this.file = called.file;
    this.fileText = called.file.pieces && new PieceText(called.file.pieces);
    state.template = called.file.template;
    state.variables = [{ name: "$", slot }];
    state.definition = name;
    this.list(slot, called.body);
    this.frame = frame;
    this.file = file;
    this.fileText = fileText;
    this.current = current;
    state.template = file.template;
    state.variables = variables;
    state.definition = definition;
    state.at = at;
    state.reader = reader;
    state.lastMiss = undefined;
  }

  private recorderFor(record: (step: StepPlace) => Partial<Step>): Recorder {
    let lastRead: unknown;
    const source = (): { text: string; secret: boolean } => ({ text: this.file.template.source, secret: false });
    const details = (value: GoValue): Partial<Step> => {
      const latest = this.state.reads.at(-1);
      const read = latest === lastRead ? undefined : latest?.path;
      lastRead = latest;
      this.owners.push(this.execution);
      return record({ file: this.file, frame: this.frame, dot: this.dot, value, read });
    };
    return new Recorder({ source, details }, MOST_STEPS);
  }
}

/** A value as an action prints it. */
export function piecesOf(value: GoValue): readonly Piece[] {
  if (typeof value === "string") return [plainPiece(value)];
  if (value instanceof Traced) return value.pieces;
  if (value === undefined) return [plainPiece("<no value>")];
  const printed = observe(() => formatValue(value));
  return [
    printed.unknown ? gapPiece(printed.unknown) : { text: printed.result, sources: [...(printed.sources ?? [])] },
  ];
}
