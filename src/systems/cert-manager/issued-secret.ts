import { distinctBy } from "../../model/collections.ts";
import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, booleanAt, itemsAt, stringAt, stringMapAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import { appendItem } from "../kit/fixes/proposals.ts";
import { CERTIFICATE } from "../kit/kinds/producers.ts";
import { shimTemplateOf } from "../kit/secrets/shim-template.ts";
import { useSecret } from "../kit/secrets/use-secret.ts";
import type { KeyAdvice, Miss, MissExplanation, Provision } from "../system.ts";
import type { Reader } from "../world.ts";
import { issuerRefOf } from "./issuer-ref.ts";
import { GROUP } from "./kinds.ts";
import { tlsEntriesOf } from "./shim.ts";

export const SECRET_NAME_FIELD = ["spec", "secretName"];
export const KEYSTORES: Readonly<Record<string, string>> = { pkcs12: "p12", jks: "jks" };
const OUTPUT_FORMATS: Readonly<Record<string, string>> = { CombinedPEM: "tls-combined.pem", DER: "key.der" };

/** The Secrets that a Certificate, or an annotated Ingress or Gateway, will have issued. */
export function provideIssued(object: Resource): Provision[] {
  const certificate = isKind(object, CERTIFICATE);
  return (certificate ? [SECRET_NAME_FIELD] : shimFields(object)).flatMap((field) => {
    const name = stringAt(object.body, ...field);
    if (!name) return [];
    const provision: Provision = {
      kind: SECRET,
      namespace: object.namespace,
      name,
      field,
      mode: "apply",
      exclusive: certificate,
      contents(reader, target): Contents | undefined {
        // Once the Certificate for an Ingress exists, it speaks for itself.
        const made = certificate ? undefined : found(reader.get(targetOf(CERTIFICATE, object.namespace, name)));
        return made && stringAt(made.body, ...SECRET_NAME_FIELD) === name
          ? undefined
          : issuedContents(object, target, reader);
      },
      explainKey: (key, reader) => explainKey(object, key, reader),
    };
    return [provision];
  });
}

function shimFields(object: Resource): FieldPath[] {
  return distinctBy(tlsEntriesOf(object), ({ secretName }) => secretName).map(({ nameField }) => nameField);
}

function issuerOf(object: Resource, reader: Reader): Resource | undefined {
  const target = issuerRefOf(object)?.target;
  return target && found(reader.get(target));
}

/** Undefined where the issuer is not in view, or is of a type that may do either. */
function returnsAuthority(issuer: Resource | undefined): boolean | undefined {
  if (at(issuer?.body, "spec", "acme")) return false;
  return ["ca", "selfSigned", "vault"].some((type) => at(issuer?.body, "spec", type)) || undefined;
}

function issuedContents(object: Resource, target: Target, reader: Reader): Contents {
  const { body } = object;
  // In doubt, a Secret that has been issued shows the answer, and one that has not gets the benefit.
  const authority = returnsAuthority(issuerOf(object, reader)) ?? reader.get(target).state !== "present";
  const stores = Object.entries(KEYSTORES).filter(([store]) => booleanAt(body, "spec", "keystores", store, "create"));
  const formats = Object.entries(OUTPUT_FORMATS).filter(([type]) =>
    itemsAt(body, "spec", "additionalOutputFormats").some(({ item }) => item.type === type),
  );
  const keys = [
    "tls.crt",
    "tls.key",
    ...stores.map(([, extension]) => `keystore.${extension}`),
    ...(authority ? ["ca.crt", ...stores.map(([, extension]) => `truststore.${extension}`)] : []),
    ...formats.map(([, key]) => key),
  ];
  const template = at(body, "spec", "secretTemplate") ?? shimTemplateOf(object);
  return {
    keys: new Map(keys.map((key) => [key, unknown("not issued yet", true)])),
    type: "kubernetes.io/tls",
    labels: stringMapAt(template, "labels"),
    annotations: {
      ...stringMapAt(template, "annotations"),
      [`${GROUP}/certificate-name`]: isKind(object, CERTIFICATE) ? object.name : target.name,
    },
  };
}

function explainKey(object: Resource, key: string, reader: Reader): KeyAdvice | undefined {
  const issuer = issuerOf(object, reader);
  if (issuer && returnsAuthority(issuer) === false && /^(?:ca\.crt$|truststore\.)/.test(key)) {
    return {
      explanation: `${labelOf(issuer)} is an ACME issuer, which never writes ${key}; the chain is in tls.crt`,
      fixes: [{ title: `Stop asking for ${key}: a public CA is in the system's trust store`, status: "advice" }],
    };
  }
  const store = Object.entries(KEYSTORES).find(([, extension]) => key.endsWith(`store.${extension}`))?.[0];
  if (store)
    return { explanation: `cert-manager writes ${key} only with spec.keystores.${store}.create: true and a password` };
  const type = Object.entries(OUTPUT_FORMATS).find(([, name]) => name === key)?.[0];
  if (type === undefined) return undefined;
  const edits = isKind(object, CERTIFICATE) ? [appendItem(object, ["spec", "additionalOutputFormats"], { type })] : [];
  return {
    explanation: `cert-manager writes ${key} only with the additional output format ${type}`,
    fixes: [{ title: `Add the output format ${type}`, edits }],
  };
}

/** A reader that gives the Certificate's name for that of its Secret. */
export function explainCertificateName(miss: Miss, reader: Reader): MissExplanation | undefined {
  const { need, holder, certain } = miss;
  const { target } = need;
  if (holder || !isKind(target, SECRET)) return undefined;
  const certificate = reader.named(CERTIFICATE, target.name).find(({ namespace }) => namespace === target.namespace);
  const name = stringAt(certificate?.body, ...SECRET_NAME_FIELD);
  if (!certain || !certificate || !name) return undefined;

  return {
    explanation: `${labelOf(certificate)} has that name, but writes the Secret ${name}`,
    fixes: useSecret(miss, name),
  };
}
