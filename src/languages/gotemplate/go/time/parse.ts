import { spend } from "../../limits.ts";
import { toLatin1 } from "../bytes.ts";
import { FunctionError } from "../failure.ts";
import { hex } from "../quote.ts";
import { LAYOUT_PART, MONTHS, type Moment, midnight, SECOND, UTC, WEEKDAYS } from "./moment.ts";

type Field = "year" | "month" | "day" | "yearDay" | "hour" | "minute" | "second";

/** For each numeric part of a layout: what it sets, its form, and its range. */
const NUMBERS: Readonly<Record<string, readonly [Field, RegExp, least?: number, most?: number]>> = {
  2006: ["year", /^\d{4}/],
  "06": ["year", /^\d\d/],
  1: ["month", /^\d\d?/, 1, 12],
  "01": ["month", /^\d\d/, 1, 12],
  2: ["day", /^\d\d?/],
  _2: ["day", /^ ?\d\d?/],
  "02": ["day", /^\d\d/],
  __2: ["yearDay", /^ {0,2}\d{1,3}/],
  "002": ["yearDay", /^\d{3}/],
  15: ["hour", /^\d\d?/, 0, 23],
  3: ["hour", /^\d\d?/, 0, 12],
  "03": ["hour", /^\d\d/, 0, 12],
  4: ["minute", /^\d\d?/, 0, 59],
  "04": ["minute", /^\d\d/, 0, 59],
  5: ["second", /^\d\d?/, 0, 59],
  "05": ["second", /^\d\d/, 0, 59],
};
const ZONE_NAME = /^(?:UTC|ChST|MeST|GMT(?:[+-]\d+)?|[+-]\d+|(?:WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))/;

/** How the time package quotes text in its messages. */
export function quoteForTime(text: string): string {
  const bytes = toLatin1(text).replace(/["\\]/g, "\\$&");
  return `"${bytes.replace(/[^ -\x7f]/g, (byte) => `\\x${hex(byte.charCodeAt(0), 2)}`)}"`;
}

/** Go's `time.Parse`. It throws a FunctionError in Go's words. */
export function parseTime(layout: string, text: string): Moment {
  spend(layout.length);
  return new TimeReader(layout, text).read();
}

class TimeReader {
  private rest: string;
  private readonly fields: Partial<Record<Field, number>> = {};
  private fraction = 0n;
  private half: string | undefined;
  private offset: number | undefined;
  private zone: string | undefined;

  constructor(
    private readonly layout: string,
    private readonly text: string,
  ) {
    this.rest = text;
  }

  read(): Moment {
    const parts = this.layout.split(LAYOUT_PART);
    for (const [index, part] of parts.entries()) {
      if (index % 2 === 0) this.literal(part);
      else this.part(part, parts[index + 2]);
    }
    if (this.rest !== "") this.fail(`extra text: ${quoteForTime(this.rest)}`);
    const { hour = 0, minute = 0, second = 0 } = this.fields;
    const hours = this.half === "PM" && hour < 12 ? hour + 12 : this.half === "AM" && hour === 12 ? 0 : hour;
    const offset = this.zone === "UTC" ? 0 : (this.offset ?? 0);
    const seconds = this.date().getTime() / 1000 + hours * 3600 + minute * 60 + second - offset;
    const zone = this.zone ?? (offset === 0 ? UTC.zone : "");
    return { nanoseconds: BigInt(seconds) * SECOND + this.fraction, offset, zone };
  }

  private date(): Date {
    const { year = 0, month, day, yearDay } = this.fields;
    const date = yearDay === undefined ? midnight(year, month ?? 1, day ?? 1) : midnight(year, 1, yearDay);
    if (yearDay === undefined) return date.getUTCDate() === (day ?? 1) ? date : this.fail("day out of range");
    if (date.getUTCFullYear() !== year) this.fail("day-of-year out of range");
    if (month !== undefined && month !== date.getUTCMonth() + 1) this.fail("day-of-year does not match month");
    return day === undefined || day === date.getUTCDate() ? date : this.fail("day-of-year does not match day");
  }

  /** A run of spaces in the layout matches any run of spaces, or the end. */
  private literal(literal: string): void {
    for (const piece of literal.match(/ +|[^ ]/g) ?? []) {
      if (piece[0] === " ") this.take(/^ +|^$/, literal);
      else if (this.rest.startsWith(piece)) this.rest = this.rest.slice(1);
      else this.mismatch(literal);
    }
  }

  private part(part: string, next: string | undefined): void {
    const [field, form, least = 0, most = Infinity] = NUMBERS[part] ?? [];
    if (field && form) {
      const value = Number(this.take(form, part));
      if (value < least || value > most) this.fail(`${field} out of range`);
      this.fields[field] = part === "06" ? value + (value >= 69 ? 1900 : 2000) : value;
      if (field === "second" && !/^[.,]/.test(next ?? "")) this.readFraction(/^(?:[.,]\d+)?/, part);
    } else if (part.startsWith("Jan")) this.fields.month = this.name(MONTHS, part) + 1;
    else if (part.startsWith("Mon")) this.name(WEEKDAYS, part);
    else if (part === "MST") this.zone = this.take(ZONE_NAME, part);
    else if (/^pm$/i.test(part)) this.half = this.take(part === "PM" ? /^[AP]M/ : /^[ap]m/, part).toUpperCase();
    else if (/^[-Z]/.test(part)) this.readOffset(part);
    else this.readFraction(part[1] === "9" ? /^(?:[.,]\d+)?/ : new RegExp(`^[.,]\\d{${part.length - 1}}`), part);
  }

  private name(names: readonly string[], part: string): number {
    const forms = names.map((name) => name.slice(0, part.length === 3 ? 3 : undefined).toLowerCase());
    return forms.indexOf(this.take(new RegExp(`^(?:${forms.join("|")})`, "i"), part).toLowerCase());
  }

  private readFraction(form: RegExp, part: string): void {
    const written = this.take(form, part);
    if (written) this.fraction = BigInt(written.slice(1, 10).padEnd(9, "0"));
  }

  private readOffset(part: string): void {
    const written = this.take(
      new RegExp(`^[+-]${part.slice(1).replace(/\d/g, "\\d")}${part[0] === "Z" ? "|^Z" : ""}`),
      part,
    );
    const [hours = 0, minutes = 0, seconds = 0] = written.match(/\d\d/g)?.map(Number) ?? [];
    const excess = seconds > 60 ? "second" : minutes > 60 ? "minute" : hours > 24 ? "hour" : undefined;
    if (excess) this.fail(`time zone offset ${excess} out of range`);
    this.offset = (written[0] === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  }

  private take(form: RegExp, part: string): string {
    const taken = form.exec(this.rest)?.[0] ?? this.mismatch(part);
    this.rest = this.rest.slice(taken.length);
    return taken;
  }

  private mismatch(part: string): never {
    const [text, layout, rest, wanted] = [this.text, this.layout, this.rest, part].map(quoteForTime);
    throw new FunctionError(`parsing time ${text} as ${layout}: cannot parse ${rest} as ${wanted}`);
  }

  private fail(problem: string): never {
    throw new FunctionError(`parsing time ${quoteForTime(this.text)}: ${problem}`);
  }
}
