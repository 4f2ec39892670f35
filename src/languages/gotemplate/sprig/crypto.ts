import { Unknown } from "../../../model/data.ts";
import { type Functions, fn, type TemplateFunction, unknowable } from "../functions/define.ts";
import { fromBytes, toBytes } from "../go/bytes.ts";
import { FunctionError, WrongType } from "../go/failure.ts";
import { crypto } from "../go/lazy.ts";
import { reveal } from "../go/marks.ts";
import { GoMap, GoStruct } from "../go/values.ts";
import { LIMITS, spend } from "../limits.ts";
import { decodeBase64 } from "./encodings.ts";

const AES_BLOCK = 16;

// The Master Password algorithm: a seed picks one of a kind's patterns, and then a character for each of its letters.
const SCOPE = "com.lyndir.masterpassword";
const PATTERNS: ReadonlyMap<string, string> = new Map([
  ["maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"],
  [
    "long",
    "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv " +
      "CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv " +
      "CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno",
  ],
  ["medium", "CvcnoCvc CvcCvcno"],
  ["short", "Cvcn"],
  ["basic", "aaanaaan aannaaan aaannaaa"],
  ["pin", "nnnn"],
]);
const LETTERS = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz";
const ALPHABETS: Readonly<Record<string, string>> = {
  C: "BCDFGHJKLMNPQRSTVWXYZ",
  c: "bcdfghjklmnpqrstvwxyz",
  v: "aeiou",
  a: LETTERS,
  n: "0123456789",
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: `${LETTERS}0123456789!@#$%^&*()`,
};

function derivePassword(counter: number, kind: string, password: string, user: string, site: string): string {
  const patterns = PATTERNS.get(kind)?.split(" ");
  if (!patterns) return `cannot find password template ${kind}`;
  spend(LIMITS.steps / 5);
  const word = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const scoped = (text: string): Buffer =>
    Buffer.concat([Buffer.from(SCOPE), word(toBytes(text).length), toBytes(text)]);
  const key = crypto().scryptSync(toBytes(password), scoped(user), 64, { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 });
  const seed = crypto().createHmac("sha256", key).update(scoped(site)).update(word(counter)).digest();
  const pick = (choices: ArrayLike<string>, position: number): string =>
    choices[(seed[position] ?? 0) % choices.length] ?? "";
  return Array.from(pick(patterns, 0), (letter, index) => pick(ALPHABETS[letter] ?? "", index + 1)).join("");
}

function decryptAes(password: string, encoded: string): string {
  if (encoded === "") return "";
  const bytes = decodeBase64(encoded);
  if (bytes.length < AES_BLOCK)
    throw new FunctionError(`runtime error: slice bounds out of range [:16] with capacity ${bytes.length}`);
  if (bytes.length % AES_BLOCK !== 0) throw new WrongType("crypto/cipher: input not full blocks");
  if (bytes.length === AES_BLOCK) throw new WrongType("runtime error: index out of range [-1]");
  const key = Buffer.concat([toBytes(password)], 32);
  const decipher = crypto().createDecipheriv("aes-256-cbc", key, bytes.subarray(0, AES_BLOCK)).setAutoPadding(false);
  const padded = decipher.update(bytes.subarray(AES_BLOCK));
  const length = padded.length - (padded.at(-1) ?? 0);
  if (length < 0) throw new FunctionError(`runtime error: slice bounds out of range [:${length}]`);
  return fromBytes(padded.subarray(0, length));
}

function adler32(text: string): string {
  let [low, high] = [1, 0];
  for (const byte of toBytes(text)) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return String(high * 65_536 + low);
}

function digest(algorithm: string): TemplateFunction {
  return fn(["string"], (text) => crypto().createHash(algorithm).update(toBytes(text)).digest("hex"));
}

function certificate(): GoStruct {
  const reason = "a certificate is made anew on each run";
  const fields = { Cert: new Unknown(reason), Key: new Unknown(reason, true) };
  return new GoStruct("sprig.certificate", new GoMap(Object.entries(fields)));
}

function customCertificate(cert: string, key: string): GoStruct {
  const decode = (encoded: string, what: string): string => {
    try {
      return fromBytes(decodeBase64(encoded));
    } catch {
      throw new WrongType(`unable to decode base64 ${what}`);
    }
  };
  const fields = { Cert: decode(cert, "certificate"), Key: decode(key, "private key") };
  if (!fields.Cert.includes("-----BEGIN ")) throw new WrongType("unable to decode certificate");
  if (!fields.Key.includes("-----BEGIN ")) throw new WrongType("error parsing private key: no PEM block in input");
  return new GoStruct("sprig.certificate", new GoMap(Object.entries(fields)));
}

const SALTED = "it is salted anew on each run";

/** Not known, though decrypting it gives a known text. Made from a secret, it is replaced by a plain Unknown. */
class Ciphertext extends Unknown {
  constructor(
    readonly password: string,
    readonly plaintext: string,
  ) {
    super(SALTED);
  }
}

export const CRYPTO: Functions = {
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: fn(["string"], adler32),
  derivePassword: fn(["uint32", "string", "string", "string", "string"], derivePassword),
  decryptAES: fn(["string", "text"], (password, text) =>
    text instanceof Ciphertext && text.password === password
      ? text.plaintext
      : decryptAes(password, String(reveal(text))),
  ),
  encryptAES: fn(["string", "string"], (password, text) => text && new Ciphertext(password, text)),
  bcrypt: unknowable(["string"], SALTED),
  htpasswd: fn(["string", "string"], (user) =>
    user.includes(":") ? `invalid username: ${user}` : new Unknown(SALTED),
  ),
  genPrivateKey: fn(["string"], (type) =>
    ["", "rsa", "dsa", "ecdsa", "ed25519"].includes(type)
      ? new Unknown("a key is made anew on each run", true)
      : `Unknown type ${type}`,
  ),
  buildCustomCert: fn(["string", "string"], customCertificate),
  genCA: fn(["string", "int"], certificate),
  genCAWithKey: fn(["string", "int", "string"], certificate),
  genSelfSignedCert: fn(["string", "list", "list", "int"], certificate),
  genSelfSignedCertWithKey: fn(["string", "list", "list", "int", "string"], certificate),
  genSignedCert: fn(["string", "list", "list", "int", "any"], certificate),
  genSignedCertWithKey: fn(["string", "list", "list", "int", "any", "string"], certificate),
};
