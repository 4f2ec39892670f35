import { describe, expect, it } from "vitest";
import { locate } from "../../../src/languages/yaml/locate.ts";
import { kt } from "../../support/kt.ts";
import { configMap, enterTree, load } from "../../support/tree.ts";

const object = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { k: "x".repeat(200) } });
const lineOf = ({ origin }, ...field) => locate(origin.document, field).line;

describe("encodings", () => {
  const text = `---\n# nothing\n---\n${configMap("a", "data:\n  clé: é\n")}`;
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  it.each([
    ["UTF-8", text, true],
    ["a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`, true],
    ["UTF-16LE", utf16, false],
    ["UTF-16BE", Buffer.from(utf16).swap16(), false],
  ])("reads %s", async (_, content, patchable) => {
    enterTree({ "größe.yaml": content });
    const { objects, notices } = await load();
    expect(objects).toMatchObject([
      { body: { data: { clé: "é" } }, origin: { document: { file: { path: "größe.yaml", patchable } } } },
    ]);
    expect([lineOf(objects[0], "data", "clé"), notices]).toEqual([9, []]);
  });
});

describe("dumps", () => {
  const names = Array.from({ length: 2000 }, (_, index) => `c${index}`);

  it("reads a large JSON List item by item", async () => {
    const text = JSON.stringify({ apiVersion: "v1", items: names.map(object), kind: "List" }, null, 4);
    enterTree({ "dump.json": text });
    const { objects } = await load();
    expect(objects).toHaveLength(2000);
    expect(text.split("\n")[lineOf(objects[1500], "metadata", "name") - 1]).toContain('"c1500"');
  });

  it("keeps the whole items of a dump that was cut short", async () => {
    enterTree({ "dump.json": JSON.stringify({ apiVersion: "v1", items: names.map(object) }).slice(0, -100) });
    const { objects, notices } = await load({ paths: ["dump.json"] });
    expect(objects).toHaveLength(1999);
    expect(notices).toMatchObject([{ severity: "error", message: expect.stringContaining("ends before") }]);
  });

  it("loses only the broken item of a large YAML List", async () => {
    const items = names.map(
      (name, index) => `- ${JSON.stringify(object(name)).slice(0, index === 7 ? -1 : undefined)}\n`,
    );
    enterTree({ "dump.yaml": `apiVersion: v1\nitems:\n${items.join("")}kind: List\n` });
    const { objects, notices } = await load();
    expect([objects.length, lineOf(objects.at(-1), "metadata")]).toEqual([1999, 2002]);
    expect(notices).toMatchObject([{ severity: "error", location: { line: 10 } }]);
  });

  it("lends a server's typed list its kind", async () => {
    enterTree({
      "pods.json": JSON.stringify({
        kind: "PodList",
        apiVersion: "v1",
        items: [{ metadata: { name: "a", namespace: "n" } }],
      }),
    });
    expect((await load()).keys).toEqual(["Pod/n/a"]);
  });

  it("reads standard input", async () => {
    const { stdout } = await kt(["doctor", "-f", "-", "-o", "json"], { input: `${configMap("a")}---\nb: c: d\n` });
    expect(JSON.parse(stdout)).toMatchObject({
      summary: { objects: 1 },
      findings: [{ location: { file: "<stdin>", line: 6 } }],
    });
  });
});

describe("namespaces", () => {
  it("fills in -n for namespaced kinds, and drops one from the others", async () => {
    const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: r, namespace: x}\n";
    enterTree({ "a.yaml": [configMap("a"), configMap("b", "  namespace: own\n"), role].join("---\n") });
    expect((await load({ namespace: "n" })).keys).toEqual([
      "ClusterRole.rbac.authorization.k8s.io//r",
      "ConfigMap/n/a",
      "ConfigMap/own/b",
    ]);
  });

  it("keeps one identity in two files as alternatives, and warns of it within one", async () => {
    enterTree({ "a.yaml": configMap("a"), "b.yaml": `${configMap("a")}---\n${configMap("a", "data: {k: v}\n")}` });
    const { objects, notices } = await load();
    expect(objects.map(({ bundle }) => bundle)).toEqual(["a.yaml", "b.yaml"]);
    expect(notices).toMatchObject([
      { severity: "warning", subject: "defined twice", location: { file: "b.yaml", line: 6 } },
    ]);
  });
});

describe("bad input", () => {
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`).join("");
  it.each([
    ["an alias bomb", configMap("a", `a0: &a0 [x]\n${bomb}`), /a.yaml:\d+ is past a limit.*aliasing/],
    ["an alias to itself", configMap("a", "data: &a {b: *a}\n"), /a.yaml:5 .*contains itself/],
    ["20,000 levels of YAML", configMap("a", `data: ${"[".repeat(20_000)}${"]".repeat(20_000)}\n`), /max depth of 500/],
    [
      "200,000 levels of JSON",
      `{"apiVersion": "v1", "kind": "X", "a": ${"[".repeat(200_000)}${"]".repeat(200_000)}}`,
      /max depth of 500/,
    ],
    ["a binary file", Buffer.from([0x7f, 0x45, 0, 0, 1, 2]), /a.yaml is not text/],
    ["a link loop", { link: "a.yaml" }, /a.yaml does not exist or cannot be opened/],
    ["an empty file", "", /read no Kubernetes object from a.yaml/],
  ])("refuses %s in one line, within a small heap", async (_, content, message) => {
    enterTree({ "a.yaml": content });
    const { code, stderr } = await kt(["doctor", "-f", "a.yaml", "-o", "json"], {
      env: { NODE_OPTIONS: "--max-old-space-size=256" },
    });
    expect([code, stderr.trim().split("\n")]).toEqual([2, [expect.stringMatching(message)]]);
  });

  it("never quotes a broken line", async () => {
    enterTree({
      "a.yaml": `${configMap("a")}---\napiVersion: v1\nkind: Secret\nstringData:\n  password: *hunter2hunter2\n`,
    });
    const { stdout } = await kt(["doctor", "-f", ".", "-o", "text"]);
    expect(stdout).toContain("a.yaml:9");
    expect(stdout).not.toContain("hunter2");
  });
});
