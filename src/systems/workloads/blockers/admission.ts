import type { Edit } from "../../../model/fix.ts";
import type { Evidence } from "../evidence.ts";
import type { Blocker } from "./blocker.ts";

/** Fields of a pod's spec that name an object which admission looks up. */
const NAMED_CLASSES: readonly (readonly [RegExp, string])[] = [
  [/no PriorityClass with name/, "priorityClassName"],
  [/RuntimeClass "[^"]*" not found/, "runtimeClassName"],
];

/** The field for which the API server refuses to create a workload's pods. */
export function admissionBlocker({ workload, spec }: Evidence, message: string): Blocker | undefined {
  const main = spec.containers.find(({ role }) => role === "main");
  if (!main) return undefined;
  const [, quota, demanded, names = ""] =
    /failed quota: (\S+): must specify ([\w.]+)(?:,[\w.,]+)?(?: for: ([\w,-]+))?/.exec(message) ?? [];
  if (demanded) {
    const container = spec.containers.find(({ name }) => names.split(",").includes(name)) ?? main;
    const amount = demanded.includes(".") ? demanded.split(".") : ["requests", demanded];
    const demands = [...message.matchAll(/\b(limits|requests)\.(cpu|memory)(?: for: ([\w,-]+))?/g)];
    const edits = demands.flatMap(([, bound = "", resource = "", who]) => {
      const value = resource === "cpu" ? "250m" : "256Mi";
      const named = spec.containers.filter(({ name }) => who?.split(",").includes(name) ?? true);
      const paths = named.map(({ field }) => [...field, "resources", bound, resource]);
      return paths.map((path): Edit => ({ resource: workload, op: "set", path, value }));
    });
    const caveat = "The amounts are a guess, so put in what the program needs";
    return {
      field: [...container.field, "resources", ...amount],
      title: `quota ${quota} demands ${demanded}`,
      explanation: `ResourceQuota ${quota} admits no container without resources.${demanded}`,
      fixes: edits.length > 0 ? [{ title: `Set what quota ${quota} demands`, status: "advice", edits, caveat }] : [],
    };
  }
  const resources = [...main.field, "resources"];
  const [, full, asked = ""] = /exceeded quota: ([^\s,]+), requested: ([\w./-]+)/.exec(message) ?? [];
  const excess = /pods$/.test(asked) ? ["spec", "replicas"] : resources;
  if (full) return { field: excess, title: `quota ${full} has too little ${asked} left` };
  if (/(?:maximum|minimum) \S+ usage per (?:Container|Pod)/.test(message))
    return { field: resources, title: "a LimitRange refuses its resources" };
  const level = /violates PodSecurity "(\w+)/.exec(message)?.[1];
  if (level) return { field: [...main.field, "securityContext"], title: `PodSecurity level ${level} refuses it` };
  const name = NAMED_CLASSES.find(([words]) => words.test(message))?.[1];
  return name ? { field: [...spec.field, name], title: `its ${name} names nothing` } : undefined;
}
