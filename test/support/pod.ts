import { readPodSpec } from "../../src/containers/pod-spec.ts";
import { viewPod } from "../../src/containers/pod-view.ts";
import { hidden, known } from "../../src/model/value.ts";

/** What the containers of a pod spec see. `holders` gives keys by name; `null` stands for one that cannot be read. */
export function viewOf(spec, holders = {}) {
  const root = { spec };
  return viewPod(root, readPodSpec(root, ["spec"]), ({ kind, name }) => {
    if (holders[name] === null) return { state: "unknown", reason: "forbidden" };
    if (!holders[name]) return { state: "absent" };
    const mark = kind.kind === "Secret" ? hidden : known;
    const keys = new Map(Object.entries(holders[name]).map(([key, text]) => [key, mark(text)]));
    return { state: "present", value: { keys } };
  });
}

/** An init container that sees `files` in a Secret volume at `from`, and an emptyDir at `to`. */
export function copyPod(script, files, { from = "/in", to = "/out", env = [] } = {}) {
  const items = Object.keys(files).map((path, index) => ({ key: `k${index}`, path }));
  const keys = Object.fromEntries(Object.values(files).map((text, index) => [`k${index}`, text]));
  const shared = { name: "out", mountPath: to };
  const volumeMounts = [{ name: "in", mountPath: from }, shared];
  const spec = {
    initContainers: [{ name: "copy", image: "busybox", command: ["sh", "-c", script], env, volumeMounts }],
    containers: [{ name: "app", image: "app", volumeMounts: [shared] }],
    volumes: [
      { name: "in", secret: { secretName: "s", items } },
      { name: "out", emptyDir: {} },
    ],
  };
  return { spec, keys, view: viewOf(spec, { s: keys }) };
}

/** A file's text, or `folder`, `absent` or `unknown`. */
export function seen(files, path) {
  const found = files.resolve(path);
  if (found.state !== "present") return found.state;
  return found.node.type === "file" ? (found.node.content.text ?? "a file") : found.node.type;
}
