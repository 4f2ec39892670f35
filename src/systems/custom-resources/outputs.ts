import type { Contents } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, itemsAt, type JsonObject, stringAt, stringMapAt } from "../../model/json.ts";
import { isKind, SECRET, WORKLOAD_KINDS } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { matchesSelector } from "../../model/selector.ts";
import { unknown } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { podSpecOf } from "../kit/pods/workload.ts";
import { SECRET_PROVIDER_CLASS } from "../kit/references/csi-volume.ts";
import { selectAll } from "../kit/references/select-all.ts";
import { namespaceLabels } from "../kit/secrets/namespace-labels.ts";
import { ANY, type Miss, type MissExplanation, type Provision } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { ROWS, rowsOf } from "./table/index.ts";
import { fieldsAt, passesTest, textsAt } from "./table/path-patterns.ts";
import type { OutputRule } from "./table/rules.ts";

/** One output of one object, whether or not its conditions hold. */
interface NamedOutput {
  readonly output: OutputRule;
  readonly base: FieldPath;
  readonly field: FieldPath;
  readonly name: string;
}

export function namedOutputsOf(object: Resource): NamedOutput[] {
  const { body, name } = object;
  return rowsOf(object)
    .flatMap(({ writes = [] }) => writes)
    .flatMap((output) =>
      (output.each ? fieldsAt(body, output.each) : [[]]).flatMap((base) => {
        const [field = ["metadata", "name"]] = output.nameAt ? fieldsAt(body, output.nameAt, base) : [];
        const written = output.nameAt ? stringAt(body, ...field) : name + (output.suffix ?? "");
        return written ? [{ output, base, field, name: written }] : [];
      }),
    );
}

export function provideOutputs(object: Resource): Provision[] {
  const { body } = object;
  return namedOutputsOf(object)
    .filter(({ output }) => passesTest(body, output.when) !== false && passesTest(body, output.unless) !== true)
    .map(({ output, base, field, name }) => ({
      kind: output.kind ?? SECRET,
      namespace: output.namespacesAt ? ANY : object.namespace,
      name,
      field,
      mode: modeOf(object, output),
      contents(reader, target): Contents | undefined {
        if (!reaches(object, output, target, reader)) return undefined;
        const keys = [
          ...(output.keys ?? []),
          ...(output.keysAt ?? []).flatMap((pattern) => textsAt(body, pattern, base)),
        ];
        const value = unknown(`its ${object.kind} decides it at run time`, output.kind === undefined);
        const [annotationsField] = output.annotationsAt ? fieldsAt(body, output.annotationsAt, base) : [];
        const [type] = output.typeAt ? textsAt(body, output.typeAt, base) : [];
        return {
          keys: new Map(keys.map((key) => [key, value])),
          open: output.open,
          type,
          annotations: annotationsField && stringMapAt(body, ...annotationsField),
        };
      },
    }));
}

function modeOf({ body }: Resource, { creates, keys, keepsOtherKeys }: OutputRule): Provision["mode"] {
  if (passesTest(body, creates) === false) return "merge";
  // Fixed keys differ between an operator's versions, so what it has written outranks the table.
  if (keys) return "once";
  return keepsOtherKeys ? "apply" : "replace";
}

/** False only where it is certain that the output does not get there. */
function reaches(object: Resource, { namespacesAt, mounted }: OutputRule, target: Target, reader: Reader): boolean {
  if (mounted) return mountedClasses(object.namespace, reader)?.has(object.name) ?? true;
  const selector = namespacesAt && at(object.body, ...(fieldsAt(object.body, namespacesAt)[0] ?? []));
  const labels = selector ? namespaceLabels(target.namespace, reader) : undefined;
  return labels === undefined || matchesSelector(selector, labels);
}

/** Undefined when there may be workloads that we do not see, or a misnamed class that may stand for any other. */
function mountedClasses(namespace: string | undefined, outer: Reader): ReadonlySet<string> | undefined {
  return outer.memo(`producers: CSI volumes in ${namespace}`, (reader) => {
    const { items, incomplete } = selectAll(reader, WORKLOAD_KINDS, { namespace });
    if (incomplete) return undefined;
    const volumes = items.flatMap(mountedVolumes);
    const names = new Set(
      volumes.flatMap((volume) => stringAt(volume, "csi", "volumeAttributes", "secretProviderClass") ?? []),
    );
    const isMissing = (name: string): boolean =>
      reader.get(targetOf(SECRET_PROVIDER_CLASS, namespace, name)).state === "absent";
    return [...names].some(isMissing) ? undefined : names;
  });
}

/** The kubelet passes over a volume that no container mounts. */
function mountedVolumes(workload: Resource): JsonObject[] {
  const { body, containers } = podSpecOf(workload);
  const mounts = containers.flatMap((container) => itemsAt(container.body, "volumeMounts"));
  return itemsAt(body, "volumes")
    .map(({ item }) => item)
    .filter(({ name }) => mounts.some(({ item }) => item.name === name));
}

export function checkOutputs(object: Resource, world: World): void {
  for (const named of namedOutputsOf(object))
    if (passesTest(object.body, named.output.creates) === false) checkDestination(object, named, world);
}

/** The producer only fills its destination. Those who wait for that wait for the producer, so the fault is here. */
function checkDestination(object: Resource, { output, field, name }: NamedOutput, world: World): void {
  const target = targetOf(SECRET, object.namespace, name);
  if (world.get(target).state !== "absent") return;
  if (found(world.holder(target))?.producers.some(({ key }) => key !== object.key)) return;
  const [path = []] = fieldsAt(object.body, output.creates?.at[0] ?? "");
  world.report({
    code: "object-missing",
    field,
    subject: labelOf(target),
    title: `Secret ${name} does not exist`,
    message: `${labelOf(target)} does not exist. ${output.otherwise}`,
    fixes: [proposeSetting("Let it create the Secret", object, path, true)],
  });
}

/** Names the producer that a missing object's name points to, and why it does not write it. */
export function explainUnwritten(
  { need: { target }, holder, certain }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  if (holder || !certain) return undefined;
  for (const producer of ROWS) {
    if ("groups" in producer.kind || !producer.writes?.some((output) => isKind(output.kind ?? SECRET, target)))
      continue;
    for (const object of reader.select(producer.kind, {
      namespace: producer.kind.clusterScoped ? undefined : target.namespace,
    }).items) {
      if (producer.writesMore && target.name.startsWith(`${object.name}-`))
        return { unknownBecause: `a ${object.kind} may write it` };
      const meant = namedOutputsOf(object).find(
        ({ output, name }) => name === target.name && isKind(output.kind ?? SECRET, target),
      );
      if (!meant?.output.otherwise) continue;
      const explanation = `${labelOf(object)} does not create it. ${meant.output.otherwise}`;
      return { explanation, fixes: switchOn(object, meant.output) };
    }
  }
  return undefined;
}

function switchOn(resource: Resource, { when }: OutputRule): Proposal[] {
  const [path] = when?.is === true ? fieldsAt(resource.body, when.at[0] ?? "") : [];
  if (!path) return [];
  const title = `Set ${formatPath(path)}: true in ${labelOf(resource)}`;
  return [proposeSetting(title, resource, path, true)];
}
