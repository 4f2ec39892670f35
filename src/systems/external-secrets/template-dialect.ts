import {
  defineFunction,
  functionSet,
  type GoTrace,
  helmFunctions,
  renderGoTemplate,
  unknownFunction,
} from "../../languages/gotemplate/index.ts";
import type { Contents } from "../../model/contents.ts";
import { type Data, Shaped, Unknown } from "../../model/data.ts";
import { findControllers, flagOf } from "../kit/controllers/find-controllers.ts";
import { isBefore } from "../kit/controllers/version.ts";
import { valuesData } from "../kit/templating/json-data.ts";
import type { Reader } from "../world.ts";

const WITH_PASSWORD = ["pkcs12key", "pkcs12cert", "pemToPkcs12", "fullPemToPkcs12", "pemTruststoreToPKCS12"];
const OPAQUE = [
  ...WITH_PASSWORD.flatMap((name) => [name, `${name}Pass`]),
  ...["filterPEM", "filterCertChain", "certSANs", "jwkPublicKeyPem", "jwkPrivateKeyPem", "rsaDecrypt"],
];
const { toYaml, fromYaml } = helmFunctions("swallow");

export const FUNCTIONS = functionSet({
  without: ["env", "expandenv", "getHostByName"],
  add: {
    ...Object.fromEntries(
      OPAQUE.map((name) => [name, unknownFunction(`${name} is not computed here`, { secret: true })]),
    ),
    hexdec: defineFunction(["string"], (text) => Buffer.from(text, "hex").toString()),
    toYaml,
    fromYaml,
  },
});

/** How the installed controller runs templates. */
export interface Dialect {
  readonly missingKey: "error" | "default";
  readonly delimiters: [string, string];
  readonly version: string | undefined;
}

export function dialectOf(reader: Reader): Dialect {
  const { items } = findControllers(reader, { image: /(^|\/)external-secrets$/ });
  const controller = items.find(
    ({ args }) => !args.some(({ text }) => text === "webhook" || text === "certcontroller"),
  );
  const delimiter = (side: string): string | undefined =>
    controller && flagOf(controller, `template-${side}-delimiter`)?.value;
  const version = controller?.version;
  return {
    missingKey: isBefore(version, "0.9.19") ? "default" : "error",
    delimiters: [delimiter("left") ?? "{{", delimiter("right") ?? "}}"],
    version,
  };
}

const GO_TYPE = "map[string]string";

export function dotOf({ keys, open }: Contents): Data {
  return valuesData(keys, { goType: GO_TYPE, open, openIsSecret: true, label: "the fetched keys" });
}

/** A `rewrite[].transform`, which sees the old key as `.value`. */
export function renderTransform(text: string, key: string | undefined, record: boolean): GoTrace {
  const dot = new Shaped({ value: key ?? new Unknown("a key in the remote store") }, { goType: GO_TYPE });
  return renderGoTemplate(text, dot, { name: "transform", functions: FUNCTIONS, record });
}
