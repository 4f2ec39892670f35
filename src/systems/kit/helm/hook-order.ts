import { hookEventsOf } from "../../../languages/helm/output.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";
import { at, objectAt, stringLeaves } from "../../../model/json.ts";
import { isWorkload } from "../../../model/kinds.ts";
import { annotationValue, labelOf, type Resource } from "../../../model/resource.ts";
import type { Fault } from "../../world.ts";
import { podSpecField } from "../pods/workload.ts";

/** How a pod spec's path ends where it names an object that must exist before the pod can start. */
const REFERENCES: readonly (readonly [RegExp, string])[] = [
  [/\.(?:secretKeyRef|secretRef|secret)\.name$|\.secret\.secretName$/, "Secret"],
  [/\.(?:configMapKeyRef|configMapRef|configMap)\.name$/, "ConfigMap"],
  [/\.persistentVolumeClaim\.claimName$/, "PersistentVolumeClaim"],
  [/spec\.serviceAccountName$/, "ServiceAccount"],
];

function weightOf(object: Resource): number {
  return Number.parseInt(annotationValue(object, "helm.sh/hook-weight") ?? "", 10) || 0;
}

/** Helm waits for a hook's Job or Pod before it goes on, so what that needs must be a hook that comes earlier. */
export function hookOrderFaults(objects: readonly Resource[]): Fault[] {
  const hooks = objects.filter(
    (object) =>
      ["Job", "Pod"].includes(object.kind) && isWorkload(object) && hookEventsOf(object.body).includes("pre-install"),
  );
  return hooks.flatMap((hook) => {
    const specField = podSpecField(hook);
    const faults = [...stringLeaves(at(hook.body, ...specField), specField)].flatMap(({ text, path }) => {
      const [, kind] = REFERENCES.find(([pattern]) => pattern.test(path.join("."))) ?? [];
      if (!kind || at(hook.body, ...path.slice(0, -1), "optional") === true) return [];
      const copies = objects.filter(
        (other) => other.kind === kind && other.name === text && other.namespace === hook.namespace,
      );
      const [needed] = copies;
      return needed && !copies.some((copy) => comesBefore(copy, hook)) ? [tooEarly(hook, path, needed)] : [];
    });
    return faults.filter(({ subject }, index) => faults.findIndex((other) => other.subject === subject) === index);
  });
}

/** Hooks of one weight are sorted by kind in Helm's own order, in which a Job comes after all that a pod can need. */
function comesBefore(needed: Resource, hook: Resource): boolean {
  return hookEventsOf(needed.body).includes("pre-install") && weightOf(needed) <= weightOf(hook);
}

function tooEarly(hook: Resource, field: FieldPath, needed: Resource): Fault {
  const events = hookEventsOf(needed.body);
  const why = events.includes("pre-install")
    ? "has a higher hook weight"
    : events.length > 0
      ? `is a ${events.join(", ")} hook`
      : "is an ordinary object of the chart";
  const earlyEvents = hookEventsOf(hook.body).filter((event) => event.startsWith("pre-"));
  const annotations = {
    "helm.sh/hook": [...new Set([...earlyEvents, "pre-upgrade", ...events])].join(","),
    "helm.sh/hook-weight": String(weightOf(hook) - 5),
  };
  const path = ["metadata", "annotations"];
  const edits: Edit[] = objectAt(needed.body, ...path)
    ? Object.entries(annotations).map(([key, value]) => ({ resource: needed, op: "set", path: [...path, key], value }))
    : [{ resource: needed, op: "set", path, value: annotations }];
  return {
    code: "dependency-cycle",
    resource: hook,
    field,
    subject: `hook ${labelOf(needed)}`,
    title: `a hook runs before its ${needed.kind}`,
    message: `${labelOf(hook)} is a pre-install hook and needs ${labelOf(needed)}, which ${why}. Helm creates that only after the hook has succeeded, so the first install waits until it times out`,
    chain: [
      objectLink(needed, { detail: "is created after the hook" }),
      objectLink(hook, { status: "broken", field, detail: "runs at pre-install" }),
    ],
    fixes: [
      {
        title: `Make ${needed.kind} ${needed.name} an earlier hook`,
        edits,
        caveat: "helm uninstall does not delete a hook",
      },
      { title: `Run ${hook.kind} ${hook.name} at post-install`, status: "advice" },
    ],
  };
}
