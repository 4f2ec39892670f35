import { expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { describeWith } from "../../support/programs.ts";
import { configMap, diagnoseFiles, enterTree, load } from "../../support/tree.ts";

const data = (lines, name = "a") => configMap(name, `data:\n${lines.replace(/^/gm, "  ")}\n`);
const two = `${data("k: é")}---\n${data("k: v", "b")}`;
const json = (name) => JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { k: "v" } });
const pod = (mode) => `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers: [{name: c, image: c}]
  volumes: [{name: v, secret: {secretName: s, optional: true, defaultMode: ${mode}}}]
`;
const contentOf = (body) => [body.metadata.name, body.data ?? body.spec.volumes[0].secret.defaultMode];

/** What kubectl takes, and the warning that we give, if any. */
const ACCEPTED = [
  ["strings that only look special", data("a: 2024-01-02\nb: 12:30:45\nc: =\nd: yEs")],
  ["keys that change", data("on: a\nn: b\n010: c\n1.0: d"), "key-changed"],
  ...["0400", "0o400", "0x100", "2_56", "400"].map((mode) => [`defaultMode ${mode}`, pod(mode)]),
  ["lines that end in CR alone", `${data("k: v")}---\n${data("k: v", "b")}`.replaceAll("\n", "\r"), "rest-ignored"],
  ["a duplicate key", data("k: a\nk: b"), "duplicate-key"],
  ["a second data", `${data("k: a")}data: {l: b}\n`, "duplicate-key"],
  ["a merge after a key", data("k: own\n<<: {k: merged}"), "merge-wins"],
  ["a merge before a key", data("<<: {k: merged}\nk: own")],
  ["an anchor defined again", data("a: &x one\nb: &x two\nc: *x")],
  ["tags", data("a: !!binary aGk=\nb: !!str 1\nc: !Tag v")],
  ["a BOM and CRLF", `\ufeff${two.replaceAll("\n", "\r\n")}`],
  ["UTF-16LE", Buffer.from(`\ufeff${two}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${two}`, "utf16le").swap16()],
  ["empty documents", `---\n---\n# note\n---\nnull\n--- # note\n${data("k: v")}...\n`],
  ["a List", `apiVersion: v1\nkind: List\nitems:\n- ${json("a")}\n`],
  ["a typed list", "apiVersion: v1\nkind: ConfigMapList\nitems:\n- {metadata: {name: a}, data: {k: v}}\n"],
  ["JSON objects in a row", `${json("a")}\n${json("b")}${json("c")}`],
];

/** What kubectl rejects, and the line at which we report it. */
const REJECTED = [
  ...["yes", "on", "y", "8080", "1e3", "089"].map((value) => [`the value ${value}`, data(`k: ${value}`), 6]),
  ["a label that is no string", configMap("a", "  labels:\n    k: yes\n"), 6],
  ...["644", '"0400"'].map((mode) => [`defaultMode ${mode}`, pod(mode), 6]),
  ["an alias across documents", `${data("k: &x v")}---\n${data("k: *x", "b")}`, 13],
  ["UTF-16 without a BOM", Buffer.from(data("k: v"), "utf16le"), undefined],
  ["content after ---", `${data("k: v")}--- ${json("b")}\n`, 7],
  ["a nested List", `apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: List, items: [${json("a")}]}\n`, 4],
  ["a bare list", `- ${json("a")}\n`, 1],
  ["no kind", "apiVersion: v1\nmetadata: {name: a}\n", 1],
  ["an unquoted template", data("k: {{ .x }}"), 6],
  ["a tab", configMap("a", "data:\n\tk: v\n"), 6],
  ["a broken second document", `${data("k: v")}---\n${data("k: v: w", "b")}`, 13],
];

describeWith(SERVER_PROGRAMS, "beside real kubectl", () => {
  const server = useApiServer();
  const create = async (root) => {
    await server.kubectl(["create", "serviceaccount", "default"]).catch(() => {});
    const output = await server.kubectl(["create", "--dry-run=server", "-o", "json", "-f", `${root}/a.yaml`]);
    return JSON.parse(`[${output.replaceAll("}\n{", "},{")}]`).flatMap((body) => body.items ?? body);
  };

  it.each(ACCEPTED)("reads %s alike", async (_, content, surprise) => {
    const theirs = await create(enterTree({ "a.yaml": content }));
    const { objects, notices } = await load({ paths: ["a.yaml"] });
    expect(objects.map(({ body }) => contentOf(body))).toEqual(theirs.map(contentOf));
    expect([...new Set(notices.map(({ severity, subject }) => `${severity} ${subject}`))]).toEqual(
      surprise ? [`warning ${surprise}`] : [],
    );
  });

  it.each(REJECTED)("reports %s, which kubectl rejects", async (_, content, line) => {
    await expect(create(enterTree({ "a.yaml": content, "other.yaml": configMap("other") }))).rejects.toThrow();
    const { roots } = await diagnoseFiles({ paths: ["a.yaml", "other.yaml"] });
    expect(roots.map(({ severity, location }) => [severity, location?.line])).toEqual([["error", line]]);
  });

  it("warns of a key without a value, which apply drops and create keeps", async () => {
    const root = enterTree({ "a.yaml": data("k:\nl: ~\nm: v") });
    expect((await create(root))[0].data).toEqual({ k: "", l: "", m: "v" });
    const applied = await server.kubectl(["apply", "--dry-run=server", "-o", "json", "-f", `${root}/a.yaml`]);
    expect(JSON.parse(applied).data).toEqual({ m: "v" });
    expect((await load()).notices.map(({ severity, location }) => [severity, location.line])).toEqual([
      ["warning", 6],
      ["warning", 7],
    ]);
  });
});
