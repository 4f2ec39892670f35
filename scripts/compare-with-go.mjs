// Holds the Go template interpreter against real Go on generated templates. It needs Go and Debian's
// golang-github-masterminds-sprig-dev.
//   node scripts/compare-with-go.mjs [COUNT] [SEED]
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

const [count = 10_000, seed = 1] = process.argv.slice(2).map(Number);
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed)) {
  console.error("usage: node scripts/compare-with-go.mjs [COUNT] [SEED]");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "compare-with-go-"));
try {
  const outfile = join(folder, "compare.cjs");
  await build({
    entryPoints: ["test/languages/gotemplate/support/compare.ts"],
    outfile,
    bundle: true,
    platform: "node",
  });
  const { replaced, failures, disagreements, otherWording } = createRequire(import.meta.url)(outfile).compareWithGo(
    count,
    seed,
  );
  for (const { template, options, ours, theirs } of [...otherWording, ...disagreements])
    console.log(
      `${JSON.stringify(template)} ${options}\n  ours ${JSON.stringify(ours)}\n  Go's ${JSON.stringify(theirs)}`,
    );
  console.log(
    `${count} templates, ${disagreements.length} disagree; ${replaced} more had an unknown result or met a limit`,
  );
  console.log(`${failures} fail in Go, ${otherWording.length} of them in other words than ours`);
  process.exitCode = disagreements.length > 0 ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true });
}
