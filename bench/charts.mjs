// Helm charts: an umbrella of services on a library chart, written the way that public charts are.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CACHE, cost, count, medians, timed, timedDoctor } from "./measure.mjs";

const OBJECTS_PER_SERVICE = 5;

const LIBRARY = `{{- define "lib.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}
{{- define "lib.fullname" -}}
{{- $name := include "lib.name" . -}}
{{- if contains $name .Release.Name -}}{{ .Release.Name }}{{- else -}}{{ printf "%s-%s" .Release.Name $name | trunc 63 }}{{- end -}}
{{- end -}}
{{- define "lib.render" -}}
{{- $text := typeIs "string" .value | ternary .value (toYaml .value) -}}
{{- tpl $text .context -}}
{{- end -}}
{{- define "lib.selector" -}}
app.kubernetes.io/name: {{ include "lib.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}
{{- define "lib.labels" -}}
{{- $own := dict "helm.sh/chart" (printf "%s-%s" .Chart.Name .Chart.Version) "app.kubernetes.io/managed-by" .Release.Service -}}
{{- $all := merge $own (include "lib.selector" . | fromYaml) .Values.global.labels -}}
{{- include "lib.render" (dict "value" $all "context" .) -}}
{{- end -}}
{{- define "lib.metadata" -}}
metadata:
  name: {{ include "lib.fullname" . }}
  labels: {{- include "lib.labels" . | nindent 4 }}
{{- end -}}
`;

const VALUES = `replicas: 2
image: {repository: registry.example.com/app, tag: "1.0"}
port: 8080
password: ""
settings: {level: info, workers: 4, upstream: "{{ .Release.Name }}-gateway"}
env:
  - {name: RELEASE, value: "{{ .Release.Name }}"}
  - {name: MODE, value: production}
resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}
`;

const object = (apiVersion, kind, rest) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\n{{ include "lib.metadata" . }}\n${rest}`;

const TEMPLATES = {
  "account.yaml": object("v1", "ServiceAccount", ""),
  "secret.yaml": object(
    "v1",
    "Secret",
    "data:\n  password: {{ .Values.password | default (randAlphaNum 16) | b64enc | quote }}\n",
  ),
  "configmap.yaml": object(
    "v1",
    "ConfigMap",
    'data:\n  app.yaml: |\n    {{- include "lib.render" (dict "value" .Values.settings "context" $) | nindent 4 }}\n',
  ),
  "service.yaml": object(
    "v1",
    "Service",
    'spec:\n  selector: {{- include "lib.selector" . | nindent 4 }}\n  ports: [{name: http, port: 80, targetPort: http}]\n',
  ),
  "deployment.yaml": object(
    "apps/v1",
    "Deployment",
    `spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "lib.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "lib.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
    spec:
      serviceAccountName: {{ include "lib.fullname" . }}
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          ports: [{name: http, containerPort: {{ .Values.port }}}]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "lib.fullname" . }}, key: password}
            {{- include "lib.render" (dict "value" .Values.env "context" $) | nindent 12 }}
          {{- with .Values.securityContext }}
          securityContext: {{- toYaml . | nindent 12 }}
          {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts: [{name: settings, mountPath: /etc/app}]
      volumes:
        - name: settings
          configMap: {name: {{ include "lib.fullname" . }}}
`,
  ),
};

function chartOf(objects) {
  const root = join(CACHE, `chart-${objects}`);
  const metadata = (name, rest = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;
  const files = {
    "Chart.yaml": metadata("shop"),
    "values.yaml": 'global: {labels: {team: shop, part-of: "{{ .Release.Name }}"}}\n',
    "charts/lib/Chart.yaml": metadata("lib", "type: library\n"),
    "charts/lib/templates/_lib.tpl": LIBRARY,
  };
  for (let number = 0; number < objects / OBJECTS_PER_SERVICE; number++) {
    const folder = `charts/service-${number}`;
    files[`${folder}/Chart.yaml`] = metadata(`service-${number}`);
    files[`${folder}/values.yaml`] = VALUES;
    // The comment makes each text its own, so that none is parsed only once for all services.
    for (const [name, text] of Object.entries(TEMPLATES)) files[`${folder}/templates/${name}`] = `# ${number}\n${text}`;
  }
  rmSync(root, { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

export async function charts({ runs }) {
  const [small, large] = [chartOf(150), chartOf(1500)];
  const diagnose = (chart) => () => timedDoctor(["--complete", "-f", chart], 0);
  const [ours, helm, grown] = await medians(
    runs,
    diagnose(small),
    () => timed(["helm", "template", small]),
    diagnose(large),
  );
  const times = (a, b) => `${(a / b).toFixed(2)}×`;
  return [
    {
      work: `a chart of ${count(ours.objects)} objects, rendered and diagnosed`,
      ours: `${cost(ours)} (${times(ours.seconds, helm.seconds)})`,
      peer: `\`helm template\`: ${cost(helm)}`,
      target: "3× its time; under 400 MB",
      met: ours.seconds <= 3 * helm.seconds && ours.megabytes < 400,
    },
    {
      work: `a chart of ${count(grown.objects)} objects`,
      ours: `${cost(grown)} (${times(grown.seconds, ours.seconds)}, ${times(grown.megabytes, ours.megabytes)})`,
      peer: `a tenth the size: ${cost(ours)}`,
      target: "11× its time and memory",
      met: grown.seconds <= 11 * ours.seconds && grown.megabytes <= 11 * ours.megabytes,
    },
  ];
}
