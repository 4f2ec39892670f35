import { encodeBase64 } from "../../model/contents.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addObjects, minutesAgo } from "./add.ts";

const namespace = "concourse";
const GENERATORS = "secretgen.k14s.io/v1alpha1";

const ownedBy = (apiVersion: string, kind: string, name: string): JsonObject[] => [
  { apiVersion, kind, name, controller: true },
];

/** A generator that has done its work, and the Secret that it wrote. */
function generated(kind: string, name: string, type: string, keys: readonly string[]): JsonObject[] {
  const status = {
    conditions: [{ type: "ReconcileSucceeded", status: "True" }],
    friendlyDescription: "Reconcile succeeded",
  };
  const data = Object.fromEntries(
    keys.map((key, index) => [key, encodeBase64(`demo-only-${index}-${encodeBase64(name)}`)]),
  );
  const ownerReferences = ownedBy(GENERATORS, kind, name);
  return [
    { apiVersion: GENERATORS, kind, metadata: { name, namespace }, spec: {}, status },
    { apiVersion: "v1", kind: "Secret", metadata: { name, namespace, ownerReferences }, type, data },
  ];
}

/** It asks for the generators' variables, which are no keys of their Secrets. */
function template(): JsonObject {
  const message = "templating data: privateKey is not found";
  return {
    apiVersion: "secretgen.carvel.dev/v1alpha1",
    kind: "SecretTemplate",
    metadata: { name: "concourse-web", namespace },
    spec: {
      inputResources: ["session-signing-key", "tsa-host-key", "worker-key"].map((name) => ({
        name,
        ref: { apiVersion: "v1", kind: "Secret", name },
      })),
      template: {
        data: {
          "host-key": "$(.tsa-host-key.data.privateKey)",
          "session-signing-key": "$(.session-signing-key.data.privateKey)",
          "worker-key-pub": "$(.worker-key.data.authorizedKey)",
        },
      },
    },
    status: {
      conditions: [{ type: "ReconcileFailed", status: "True", message }],
      friendlyDescription: `Reconcile failed: ${message}`,
    },
  };
}

/** The web node, whose pod waits for the Secret. */
function web(): JsonObject[] {
  const labels = { app: "web" };
  const image = "concourse/concourse:7.11.2";
  const spec = {
    containers: [{ name: "web", image, volumeMounts: [{ name: "keys", mountPath: "/concourse-keys" }] }],
    volumes: [{ name: "keys", secret: { secretName: "concourse-web" } }],
  };
  const replicated = { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  const [replicaSet, pod] = ["web-6b7d9c5f48", "web-6b7d9c5f48-x4k2p"];
  const since = minutesAgo(18);
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web", namespace },
      spec: replicated,
      status: { replicas: 1, unavailableReplicas: 1 },
    },
    {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { name: replicaSet, namespace, labels, ownerReferences: ownedBy("apps/v1", "Deployment", "web") },
      spec: replicated,
      status: { replicas: 1 },
    },
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        name: pod,
        namespace,
        labels,
        creationTimestamp: since,
        ownerReferences: ownedBy("apps/v1", "ReplicaSet", replicaSet),
      },
      spec,
      status: {
        phase: "Pending",
        conditions: [{ type: "Ready", status: "False", lastTransitionTime: since }],
        containerStatuses: [
          { name: "web", image, ready: false, restartCount: 0, state: { waiting: { reason: "ContainerCreating" } } },
        ],
      },
    },
    {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: `${pod}.18a1`, namespace },
      involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name: pod },
      type: "Warning",
      reason: "FailedMount",
      message: 'MountVolume.SetUp failed for volume "keys" : secret "concourse-web" not found',
      firstTimestamp: since,
      lastTimestamp: minutesAgo(1),
    },
  ];
}

export function addSecretgenIncident(snapshot: Snapshot): void {
  const sshKeys = ["ssh-authorizedkey", "ssh-privatekey"];
  addObjects(snapshot, [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
    ...generated("SSHKey", "tsa-host-key", "kubernetes.io/ssh-auth", sshKeys),
    ...generated("SSHKey", "worker-key", "kubernetes.io/ssh-auth", sshKeys),
    ...generated("RSAKey", "session-signing-key", "Opaque", ["key.pem", "pub.pem"]),
    template(),
    ...web(),
  ]);
}
