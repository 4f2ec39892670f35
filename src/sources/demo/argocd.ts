import { encodeBase64 } from "../../model/contents.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addLog, addObjects } from "./add.ts";
import { crashLooping, deployment } from "./deployment.ts";

const NAMESPACE = "argocd";
const CONTROLLER = "argocd-applicationset-controller";
const POD = `${CONTROLLER}-7c9d6b5f48-w2mzq`;

/** The last tag ends in one brace. */
const VALUES = `replicaCount: {{values.replicas}}
ingress:
  host: billing.{{metadata.labels.region}}.example.com
env:
  - name: CLUSTER
    value: "{{name}}"
  - name: POSTGRESQL_USERNAME
    value: "{{values.postgresUsername}"
`;

const PANIC = `level=info msg="ArgoCD ApplicationSet Controller is starting" namespace=argocd version=v2.7.4
level=info msg="Starting manager"
panic: Cannot find end tag="}}" in the template=${JSON.stringify(VALUES)} starting from ${JSON.stringify(VALUES.slice(VALUES.lastIndexOf("{{") + 2))}

goroutine 187 [running]:
github.com/valyala/fasttemplate.New(...)
`;

/** An unclosed tag in one ApplicationSet crashes the controller, whose log names no object. */
export function addArgocdIncident(snapshot: Snapshot): void {
  addObjects(snapshot, [applicationSet(), cluster("prod-eu", "eu"), cluster("prod-us", "us"), ...controller()]);
  addLog(snapshot, NAMESPACE, POD, CONTROLLER, PANIC);
}

function applicationSet(): JsonObject {
  const source = { repoURL: "https://charts.example.com", chart: "billing", targetRevision: "1.8.0" };
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "billing", namespace: NAMESPACE },
    spec: {
      generators: [
        {
          clusters: {
            selector: { matchLabels: { tier: "production" } },
            values: { replicas: "3", postgresUsername: "billing" },
          },
        },
      ],
      template: {
        metadata: { name: "billing-{{name}}" },
        spec: {
          project: "default",
          destination: { server: "{{server}}", namespace: "billing" },
          source: { ...source, helm: { values: VALUES } },
        },
      },
    },
  };
}

function cluster(name: string, region: string): JsonObject {
  const labels = { "argocd.argoproj.io/secret-type": "cluster", tier: "production", region };
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: `cluster-${name}`, namespace: NAMESPACE, labels },
    data: {
      name: encodeBase64(name),
      server: encodeBase64(`https://${name}.example.com`),
      config: encodeBase64(JSON.stringify({ bearerToken: `demo-token-of-${name}` })),
    },
  };
}

function controller(): JsonObject[] {
  const labels = { "app.kubernetes.io/name": CONTROLLER };
  const spec = { containers: [{ name: CONTROLLER, image: "quay.io/argoproj/argocd:v2.7.4", args: [CONTROLLER] }] };
  const status = { phase: "Running", containerStatuses: [crashLooping(CONTROLLER, 11, 2)] };
  return deployment({ namespace: NAMESPACE, name: CONTROLLER, labels, spec, pod: { name: POD, minutes: 37, status } });
}
