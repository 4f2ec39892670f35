import { containerLabel, volumeNamed } from "../../../containers/pod-spec.ts";
import { at, stringAt, stringMapAt } from "../../../model/json.ts";
import type { KindInfo } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, labelsOf, labelValue, type Resource, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import { proposeRemoval } from "../../kit/fixes/proposals.ts";
import { defineClusterKind, defineKind } from "../../kit/kinds/define-kind.ts";
import type { PodFailure } from "../../kit/pods/pod-failures.ts";
import { podSpecOf } from "../../kit/pods/workload.ts";
import { warningsOf } from "../../kit/status/events.ts";
import type { Reader } from "../../world.ts";
import type { Evidence } from "../evidence.ts";
import { adviseSetting, type Blocker } from "./blocker.ts";

const NODE = defineClusterKind("", "Node", "no");
const CLAIM = defineKind("", "PersistentVolumeClaim", "pvc");
const STORAGE_CLASS = defineClusterKind("storage.k8s.io", "StorageClass", "sc");

/** They are read only for a pod that cannot be scheduled. */
export const SCHEDULING_KINDS: readonly KindInfo[] = [NODE, CLAIM, STORAGE_CLASS];

/** Messages that need no lookup: the words, the field of the pod's spec, and a title. */
const PLAIN_REASONS: readonly (readonly [RegExp, readonly string[], string])[] = [
  [/didn't have free ports/, ["containers"], "its hostPort is taken on every node"],
  [/anti-affinity rules/, ["affinity", "podAntiAffinity"], "its podAntiAffinity leaves no node"],
  [/pod affinity rules/, ["affinity", "podAffinity"], "its podAffinity matches no pod"],
  [/topology spread/, ["topologySpreadConstraints"], "its spread constraints leave no node"],
];

/** The scheduler counts each node under the first test that it fails, so the latest test shows what the best nodes lack. */
export function schedulingBlocker(evidence: Evidence, failure: PodFailure): Blocker | undefined {
  const [message = ""] = failure.message.split("preemption:");
  const { field, body } = evidence.spec;
  const plain = PLAIN_REASONS.find(([words, path]) => words.test(message) && at(body, ...path));
  return (
    claimBlocker(evidence, failure, message) ??
    (plain && { field: [...field, ...plain[1]], title: plain[2] }) ??
    requestBlocker(evidence, message) ??
    selectorBlocker(evidence, message) ??
    (/untolerated taint/.test(message)
      ? { field: [...field, "tolerations"], title: "it tolerates no node's taints" }
      : undefined)
  );
}

function claimBlocker({ workload, spec, reader }: Evidence, { pod }: PodFailure, message: string): Blocker | undefined {
  if (!/persistentvolumeclaim|persistent volumes? to bind/i.test(message)) return undefined;
  for (const { name: volume, field: inPod } of podSpecOf(pod).volumes) {
    const name = stringAt(pod.body, ...inPod, "persistentVolumeClaim", "claimName");
    if (!name) continue;
    const own = volumeNamed(spec, volume);
    const field = own ? [...own.field, "persistentVolumeClaim", "claimName"] : ["spec", "volumeClaimTemplates"];
    if (message.includes(`"${name}" not found`)) {
      const claims = reader.select(CLAIM, { namespace: pod.namespace }).items.map((claim) => claim.name);
      const meant = didYouMean(name, claims);
      const explanation = `Volume ${volume} names claim ${name}, which does not exist${meant ? `, though ${meant} does` : ""}`;
      const fixes = meant && own ? [adviseSetting(`Use claim ${meant}`, workload, field, meant)] : [];
      return { field, title: `claim ${name} does not exist`, explanation, fixes };
    }
    const claim = found(reader.get(targetOf(CLAIM, pod.namespace, name)));
    if (claim && at(claim.body, "status", "phase") !== "Bound")
      return { field, title: `claim ${name} is not bound`, explanation: whyUnbound(claim, reader), waitsFor: claim };
  }
  return undefined;
}

function whyUnbound(claim: Resource, reader: Reader): string {
  const wanted = stringAt(claim.body, "spec", "storageClassName");
  const [warning] = warningsOf(claim, reader);
  const classes = reader.select(STORAGE_CLASS).items.map(({ name }) => name);
  const asks = `${labelOf(claim)} is not bound. It asks for ${wanted ? `storageClassName ${wanted}` : "no storage class"}`;
  const others =
    classes.length > 0 && !classes.includes(wanted ?? "")
      ? `. The cluster has ${listed(classes)}, and a claim must be made anew to change its class`
      : "";
  return `${asks}${warning ? `: ${foreign(warning.message)}` : ""}${others}`;
}

const UNITS: Readonly<Record<string, number>> = {
  "": 1,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};

/** Zero for what is no quantity. */
function amountOf(quantity: unknown): number {
  const [, digits, unit = ""] = /^([\d.]+)([A-Za-z]*)$/.exec(String(quantity)) ?? [];
  return Number(digits) * (UNITS[unit] ?? 0) || 0;
}

function requestBlocker({ workload, spec, reader }: Evidence, message: string): Blocker | undefined {
  const resource = /Insufficient ([\w./-]*\w)/.exec(message)?.[1];
  if (!resource) return undefined;
  // A limit with no request is the request too.
  const requests = spec.containers.map((container) => {
    const bound = at(container.body, "resources", "requests", resource) === undefined ? "limits" : "requests";
    const path = ["resources", bound, resource];
    return { container, path, quantity: at(container.body, ...path) };
  });
  const [largest] = requests.sort((a, b) => amountOf(b.quantity) - amountOf(a.quantity));
  if (largest?.quantity === undefined) return undefined;
  const { container, path } = largest;
  const [quantity, field] = [String(largest.quantity), [...container.field, ...path]];
  const [room] = reader
    .select(NODE)
    .items.map(({ body }) => at(body, "status", "allocatable", resource) ?? 0)
    .sort((a, b) => amountOf(b) - amountOf(a));
  const isTooLarge = room !== undefined && amountOf(room) < amountOf(quantity);
  const lacksUnit =
    resource === "cpu" &&
    /^\d+$/.test(quantity) &&
    (room === undefined ? Number(quantity) >= 100 : isTooLarge && Number(quantity) >= 10);
  const why = isTooLarge ? `and the largest node has ${room}` : "which no node has free";
  return {
    field,
    title: `no node has ${quantity} of ${resource} free`,
    explanation: `In ${containerLabel(container)}, ${path.join(".")} is ${quantity}${lacksUnit ? " whole cores" : ""}, ${why}`,
    fixes: lacksUnit ? [adviseSetting(`Ask for ${quantity}m of cpu`, workload, field, `${quantity}m`)] : [],
  };
}

function selectorBlocker({ workload, spec, reader }: Evidence, message: string): Blocker | undefined {
  if (!/node affinity\/selector|match node selector/.test(message)) return undefined;
  const selector = Object.entries(stringMapAt(spec.body, "nodeSelector"));
  const nodes = reader.select(NODE).items;
  const unmet = selector.find(([key, value]) => !nodes.some((node) => labelValue(node, key) === value));
  const isProven = unmet !== undefined && nodes.length > 0;
  if (!isProven && at(spec.body, "affinity", "nodeAffinity"))
    return { field: [...spec.field, "affinity", "nodeAffinity"], title: "its nodeAffinity matches no node" };
  const title = "its nodeSelector matches no node";
  if (!isProven) {
    const explanation = `Its nodeSelector asks for ${listed(selector.map((pair) => pair.join("=")))}`;
    return selector.length > 0 ? { field: [...spec.field, "nodeSelector"], title, explanation } : undefined;
  }
  const [key, value] = unmet;
  const field = [...spec.field, "nodeSelector", key];
  const values = [...new Set(nodes.flatMap((node) => labelValue(node, key) ?? []))];
  const meant = didYouMean(value, values);
  const keys = nodes.flatMap((node) => Object.keys(labelsOf(node)));
  const nearKey = values.length === 0 ? didYouMean(key, keys) : undefined;
  const has =
    values.length > 0
      ? `the nodes have ${listed(values, 5)}`
      : `no node has that label${nearKey ? `, though some have ${nearKey}` : ""}`;
  const caveat = "The pod may then land on any node. If it needs a certain one, label that node instead";
  const drop = proposeRemoval(`Drop ${key} from the nodeSelector`, workload, field, { status: "advice", caveat });
  return {
    field,
    title,
    explanation: `Its nodeSelector asks for ${key}=${value}, and ${has}`,
    fixes: [meant ? adviseSetting(`Select ${key}=${meant}`, workload, field, meant) : drop],
  };
}
