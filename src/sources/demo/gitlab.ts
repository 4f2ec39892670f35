import { encodeBase64 } from "../../model/contents.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addLog, addObjects } from "./add.ts";
import { crashLooping, deployment, ownedBy } from "./deployment.ts";

const namespace = "gitlab-system";
const API_VERSION = "apps.gitlab.com/v1beta1";
const TEMPLATES = "/var/opt/gitlab/templates";

/** Each component, with its pod's suffix. Toolbox renders the templates in its main container, the others before it. */
const COMPONENTS = { toolbox: "5f7d8c6b94-7ck2j", sidekiq: "84c6b7d5f9-82pf7", webservice: "69b8f5c7d4-2k6rc" };

const CONFIGURE = `set -e
from=/init-config
to=/init-secrets
for name in rails-secrets gitaly; do
  mkdir -p "$to/$name"
  cp -r -L "$from/$name/." "$to/$name/"
done
for name in redis ldap smtp; do
  if [ -e "$from/$name" ]; then
    mkdir -p "$to/$name"
    cp -r -L "$from/$name/." "$to/$name/"
  fi
done
`;

const SETTINGS = `production:
  gitlab:
    host: gitlab.example.com
  gitaly:
    token: <%= File.read('/etc/gitlab/gitaly/gitaly_token').strip.to_json %>
  ldap:
    enabled: true
    servers:
      main:
        host: ldap.example.com
        password: <%= File.read('/etc/gitlab/ldap/main/password').strip.to_json %>
`;

const CRASH = `Writing /srv/gitlab/config/gitlab.yml
${TEMPLATES}/gitlab.yml.erb:11:in \`read': No such file or directory @ rb_sysopen - /etc/gitlab/ldap/main/password (Errno::ENOENT)
\tfrom ${TEMPLATES}/gitlab.yml.erb:11:in \`<main>'
`;

/** LDAP was added to a running GitLab. Its old operator updated the templates, and not the projected volumes. */
export function addGitlabIncident(snapshot: Snapshot): void {
  const operator = { containers: [{ name: "manager", image: "gitlab-org/cloud-native/gitlab-operator:0.7.0" }] };
  addObjects(snapshot, [
    gitlab(),
    secret("gitlab-ldap-bind-secret", "bind_password"),
    secret("gitlab-rails-secret", "secrets.yml"),
    secret("gitlab-gitaly-secret", "token"),
    ...deployment({ namespace, name: "gitlab-controller-manager", labels: { app: "operator" }, spec: operator }),
  ]);
  for (const [name, suffix] of Object.entries(COMPONENTS)) addComponent(snapshot, name, `gitlab-${name}-${suffix}`);
}

function gitlab(): JsonObject {
  const main = { host: "ldap.example.com", password: { secret: "gitlab-ldap-bind-secret", key: "bind_password" } };
  const available = { type: "Available", status: "False", message: "GitLab is starting but not yet available" };
  return {
    apiVersion: API_VERSION,
    kind: "GitLab",
    metadata: { name: "gitlab", namespace },
    spec: { chart: { version: "5.10.0", values: { global: { appConfig: { ldap: { servers: { main } } } } } } },
    status: { phase: "Preparing", conditions: [available] },
  };
}

function secret(name: string, key: string): JsonObject {
  const data = { [key]: encodeBase64(`demo-only-${encodeBase64(name)}`) };
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, data };
}

function addComponent(snapshot: Snapshot, component: string, pod: string): void {
  const name = `gitlab-${component}`;
  const owners = ownedBy(API_VERSION, "GitLab", "gitlab");
  const failsEarly = component !== "toolbox";
  const failing = failsEarly ? "dependencies" : component;
  const crash = crashLooping(failing, 13, 1);
  const configured = { name: "configure", ready: true, state: { terminated: { reason: "Completed", exitCode: 0 } } };
  const waiting = { name: component, ready: false, state: { waiting: { reason: "PodInitializing" } } };
  const status = {
    phase: failsEarly ? "Pending" : "Running",
    initContainerStatuses: failsEarly ? [configured, crash] : [configured],
    containerStatuses: [failsEarly ? waiting : crash],
  };
  addObjects(snapshot, [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace, ownerReferences: owners },
      data: { configure: CONFIGURE, "gitlab.yml.erb": SETTINGS },
    },
    ...deployment({
      namespace,
      name,
      labels: { app: component, release: "gitlab" },
      spec: podSpec(component, failsEarly),
      owners,
      pod: { name: pod, minutes: 52, status },
    }),
  ]);
  addLog(snapshot, namespace, pod, failing, CRASH);
}

function podSpec(component: string, waitsForDependencies: boolean): JsonObject {
  const [config, projected, copied] = [`${component}-config`, `init-${component}-secrets`, `${component}-secrets`];
  const source = (name: string, key: string, path: string): JsonObject => ({
    secret: { name, items: [{ key, path }] },
  });
  const configure = {
    name: "configure",
    image: "busybox:1.36",
    command: ["sh", "/config/configure"],
    volumeMounts: [
      { name: config, mountPath: "/config", readOnly: true },
      { name: projected, mountPath: "/init-config", readOnly: true },
      { name: copied, mountPath: "/init-secrets" },
    ],
  };
  const rendering = (name: string): JsonObject => ({
    name,
    image: `gitlab-org/build/cng/gitlab-${component}-ce:v14.10.0`,
    env: [{ name: "CONFIG_TEMPLATE_DIRECTORY", value: TEMPLATES }],
    volumeMounts: [
      { name: config, mountPath: TEMPLATES },
      { name: copied, mountPath: "/etc/gitlab", readOnly: true },
    ],
  });
  const sources = [
    source("gitlab-rails-secret", "secrets.yml", "rails-secrets/secrets.yml"),
    source("gitlab-gitaly-secret", "token", "gitaly/gitaly_token"),
  ];
  return {
    securityContext: { runAsUser: 1000, fsGroup: 1000 },
    initContainers: waitsForDependencies ? [configure, rendering("dependencies")] : [configure],
    containers: [rendering(component)],
    volumes: [
      { name: config, configMap: { name: `gitlab-${component}` } },
      { name: projected, projected: { defaultMode: 0o400, sources } },
      { name: copied, emptyDir: { medium: "Memory" } },
    ],
  };
}
