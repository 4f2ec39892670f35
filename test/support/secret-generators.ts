import fc from "fast-check";
import { stringify } from "yaml";

const from = (characters, minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength });
const jsonEscaped = (text) => JSON.stringify(text).slice(1, -1);
const hex = (character, digits) => character.charCodeAt(0).toString(16).padStart(digits, "0");

/** Without the brackets that would make a value a reference, such as `$(A)`. */
export const signs = from(`!#$%&*+-./:;<=>?@^_|~\\'"é`, 0, 2);

/** Pronounceable, so that only its name or its Secret gives it away. No report has such a word of its own. */
const plainWord = fc
  .array(fc.tuple(from("zvkj", 1, 1), from("aeiou", 1, 1)), { minLength: 4, maxLength: 5 })
  .map((pairs) => pairs.flat().join(""));
const oddWord = fc
  .tuple(from("QXZ", 1, 1), from("qxz", 1, 2), from("2789", 1, 2), plainWord)
  .map((parts) => parts.join(""));

/** Words with any signs before, between and after them. None of its `words` may be printed. */
const passwordOf = (word) =>
  fc.tuple(signs, fc.array(fc.tuple(word, signs), { minLength: 1, maxLength: 3 })).map(([lead, parts]) => ({
    text: lead + parts.flat().join(""),
    words: parts.map(([each]) => each),
  }));
export const password = passwordOf(fc.oneof(plainWord, oddWord));
export const oddPassword = passwordOf(oddWord);

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const nameOf = (...stems) =>
  fc
    .tuple(
      fc.constantFrom("", "db", "smtp", "admin", "aws"),
      fc.constantFrom(...stems),
      fc.constantFrom("", "prod", "old"),
      fc.constantFrom(
        (words) => words.join("_").toUpperCase(),
        (words) => words.join("-"),
        (words) => words.join("."),
        ([first, ...rest]) => first + rest.map(capitalised).join(""),
      ),
    )
    .map(([prefix, stem, suffix, spell]) => spell(`${prefix} ${stem} ${suffix}`.trim().split(" ")));
export const credentialName = nameOf(
  "password",
  "passwd",
  "pass",
  "pw",
  "token",
  "client secret",
  "api key",
  "secret key base",
  "credentials",
);
export const innocentName = nameOf("seed", "hook", "login", "code");

/** How a Secret holds a value. */
export const holder = fc.constantFrom(
  (value) => value,
  (value) => JSON.stringify({ auth: { code: value } }),
  (value) => `user: app\ncode: ${value}\nport: 1`,
  (value) => `host=db user=app password=${value} sslmode=require`,
  (value) => `postgres://app:${encodeURIComponent(value)}@db/orders`,
);

/** How a program prints a value: up to two escapes, one inside the other, and then perhaps an encoding. */
export const quoting = fc
  .tuple(
    fc.array(
      fc.constantFrom(
        jsonEscaped,
        (text) =>
          jsonEscaped(text)
            .replaceAll("/", "\\/")
            .replace(/[^ -~]|[<>&]/g, (sign) => `\\u${hex(sign, 4)}`),
        (text) => text.replace(/['\\]/g, "\\$&"),
        (text) => text.replaceAll("'", "''"),
        (text) => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`),
        encodeURIComponent,
      ),
      { maxLength: 2 },
    ),
    fc.constantFrom("utf8", "utf8", "utf8", "base64", "base64url", "hex"),
  )
  .map(
    ([escapes, encoding]) =>
      (value) =>
        Buffer.from(escapes.reduce((text, each) => each(text), value)).toString(encoding),
  );

/** How a program prints a setting. */
export const assignment = fc.constantFrom(
  (name, value) => `${name}=${JSON.stringify(value)} retries=3`,
  (name, value) => `${name}=${value}`,
  (name, value) => `${name}: ${value}`,
  (name, value) => `--${name} ${value} --verbose`,
  (name, value) => JSON.stringify({ [name]: value, port: 1 }),
  (name, value) => JSON.stringify(JSON.stringify({ [name]: value })),
  (name, value) => JSON.stringify([{ name, value }]),
  (name, value) => `{:${name}=>${JSON.stringify(value)}}`,
  (name, value) => `{Host:db ${capitalised(name)}:${value}}`,
);

/** How objects are written to a file. */
export const layout = fc.oneof(
  fc
    .record({
      defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
      lineWidth: fc.constantFrom(0, 80),
    })
    .map(
      (style) => (objects) =>
        objects.map((object) => stringify(object, { ...style, defaultKeyType: "PLAIN" })).join("---\n"),
    ),
  fc.constant((objects) => objects.map((each) => `--- ${JSON.stringify(each)}\n`).join("")),
  fc
    .constantFrom(0, 2)
    .map((indent) => (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, indent)),
);
