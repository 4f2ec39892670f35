import { newDocument } from "../../languages/yaml/new-document.ts";
import { applyChanges } from "../../model/apply-change.ts";
import { encodeBase64 } from "../../model/contents.ts";
import type { Change, FileChange } from "../../model/fix.ts";
import { type JsonObject, stringAt } from "../../model/json.ts";
import { present } from "../../model/lookup.ts";
import type { Origin, SourceFile } from "../../model/origin.ts";
import { type Resource, toResource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { Kustomized, type NameChange } from "../../systems/kit/kustomize/kustomized.ts";
import { addObjects } from "./add.ts";

const CLIENT_CA = `-----BEGIN CERTIFICATE-----
MIIBlTCCATugAwIBAgIUXVycxEXwZbITJy0J5KXEnrZBda0wCgYIKoZIzj0EAwIw
HzEdMBsGA1UEAwwUVGhyb3ctYXdheSBjbGllbnQgQ0EwIBcNMjYxMjI1MTAxMjAw
WhgPMjA1NjEyMjUxMDEyMDBaMB8xHTAbBgNVBAMMFFRocm93LWF3YXkgY2xpZW50
IENBMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE2YtZeR7x7jG9YqnRyp6MkpvB
5hcJXgqcEiyCDcbXDLaR5nEEQXYv7HgFpI87lFetoVMMGdrJ2yv/3CGMq8k20KNT
MFEwHQYDVR0OBBYEFOc4j/2vtV5ZXBv65psg0r1I0xRvMB8GA1UdIwQYMBaAFOc4
j/2vtV5ZXBv65psg0r1I0xRvMA8GA1UdEwEB/wQFMAMBAf8wCgYIKoZIzj0EAwID
SAAwRQIhAIxAEUnPdMf192rU73D8cFWGfh/tkKEg68a1jAZsUesCAiAR662J1d/F
XO5PxMjIDtofBguhlaPn+SpptTCNPKLROA==
-----END CERTIFICATE-----
`;

const FOLDER = "portal";
const NAMESPACE = "portal";
const PREFIX = "prod-";
const ANNOTATION = "nginx.ingress.kubernetes.io/auth-tls-secret";
const AS_WRITTEN = "default/client-ca";
const AS_BUILT = `${NAMESPACE}/${PREFIX}client-ca`;

const SETTINGS = {
  resources: ["ingress.yaml", "secret.yaml", "service.yaml"],
  namespace: NAMESPACE,
  namePrefix: PREFIX,
};

const ingress = (reference: string, service = "web"): JsonObject => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: {
    name: "web",
    namespace: "default",
    annotations: { "nginx.ingress.kubernetes.io/auth-tls-verify-client": "on", [ANNOTATION]: reference },
  },
  spec: {
    ingressClassName: "nginx",
    tls: [{ hosts: ["portal.example.com"] }],
    rules: [
      {
        host: "portal.example.com",
        http: {
          paths: [{ path: "/", pathType: "Prefix", backend: { service: { name: service, port: { number: 8080 } } } }],
        },
      },
    ],
  },
});

const SERVICE = {
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web", namespace: "default" },
  spec: { selector: { app: "web" }, ports: [{ name: "http", port: 8080 }] },
};

const fileOf = (name: string, body: JsonObject): SourceFile => ({
  path: `${FOLDER}/${name}`,
  text: newDocument(body),
  patchable: true,
});

/** The result of `kustomize build`, and of the trial builds of both fixes, so that the demo needs no kustomize. */
export function addKustomizeIncident(snapshot: Snapshot): void {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "client-ca", namespace: "default" },
    data: { "ca.crt": encodeBase64(CLIENT_CA) },
  };
  const kustomization = fileOf("kustomization.yaml", SETTINGS);
  const ingressFile = fileOf("ingress.yaml", ingress(AS_WRITTEN));
  const others = [
    built(secret, fileOf("secret.yaml", secret), kustomization),
    built(SERVICE, fileOf("service.yaml", SERVICE), kustomization),
  ];
  const files = ["kustomization.yaml", ...SETTINGS.resources].map((name) => `${FOLDER}/${name}`);
  const answer = (reference: string, changes?: FileChange[]): Resource[] => {
    const objects = [built(ingress(reference, `${PREFIX}web`), ingressFile, kustomization), ...others];
    snapshot.answer({ type: "build", request: { path: FOLDER, changes } }, present({ objects, files }));
    return objects;
  };

  for (const object of answer(AS_WRITTEN)) snapshot.put(object);
  const replacements = ["namespace", "name"].map((part, index) => ({
    source: { kind: "Secret", name: "client-ca", fieldPath: `metadata.${part}` },
    targets: [
      {
        select: { kind: "Ingress", name: "web" },
        fieldPaths: [`metadata.annotations.[${ANNOTATION}]`],
        options: { delimiter: "/", index },
      },
    ],
  }));
  answer(AS_BUILT, [{ file: kustomization, text: fileOf("kustomization.yaml", { ...SETTINGS, replacements }).text }]);
  answer(AS_BUILT, [{ file: ingressFile, text: fileOf("ingress.yaml", ingress(AS_BUILT)).text }]);
  addObjects(snapshot, [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE } },
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "IngressClass",
      metadata: { name: "nginx" },
      spec: { controller: "k8s.io/ingress-nginx" },
    },
  ]);
}

function built(body: JsonObject, file: SourceFile, kustomization: SourceFile): Resource {
  const name = stringAt(body, "metadata", "name") ?? "";
  const names: NameChange[] = [
    { by: "source", name, namespace: "default" },
    { by: "namespace", kustomization, name, namespace: NAMESPACE },
    { by: "namePrefix", kustomization, name: PREFIX + name, namespace: NAMESPACE },
  ];
  const changes: Change[] = [
    { op: "set", path: ["metadata", "name"], value: PREFIX + name },
    { op: "set", path: ["metadata", "namespace"], value: NAMESPACE },
  ];
  const trace = { request: { path: FOLDER }, kustomizations: [kustomization], names };
  const document = { file, start: 0, end: file.text.length, path: [] };
  const origin: Origin = { type: "built", source: new Kustomized(trace, document) };
  return toResource(applyChanges(body, changes), origin, FOLDER) as Resource;
}
