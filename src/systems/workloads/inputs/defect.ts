import type { Span } from "../../../model/field-path.ts";

/** What is wrong with the form of a variable's value or a file, and how a log would show it. It quotes no value. */
export interface Defect {
  /** Completes "Key password of Secret db …". */
  readonly problem: string;
  /** Completes "password …", in a few words. By default, the problem. */
  readonly brief?: string;
  /**
   * `fatal`: no container starts with it. `wrong`: hardly any program accepts it. `doubtful`: some programs do, so
   * it counts only where the log shows its sign.
   */
  readonly weight: "fatal" | "wrong" | "doubtful";
  readonly sign: RegExp;
  /** It is worth a warning even in files, where no pod shows a failure. */
  readonly isPlain?: boolean;
  /** A log that holds one of these shows a sign too. */
  readonly quotes?: readonly string[];
  readonly span?: Span | undefined;
  readonly cure?: DefectRepair | undefined;
}

export type DefectRepair =
  | { readonly type: "trim" | "decode" | "encode" | "unquote" }
  /** Puts this text in place of the defect's span. */
  | { readonly type: "splice"; readonly title: string; readonly text: string }
  /** Only a person knows the right value. */
  | { readonly type: "replace"; readonly title: string };

export const ENCODED_PEM = "LS0tLS1CRUdJTi";
export const BAD_PEM =
  /failed to (?:find any|parse|load).{0,30}(?:PEM|certificate|key)|no start line|PEM routines|DECODER routines|PEM lib|bad end line|asn1|malformed certificate|(?:decode|parse|invalid).{0,20}PEM/i;
