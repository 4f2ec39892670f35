import { posix } from "node:path";
import { referencesIn } from "../../../containers/environment.ts";
import type { KeySource } from "../../../containers/pod-spec.ts";
import { subPathOf } from "../../../containers/pod-view.ts";
import { isCredentialName } from "../../../model/credentials.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { stringAt } from "../../../model/json.ts";
import { textOf } from "../../../model/value.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { holderNamed } from "../holders.ts";
import type { Defect } from "./defect.ts";
import { certificateDefect, fileDefect } from "./file-defects.ts";
import { BAD_LOGIN, lineEndDefect, urlDefect, variableDefect } from "./variable-defects.ts";

/** A variable or a file that a container is given, and whose form is wrong. */
export interface MalformedInput {
  readonly type: "variable" | "file";
  /** The variable's name, or the file's path. */
  readonly name: string;
  readonly defect: Defect;
  /** Undefined for a variable whose value is written in the pod's spec. */
  readonly source: KeySource | undefined;
  /** A variable's entry in `env` or `envFrom`. */
  readonly entry?: FieldPath;
}

export function malformedVariables({ workload, view }: ContainerEvidence): MalformedInput[] {
  const inputs: MalformedInput[] = [];
  for (const [name, { value, source, field: entry }] of view.environment.variables) {
    const text = textOf(value);
    if (text === undefined) continue;
    const parts = source ? [] : referencesIn(stringAt(workload.body, ...entry, "value") ?? "");
    // A value that is put together from a malformed one has no fault of its own.
    if (parts.some((part) => inputs.some((input) => input.name === part.name))) continue;
    const defect = parts.length > 0 ? urlDefect(text) : variableDefect(name, text);
    // An empty value in the spec itself is a way to switch a setting off.
    if (defect && (source || text !== "")) inputs.push({ type: "variable", name, defect, source, entry });
  }
  return inputs;
}

export function malformedFiles(evidence: ContainerEvidence): MalformedInput[] {
  const { pod, view, reader } = evidence;
  return view.container.mounts.flatMap((mount) => {
    const inside = subPathOf(mount, view.environment);
    return (pod.volumes.get(mount.volume)?.files ?? []).flatMap(({ path, key: source, content }): MalformedInput[] => {
      const text = textOf(content);
      const isMounted = inside === "" || path === inside || path.startsWith(`${inside}/`);
      if (!source || text === undefined || !isMounted) return [];
      const name = posix.join(mount.path, path.slice(inside?.length));
      const keys = holderNamed(evidence, source)?.keys;
      const defect =
        fileDefect(name, source.key, text) ??
        (keys && certificateDefect(source.key, keys, reader)) ??
        credentialFileDefect(source.key, text);
      return defect ? [{ type: "file", name, defect, source }] : [];
    });
  });
}

/** Most programs drop the line break at the end of a password's file, so only a refused login makes it a fault. */
function credentialFileDefect(key: string, text: string): Defect | undefined {
  const defect = isCredentialName(key) ? lineEndDefect(key, text) : undefined;
  const problem = "ends in a line break, which a program that reads the file whole takes for part of it";
  return defect && { ...defect, problem, isPlain: false, sign: BAD_LOGIN };
}
