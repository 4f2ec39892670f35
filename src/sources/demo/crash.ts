import type { Snapshot } from "../../model/snapshot.ts";
import { addLog, addObjects } from "./add.ts";
import { crashLooping, deployment } from "./deployment.ts";

const NAMESPACE = "shop";
const POD = "storefront-855684966d-rr5sd";

/** Line 3 lacks its semicolon. */
const SITE = `server {
  listen 8080;
  client_max_body_size 10m
  location / {
    root /usr/share/nginx/html;
  }
}
`;

const LOG = `/docker-entrypoint.sh: Configuration complete; ready for start up
nginx: [emerg] directive "client_max_body_size" is not terminated by ";" in /etc/nginx/conf.d/site.conf:4
`;

/** A program that we know nothing of refuses a line of its mounted settings, and blames the line after it. */
export function addCrashIncident(snapshot: Snapshot): void {
  const metadata = { name: "storefront-conf", namespace: NAMESPACE };
  const volumeMounts = [{ name: "conf", mountPath: "/etc/nginx/conf.d" }];
  const spec = {
    containers: [{ name: "nginx", image: "nginx:1.27", volumeMounts }],
    volumes: [{ name: "conf", configMap: { name: metadata.name } }],
  };
  const status = { phase: "Running", containerStatuses: [crashLooping("nginx", 7, 1)] };
  addObjects(snapshot, [
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "site.conf": SITE } },
    ...deployment({
      namespace: NAMESPACE,
      name: "storefront",
      labels: { app: "storefront" },
      spec,
      pod: { name: POD, minutes: 14, status },
    }),
  ]);
  addLog(snapshot, NAMESPACE, POD, "nginx", LOG);
}
