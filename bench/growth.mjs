// Rows in which the faults, the readers or the namespaces grow tenfold. They compare CPU time.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { CACHE, count, medians, timedDoctor } from "./measure.mjs";

export const range = (length) => Array.from({ length }, (_, index) => index);
const asList = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, 2);
export const asYaml = (items) => items.map((item) => stringify(item, { aliasDuplicateObjects: false })).join("---\n");

export function secret(namespace, name) {
  const data = { password: btoa(`${namespace}-Xk29-${name}-q7Lm`) };
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, data };
}

export function deployment(namespace, name, secretName, key) {
  const env = [{ name: "A", valueFrom: { secretKeyRef: { name: secretName, key } } }];
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: "app", image: "x", env }] } };
  const spec = { selector: { matchLabels: { app: name } }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, namespace }, spec };
}

const ownFaults = (size) =>
  range(size).flatMap((n) => [secret("shop", `s${n}`), deployment("shop", `w${n}`, `s${n}`, "pasword")]);
const sharedKey = (size) => [
  secret("shop", "db"),
  ...range(size).map((n) => deployment("shop", `w${n}`, "db", "pasword")),
];
const ownMissing = (size) =>
  range(size).flatMap((n) => [
    secret("shop", `certificate-${n}`),
    deployment("shop", `w${n}`, `gone-${n}`, "password"),
  ]);
const tenants = (size) =>
  range(size).flatMap((n) => [...(n % 2 ? [secret(`t${n}`, "db")] : []), deployment(`t${n}`, "web", "db", "password")]);

const SHAPES = [
  { work: "1,000 faults in one YAML file", size: 1000, objects: ownFaults, print: asYaml },
  { work: "1,000 faults in one JSON List", size: 1000, objects: ownFaults },
  { work: "1,000 missing Secrets in one namespace", size: 1000, objects: ownMissing },
  { work: "1,000 readers of one missing key", size: 1000, objects: sharedKey, errors: () => 1 },
  { work: "the same on standard input", size: 1000, objects: sharedKey, errors: () => 1, piped: true },
  { work: "3,000 namespaces, half without their Secret", size: 3000, objects: tenants, errors: (size) => size / 2 },
];

function contestant({ objects, print = asList, errors = (size) => size, piped }, size) {
  const folder = join(CACHE, "growth");
  const file = join(folder, `${size}.yaml`);
  const text = print(objects(size));
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, text);
  // Run from the file's folder, since only a file under the current one gets diffs.
  return () =>
    timedDoctor(["--complete", "-f", piped ? "-" : file], errors(size), {}, { cwd: folder, input: piped && text });
}

export async function manyFaults({ runs }) {
  const cost = ({ cpuSeconds, megabytes }) => `${cpuSeconds.toFixed(2)} s of CPU, ${count(megabytes)} MB`;
  const rows = [];
  for (const shape of SHAPES) {
    const [large, small] = await medians(runs, contestant(shape, shape.size), contestant(shape, shape.size / 10));
    const ratio = large.cpuSeconds / small.cpuSeconds;
    const memoryRatio = large.megabytes / small.megabytes;
    const ours = `${cost(large)} (${ratio.toFixed(2)}×, ${memoryRatio.toFixed(2)}×)`;
    rows.push({
      work: shape.work,
      ours,
      peer: `a tenth the size: ${cost(small)}`,
      target: "11× its CPU and memory",
      met: ratio <= 11 && memoryRatio <= 11,
    });
  }
  return rows;
}
