import { only } from "../../../model/collections.ts";
import { objectAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import { longRunningWorkloads, selectsPodsOf } from "../../kit/pods/long-running.ts";
import type { Reader } from "../../world.ts";
import type { Project } from "./rules.ts";

const GROUP = "networking.istio.io";
const GATEWAY = defineKind(GROUP, "Gateway", "gw");

export const ISTIO: Project = {
  name: "Istio",
  version: "1.31",
  summary:
    "A Gateway's `credentialName` resolves in the namespace of the pods that it selects. A VirtualService's gateways.",
  rows: [
    {
      kind: GATEWAY,
      resolvesIn: namespaceOfPods,
      reads: ["credentialName", "credentialNames[]"].map((name) => ({
        nameAt: `spec.servers[].tls.${name}`,
        // A scheme or a slash chooses another store.
        except: /[:/]/,
        where: { mode: /^(?:SIMPLE|MUTUAL|OPTIONAL_MUTUAL)?$/ },
        keys: ["tls.crt", "tls.key"],
        orKeys: [["cert", "key"]],
        note: "Istio reads it in the namespace of the gateway's pods, wherever the Gateway is",
      })),
    },
    {
      kind: defineKind(GROUP, "VirtualService", "vs"),
      reads: [
        {
          kind: GATEWAY,
          nameAt: "spec.gateways[]",
          qualified: true,
          except: /^mesh$|\.|~/,
          severity: "warning",
          note: "Its routes are not served there",
        },
      ],
    },
    // Each client's proxy reads a DestinationRule's credentials in its own namespace.
    { kind: { groups: /^networking\.istio\.io$/ }, opaque: ["spec.**.trafficPolicy", "spec.configPatches"] },
  ],
};

/** Undefined unless the selected pods are all in one namespace. */
function namespaceOfPods({ body }: Resource, outer: Reader): string | undefined {
  const matchLabels = objectAt(body, "spec", "selector");
  if (!matchLabels) return undefined;
  return outer.memo(`namespace of pods ${JSON.stringify(matchLabels)}`, (reader) => {
    const workloads = longRunningWorkloads(reader).filter((workload) => selectsPodsOf(matchLabels, workload));
    return only(new Set(workloads.map(({ namespace }) => namespace)));
  });
}
