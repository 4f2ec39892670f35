import type { Functions } from "../functions/define.ts";
import { CRYPTO } from "./crypto.ts";
import { DATES } from "./dates.ts";
import { DEFAULTS } from "./defaults.ts";
import { DICTS } from "./dicts.ts";
import { ENCODINGS } from "./encodings.ts";
import { LETTER_CASE } from "./letter-case.ts";
import { LISTS } from "./lists.ts";
import { MATH } from "./math.ts";
import { PATHS } from "./paths.ts";
import { RANDOM_AND_ENVIRONMENT } from "./random-and-environment.ts";
import { REFLECTION } from "./reflection.ts";
import { REGEX } from "./regex.ts";
import { SEMVER } from "./semver.ts";
import { STRINGS } from "./strings.ts";
import { URLS } from "./urls.ts";
import { WORDS } from "./words.ts";

/** Sprig 3.3. */
export const SPRIG: Functions = {
  ...CRYPTO,
  ...DATES,
  ...DEFAULTS,
  ...SEMVER,
  ...URLS,
  ...WORDS,
  ...DICTS,
  ...ENCODINGS,
  ...LETTER_CASE,
  ...LISTS,
  ...MATH,
  ...PATHS,
  ...REFLECTION,
  ...REGEX,
  ...STRINGS,
  ...RANDOM_AND_ENVIRONMENT,
};
