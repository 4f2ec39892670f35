const base64 = (text) => Buffer.from(text).toString("base64");
/** An Argo CD cluster's `name`, `server` and `project` are public, and the cases need them as they are. */
const isPublic = (secret, key) =>
  secret.metadata.labels?.["argocd.argoproj.io/secret-type"] === "cluster" && key !== "config";

/** The forms in which programs print a value. */
export function formsOf(value) {
  return [value, base64(value), JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
}

/** What must not be printed. Each marker opens with a core that survives any escaping. */
export function tracesOf(marker) {
  const core = marker.slice(0, 12);
  return [core, base64(core)];
}

/**
 * Plants a marker in every place where a secret can live: each Secret's data, its last-applied annotation, the Secrets
 * inside EventReports, and, as programs echo them, logs, statuses and Events.
 */
export function plantMarkers({ objects, logs }, { tail, wrap }) {
  const markers = [];
  const plant = (secret) => {
    for (const field of ["data", "stringData"]) {
      for (const [key, old] of Object.entries(secret[field] ?? {})) {
        if (isPublic(secret, key)) continue;
        const marker = `mK${String(markers.length).padStart(3, "0")}qZ7xW2v${tail}`;
        markers.push(marker);
        const plain = field === "data" ? Buffer.from(old, "base64").toString() : old;
        // A template or a bad value must stay what it is, or the case's fault would go away.
        const value = plain.includes("{{")
          ? `${plain}\n# ${marker}\n`
          : wrap(marker) + (plain.endsWith("\n") ? "\n" : "");
        secret[field][key] = field === "data" ? base64(value) : value;
      }
    }
    const applied = JSON.stringify(secret);
    secret.metadata.annotations = {
      ...secret.metadata.annotations,
      "kubectl.kubernetes.io/last-applied-configuration": applied,
    };
    return secret;
  };
  const planted = structuredClone(objects);
  for (const object of planted) {
    if (object.kind === "Secret") plant(object);
    if (object.kind !== "EventReport" || !object.spec.resources) continue;
    const matched = Buffer.from(object.spec.resources, "base64")
      .toString()
      .split(/^---$/m)
      .filter((text) => text.trim())
      .map((text) => JSON.parse(text));
    object.spec.resources = base64(
      matched.map((each) => `${JSON.stringify(each.kind === "Secret" ? plant(each) : each)}\n---\n`).join(""),
    );
  }

  const echo = markers.flatMap(formsOf).map((form) => `saw ${form} here`);
  const noisy = (key, value) =>
    ["message", "failureMessage"].includes(key) && typeof value === "string" ? `${value} ${echo.join(" ")}` : value;
  return {
    markers,
    objects: JSON.parse(JSON.stringify(planted), noisy),
    logs: Object.fromEntries(
      Object.entries(logs).map(([key, text]) => [key, `${text}${echo.slice(0, 12).join("\n")}\n`]),
    ),
  };
}
