// Input past a limit must be refused within 512 MB.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, cost, KT, timed } from "./measure.mjs";

const REFUSED = 2;
const document = (padding) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {k: v${"v".repeat(padding)}}\n---\n`;
const documents = (padding) => document(padding).repeat(300_010);

export async function pastLimits() {
  const file = join(CACHE, "past-limit.yaml");
  const fromFile = (text) => {
    writeFileSync(file, text);
    return timed([...KT, "doctor", "-f", file], { expectedCode: REFUSED }).finally(() => rmSync(file));
  };
  const pipe = `yes '# padding' | head -c 560M | "$0" "$1" doctor -f -`;
  const results = [
    ["300,010 small documents", await fromFile(documents(0))],
    ["300,010 documents of 1 kB", await fromFile(documents(1000))],
    ["one document of 300 MB", await fromFile(document(300_000_000))],
    ["560 MiB on standard input", await timed(["sh", "-c", pipe, ...KT], { expectedCode: REFUSED })],
  ];
  return results.map(([input, ours]) => ({
    work: `refusing ${input}`,
    ours: cost(ours),
    peer: "",
    target: "512 MB",
    met: ours.megabytes <= 512,
  }));
}
