import type { TraceError } from "../../../model/trace.ts";
import { compile } from "../compile.ts";
import type { FunctionSet } from "../functions/function-set.ts";
import type { Piece } from "../go/traced.ts";
import type { Statement } from "../syntax/nodes.ts";
import { isBlank } from "../syntax/parse.ts";
import { CallMemo } from "./call-memo.ts";
import type { TemplateFile } from "./execution.ts";

export interface Definition {
  readonly file: TemplateFile;
  readonly body: readonly Statement[];
}

/** Files that share one table of names, as the templates of one `template.Template` do in Go. */
export class TemplateSet {
  readonly memo: CallMemo = new CallMemo();
  private readonly definitions: Map<string, Definition> = new Map();

  constructor(
    readonly functions: FunctionSet,
    /** Its names can be called too, and it never sees these. */
    private readonly outer?: TemplateSet,
  ) {}

  /** A later definition replaces an earlier one, unless it is blank. */
  add(name: string, text: string, pieces?: readonly Piece[]): { file: TemplateFile; error: TraceError | undefined } {
    const secret = pieces?.some(({ sources }) => sources.some((source) => source.secret));
    const { template, error } = compile(text, { name, functions: this.functions, secret });
    const file = { name, template, pieces };
    this.definitions.set(name, { file, body: template.body });
    for (const [defined, body] of template.definitions)
      if (!this.get(defined) || !isBlank(text, body)) this.definitions.set(defined, { file, body });
    return { file, error };
  }

  get(name: string): Definition | undefined {
    return this.definitions.get(name) ?? this.outer?.get(name);
  }

  names(): string[] {
    return [...this.definitions.keys(), ...(this.outer?.names() ?? [])];
  }
}
