import type { Proposal } from "../../model/fix.ts";
import { objectLink, partLink } from "../../model/graph.ts";
import { itemsAt, type Json, listAt, numberAt, stringAt, stringMapAt } from "../../model/json.ts";
import { POD, SERVICE } from "../../model/kinds.ts";
import { append } from "../../model/multimap.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { isKnown } from "../../model/unknowns.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { hasReadyReplicas, longRunningWorkloads, podLabelsOf, selectsPodsOf } from "../kit/pods/long-running.ts";
import { podSpecOf } from "../kit/pods/workload.ts";
import type { Fault, Reader } from "../world.ts";

type Labels = Readonly<Record<string, string>>;

/** Labels whose other values name other pods on purpose: a colour, a version, a leader. */
const CHOOSES_AMONG_PODS =
  /(?:^|[/_-])(?:version|role|colou?r|track|slot|hash|revision|pod-name|index|active|leader)$/i;

/** A selector that misses its pods by a slip, and a `targetPort` that names no port. */
export function checkService(service: Resource, reader: Reader): Fault[] {
  const selector = stringMapAt(service.body, "spec", "selector");
  const [first] = Object.entries(selector);
  if (!first || stringAt(service.body, "spec", "type") === "ExternalName") return [];
  if (!reader.coverage.isFinal(service) || !Object.values(selector).every((value) => isKnown(service, value)))
    return [];
  const selected = (workloadsByLabel(service.namespace, reader).get(first.join("=")) ?? []).filter(
    (workload) => reader.coverage.willMeet(service, workload) && selectsPodsOf(selector, workload),
  );
  return selected.length > 0
    ? portFaults(service, selector, selected, reader)
    : selectorFaults(service, selector, reader);
}

function workloadsIn(namespace: string | undefined, reader: Reader): Resource[] {
  return longRunningWorkloads(reader, namespace).filter((workload) => workload.namespace === namespace);
}

/** By each `key=value` of their pods, so that a namespace's Services cost no more than its workloads. */
function workloadsByLabel(namespace: string | undefined, reader: Reader): ReadonlyMap<string, readonly Resource[]> {
  return reader.memo(`workloads by label ${namespace}`, (inner) => {
    const index = new Map<string, Resource[]>();
    for (const workload of workloadsIn(namespace, inner))
      for (const pair of Object.entries(podLabelsOf(workload))) append(index, pair.join("="), workload);
    return index;
  });
}

/** Pods may have labels and ports that their template lacks, and may come from any controller. */
function selectedPods({ namespace }: Resource, selector: Labels, reader: Reader): readonly Resource[] | undefined {
  const { items, incomplete } = reader.select(POD, { namespace, selector: { matchLabels: selector } });
  return incomplete && reader.coverage.asksServer ? undefined : items;
}

/** A Service with no pods is ordinary. The evidence is a workload that it misses by one label, and that no other Service has. */
function selectorFaults(service: Resource, selector: Labels, reader: Reader): Fault[] {
  const misses = workloadsIn(service.namespace, reader).flatMap((workload) => {
    const miss = reader.coverage.willMeet(service, workload) && nearMiss(service, selector, workload);
    return miss ? [{ workload, ...miss }] : [];
  });
  const [miss] = misses.sort(
    (a, b) => Number(b.workload.name === service.name) - Number(a.workload.name === service.name),
  );
  if (!miss || selectedPods(service, selector, reader)?.length !== 0) return [];
  const { workload, key, meantKey, meant, isTypo } = miss;
  const isTaken = reader.select(SERVICE, { namespace: service.namespace }).items.some(({ body }) => {
    const other = stringMapAt(body, "spec", "selector");
    return Object.keys(other).length > 0 && selectsPodsOf(other, workload);
  });
  if (isTaken && !(isTypo && workload.name === service.name)) return [];
  const field = ["spec", "selector", key];
  const fix: Proposal = {
    title: `Select ${meantKey}=${meant}`,
    uncovers: true,
    edits: [
      { resource: service, op: "set", path: ["spec", "selector", meantKey], value: meant },
      ...(meantKey === key ? [] : [{ resource: service, op: "remove", path: field } as const]),
    ],
  };
  const detail = `selects ${key}=${selector[key]}, which no pod has`;
  return [
    {
      code: "field-invalid",
      severity: hasReadyReplicas(workload) ? "error" : "warning",
      field,
      subject: "selector",
      title: "its selector matches no pod",
      message: `${labelOf(service)} ${detail}, so nothing answers it. The pods of ${labelOf(workload)} have ${meantKey}=${meant}.`,
      chain: [
        partLink(service, "field", "selector", { field, status: "broken", detail }),
        objectLink(workload, { status: "effect" }),
      ],
      fixes: [fix],
    },
  ];
}

function nearMiss(
  service: Resource,
  selector: Labels,
  workload: Resource,
): { key: string; meantKey: string; meant: string; isTypo: boolean } | undefined {
  const labels = podLabelsOf(workload);
  const [wrong, ...more] = Object.entries(selector).filter(([key, value]) => labels[key] !== value);
  if (!wrong || more.length > 0 || CHOOSES_AMONG_PODS.test(wrong[0])) return undefined;
  const [key, value] = wrong;
  const sameValue = Object.keys(labels).filter((other) => labels[other] === value);
  const meantKey = Object.hasOwn(labels, key) ? key : didYouMean(key, sameValue);
  const meant = meantKey === undefined ? undefined : labels[meantKey];
  if (meantKey === undefined || meant === undefined || !isKnown(workload, meant)) return undefined;
  // `web-2` beside `web-1`, or `web-canary` beside `web`, is another workload and no slip of the hand.
  const isSibling = value.replace(/\d/g, "") === meant.replace(/\d/g, "") || Math.abs(value.length - meant.length) > 2;
  const isTypo = meantKey !== key || (!isSibling && didYouMean(value, [meant]) !== undefined);
  const isNamesake = workload.name === service.name;
  const isLikely = hasReadyReplicas(workload) ? isTypo || isNamesake : isTypo && isNamesake;
  return isLikely ? { key, meantKey, meant, isTypo } : undefined;
}

function containerPortsOf(workload: Resource): Json[] {
  return podSpecOf(workload).containers.flatMap(({ body }) => listAt(body, "ports"));
}

function portFaults(service: Resource, selector: Labels, workloads: readonly Resource[], reader: Reader): Fault[] {
  const all = itemsAt(service.body, "spec", "ports");
  const named = all.flatMap(({ item, path }) => {
    const name = stringAt(item, "targetPort");
    return name && /[a-z]/.test(name) && isKnown(service, name) ? [{ name, field: [...path, "targetPort"] }] : [];
  });
  if (named.length === 0) return [];
  const namesIn = (objects: readonly Resource[]): string[] =>
    objects.flatMap(containerPortsOf).flatMap((port) => stringAt(port, "name") ?? []);
  const names = [...new Set(namesIn(workloads))];
  const unknown = named.filter(({ name }) => !names.includes(name));
  const pods = unknown.length > 0 ? selectedPods(service, selector, reader) : undefined;
  const [workload] = workloads;
  if (!pods || !workload) return [];
  const unused = names.filter((name) => !named.some((port) => port.name === name));
  const declared = workloads.flatMap(containerPortsOf);
  return unknown.flatMap(({ name, field }): Fault[] => {
    const near = didYouMean(name, unused);
    const isDead = unknown.length === all.length;
    // Charts often leave a port for a feature that is off, and with no pod in view a webhook may yet add it.
    if (namesIn(pods).includes(name) || !(near || (isDead && workloads.some(hasReadyReplicas)))) return [];
    const value = near ?? (declared.length === 1 ? (unused[0] ?? numberAt(declared[0], "containerPort")) : undefined);
    const detail = `no container has a port named ${name}`;
    return [
      {
        code: "field-invalid",
        severity: isDead && workloads.some(hasReadyReplicas) ? "error" : "warning",
        field,
        subject: `targetPort ${name}`,
        title: `targetPort ${name} names no port`,
        message: `${labelOf(service)} sends to targetPort ${name}, and in ${labelOf(workload)} ${detail}, so nothing answers there.${names.length > 0 ? ` Its ports are named ${listed(names)}.` : ""}`,
        chain: [
          partLink(service, "field", `targetPort ${name}`, { field, status: "broken", detail }),
          objectLink(workload, { status: "effect" }),
        ],
        fixes: value === undefined ? [] : [proposeSetting(`Send to port ${value}`, service, field, value)],
      },
    ];
  });
}
