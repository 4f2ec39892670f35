import { type Contents, decodeBase64 } from "../../model/contents.ts";
import { looksLikeCredential } from "../../model/credentials.ts";
import { SECRET } from "../../model/kinds.ts";
import type { SecretField } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import { hidden, textOf, unknown, type Value } from "../../model/value.ts";
import type { Provision } from "../system.ts";
import { type Inputs, readInputs } from "./inputs.ts";
import { type Block, blockOf, entriesOfBlock } from "./template-block.ts";
import { renderValue } from "./to-jsonpath.ts";

export function provideTemplated(template: Resource): Provision {
  return {
    kind: SECRET,
    namespace: template.namespace,
    name: template.name,
    field: ["metadata", "name"],
    exclusive: true,
    contents(reader): Contents | undefined {
      const block = blockOf(template);
      if (!block) return { keys: new Map(), open: "its SecretTemplate has no template" };
      return templatedContents(block, readInputs(template, reader));
    },
  };
}

/** The Secret that the block gives. A value that fails is unknown: the failure is the template's own finding. */
export function templatedContents(block: Block, inputs: Inputs): Contents {
  const keys = new Map<string, Value>();
  const metadata = { labels: new Map<string, string>(), annotations: new Map<string, string>() };
  let type: string | undefined = "Opaque";
  for (const { section, key, text } of entriesOfBlock(block)) {
    const output = text === undefined ? undefined : renderValue(text, inputs.root).output;
    const visible = output?.state === "known" ? output.text : undefined;
    if (section === "type") type = visible === "" ? "Opaque" : visible;
    else if (section === "labels" || section === "annotations") metadata[section].set(key, visible ?? "");
    else {
      const rendered = textOf(output);
      const plain = section === "data" && rendered !== undefined ? decodeBase64(rendered) : rendered;
      const reason = output?.state === "unknown" ? output.reason : "its template fails";
      keys.set(key, plain === undefined ? unknown(reason, true) : hidden(plain));
    }
  }
  return {
    keys,
    type,
    labels: Object.fromEntries(metadata.labels),
    annotations: Object.fromEntries(metadata.annotations),
  };
}

/** Credentials written straight into the block. */
export function literalSecrets(template: Resource): SecretField[] {
  const block = blockOf(template);
  if (!block) return [];
  return entriesOfBlock(block).flatMap(({ section, key, path, text }) => {
    if (text === undefined || !looksLikeCredential(key, text) || (section !== "data" && section !== "stringData"))
      return [];
    const plain = section === "data" ? (decodeBase64(text) ?? text) : text;
    return [{ field: [...block.path, ...path], values: [plain] }];
  });
}
