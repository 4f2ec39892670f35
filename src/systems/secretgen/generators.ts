import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectAt, stringAt, stringMapAt } from "../../model/json.ts";
import { isKind, type Kind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { annotationsOf, labelsOf, type Resource, targetOf } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { hidden, unknown, type Value } from "../../model/value.ts";
import { CERTIFICATE, PASSWORD, RSA_KEY, SSH_KEY } from "../kit/kinds/secretgen.ts";
import type { KeyAdvice, Provision } from "../system.ts";
import type { Reader } from "../world.ts";
import { expandVariables } from "./expand-variables.ts";

export interface Generator {
  readonly kind: Kind;
  readonly type: string;
  /** Each default key, with the variable that holds the same value. */
  readonly keys: Readonly<Record<string, string>>;
}

const GENERATORS: readonly Generator[] = [
  { kind: PASSWORD, type: "kubernetes.io/basic-auth", keys: { password: "value" } },
  {
    kind: SSH_KEY,
    type: "kubernetes.io/ssh-auth",
    keys: { "ssh-privatekey": "privateKey", "ssh-authorizedkey": "authorizedKey" },
  },
  { kind: RSA_KEY, type: "Opaque", keys: { "key.pem": "privateKey", "pub.pem": "publicKey" } },
  { kind: CERTIFICATE, type: "Opaque", keys: { "crt.pem": "certificate", "key.pem": "privateKey" } },
];

/** Names that people use for a variable's value, beside the variable and its default key. */
const ALSO_CALLED: Readonly<Record<string, readonly string[]>> = {
  privateKey: ["tls.key", "key.pem", "ssh-privatekey", "id_rsa"],
  certificate: ["tls.crt"],
  publicKey: ["authorizedKey"],
  authorizedKey: ["publicKey", "ssh-publickey", "id_rsa.pub"],
};

export const SECRET_TEMPLATE_FIELD: FieldPath = ["spec", "secretTemplate"];
export const STRING_DATA_FIELD: FieldPath = [...SECRET_TEMPLATE_FIELD, "stringData"];

export function generatorOf(object: Resource): Generator | undefined {
  return GENERATORS.find(({ kind }) => isKind(kind, object));
}

/** The CRD's default length applies only where there is a `spec` to put it in. */
export function makesEmptyPassword(object: Resource): boolean {
  return isKind(object, PASSWORD) && objectAt(object.body, "spec") === undefined;
}

export function variablesOf(object: Resource, generator: Generator): Map<string, Value> {
  const value = makesEmptyPassword(object) ? hidden("") : unknown("not generated yet", true);
  return new Map(Object.values(generator.keys).map((variable) => [variable, value]));
}

/** The variable that a key's or variable's name stands for. */
export function variableCalled(name: string, generator: Generator): string | undefined {
  const same = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  const entries = Object.entries(generator.keys);
  return entries.find(([key, variable]) => [key, variable, ...(ALSO_CALLED[variable] ?? [])].some(same))?.[1];
}

/** Each key that will be written, with its template. Any `stringData` replaces all the default keys. */
function templatesOf(object: Resource, generator: Generator): [string, string][] {
  const own = Object.entries(objectAt(object.body, ...STRING_DATA_FIELD) ?? {});
  if (own.length > 0) return own.map(([key, text]) => [key, typeof text === "string" ? text : ""]);
  return Object.entries(generator.keys).map(([key, variable]) => [key, `$(${variable})`]);
}

export function generatedContents(object: Resource, generator: Generator): Contents {
  const variables = variablesOf(object, generator);
  const render = (text: string): Value => {
    const { output = hidden("") } = expandVariables(text, variables, false);
    return output.state === "known" ? hidden(output.text) : output;
  };
  const metadata = (name: string): Record<string, string> =>
    stringMapAt(object.body, ...SECRET_TEMPLATE_FIELD, "metadata", name);
  return {
    keys: new Map(templatesOf(object, generator).map(([key, text]) => [key, render(text)])),
    type: stringAt(object.body, ...SECRET_TEMPLATE_FIELD, "type") || generator.type,
    labels: { ...labelsOf(object), ...metadata("labels") },
    annotations: { ...annotationsOf(object), ...metadata("annotations") },
  };
}

export function provideGenerated(object: Resource, generator: Generator): Provision {
  return {
    kind: SECRET,
    namespace: object.namespace,
    name: object.name,
    field: ["metadata", "name"],
    mode: "once",
    exclusive: true,
    contents: () => generatedContents(object, generator),
    explainKey: (key, reader) => explainGeneratedKey(object, key, reader),
  };
}

export function existingSecret(object: Resource, reader: Reader): Resource | undefined {
  return found(reader.get(targetOf(SECRET, object.namespace, object.name)));
}

export function regenerate(object: Resource, reader: Reader): Proposal {
  return {
    title: `Delete Secret ${object.name}, so that it is generated again`,
    command: `${reader.kubectl(object.namespace)} delete secret ${shellQuote(object.name)}`,
    status: "advice",
    caveat: "The present value is lost for good, and whatever trusts it must learn the new one.",
  };
}

export function explainGeneratedKey(object: Resource, key: string, reader: Reader): KeyAdvice | undefined {
  const generator = generatorOf(object);
  if (!generator) return undefined;
  const templates = templatesOf(object, generator);
  if (templates.some(([name]) => name === key)) {
    return {
      explanation: `${object.kind} ${object.name} would write ${key}, but a generator never changes a Secret that exists`,
      fixes: [regenerate(object, reader)],
    };
  }
  const variable = variableCalled(key, generator);
  const meant = templates.find(([, text]) => text === `$(${variable})`)?.[0];
  if (meant !== undefined) {
    const explanation =
      key === variable
        ? `${key} is ${object.kind}'s variable; the key is ${meant}`
        : `${object.kind} ${object.name} writes that value under the key ${meant}`;
    return { explanation, meant };
  }
  if (Object.hasOwn(generator.keys, key))
    return { explanation: `The secretTemplate.stringData of ${object.kind} ${object.name} replaces all default keys` };
  if (isKind(object, PASSWORD) && key === "username")
    return { explanation: "A Password writes no username unless its secretTemplate.stringData holds one" };
  if (isKind(object, CERTIFICATE) && /^ca\b/.test(key))
    return { explanation: "A secretgen Certificate has no CA key; the CA's own Secret holds it as crt.pem" };
  return undefined;
}
