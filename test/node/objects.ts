const named = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });

export const configMap = (name, data) => named("v1", "ConfigMap", name, { data });
export const secret = (name, stringData) => named("v1", "Secret", name, { stringData });
export const serviceAccount = (name) => named("v1", "ServiceAccount", name);
export const env = (values) =>
  Object.entries(values).map(([name, value]) => (typeof value === "string" ? { name, value } : { name, ...value }));
export const fromSecret = (name, key) => ({ valueFrom: { secretKeyRef: { name, key } } });

export const service = (name, port) =>
  named("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ port }] } });

export function role(name, rule) {
  const group = "rbac.authorization.k8s.io";
  const binding = { roleRef: { apiGroup: group, kind: "Role", name }, subjects: [{ kind: "ServiceAccount", name }] };
  return [named(`${group}/v1`, "Role", name, { rules: [rule] }), named(`${group}/v1`, "RoleBinding", name, binding)];
}

/** One container, which is ready when it listens on `port`. `mounts` gives a volume's source for each path. */
export function deployment(name, image, { port = 8080, mounts = {}, ...container }, podSpec = {}) {
  const volumes = Object.values(mounts).map((source, index) => ({ name: `v${index}`, ...source }));
  const volumeMounts = Object.keys(mounts).map((mountPath, index) => ({ name: `v${index}`, mountPath }));
  const readinessProbe = { tcpSocket: { port }, periodSeconds: 3 };
  const containers = [{ name, image: `registry.test/${image}:1`, readinessProbe, volumeMounts, ...container }];
  const labels = { app: name };
  const spec = { terminationGracePeriodSeconds: 1, containers, volumes, ...podSpec };
  return named("apps/v1", "Deployment", name, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

export const python = (name, container, podSpec) =>
  deployment(name, "python", { args: ["python3", `/app/${name}.py`], ...container }, podSpec);

export const nginx = (site, container) => [
  configMap("site", { "site.conf": site }),
  deployment("web", "nginx", { mounts: { "/etc/nginx/conf.d": { configMap: { name: "site" } } }, ...container }),
];

export const redis = (settings, container) => [
  configMap("redis", { "redis.conf": settings }),
  service("redis", 6379),
  deployment("redis", "redis", {
    port: 6379,
    args: ["redis-server", "/conf/redis.conf"],
    mounts: { "/conf": { configMap: { name: "redis" } } },
    ...container,
  }),
];

const START_POSTGRES = `set -e
if [ ! -s "$PGDATA/PG_VERSION" ]; then
  initdb -N -U app -A scram-sha-256 --pwfile=<(echo "$POSTGRES_PASSWORD")
  echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
fi
exec postgres -k /tmp -c listen_addresses=0.0.0.0
`;

export const postgres = (password) => [
  service("db", 5432),
  deployment("db", "postgres", {
    port: 5432,
    args: ["bash", "-c", START_POSTGRES],
    env: env({ PGDATA: "/data/pg", POSTGRES_PASSWORD: password }),
    mounts: { "/data": { emptyDir: {} } },
  }),
];
