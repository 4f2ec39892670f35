import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { expect, it } from "vitest";
import { FileStore } from "../../../src/sources/files/store.ts";
import { CHART_LIMITS, loadChart } from "../../../src/sources/helm/load-chart.ts";
import { applyFix, chartYaml, configMapOf } from "../../support/charts.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

async function archiveOf(files) {
  const entries = Object.entries(files).map(([name, text]) => ({
    header: { name, size: Buffer.byteLength(text) },
    body: text,
  }));
  return gzipSync(await packTar(entries));
}

function load(path) {
  const store = new FileStore();
  return loadChart(store.entry(resolve(path)), store);
}

it("reads an archive, and the archives in it, in memory", async () => {
  const long = `templates/${"long-".repeat(30)}.yaml`;
  const inner = await archiveOf({ "db/Chart.yaml": chartYaml("db"), [`db/${long}`]: "a" });
  enterTree({ "web.tgz": await archiveOf({ "web/Chart.yaml": chartYaml("web"), "web/charts/db-1.0.0.tgz": inner }) });
  const { files } = await load("web.tgz");
  expect([...files.keys()]).toEqual(["Chart.yaml", "charts/db-1.0.0.tgz/Chart.yaml", `charts/db-1.0.0.tgz/${long}`]);
});

it("overrides an archive's wrong default in the user's values", async () => {
  const files = {
    "Chart.yaml": chartYaml("web"),
    "values.yaml": "size: 1000000",
    "templates/a.yaml": configMapOf("a: {{ quote .Values.size }}"),
  };
  const packed = await archiveOf(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`web/${name}`, text])),
  );
  enterTree({ "web.tgz": packed, "prod.yaml": "other: 1\n" });
  const { roots } = await diagnoseFiles({ paths: ["web.tgz"], chart: { values: ["prod.yaml"] } });
  expect(roots).toMatchObject([{ location: { file: "web.tgz/templates/a.yaml", line: 6 } }]);
  expect(applyFix(roots[0])).toBe('+size: "1000000"\n');
});

it.each([
  ["unpacks to too much", async () => Buffer.concat(Array(101).fill(gzipSync(Buffer.alloc(1 << 20)))), "100 MiB"],
  [
    "has too many files",
    () => archiveOf(Object.fromEntries(Array.from({ length: CHART_LIMITS.files + 1 }, (_, n) => [`c/${n}`, ""]))),
    "20000 files",
  ],
  [
    "climbs out of its folder",
    () => archiveOf({ "c/Chart.yaml": chartYaml("c"), "c/../../x": "a" }),
    "out of the chart",
  ],
  ["is none", () => "apiVersion: v2", "no gzipped tar archive"],
  ["has no Chart.yaml", () => archiveOf({ "c/values.yaml": "" }), "no Chart.yaml"],
])("refuses an archive that %s", async (_, make, reason) => {
  enterTree({ "c.tgz": await make() });
  expect(await load("c.tgz")).toContain(reason);
});

it("follows links only inside the chart, and applies .helmignore", async () => {
  enterTree({
    "outside.txt": "private",
    "c/Chart.yaml": chartYaml("c"),
    "c/.helmignore": "# notes\n*.md\nci/\n/top.txt\n",
    "c/files/out": { link: "../../outside.txt" },
    "c/files/in": { link: "top.txt" },
    "c/files/loop": { link: ".." },
    ...Object.fromEntries(
      ["files/top.txt", "top.txt", "files/a.md", "ci/a.yaml", "templates/.a.swp"].map((path) => [`c/${path}`, "x"]),
    ),
  });
  const { files, incomplete } = await load("c");
  expect([...files.keys()]).toEqual([".helmignore", "Chart.yaml", "files/in", "files/top.txt"]);
  expect(incomplete).toContain("files/out");
});
