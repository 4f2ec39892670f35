import { posix } from "node:path";
import {
  anchorsIn,
  flagsIn,
  holdsAnchor,
  identifiersIn,
  messageOf,
  pathsIn,
  quotedIn,
  spansOf,
  withoutAddress,
  wordsOf,
} from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { distinctBy, only } from "../../../model/collections.ts";
import { foreign } from "../../../model/marks.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault } from "../../world.ts";
import { bestPlace, type Given, type GivenPlace, isProgramSource, isScript, placesOf } from "./given-text.ts";
import {
  faultAt,
  type Grounding,
  type LastError,
  logSays,
  placeName,
  rejected,
  replaceIn,
  rewrite,
} from "./grounding.ts";
import { repairsAt } from "./repairs.ts";

/** The error is about the form or the meaning of something that the program read, and not about its own work. */
export const ABOUT_INPUT: RegExp =
  /invalid|illegal|unknown|unrecogni[sz]ed|unexpected|unsupported|malformed|\bbad\b|wrong|incorrect|\bmust\b|should be|expect|requir|pars(?:e|ing)|convert|unmarshal|decod|format|\bnot (?:a |an |valid|defined|allowed|supported|recogni[sz]ed|found|exist)|does ?n[o']t exist|no ?such|NotFound|(?:n[o']t|unable to|failed to) (?:load|find)|out of range|(?:greater|less) than|\bzero\b|undeclared|too (?:short|long|small|large|low|high)|(?:Value|Argument|Range|Type)Error|conflict|duplicate|deprecated|removed|no longer/i;
const CANNOT_OPEN = /(?:n[o']t|unable to|fail(?:ed|ure) to|error) (?:open|read|load|find|access|stat)/i;
const LACKS_KEY = /KeyError|key not found|missing|required|not (?:set|defined|found)|undefined/i;
/** Ruby quotes the method that raised before its message: "app.rb:4:in `fetch': key not found". */
const RUBY_METHOD = /:in [`'][^']{1,200}'/;
const CONFIG_KEY = /^[ \t-]*["']?([A-Za-z_][\w.-]{1,80})["']?[ \t]*[:=]/gm;
/** Values that too many things have for one to be told from another. */
const COMMON_VALUE = /^(?:true|false|yes|no|on|off|null|none|error|info|debug|warn|default|\d{1,2})$/i;
/** How an error introduces a name, and how the variables that hold such a name end. */
const NAMED_THINGS: readonly (readonly [noun: RegExp, variable: RegExp])[] = [
  [/\b(?:user|role) ["'`]/i, /USER(?:_?NAME)?$/i],
  [/\bdatabase ["'`]/i, /(?:DB|DATABASE)(?:_?NAME)?$/i],
  [/\b(?:host|server) ["'`]/i, /HOST(?:_?NAME)?$/i],
];

/** Tries a lookup on each complaint about an input, the last first. */
function firstOf(
  error: LastError,
  look: (message: string, line: ErrorLine) => GivenPlace | undefined,
): Grounding | undefined {
  // Some programs echo the input on a line of its own, beside the complaint.
  const isAboutInput = (line: ErrorLine): boolean =>
    error.lines.some(
      ({ index, text }) => Math.abs(index - line.index) <= (line.isComplaint ? 0 : 1) && ABOUT_INPUT.test(text),
    );
  for (const line of error.lines) {
    const place = isAboutInput(line) ? look(withoutAddress(messageOf(line.text)), line) : undefined;
    if (place) return rejected(error, place, line, repairsAt(error, place));
  }
  return undefined;
}

/** The error names a flag that one argument holds, with or without its dashes. */
export function groundFlag(error: LastError): Grounding | undefined {
  const args = error.given.filter((given) => given.kind === "argument" || /OPTS|OPTIONS|ARGS|FLAGS/.test(given.name));
  return firstOf(error, (message) => {
    const isAboutFlag = /flag|option|argument/i.test(message);
    const bare = isAboutFlag ? quotedIn(message).map((word) => `--${word}`) : [];
    // Go's flag package prints one dash for two.
    const flags = [...flagsIn(message).flatMap((flag) => [flag, `-${flag}`]), ...bare];
    const places = flags.flatMap((flag) =>
      placesOf(flag, args).filter(({ given, span }) => given.text[(span?.start ?? 0) - 1] !== "-"),
    );
    const place = only(distinctBy(places, ({ given, span }) => `${given.name} ${span?.start}`));
    if (isAboutFlag && places.length === 0) {
      // A flag that takes no value leaves the value over, and the error ends in that.
      const given = only(args.filter(({ text }) => text.endsWith(`=${message.trim().split(" ").at(-1)}`)));
      return given && { given };
    }
    if (place?.given.kind !== "argument" || isScript(place.given)) return place;
    // Where the error also quotes the flag's value, the value is what is wrong.
    const next = args[args.indexOf(place.given) + 1];
    const value = place.given.text.split("=").slice(1).join("=");
    if (value && quotedIn(message).includes(value)) return placesOf(value, [place.given]).at(-1) ?? place;
    return !value && next && quotedIn(message).includes(next.text) ? { given: next } : place;
  });
}

/** The error names a variable that is set: as it is, or as the setting that its name ends in. */
export function groundVariable(error: LastError): Grounding | undefined {
  const variables = error.given.filter(({ kind }) => kind === "variable");
  return firstOf(error, (message) => {
    const settings = [...identifiersIn(message), ...flagsIn(message)].map(wordsOf).filter(({ length }) => length > 1);
    const isSetting = ({ name }: Given): boolean =>
      settings.some((words) => `_${wordsOf(name).join("_")}`.endsWith(`_${words.join("_")}`));
    const exact = variables.filter(({ name }) => holdsAnchor(message, name));
    const named = exact.length > 0 ? exact : variables.filter(isSetting);
    const given = only(named) ?? only(named.filter(({ text }) => holdsAnchor(message, text)));
    return given && { given };
  });
}

/** The error repeats a whole value, or quotes a word, that stands in exactly one place. */
export function groundWord(error: LastError): Grounding | undefined {
  const inputs = error.given.filter((given) => !isProgramSource(given) && given !== programOf(error));
  return firstOf(error, (message) => {
    const searched = inputs.filter((given) => mayBeMeant(given, message));
    const quoted = quotedIn(message).filter((word) => /\w/.test(word) && word.length > 1);
    const isRepeated = ({ text }: Given): boolean =>
      quoted.includes(text.trim()) ||
      (!COMMON_VALUE.test(text) &&
        (/[^A-Za-z]/.test(text)
          ? text.length > 2 && holdsAnchor(message, text)
          : message.trimEnd().endsWith(`: ${text}`)));
    const repeated = searched.filter(
      (given) => given.kind !== "file" && !given.text.startsWith("/") && isRepeated(given),
    );
    if (repeated.length > 0) return only(repeated.map((given) => ({ given })));
    // A secret is random text, in which a short word may stand by chance.
    const open = searched.filter(({ isSecret, text }) => !isSecret || /[\s:=]/.test(text.trim()));
    const words = anchorsIn(message).filter((word) => !COMMON_VALUE.test(word) && !word.startsWith("/"));
    const isOutsidePath = ({ given, span }: GivenPlace): boolean =>
      given.kind !== "argument" || !/\/[^\s]*$/.test(given.text.slice(0, span?.start));
    // Some programs fold the case of what they read.
    const upperCase = quoted.map((word) => word.toUpperCase());
    return bestPlace(words, open, isOutsidePath) ?? bestPlace(upperCase, open, isOutsidePath);
  });
}

/** A user and a database often have one name. The noun before the quote tells which of them the error means. */
function mayBeMeant({ kind, name }: Given, message: string): boolean {
  const said = NAMED_THINGS.find(([noun]) => noun.test(message));
  const held = kind === "variable" ? NAMED_THINGS.find(([, variable]) => variable.test(name)) : undefined;
  return !said || !held || held[0].test(message);
}

/** The program cannot open a path that no mount gives it, and that stands in one place. */
export function groundPath(error: LastError): Grounding | undefined {
  const searched = error.given.filter((given) => !isProgramSource(given));
  for (const line of error.lines.filter(({ text }) => CANNOT_OPEN.test(text))) {
    const path = pathsIn(messageOf(line.text)).findLast(
      (each) => each.path.startsWith("/") && each.line === undefined,
    )?.path;
    const { files } = error.view;
    const isLacking = path && (!files.mountOf(path) || files.resolve(path).state === "absent");
    const place = isLacking ? only(placesOf(path, searched)) : undefined;
    if (!path || !place) continue;
    const beside = error.given
      .filter(({ kind, name }) => kind === "file" && posix.dirname(name) === posix.dirname(path))
      .map(({ name }) => name);
    const meant = didYouMean(path, beside) ?? only(beside.filter((name) => name !== place.given.name));
    const instead =
      beside.length > 0 ? ` That folder holds ${listed(beside.map((name) => posix.basename(name)))}.` : "";
    const fault: Fault = {
      ...faultAt(error, place, `names ${foreign(path)}`),
      code: "mount-missing",
      title: `no mount provides ${foreign(posix.basename(path))}`,
      message: `${placeName(place)} names ${foreign(path)}, which no mount provides and ${containerLabel(error.view.container)} cannot open.${instead} ${logSays(error, line)}`,
      fixes: [
        ...(meant && place.span ? replaceIn(place.given, place.span, meant, `Name ${meant}`) : []),
        { title: `Mount a volume that holds ${foreign(path)}`, status: "needs-value" },
        ...rewrite(place, "Name a path that is there"),
      ],
    };
    return { fault, line };
  }
  return undefined;
}

/** A program puts its own name before its errors. */
function programOf({ given: [first] }: LastError): Given | undefined {
  return first?.kind === "argument" && !first.text.startsWith("-") ? first : undefined;
}

/** The error asks for a key that no file has, and one file has a key much like it. */
export function groundMisspeltKey(error: LastError): Grounding | undefined {
  const files = error.given.filter((given) => given.kind === "file" && !isProgramSource(given) && !isScript(given));
  for (const line of error.lines.filter(({ text }) => LACKS_KEY.test(text))) {
    const wanted = quotedIn(messageOf(line.text).replace(RUBY_METHOD, "")).find((word) => /^[\w.-]{3,80}$/.test(word));
    if (!wanted || files.some(({ text }) => holdsAnchor(text, wanted))) continue;
    const place = only(
      files.flatMap((given) => {
        const written = didYouMean(wanted, new Set([...given.text.matchAll(CONFIG_KEY)].map(([, key = ""]) => key)));
        return spansOf(written ?? "", given.text, 1).map((span) => ({ given, span }));
      }),
    );
    if (!place) continue;
    const name = foreign(wanted);
    const message = `${placeName(place)} has a key much like ${name}, and ${containerLabel(error.view.container)} asks for ${name} itself. ${logSays(error, line)}`;
    const fixes = replaceIn(place.given, place.span, wanted, `Rename the key to ${name}`);
    const title = `the key ${name} is misspelt`;
    return { line, fault: { ...faultAt(error, place, `lacks the key ${name}`), title, message, fixes } };
  }
  return undefined;
}
