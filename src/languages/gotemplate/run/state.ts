import { type Data, Unknown } from "../../../model/data.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { DataRead } from "../../../model/trace.ts";
import type { CallSite } from "../functions/define.ts";
import type { FunctionSet } from "../functions/function-set.ts";
import { entryOf, hasSeenSecret } from "../go/marks.ts";
import { factsOf, fromData, GoList, GoMap, type GoValue, PartlyKnown } from "../go/values.ts";
import { functionsOf, type GoTemplateOptions } from "../options.ts";
import { type Node, spanOf } from "../syntax/nodes.ts";
import type { Template } from "../syntax/parse.ts";
import { type Cause, Fault, type Miss } from "./fault.ts";
import { Recorder } from "./recorder.ts";

/** Dot or a variable. */
export interface Slot {
  readonly value: GoValue;
  /** It came straight out of a list or map of `interface {}`, and Go's messages call its type that. */
  readonly boxed?: boolean;
  /** The map that the link before read it from. */
  readonly holder?: GoMap | undefined;
}

/** Everything that changes during one run. The parsed template does not. */
export class State implements CallSite {
  readonly functions: FunctionSet;
  recorder: Recorder | undefined;
  readonly reads: DataRead[] = [];
  notesReads = true;
  /** Innermost last. */
  variables: { readonly name: string; slot: Slot }[] = [];
  /** The node that Go would name in a message now. */
  at: Node = { type: "text", start: 0, end: 0 };
  /** The lookup or call that is reading the input now. */
  reader: Span = this.at;
  /** The last key that was not there, in the statement that is running. */
  lastMiss: Miss | undefined;
  /** The name of the definition that is running. */
  definition: string;
  /** Inside a branch that a secret chose. */
  veiled = false;
  private lastReader: Span | undefined;

  constructor(
    /** The text that is running, which in a set of templates changes with each call. */
    public template: Template,
    readonly root: Data,
    readonly options: GoTemplateOptions,
  ) {
    this.functions = functionsOf(options);
    this.definition = options.name ?? "";
    if (options.record)
      this.recorder = new Recorder({ source: () => ({ text: template.source, secret: options.secret ?? false }) });
  }

  /** Whether anything keeps a record of lookups. */
  get isWatched(): boolean {
    return this.notesReads || this.recorder !== undefined;
  }

  /** Every name that a `template` action may call. */
  definitionNames(): Iterable<string> {
    return this.template.definitions.keys();
  }

  quote(piece: string): string {
    return this.template.dialect.quote(piece);
  }

  fail(detail: string, span: Span, cause: Cause): never {
    throw new Fault(this.at, detail, spanOf(span), cause);
  }

  variable(name: string, span: Span): { slot: Slot } {
    const explanation = `${this.quote(name)} was never declared. Declare it with := before it is assigned or read.`;
    return (
      this.variables.findLast((variable) => variable.name === name) ??
      this.fail(`undefined variable: ${this.quote(name)}`, span, { kind: "other", explanation })
    );
  }

  read(container: GoMap | GoList | Unknown, key: string | number, secretKey = hasSeenSecret()): GoValue {
    const parent = container instanceof Unknown ? factsOf(container).path : container.path;
    const isMap = container instanceof GoMap;
    // A secret key must not come back as part of a path.
    const isInput = this.notesReads && parent && !secretKey && !(isMap && container.wasWritten(String(key)));
    const path = isInput ? [...parent, key] : undefined;
    let value: GoValue = container;
    if (container instanceof GoList) value = container.items[Number(key)];
    if (isMap) value = entryOf(container, String(key));
    if (path) this.noteRead(path, value !== undefined);
    if (value === undefined && isMap && !secretKey)
      this.lastMiss = { map: container, key: String(key), secret: false, span: spanOf(this.reader) };
    if (!(value instanceof Unknown)) return value;
    // In Go's default mode, a key that may be absent may also give no value at all.
    const isString =
      isMap &&
      container.elementType === "string" &&
      (container.listed(String(key)) !== undefined || (this.options.missingKey ?? "default") !== "default");
    return new PartlyKnown(value, { path, isString });
  }

  readPath(path: FieldPath, data: Data): GoValue {
    const value = fromData(data, path);
    this.noteRead(path, !(value instanceof GoMap && value.nil));
    return value;
  }

  /** A chain such as `.a.b.c` is one read, of the longest path that it reached. */
  private noteRead(path: FieldPath, found: boolean): void {
    const last = this.reads.at(-1);
    if (this.lastReader === this.reader && last?.path.length === path.length - 1) this.reads.pop();
    this.lastReader = this.reader;
    this.reads.push({ path, span: spanOf(this.reader), found });
  }
}
