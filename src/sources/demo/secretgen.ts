import { encodeBase64 } from "../../model/contents.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addObjects, minutesAgo } from "./add.ts";
import { deployment, ownedBy } from "./deployment.ts";

const namespace = "concourse";
const GENERATORS = "secretgen.k14s.io/v1alpha1";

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
  const [pod, minutes] = ["web-6b7d9c5f48-x4k2p", 18];
  const waiting = { name: "web", image, ready: false, state: { waiting: { reason: "ContainerCreating" } } };
  const status = { phase: "Pending", containerStatuses: [waiting] };
  return [
    ...deployment({ namespace, name: "web", labels, spec, pod: { name: pod, minutes, status } }),
    {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: `${pod}.18a1`, namespace },
      involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name: pod },
      type: "Warning",
      reason: "FailedMount",
      message: 'MountVolume.SetUp failed for volume "keys" : secret "concourse-web" not found',
      firstTimestamp: minutesAgo(minutes),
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
