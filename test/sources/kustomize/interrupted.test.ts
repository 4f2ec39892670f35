import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { kt } from "../../support/kt.ts";
import { enterTree } from "../../support/tree.ts";

it.skipIf(process.platform === "win32")("leaves no copy of the files when Ctrl-C ends a build", async () => {
  const root = enterTree({
    "app/kustomization.yaml": "secretGenerator: [{name: db, literals: [password=hunter2]}]\n",
    "bin/kustomize": "#!/bin/sh\nkill -INT $PPID\n",
  });
  chmodSync("bin/kustomize", 0o755);
  mkdirSync("tmp");
  const env = { PATH: `${root}/bin:${process.env.PATH}`, TMPDIR: `${root}/tmp` };
  expect(await kt(["doctor", "-f", "app", "-o", "json"], { env })).toMatchObject({ code: 130, stdout: "" });
  expect(readdirSync("tmp").filter((name) => name.startsWith("kt-build-"))).toEqual([]);
});
