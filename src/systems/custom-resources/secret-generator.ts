import { SECRET } from "../../model/kinds.ts";
import { annotationValue, type Resource } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import type { Provision, System } from "../system.ts";

const PREFIX = "secret-generator.v1.mittwald.de";
const KEYS_BY_TYPE: ReadonlyMap<string | undefined, readonly string[]> = new Map([
  ["ssh-keypair", ["ssh-privatekey", "ssh-publickey"]],
  ["basic-auth", ["auth", "username", "password"]],
]);

function generatedKeys(secret: Resource): readonly string[] {
  const named = annotationValue(secret, `${PREFIX}/autogenerate`)?.split(",") ?? [];
  return KEYS_BY_TYPE.get(annotationValue(secret, `${PREFIX}/type`)) ?? named;
}

/** This controller adds keys to the Secret whose annotations ask for them. */
export const secretGenerator: System = {
  name: "kubernetes-secret-generator",
  versions: "3",
  kinds: [SECRET],
  provides(secret): Provision[] {
    const keys = generatedKeys(secret);
    if (keys.length === 0) return [];
    const value = unknown("kubernetes-secret-generator draws it at random", true);
    const contents = { keys: new Map(keys.map((key) => [key, value])) };
    const { namespace, name } = secret;
    return [{ kind: SECRET, namespace, name, mode: "merge-only", contents: () => contents }];
  },
};
