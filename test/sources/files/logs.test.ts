import { describe, expect, it } from "vitest";
import { stringifyYaml } from "../../../src/languages/yaml/stringify.ts";
import { configMap, enterTree, load } from "../../support/tree.ts";

const LOG = '{"level": "info", "kind": "é"}\n---\n2025-01-01T00:00:00Z own stamp\nError: no file\n    at main\n';
const want = (container = "c", pod = "p") => ({ type: "log", namespace: "n", pod, container, previous: true });
const before = (text, log = LOG) => log.replace(/^(?=.)/gm, text);
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
const STAMP = "2025-01-01T10:00:00.123456789Z ";

it.each([
  ["as it is", LOG],
  ["with --timestamps", before(STAMP)],
  ["with --prefix", before("[pod/p/c] ")],
  ["with both, and --all-containers", `${before(`[pod/p/c] ${STAMP}`)}[pod/p/other] ${STAMP}noise\n`],
  ["by Windows PowerShell", utf16(before(STAMP))],
  ["as big-endian UTF-16", utf16(LOG).swap16()],
  ["as UTF-8 with a mark", `\ufeff${LOG}`],
])("reads a log saved %s", async (_, content) => {
  enterTree({ "a.yaml": configMap("a"), "logs/n/p/c.log": content });
  expect((await (await load()).ask(want())).value).toBe(LOG);
});

it.each([
  ["UTF-8", (text) => text],
  ["UTF-16", utf16],
])("answers with a tail of whole lines of %s, even where Git ignores logs", async (_, encode) => {
  const log = encode(`${"a whole line\n".repeat(50_000)}last\n`);
  enterTree({ ".gitignore": "logs\n", "x/a.yaml": configMap("a"), "x/logs/n/p/c.log": log });
  const { value } = await (await load()).ask(want());
  expect(value.length).toBeLessThan(300_000);
  expect(value).toMatch(/^(a whole line\n)+last\n$/);
});

it("lets no name lead out of the folder", async () => {
  enterTree({ "a.yaml": configMap("a"), "logs/n/p/c.log": "x", "other/c.log": "private" });
  expect(await (await load()).ask(want("c", "../../other"))).toMatchObject({ state: "unknown" });
});

it.each([
  ["logs", "../outside"],
  ["logs/n", "../../outside/n"],
  ["logs/n/p/c.log", "../../../../outside/n/p/c.log"],
])("follows no link %s out of the checkout", async (path, link) => {
  enterTree({ "outside/n/p/c.log": "x", "r/.git/HEAD": "", "r/a.yaml": configMap("a"), [`r/${path}`]: { link } });
  for (const paths of [["r"], ["r/a.yaml"]])
    expect(await (await load({ paths })).ask(want())).toMatchObject({ state: "unknown" });
});

describe.each([
  ["JSON", (value) => `${JSON.stringify(value, null, 4)}\n`],
  ["YAML", (value) => `---\n${stringifyYaml(value)}`],
])("kubectl cluster-info dump as %s", (_, print) => {
  const listOf = (kind, name) =>
    print({ kind: `${kind}List`, apiVersion: "v1", items: [{ metadata: { name, namespace: "n", uid: "u" } }] });
  const section = (container, log) =>
    `==== START logs for container ${container} of pod n/p ====\n${log}==== END logs for container ${container} of pod n/p ====\n`;
  const logs = section("c", LOG) + section("d", "no line break") + section("e", "Request log error: not started\n");
  const stream = listOf("Pod", "p") + logs + listOf("Service", "s");

  it.each([
    ["a folder", ".", { "n/pods.yaml": listOf("Pod", "p"), "n/s.yaml": listOf("Service", "s"), "n/p/logs.txt": logs }],
    ["one stream", "dump.txt", { "dump.txt": stream }],
    ["one stream from PowerShell", ".", { "dump.json": utf16(stream) }],
  ])("is read with its logs from %s", async (_, path, files) => {
    enterTree(files);
    const { keys, notices, ask } = await load({ paths: [path] });
    expect([keys, notices]).toEqual([["Pod/n/p", "Service/n/s"], []]);
    expect([await ask(want("c")), await ask(want("d")), await ask(want("e"))]).toMatchObject([
      { value: LOG },
      { value: "no line break" },
      { state: "unknown" },
    ]);
  });
});
