const apiVersion = "external-secrets.io/v1";

export const object = (apiVersion, kind, name, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: kind.startsWith("Cluster") || kind === "Namespace" ? undefined : "app", ...metadata },
  ...rest,
});
export const namespace = (name, labels?) => object("v1", "Namespace", name, {}, { labels });
export const secret = (name, stringData, metadata?) => object("v1", "Secret", name, { stringData }, metadata);
export const configMap = (name, data, metadata?) => object("v1", "ConfigMap", name, { data }, metadata);
export const store = (provider = { aws: {} }, kind = "SecretStore", more = {}) =>
  object(apiVersion, kind, "store", { spec: { provider, ...more } });
export const fetches = (...keys) => keys.map((secretKey) => ({ secretKey, remoteRef: { key: `remote/${secretKey}` } }));
export const external = (spec, name = "db", rest = {}) =>
  object(apiVersion, "ExternalSecret", name, {
    spec: { secretStoreRef: { name: "store" }, ...(spec.dataFrom ? {} : { data: fetches("user") }), ...spec },
    ...rest,
  });
export const failing = (reason, message) => ({
  status: { conditions: [{ type: "Ready", status: "False", reason, message }] },
});

/** A Deployment that needs these keys of a Secret. */
export const consumer = (keys, name = "db", metadata = {}) => {
  const env = keys.map((key, index) => ({ name: `V${index}`, valueFrom: { secretKeyRef: { name, key } } }));
  const template = { metadata: { labels: { a: "b" } }, spec: { containers: [{ name: "web", image: "web:1", env }] } };
  return object(
    "apps/v1",
    "Deployment",
    "web",
    { spec: { selector: { matchLabels: { a: "b" } }, template } },
    metadata,
  );
};

export const controller = (image, args = []) => {
  const template = { metadata: { labels: { c: "d" } }, spec: { containers: [{ name: "manager", image, args }] } };
  return object("apps/v1", "Deployment", "controller", { spec: { selector: { matchLabels: { c: "d" } }, template } });
};
