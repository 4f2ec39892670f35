export const base64 = (text) => Buffer.from(text).toString("base64");

/** `id` is `namespace/name`, or a bare name for a cluster-scoped object. */
export function manifest(apiVersion, kind, id, { metadata = {}, ...rest } = {}) {
  const [name, namespace] = id.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...rest };
}

export function secret(id, values = {}, rest = {}) {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, base64(value)]));
  return manifest("v1", "Secret", id, { data, ...rest });
}

export const configMap = (id, data = {}, rest = {}) => manifest("v1", "ConfigMap", id, { data, ...rest });
export const namespace = (name, metadata = {}) => manifest("v1", "Namespace", name, { metadata });
export const annotated = (annotations) => ({ metadata: { annotations } });
export const condition = (type, status, message = "", reason = "") => ({
  status: { conditions: [{ type, status, message, reason }] },
});

export function deployment(id, container, podSpec = {}, labels = { app: "app" }) {
  const spec = { containers: [{ name: "app", image: "example.com/app:1", ...container }], ...podSpec };
  return manifest("apps/v1", "Deployment", id, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

/** A Deployment that needs these keys of `namespace/name`. */
export function consumer(id, keys, ref = "secretKeyRef") {
  const [where, name] = id.split("/");
  const env = [keys].flat().map((key, index) => ({ name: `V${index}`, valueFrom: { [ref]: { name, key } } }));
  return deployment(`${where}/reader-of-${name}`, { env });
}
