import { credentialSpans, looksLikeCredential, randomSpans } from "./credentials.ts";
import { type FieldPath, type Span, startsWithPath } from "./field-path.ts";
import { isList, isObject, type Json, stringAt } from "./json.ts";
import { resolveMarks } from "./marks.ts";
import type { SourceFile } from "./origin.ts";
import { isPlain } from "./plain-words.ts";
import type { Resource } from "./resource.ts";
import { Scrubber } from "./scrubber.ts";
import type { StepSource } from "./trace.ts";
import { HIDDEN_TEXT, maskedText, type Value } from "./value.ts";

/** What the gate must know of a snapshot. */
export interface SecretInventory {
  /** The values to hide from now on. Those given to an earlier gate need not come again. */
  values(): Iterable<string>;
  /** Names of objects and keys are not scrubbed, even where a Secret holds the same text. */
  isName(text: string): boolean;
  /** The fields of an object below which every value is secret. */
  fieldsOf(resource: Resource): readonly FieldPath[];
  /** The stretches within a span of a file that are secret for where they stand. */
  rangesOf?(file: SourceFile, within: Span): Span[];
  /** Keys that are really lines of a secret value. */
  readonly strayKeys?: ReadonlySet<string>;
}

/** A value as reports print it. */
export interface ShownValue {
  readonly state: "known" | "hidden" | "unknown";
  readonly text?: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: whole colour and title sequences, so that no litter stays
const ESCAPE_SEQUENCE = /(?:\u001b\[|\u009b)[0-?]*[ -/]*[@-~]|\u001b\][^\u0007\u001b\n]{0,4096}(?:\u0007|\u001b\\)/g;

/** What stands between the spaces, quotes and brackets of a manifest. */
const TOKEN = /[^\s"'`,{}[\]()]+/g;

/** Drops whatever could drive a terminal. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");
}

/** All text leaves the program through this, which hides secret values and drops control characters. */
export class Gate {
  readonly isName = (text: string): boolean => this.inventory.isName(text);

  constructor(
    private readonly inventory: SecretInventory,
    /** Pass the same one to each gate of a run, so that a value stays hidden after its Secret has changed. */
    private readonly scrubber: Scrubber = new Scrubber(),
    readonly showsSecrets: boolean = false,
  ) {
    if (!showsSecrets) scrubber.remember(inventory.values());
  }

  /** A gate that hides nothing, for a value that the user asked to see. */
  revealing(): Gate {
    return new Gate(this.inventory, this.scrubber, true);
  }

  /** Our own wording, with the marks of marks.ts inside it. */
  text(marked: string): string {
    const onSecret = (part: string): string => (this.showsSecrets ? part : HIDDEN_TEXT);
    return this.withoutStrayKeys(printable(resolveMarks(marked, onSecret, (part) => this.foreign(part))));
  }

  /** A log, a status or any other text that we did not write. It keeps its number of lines. */
  foreign(text: string): string {
    // Control characters go first, since a colour code can stand in the middle of a value.
    return this.replaceSecrets(printable(text), (part) => HIDDEN_TEXT + part.replace(/[^\n]/g, ""));
  }

  /** A template's or a file's text with the same length and lines, so that spans still fit. */
  source(text: string, secret = false): string {
    const dots = (part: string): string => part.replace(/[^\r\n]/g, "•");
    const masked = secret && !this.showsSecrets ? dots(text) : this.replaceSecrets(text, dots);
    return masked.replace(CONTROL, (character) => (character === "\r" ? " " : "\ufffd"));
  }

  /** Like `source`. A whole file also has text that is secret for where it stands, as in a Secret's template. */
  wholeSource({ text, secret, file }: Pick<StepSource, "text" | "secret" | "file">): string {
    const shown = this.source(text, secret).split("");
    const ranges = file && !this.showsSecrets ? this.inventory.rangesOf?.(file, { start: 0, end: text.length }) : [];
    for (const { start, end } of ranges ?? [])
      for (let at = start; at < end; at++) if (shown[at] !== "\n") shown[at] = "•";
    return shown.join("");
  }

  value(value: Value): ShownValue {
    if (value.state === "unknown") return { state: "unknown", text: this.foreign(value.partial ?? value.reason) };
    if (value.state === "known" || this.showsSecrets) return { state: "known", text: this.foreign(value.text) };
    return value.masked === undefined
      ? { state: "hidden" }
      : { state: "hidden", text: this.foreign(maskedText(value)) };
  }

  /** An object's body with the same shape, for showing as YAML. */
  body(resource: Resource): Json {
    const secretFields = this.secretFields(resource);
    const show = (value: Json | undefined, path: FieldPath, name: string): Json => {
      if (isList(value)) return value.map((item, index) => show(item, [...path, index], ""));
      if (isObject(value)) {
        const nameOf = (key: string): string => (key === "value" ? (stringAt(value, "name") ?? key) : key);
        return Object.fromEntries(
          Object.entries(value).map(([key, item]) => [
            this.withoutStrayKeys(printable(key)),
            show(item, [...path, key], nameOf(key)),
          ]),
        );
      }
      if (secretFields.some((field) => startsWithPath(path, field))) return HIDDEN_TEXT;
      if (typeof value !== "string") return value ?? null;
      return !this.showsSecrets && looksLikeCredential(name, value, this.isName) ? HIDDEN_TEXT : this.foreign(value);
    };
    return show(resource.body, [], "");
  }

  /** The fields of an object that must not be shown. */
  secretFields(resource: Resource): readonly FieldPath[] {
    return this.showsSecrets ? [] : this.inventory.fieldsOf(resource);
  }

  /** Where a text holds secret values, in order and without overlaps. */
  secretSpans(text: string): Span[] {
    if (this.showsSecrets) return [];
    const spans = [
      ...this.scrubber.spansIn(text, this.isName),
      ...credentialSpans(text, this.isName),
      ...randomSpans(text, this.isName),
    ];
    const merged: Span[] = [];
    for (const span of spans.sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last && span.start <= last.end)
        merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
      else merged.push(span);
    }
    return merged;
  }

  /** The words of a manifest's text that are neither plain nor a name, and so may be secret. */
  oddSpans(text: string): Span[] {
    return [...text.matchAll(TOKEN)]
      .filter(([token]) => !isPlain(token) && !this.isName(token.replace(/:$/, "")))
      .map(({ 0: token, index }) => ({ start: index, end: index + token.length }));
  }

  /**
   * What must not be shown of one line of a file: secrets and odd words.
   * An odd word may stay if it is part of the `faulty` value, which the user must see. Where several words are faulty
   * together, as a whole line is, any of them could be a password that has nothing to do with the fault.
   */
  hiddenInLine(file: SourceFile, line: Span, faulty?: Span): Span[] {
    if (this.showsSecrets) return [];
    const text = file.text.slice(line.start, line.end);
    const inFile = ({ start, end }: Span): Span => ({ start: line.start + start, end: line.start + end });
    const kept = faulty && !/\S\s+\S/.test(file.text.slice(faulty.start, faulty.end)) ? faulty : undefined;
    const doubtful = this.oddSpans(text)
      .map(inFile)
      .filter(({ start, end }) => !kept || end < kept.start || start > kept.end);
    return [...(this.inventory.rangesOf?.(file, line) ?? []), ...this.secretSpans(text).map(inFile), ...doubtful];
  }

  /** Whether a text holds the value of some Secret, as opposed to something that only looks like a credential. */
  holdsKnownSecret(text: string): boolean {
    return this.scrubber.spansIn(text, this.isName).length > 0;
  }

  private withoutStrayKeys(text: string): string {
    const keys = this.showsSecrets ? [] : [...(this.inventory.strayKeys ?? [])];
    return keys.reduce((rest, key) => rest.replaceAll(key, HIDDEN_TEXT), text);
  }

  private replaceSecrets(text: string, replace: (part: string) => string): string {
    let result = "";
    let position = 0;
    for (const { start, end } of this.secretSpans(text)) {
      result += text.slice(position, start) + replace(text.slice(start, end));
      position = end;
    }
    return result + text.slice(position);
  }
}
