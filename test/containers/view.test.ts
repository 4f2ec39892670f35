import { describe, expect, it } from "vitest";
import { fileRows } from "../../src/containers/file-rows.ts";
import { mayRead } from "../../src/containers/permissions.ts";
import { copyPod, seen, viewOf } from "../support/pod.ts";

const HOLDERS = { s: { a: "1", b: "2" }, t: { b: "3" }, locked: null };
const containerOf = (container, volumes = []) =>
  viewOf({ containers: [{ name: "app", ...container }], volumes }, HOLDERS).containers[0];

describe("files", () => {
  const whole = { secret: { secretName: "s" } };
  const listed = (secret) => ({ secret: { secretName: "s", items: [{ key: "a", path: "d/x" }], ...secret } });
  const projected = (...names) => ({ projected: { sources: names.map((name) => ({ secret: { name } })) } });
  it.each([
    ["every key", whole, {}, { "/m/a": "1", "/m/..data/b": "2", "/m/c": "absent", "/other": "unknown" }],
    ["only the items", listed(), {}, { "/m/d/x": "1", "/m/a": "absent", "/m/b": "absent" }],
    ["a subPath", listed(), { subPath: "d/x" }, { "/m": "1" }],
    ["a subPath that names nothing", whole, { subPath: "c" }, { "/m": "folder", "/m/a": "absent" }],
    ["a subPathExpr", whole, { subPathExpr: "$(KEY)" }, { "/m": "2" }],
    ["the later source", projected("s", "t"), {}, { "/m/a": "1", "/m/b": "3" }],
    ["a source that may not be read", projected("s", "locked"), {}, { "/m/a": "1", "/m/c": "unknown" }],
    ["an absent optional Secret", listed({ secretName: "no", optional: true }), {}, { "/m/d/x": "absent" }],
    ["an emptyDir", { emptyDir: {} }, {}, { "/m/a": "absent" }],
    ["a claim", { persistentVolumeClaim: { claimName: "c" } }, {}, { "/m/a": "unknown" }],
    ["downward API items", { downwardAPI: { items: [{ path: "n" }] } }, {}, { "/m/n": "a file", "/m/a": "absent" }],
  ])("%s", (_, volume, mount, expected) => {
    const container = { env: [{ name: "KEY", value: "b" }], volumeMounts: [{ name: "v", mountPath: "/m", ...mount }] };
    const { files } = containerOf(container, [{ name: "v", ...volume }]);
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, seen(files, path)]))).toEqual(expected);
  });

  it("the longest mount wins, whatever the order", () => {
    const volumeMounts = [
      { name: "inner", mountPath: "/m/d/" },
      { name: "outer", mountPath: "m" },
    ];
    const volumes = [
      { name: "inner", secret: { secretName: "t" } },
      { name: "outer", ...listed() },
    ];
    const { files } = containerOf({ volumeMounts }, volumes);
    expect([seen(files, "/m/d/b"), seen(files, "/m/d/x")]).toEqual(["3", "absent"]);
  });

  it("a sidecar, or an init container's image, may write anything to a shared emptyDir", () => {
    const volumeMounts = [{ name: "v", mountPath: "/m" }];
    for (const before of [{ image: "fetcher" }, { image: "busybox", command: ["sleep"], restartPolicy: "Always" }]) {
      const { containers } = viewOf({
        initContainers: [{ name: "before", volumeMounts, ...before }],
        containers: [{ name: "app", volumeMounts }],
        volumes: [{ name: "v", emptyDir: {} }],
      });
      expect(seen(containers[1].files, "/m/a")).toBe("unknown");
    }
  });

  it("each row says where its file came from", () => {
    const { view } = copyPod("cp /in/a /out/b", { a: "1" });
    expect(fileRows(view, view.containers[1], ["/out/c"])).toMatchObject([
      { path: "/out", type: "folder", origin: "volume out (emptyDir)" },
      { path: "/out/b", type: "file", origin: "Secret s, key k0; copied by copy", content: { state: "hidden" } },
      { path: "/out/c", type: "missing" },
    ]);
  });
});

describe("the environment", () => {
  const valuesOf = (container) =>
    Object.fromEntries([...containerOf(container).variables].map(([name, { state, text }]) => [name, text ?? state]));

  it("expands only earlier names, and lets later entries win", () => {
    const env = [
      { name: "A", value: "$(P_a) $(B) $$(P_a) $P_a" },
      { name: "B", value: "x" },
      { name: "P_b", value: "$(B)" },
      { name: "C", value: "$(DB_SERVICE_HOST)" },
    ];
    expect(valuesOf({ envFrom: [{ prefix: "P_", secretRef: { name: "s" } }], env })).toEqual({
      P_a: "1",
      P_b: "x",
      A: "1 $(B) $(P_a) $P_a",
      B: "x",
      C: "unknown",
    });
  });

  it("leaves an absent optional key unset, and an unreadable one unknown", () => {
    const from = (name, secret) => ({ name, valueFrom: { secretKeyRef: { name: secret, key: "c", optional: true } } });
    expect(valuesOf({ env: [from("A", "s"), from("B", "locked")] })).toEqual({ B: "unknown" });
  });

  it("hides what is made from a Secret", () => {
    const { args } = containerOf({ envFrom: [{ secretRef: { name: "s" } }], args: ["--pin=$(a)"] });
    expect(args[0].value).toMatchObject({ state: "hidden", text: "--pin=1" });
  });
});

it.each([
  [0o400, { user: 1000 }, false],
  [0o400, { user: 1000, fsGroup: 2000 }, true],
  [0o400, { user: 0 }, true],
  [0o400, {}, undefined],
  [0o440, { user: 1000 }, undefined],
  [0o440, { user: 1000, group: 1000 }, false],
  [0o440, { user: 1000, group: 1000, joinsRootGroup: true }, true],
  [0o644, { user: 1000, group: 1000 }, true],
])("mode %i is readable by %j: %s", (mode, identity, may) => expect(mayRead(identity, mode)).toBe(may));
