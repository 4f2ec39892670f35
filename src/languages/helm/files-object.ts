import type { SourceFile } from "../../model/origin.ts";
import { Glob } from "../glob.ts";
import { fn } from "../gotemplate/functions/define.ts";
import { toBytes } from "../gotemplate/go/bytes.ts";
import { GoMap, GoStruct, type Methods, stringList } from "../gotemplate/go/values.ts";
import { spend, spendOnText } from "../gotemplate/limits.ts";
import { stringifyYaml } from "../yaml/stringify.ts";

function base64Of(text: string): string {
  return toBytes(text).toString("base64");
}

/** A `[]byte`. The file is read only when a template looks at it. */
function bytesOf(file: Pick<SourceFile, "text">): GoStruct {
  return new GoStruct("[]uint8", new GoMap(), {
    get text(): string {
      return file.text;
    },
    get json(): string {
      return base64Of(file.text);
    },
  });
}

/** `*.{yml,yaml}` is two patterns. */
function alternativesOf(pattern: string): string[] {
  spend(pattern.length);
  const match = /\{([^{}]*)\}/.exec(pattern);
  if (!match) return [pattern];
  const { 0: braces, 1: choices = "", index } = match;
  const [before, after] = [pattern.slice(0, index), pattern.slice(index + braces.length)];
  return choices.split(",").flatMap((choice) => alternativesOf(before + choice + after));
}

/** `.Files`, and what its `Glob` gives. */
export function filesValue(files: ReadonlyMap<string, SourceFile>): GoMap {
  const asYaml = (encode: (text: string) => string): string => {
    const entries = [...files].map(([name, { text }]) => {
      spendOnText(text.length);
      return [name.replace(/.*\//s, ""), encode(text)] as const;
    });
    return stringifyYaml(Object.fromEntries(entries)).replace(/\n$/, "");
  };
  const methods: Methods = {
    Get: fn(["string"], (name) => files.get(name)?.text ?? ""),
    GetBytes: fn(["string"], (name) => bytesOf(files.get(name) ?? { text: "" })),
    Lines: fn(["string"], (name) => {
      const text = files.get(name)?.text;
      return stringList(text ? text.replace(/\n$/, "").split("\n") : []);
    }),
    Glob: fn(["string"], (pattern) => {
      spend(files.size);
      const globs = alternativesOf(pattern).map((each) => new Glob(each, { stopsAtSlash: true, doubleStar: true }));
      return filesValue(new Map([...files].filter(([name]) => globs.some((glob) => glob.matches(name)))));
    }),
    AsConfig: fn([], () => asYaml((text) => text)),
    AsSecrets: fn([], () => asYaml(base64Of)),
  };
  const map = new GoMap(
    [...files].map(([name, file]) => [name, bytesOf(file)]),
    "map[string][]uint8",
  );
  map.named = { name: "engine.files", methods };
  return map;
}
