import { looksLikeCredential } from "../../model/credentials.ts";
import { listAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, EVENT, NAMESPACE, SECRET, SERVICE_ACCOUNT, WORKLOAD_KINDS } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import type { SecretField, System } from "../system.ts";
import { describeWorkload } from "./describe.ts";
import { isWorkload, podSpecField } from "./workload.ts";

export const workloads: System = {
  name: "Workloads",
  versions: "Kubernetes 1.34",
  kinds: [...WORKLOAD_KINDS, SECRET, CONFIG_MAP, SERVICE_ACCOUNT, EVENT, NAMESPACE],
  describe(object, world): void {
    if (isWorkload(object)) describeWorkload(object, world);
  },
  secrets: (object) => (isWorkload(object) ? literalCredentials(object) : []),
};

/** Passwords written straight into `env`, or into the argument after `--password`. */
function literalCredentials(workload: Resource): SecretField[] {
  const spec = podSpecField(workload);
  const fields: SecretField[] = [];
  for (const list of ["initContainers", "containers"]) {
    for (const [index, container] of listAt(workload.body, ...spec, list).entries()) {
      const check = (name: string | undefined, value: string | undefined, ...path: (string | number)[]): void => {
        if (name && value && looksLikeCredential(name, value))
          fields.push({ field: [...spec, list, index, ...path], values: [value] });
      };
      for (const [place, entry] of listAt(container, "env").entries()) {
        check(stringAt(entry, "name"), stringAt(entry, "value"), "env", place, "value");
      }
      for (const words of ["command", "args"]) {
        for (const [place, word] of listAt(container, words).entries()) {
          const next =
            typeof word === "string" && word.startsWith("-") ? stringAt(container, words, place + 1) : undefined;
          if (!next?.startsWith("-")) check(String(word), next, words, place + 1);
        }
      }
    }
  }
  return fields;
}
