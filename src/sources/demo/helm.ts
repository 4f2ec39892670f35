import { gzipSync } from "node:zlib";
import type { JsonObject } from "../../model/json.ts";
import { objectAt } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addObjects } from "./add.ts";
import { deployment } from "./deployment.ts";

const NAMESPACE = "payments";
const NAME = "invoices";

const TEMPLATES = {
  "templates/_helpers.tpl": `{{- define "invoices.database" -}}
- name: DB_USER
  valueFrom:
    secretKeyRef:
      name: {{ .Values.database.existingSecret | default .Release.Name }}
      key: {{ .Values.database.userField }}
{{- end }}
`,
  "templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: registry.example.com/invoices:{{ .Chart.AppVersion }}
          env:
            {{- include "invoices.database" . | nindent 12 }}
`,
};

const base64 = (data: string | Buffer): string => Buffer.from(data).toString("base64");

/** A value of the last upgrade names a key that the Secret lacks. Only the release's own Secret records that value. */
export function addHelmIncident(snapshot: Snapshot): void {
  const secretKeyRef = { name: "invoices-db", key: "user-name" };
  const env = [{ name: "DB_USER", valueFrom: { secretKeyRef } }];
  const spec = { containers: [{ name: "app", image: "registry.example.com/invoices:4.2.0", env }] };
  const message = `couldn't find key ${secretKeyRef.key} in Secret ${NAMESPACE}/${secretKeyRef.name}`;
  const state = { waiting: { reason: "CreateContainerConfigError", message } };
  const status = { phase: "Pending", containerStatuses: [{ name: "app", ready: false, restartCount: 0, state }] };
  const pod = { name: "invoices-6c9f7d8b54-x2kqp", minutes: 9, status };
  const [written = {}, ...below] = deployment({ namespace: NAMESPACE, name: NAME, labels: { app: NAME }, spec, pod });
  const annotations = { "meta.helm.sh/release-name": NAME, "meta.helm.sh/release-namespace": NAMESPACE };
  addObjects(snapshot, [
    { ...written, metadata: { ...objectAt(written, "metadata"), annotations } },
    ...below,
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: secretKeyRef.name, namespace: NAMESPACE },
      data: { username: base64("ledger_rw"), password: base64("not-a-real-password") },
    },
    releaseSecret(written, { database: { existingSecret: secretKeyRef.name, userField: secretKeyRef.key } }),
  ]);
}

function releaseSecret(object: JsonObject, config: JsonObject): JsonObject {
  const chart = {
    metadata: { apiVersion: "v2", name: NAME, version: "1.8.0", appVersion: "4.2.0" },
    templates: Object.entries(TEMPLATES).map(([name, text]) => ({ name, data: base64(text) })),
    values: { database: { existingSecret: "", userField: "username" } },
  };
  const manifest = `---\n# Source: ${NAME}/templates/deployment.yaml\n${JSON.stringify(object)}\n`;
  const release = {
    name: NAME,
    namespace: NAMESPACE,
    version: 7,
    info: { status: "deployed" },
    chart,
    config,
    manifest,
  };
  const labels = { owner: "helm", name: NAME, version: "7", status: "deployed" };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { name: `sh.helm.release.v1.${NAME}.v7`, namespace: NAMESPACE, labels },
    data: { release: base64(base64(gzipSync(JSON.stringify(release)))) },
  };
}
