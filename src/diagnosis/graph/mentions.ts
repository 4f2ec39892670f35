import type { FieldPath } from "../../model/field-path.ts";
import { isList, isObject, type Json, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { type Resource, type Target, targetOf } from "../../model/resource.ts";

/** A place where an object seems to name a Secret, a ConfigMap or a claim. */
export interface Mention {
  readonly target: Target;
  readonly field: FieldPath;
}

const CLAIM = { group: "", kind: "PersistentVolumeClaim" };
const DEEPEST = 24;
const FLAG = /^(--?[\w.-]+)=(.+)$/;
/** A workload's system says exactly how these are read. The rest are the server's own. */
const PASSED_OVER = new Set([
  "volumes",
  "valueFrom",
  "envFrom",
  "status",
  "labels",
  "managedFields",
  "ownerReferences",
]);

/**
 * The values that stand under a field, variable or flag with "secret" or "configmap" in its name, such as
 * `--tls-secret=web`, and the claims of volumes. No check rests on them. They keep the graph from saying that nothing
 * reads what one of them names.
 */
export function mentionsIn({ body, namespace }: Resource): Mention[] {
  const mentions: Mention[] = [];
  const field: (string | number)[] = [];
  const enter = (step: string | number, value: Json | undefined, context: string): void => {
    field.push(step);
    if (field.length <= DEEPEST) visit(value, context);
    field.pop();
  };
  const visit = (value: Json | undefined, context: string): void => {
    if (typeof value === "string") {
      const flag = FLAG.exec(value);
      const [label, name] = [flag?.[1] ?? context, flag?.[2] ?? value];
      if (!/secret|config.?map/i.test(label)) return;
      const kind = /config.?map/i.test(label) ? CONFIG_MAP : SECRET;
      mentions.push({ target: targetOf(kind, namespace, name.replace(`${namespace}/`, "")), field: [...field] });
    } else if (isList(value)) {
      for (const [index, item] of value.entries()) {
        const before = value[index - 1];
        enter(index, item, typeof before === "string" && before.startsWith("-") ? before : context);
      }
    } else if (isObject(value)) {
      for (const [key, member] of Object.entries(value)) {
        const inner = key === "name" ? context : key === "value" ? (stringAt(value, "name") ?? "") : key;
        if (key === "volumes" && isList(member))
          for (const [index, volume] of member.entries()) {
            const claim = stringAt(volume, "persistentVolumeClaim", "claimName");
            if (claim) mentions.push({ target: targetOf(CLAIM, namespace, claim), field: [...field, key, index] });
          }
        if (!PASSED_OVER.has(key)) enter(key, member, inner);
      }
    }
  };
  visit(body, "");
  return mentions;
}
