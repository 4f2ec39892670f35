import { envEntries } from "../../containers/environment.ts";
import { octal } from "../../containers/permissions.ts";
import { containerLabel, type PodSpec } from "../../containers/pod-spec.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, type Json, listAt, numberAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed } from "../../model/wording.ts";
import type { World } from "../world.ts";

/** A file may hold only a patch to a workload, in which anything can seem to be missing. */
export function isWhole(workload: Resource, spec: PodSpec): boolean {
  const needsSelector = /^(?:Deployment|StatefulSet|DaemonSet|ReplicaSet)$/.test(workload.kind);
  const hasSelector = !needsSelector || at(workload.body, "spec", "selector") !== undefined;
  return hasSelector && spec.containers.length > 0 && spec.containers.every(({ body }) => stringAt(body, "image"));
}

/** What the API server refuses in a pod spec, or accepts though it cannot work. */
export function checkSpec(workload: Resource, spec: PodSpec, world: World): void {
  const refuse = (field: FieldPath, subject: string, title: string, message: string, fixes: Proposal[] = []): void => {
    world.report({ code: "field-invalid", field, subject, title, message, fixes });
  };
  const set = (title: string, path: FieldPath, value: Json): Proposal[] => [
    { title, edits: [{ resource: workload, op: "set", path, value }] },
  ];
  const claims = listAt(workload.body, "spec", "volumeClaimTemplates").flatMap(
    (claim) => stringAt(claim, "metadata", "name") ?? [],
  );
  const declared = [...spec.volumes.map(({ name }) => name), ...claims];

  for (const container of spec.containers) {
    const own = containerLabel(container);
    const seen = new Map<string, string>();
    for (const { volume, path, field, body } of container.mounts) {
      const [written = "", subPath = ""] = [stringAt(body, "mountPath"), stringAt(body, "subPath")];
      if (!declared.includes(volume) && !volume.includes("$")) {
        const meant = didYouMean(volume, declared);
        const message = `The pod has no volume ${volume}, which ${own} mounts; it has ${listed(declared) || "none"}.`;
        refuse(
          [...field, "name"],
          volume,
          `volume ${volume} is not declared`,
          message,
          meant ? set(`Mount volume ${meant}`, [...field, "name"], meant) : [],
        );
      }
      if (seen.has(path)) {
        const message = `Volumes ${seen.get(path)} and ${volume} are both mounted at ${path} in ${own}, so one hides the other.`;
        const isRefused = container.mounts.filter((other) => other.body.mountPath === written).length > 1;
        const severity = isRefused ? "error" : "warning";
        world.report({
          code: "mount-conflict",
          severity,
          field: [...field, "mountPath"],
          subject: `twice ${path}`,
          title: "two mounts at one path",
          message,
        });
      }
      seen.set(path, volume);
      if (subPath.startsWith("/")) {
        const relative = subPath.replace(/^\/+/, "");
        refuse(
          [...field, "subPath"],
          subPath,
          "subPath is absolute",
          `subPath ${subPath} must be a path inside the volume.`,
          set(`Use ${relative}`, [...field, "subPath"], relative),
        );
      }
      if (subPath && body.subPathExpr)
        refuse(
          [...field, "subPathExpr"],
          path,
          "both subPath and subPathExpr",
          `The mount at ${path} may have subPath or subPathExpr, not both.`,
        );
    }
    for (const { name, body, field } of envEntries(workload.body, container)) {
      const { value, valueFrom } = body;
      const path = [...field, "value"];
      if (typeof value === "number" || typeof value === "boolean") {
        const fixes: Proposal[] = /pass|pwd|token|secret|key|pin/i.test(name ?? "")
          ? [{ title: "Put the value in quotes", status: "advice" }]
          : set("Put the value in quotes", path, String(value));
        refuse(
          path,
          `${name}`,
          `${name} is not a string`,
          `YAML reads the value of variable ${name} as a ${typeof value}, and the API server takes only a string.`,
          fixes,
        );
      } else if (value && valueFrom) {
        refuse(
          path,
          `${name}`,
          `${name} has value and valueFrom`,
          `Variable ${name} may have value or valueFrom, not both.`,
          [{ title: "Remove value", edits: [{ resource: workload, op: "remove", path }] }],
        );
      }
    }
  }

  for (const { name, field, type, sources = [] } of spec.volumes) {
    const items = sources.flatMap((source) => source.items);
    for (const path of [[...field, type, "defaultMode"], ...items.map((item) => [...item.field, "mode"])]) {
      const quoted = stringAt(workload.body, ...path);
      if (quoted !== undefined && /^0?[0-7]{3}$/.test(quoted)) {
        const meant = Number.parseInt(quoted, 8);
        const message = `Mode "${quoted}" of volume ${name} is a string, and the API server takes only a number.`;
        refuse(
          path,
          name,
          "a mode is in quotes",
          message,
          set(`Write ${meant}, which is ${octal(meant)}`, path, meant),
        );
      }
      const mode = numberAt(workload.body, ...path) ?? 0;
      if (mode <= 0o777) continue;
      const meant = /^[0-7]{3}$/.test(String(mode)) ? Number.parseInt(String(mode), 8) : undefined;
      const message = `Mode ${mode} of volume ${name} is read as a decimal number, and the highest allowed is 511 (0777).`;
      refuse(
        path,
        name,
        `mode ${mode} is not octal`,
        message,
        meant === undefined ? [] : set(`Write ${meant}, which is ${octal(meant)}`, path, meant),
      );
    }
    const paths = new Set<string>();
    for (const item of type === "projected" ? items : []) {
      if (paths.has(item.path))
        refuse(
          [...item.field, "path"],
          item.path,
          "two items have one path",
          `Two sources of volume ${name} write ${item.path}.`,
        );
      paths.add(item.path);
    }
  }
}
