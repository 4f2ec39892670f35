import { Unknown } from "../../../model/data.ts";
import { type Functions, fn, type TemplateFunction } from "../functions/define.ts";
import { bare, reveal } from "../go/marks.ts";
import { type Source, Traced } from "../go/traced.ts";
import { GoMap, GoStruct, type GoValue, Int, integerOf } from "../go/values.ts";
import { spendOnText } from "../limits.ts";
import { SPRIG } from "../sprig/index.ts";

// What depends on chance runs with a sample. A template that tests, cuts or encodes a random password then takes the
// path that it really takes, and only what is computed from the sample is marked.

export const RANDOM: Source = { madeUp: "it is made anew at each render" };
const RANDOM_KEY: Source = { ...RANDOM, secret: true };

function pem(label: string): string {
  return `-----BEGIN ${label}-----\nc2FtcGxl\n-----END ${label}-----\n`;
}

function repeated(alphabet: string): (values: readonly GoValue[]) => string {
  return ([count]) => {
    const length = Number(integerOf(reveal(count)));
    spendOnText(length);
    return "".padEnd(length, alphabet);
  };
}

/** The ordinary function still checks the arguments, and answers wherever its result is known. */
function sampled(name: string, sample: (values: readonly GoValue[]) => string | Int): TemplateFunction {
  const definition = SPRIG[name] ?? fn([], () => undefined);
  return {
    ...definition,
    call(values, site): GoValue {
      const result = definition.call(values, site);
      return result instanceof Unknown ? Traced.of(sample(values), [result.secret ? RANDOM_KEY : RANDOM]) : result;
    },
  };
}

function certificate(name: string): TemplateFunction {
  const fields = [
    ["Cert", Traced.of(pem("CERTIFICATE"), [RANDOM])],
    ["Key", Traced.of(pem("RSA PRIVATE KEY"), [RANDOM_KEY])],
  ] as const;
  return {
    ...(SPRIG[name] ?? fn([], () => undefined)),
    call: () => new GoStruct("sprig.certificate", new GoMap(fields)),
  };
}

const HASH = `$2a$10$${"".padEnd(53, "sample")}`;

const SAMPLES: Readonly<Record<string, (values: readonly GoValue[]) => string | Int>> = {
  randAlphaNum: repeated("qZ7x"),
  randAlpha: repeated("qZx"),
  randAscii: repeated("qZ7x"),
  randNumeric: repeated("739"),
  randBytes: (values) => Buffer.from(repeated("qZ7x")(values)).toString("base64"),
  randInt: ([least]) => new Int(integerOf(reveal(least)) ?? 0n),
  shuffle: ([text]) => String(bare(text)),
  uuidv4: () => "abcdef01-2345-4678-9abc-def012345678",
  bcrypt: () => HASH,
  htpasswd: ([user]) => `${String(bare(user))}:${HASH}`,
  genPrivateKey: () => pem("PRIVATE KEY"),
};

const CERTIFICATES = ["genCA", "genSelfSignedCert", "genSignedCert"].flatMap((name) => [name, `${name}WithKey`]);

export const SAMPLED: Functions = Object.fromEntries([
  ...Object.entries(SAMPLES).map(([name, sample]) => [name, sampled(name, sample)]),
  ...CERTIFICATES.map((name) => [name, certificate(name)]),
]);
