import { credentialSpans, looksLikeCredential } from "./credentials.ts";
import { type FieldPath, type Span, startsWithPath } from "./field-path.ts";
import { isList, isObject, type Json, stringAt } from "./json.ts";
import { resolveMarks } from "./marks.ts";
import type { Resource } from "./resource.ts";
import { Scrubber } from "./scrubber.ts";
import { HIDDEN_TEXT, maskedText, type Value } from "./value.ts";

/** What the gate must know of a snapshot. It asks only when it first meets foreign text. */
export interface SecretInventory {
  values(): Iterable<string>;
  /** Names of objects and keys are never scrubbed, even where a Secret holds the same text. */
  isName(text: string): boolean;
  /** The fields of an object below which every value is secret. */
  fieldsOf(resource: Resource): readonly FieldPath[];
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

/** Drops whatever could drive a terminal. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");
}

/** All text leaves the program through this, which hides secret values and drops control characters. */
export class Gate {
  private scrubber: Scrubber | undefined;

  constructor(
    private readonly inventory: SecretInventory,
    readonly showsSecrets: boolean = false,
  ) {}

  /** A gate that hides nothing, for a value that the user asked to see. */
  revealing(): Gate {
    return new Gate(this.inventory, true);
  }

  /** Our own wording, with the marks of marks.ts inside it. */
  text(marked: string): string {
    const onSecret = (part: string): string => (this.showsSecrets ? part : HIDDEN_TEXT);
    return printable(resolveMarks(marked, onSecret, (part) => this.foreign(part)));
  }

  /** A log, a status or any other text that we did not write. It keeps its number of lines. */
  foreign(text: string): string {
    // Twice, since a colour code inside a value hides it from the first pass and a CR is part of it in the second.
    const hide = (part: string): string => HIDDEN_TEXT + part.replace(/[^\n]/g, "");
    const once = this.replaceSecrets(text, hide);
    const clean = printable(once);
    return clean === once ? clean : this.replaceSecrets(clean, hide);
  }

  /** A template's or a file's text with the same length and lines, so that spans still fit. */
  source(text: string, secret = false): string {
    const dots = (part: string): string => part.replace(/[^\r\n]/g, "•");
    const masked = secret && !this.showsSecrets ? dots(text) : this.replaceSecrets(text, dots);
    return masked.replace(CONTROL, (character) => (character === "\r" ? " " : "\ufffd"));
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
          Object.entries(value).map(([key, item]) => [printable(key), show(item, [...path, key], nameOf(key))]),
        );
      }
      if (secretFields.some((field) => startsWithPath(path, field))) return HIDDEN_TEXT;
      if (typeof value !== "string") return value ?? null;
      return !this.showsSecrets && looksLikeCredential(name, value) ? HIDDEN_TEXT : this.foreign(value);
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
    const guessed = credentialSpans(text).filter(({ start, end }) => !this.inventory.isName(text.slice(start, end)));
    const merged: Span[] = [];
    for (const span of [...this.knownSpans(text), ...guessed].sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last && span.start <= last.end)
        merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
      else merged.push(span);
    }
    return merged;
  }

  /** Whether a text holds the value of some Secret, as opposed to something that only looks like a credential. */
  holdsKnownSecret(text: string): boolean {
    return this.knownSpans(text).length > 0;
  }

  private knownSpans(text: string): Span[] {
    this.scrubber ??= new Scrubber(this.inventory.values(), (name) => this.inventory.isName(name));
    return this.scrubber.spansIn(text);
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
