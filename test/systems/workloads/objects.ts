import { deployment, manifest } from "../../support/manifests.ts";

export const LONG_AGO = "2024-01-01T00:00:00Z";
export const app = (container, podSpec) => deployment("shop/web", container, podSpec);

/** One container that mounts a volume at /etc/app. */
export function mounting(source, container = {}, mount = {}, podSpec = {}) {
  const volumeMounts = [{ name: "v", mountPath: "/etc/app", ...mount }];
  return app({ volumeMounts, ...container }, { volumes: [{ name: "v", ...source }], ...podSpec });
}

export function podOf(workload, status, name = "web-5d8f7c6b9-abcde", metadata = {}) {
  const {
    metadata: { labels },
    spec,
  } = workload.spec.template;
  const conditions = [{ type: "Ready", status: "False", lastTransitionTime: LONG_AGO }];
  return manifest("v1", "Pod", `shop/${name}`, {
    metadata: { labels, creationTimestamp: LONG_AGO, ...metadata },
    spec,
    status: { phase: "Running", conditions, ...status },
  });
}

export function crashStatus(terminated = { exitCode: 1, reason: "Error" }) {
  const state = { waiting: { reason: "CrashLoopBackOff" } };
  return { containerStatuses: [{ name: "app", restartCount: 4, state, lastState: { terminated } }] };
}

export const READY = {
  conditions: [{ type: "Ready", status: "True" }],
  containerStatuses: [{ name: "app", ready: true, state: { running: {} } }],
};

/** The options that give the pod of `podOf` this log. */
export const logging = (text) => ({ logs: { "shop/web-5d8f7c6b9-abcde/app": text } });
