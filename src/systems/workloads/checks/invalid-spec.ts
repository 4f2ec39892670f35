import { octal } from "../../../containers/permissions.ts";
import { absolutePath, containerLabel, escapeOf } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { listAt, numberAt, stringAt } from "../../../model/json.ts";
import { isAsServed, type Resource } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import { proposeRemoval, proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { Evidence } from "../evidence.ts";

/** What the API server refuses in a pod spec, or accepts though it cannot work. */
export function checkPodSpec(evidence: Evidence): CheckResult[] {
  const { workload, isPatch, isRunning } = evidence;
  if (isPatch || (isRunning && isAsServed(workload))) return [];
  const faults = [...invalidMounts(evidence), ...invalidVariables(evidence), ...invalidVolumes(evidence)];
  return faults.map((fault) => ({ fault }));
}

function invalid(field: FieldPath, subject: string, title: string, message: string, fixes: Proposal[] = []): Fault {
  return { code: "field-invalid", field, subject, title, message, fixes };
}

/** An item's path may not even start with "..", since the kubelet keeps such names for its own links, as `..data`. */
function* escapingPath(workload: Resource, field: FieldPath, volume: string, isItem = false): Generator<Fault> {
  const [name, path = ""] = [field.at(-1), stringAt(workload.body, ...field)];
  const problem = escapeOf(path) ?? (isItem && path.startsWith("..") ? 'starts with ".."' : undefined);
  if (!problem) return;
  const inside = absolutePath(path).replace(/^\/(?:\.{2,})?/, "");
  const message = `${name} ${path} ${problem}, and the API server takes only a path inside volume ${volume}.`;
  const fixes = inside ? [proposeSetting(`Use ${inside}`, workload, field, inside)] : [];
  yield invalid(field, path, `${name} ${problem}`, message, fixes);
}

function* invalidMounts({ workload, spec }: Evidence): Generator<Fault> {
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
        const fixes = meant ? [proposeSetting(`Mount volume ${meant}`, workload, [...field, "name"], meant)] : [];
        yield invalid([...field, "name"], volume, `volume ${volume} is not declared`, message, fixes);
      }
      if (seen.has(path)) {
        const isRefused = container.mounts.filter((other) => other.body.mountPath === written).length > 1;
        yield {
          code: "mount-conflict",
          severity: isRefused ? "error" : "warning",
          field: [...field, "mountPath"],
          subject: `twice ${path}`,
          title: "two mounts at one path",
          message: `Volumes ${seen.get(path)} and ${volume} are both mounted at ${path} in ${own}, so one hides the other.`,
        };
      }
      seen.set(path, volume);
      yield* escapingPath(workload, [...field, "subPath"], volume);
      yield* escapingPath(workload, [...field, "subPathExpr"], volume);
      if (subPath && body.subPathExpr) {
        const message = `The mount at ${path} may have subPath or subPathExpr, not both.`;
        yield invalid([...field, "subPathExpr"], path, "both subPath and subPathExpr", message);
      }
    }
  }
}

function* invalidVariables({ workload, spec }: Evidence): Generator<Fault> {
  for (const { name, body, field } of spec.containers.flatMap((container) => container.env)) {
    const { value, valueFrom } = body;
    const path = [...field, "value"];
    if (typeof value === "number" || typeof value === "boolean") {
      const message = `YAML reads the value of variable ${name} as a ${typeof value}, and the API server takes only a string.`;
      const fixes: Proposal[] = /pass|pwd|token|secret|key|pin/i.test(name ?? "")
        ? [{ title: "Put the value in quotes", status: "advice" }]
        : [proposeSetting("Put the value in quotes", workload, path, String(value))];
      yield invalid(path, `${name}`, `${name} is not a string`, message, fixes);
    } else if (value && valueFrom) {
      const message = `Variable ${name} may have value or valueFrom, not both.`;
      const fix = proposeRemoval("Remove value", workload, path);
      yield invalid(path, `${name}`, `${name} has value and valueFrom`, message, [fix]);
    }
  }
}

function* invalidVolumes({ workload, spec }: Evidence): Generator<Fault> {
  for (const { name, field, type, sources = [] } of spec.volumes) {
    const items = sources.flatMap((source) => source.items);
    for (const path of [[...field, type, "defaultMode"], ...items.map((item) => [...item.field, "mode"])]) {
      const asOctal = (digits: string): Proposal[] => {
        const meant = Number.parseInt(digits, 8);
        return /^0?[0-7]{3}$/.test(digits)
          ? [proposeSetting(`Write ${meant}, which is ${octal(meant)}`, workload, path, meant)]
          : [];
      };
      const quoted = stringAt(workload.body, ...path) ?? "";
      if (/^0?[0-7]{3}$/.test(quoted)) {
        const message = `Mode "${quoted}" of volume ${name} is a string, and the API server takes only a number.`;
        yield invalid(path, name, "a mode is in quotes", message, asOctal(quoted));
      }
      const mode = numberAt(workload.body, ...path) ?? 0;
      if (mode > 0o777) {
        const message = `Mode ${mode} of volume ${name} is read as a decimal number, and the highest allowed is 511 (0777).`;
        yield invalid(path, name, `mode ${mode} is not octal`, message, asOctal(String(mode)));
      }
    }
    for (const { pathField } of items) yield* escapingPath(workload, pathField, name, true);
    const paths = new Set<string>();
    for (const item of type === "projected" ? items : []) {
      const message = `Two sources of volume ${name} write ${item.path}.`;
      if (paths.has(item.path)) yield invalid(item.pathField, item.path, "two items have one path", message);
      paths.add(item.path);
    }
  }
}
