import { type Functions, fn } from "../functions/define.ts";
import { validText } from "../go/bytes.ts";

/** Go maps one character to one, so `ß` has no upper case. */
function upper(text: string): string {
  return validText(text).replace(/[a-z]+|[^ -~]/gu, (part) =>
    part.toUpperCase().length === part.length ? part.toUpperCase() : part,
  );
}

function lower(text: string): string {
  return validText(text).replace(/[A-Z]+|[^ -~]/gu, (part) => part.toLowerCase().slice(0, part.length));
}

export const LETTER_CASE: Functions = {
  upper: fn(["string"], upper),
  lower: fn(["string"], lower),
  title: fn(["string"], (text) =>
    validText(text).replace(/(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})\p{Ll}/gu, upper),
  ),
  untitle: fn(["string"], (text) => validText(text).replace(/(?<=^|\p{White_Space})./gu, lower)),
};
