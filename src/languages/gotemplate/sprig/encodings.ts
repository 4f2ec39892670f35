import { type Functions, fn, type TemplateFunction } from "../functions/define.ts";
import { fromBytes, toBytes, toLatin1 } from "../go/bytes.ts";
import { FunctionError, orDefault, orElse } from "../go/failure.ts";
import { decodeJson } from "../go/json-decode.ts";
import { encodeJson, type JsonStyle } from "../go/json-encode.ts";
import { fromData } from "../go/values.ts";
import { spend } from "../limits.ts";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Go's standard decoder, which skips line breaks and says where it stopped. */
export function decodeBase64(text: string): Buffer {
  const raw = toLatin1(text);
  const stop = raw.search(/[^A-Za-z0-9+/\r\n]|$/);
  const dangling = raw.slice(0, stop).replace(/[\r\n]/g, "").length % 4;
  const failAt = (offset: number): never => {
    throw new FunctionError(`illegal base64 data at input byte ${offset}`);
  };
  const pastBreaks = (offset: number): number => offset + raw.slice(offset).search(/[^\r\n]|$/);
  if (stop === raw.length && dangling > 0) failAt(stop - dangling);
  if (stop < raw.length) {
    if (raw[stop] !== "=" || dangling < 2) failAt(stop);
    let end = pastBreaks(stop + 1);
    if (dangling === 2 && raw[end] !== "=") failAt(end === raw.length ? end : end - 1);
    if (dangling === 2) end = pastBreaks(end + 1);
    if (end < raw.length) failAt(end);
  }
  return Buffer.from(raw, "base64");
}

/** Repacks numbers of one bit width as numbers of another. */
function regroup(values: Iterable<number>, from: number, to: number): { whole: number[]; rest: number | undefined } {
  const whole: number[] = [];
  let [held, bits] = [0, 0];
  for (const value of values) {
    spend(1 / 32);
    held = (held << from) | value;
    for (bits += from; bits >= to; bits -= to) whole.push((held >> (bits - to)) & ((1 << to) - 1));
    held &= (1 << bits) - 1;
  }
  return { whole, rest: bits > 0 ? held << (to - bits) : undefined };
}

function encodeBase32(text: string): string {
  const { whole, rest } = regroup(toBytes(text), 8, 5);
  const letters = (rest === undefined ? whole : [...whole, rest]).map((value) => BASE32[value]).join("");
  return letters.padEnd(Math.ceil(letters.length / 8) * 8, "=");
}

function decodeBase32(text: string): string {
  const raw = toLatin1(text).replace(/[\r\n]/g, "");
  const stop = raw.search(/[^A-Z2-7]|$/);
  const dangling = stop % 8;
  const after = raw.length - stop - 1;
  let bad: number | undefined;
  if (stop === raw.length) bad = dangling > 0 ? stop - dangling : undefined;
  else if (raw[stop] !== "=" || dangling < 2 || after >= 8) bad = stop;
  else if (after + dangling < 7) bad = raw.length;
  else {
    const stray = raw.slice(stop + 1, stop + 8 - dangling).search(/[^=]/);
    bad = stray >= 0 ? stop + stray : dangling === 3 || dangling === 6 ? stop : undefined;
  }
  if (bad !== undefined) return `illegal base32 data at input byte ${bad}`;
  const values = Array.from(raw.slice(0, stop), (letter) => BASE32.indexOf(letter));
  return fromBytes(Buffer.from(regroup(values, 5, 8).whole));
}

function toJson(style: JsonStyle, onError: "fail" | "swallow"): TemplateFunction {
  return fn(["any"], (value) =>
    onError === "fail" ? encodeJson(value, style) : orDefault(() => encodeJson(value, style), ""),
  );
}

export const ENCODINGS: Functions = {
  b64enc: fn(["string"], (text) => toBytes(text).toString("base64")),
  b64dec: fn(["string"], (text) =>
    orElse(
      () => fromBytes(decodeBase64(text)),
      ({ message }) => message,
    ),
  ),
  b32enc: fn(["string"], encodeBase32),
  b32dec: fn(["string"], decodeBase32),
  fromJson: fn(["string"], (text) => fromData(orDefault(() => decodeJson(text), null))),
  mustFromJson: fn(["string"], (text) => fromData(decodeJson(text))),
  toJson: toJson({}, "swallow"),
  mustToJson: toJson({}, "fail"),
  toPrettyJson: toJson({ indent: "  " }, "swallow"),
  mustToPrettyJson: toJson({ indent: "  " }, "fail"),
  toRawJson: toJson({ raw: true }, "fail"),
  mustToRawJson: toJson({ raw: true }, "fail"),
};
