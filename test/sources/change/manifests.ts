import { execFileSync } from "node:child_process";
import { stringify } from "yaml";
import { enterTree } from "../../support/tree.ts";

export const yaml = (...objects) => objects.map((object) => stringify(object)).join("---\n");

export const secret = (stringData, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", namespace: "shop", ...metadata },
  stringData,
});

/** A Deployment with one variable for each of these keys of the Secret `db`. */
export const reader = (name, keys, metadata = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, namespace: "shop", ...metadata },
  spec: {
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: {
        containers: [
          {
            name: "app",
            image: "app:1",
            env: keys.map((key) => ({ name: key.toUpperCase(), valueFrom: { secretKeyRef: { name: "db", key } } })),
          },
        ],
      },
    },
  },
});

export const git = (...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    encoding: "utf8",
    stdio: "pipe",
    env: { PATH: process.env.PATH },
  });

export function commit() {
  git("add", "-A");
  git("commit", "-qm", "change", "--allow-empty");
}

/** A repository with these files in its one commit, as the current folder. */
export function enterRepository(files) {
  const root = enterTree(files);
  git("init", "-q");
  commit();
  return root;
}
