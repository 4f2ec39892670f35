import { at, booleanAt, type Json, listAt, numberAt } from "../model/json.ts";
import type { Container, PodSpec } from "./pod-spec.ts";

/** Who a container runs as. What is undefined is left to the image. */
export interface ProcessUser {
  readonly user: number | undefined;
  readonly group: number | undefined;
  readonly fsGroup: number | undefined;
  readonly joinsRootGroup: boolean;
}

/** `admitted` is a live pod's security context, to which admission may have added a user and an fsGroup. */
export function processUserOf(spec: PodSpec, container: Container, admitted: Json | undefined): ProcessUser {
  const contexts = [at(container.body, "securityContext"), at(spec.body, "securityContext"), admitted];
  const first = (name: string): number | undefined =>
    contexts.map((context) => numberAt(context, name)).find((id) => id !== undefined);
  const isPrivileged = booleanAt(contexts[0], "privileged") === true;
  return {
    user: isPrivileged && first("runAsUser") === undefined ? 0 : first("runAsUser"),
    group: first("runAsGroup"),
    fsGroup: first("fsGroup"),
    joinsRootGroup: contexts.some((context) => listAt(context, "supplementalGroups").includes(0)),
  };
}

/** Whether it may read a file that the kubelet wrote, whose group is root. Undefined when the image decides. */
export function mayRead(
  { user, group, fsGroup, joinsRootGroup }: ProcessUser,
  mode: number,
  owner = 0,
): boolean | undefined {
  if (user === 0 || fsGroup !== undefined) return true;
  if (user === owner) return (mode & 0o400) !== 0;
  if ((mode & 0o004) !== 0) return true;
  const groupMay = (mode & 0o040) !== 0;
  if (groupMay && (group === 0 || joinsRootGroup)) return true;
  return user === undefined || (groupMay && group === undefined) ? undefined : false;
}

export function octal(mode: number): string {
  return mode.toString(8).padStart(4, "0");
}
