import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { Doctor } from "../../../src/diagnosis/doctor.ts";
import { openFiles } from "../../../src/sources/files/index.ts";
import { diagnoseFully } from "../../../src/sources/rounds.ts";
import { resultOf } from "../../support/diagnose.ts";
import { object } from "../external-secrets/objects.ts";

export const FLUX = { namespace: "flux-system" };
export const URL = "https://git.example.com/org/repo.git";

export const source = (name = "flux-system", spec = {}) =>
  object("source.toolkit.fluxcd.io/v1", "GitRepository", name, { spec: { url: URL, ...spec } }, FLUX);
export const kustomization = (name, spec = {}, rest = {}) =>
  object(
    "kustomize.toolkit.fluxcd.io/v1",
    "Kustomization",
    name,
    { spec: { path: `./${name}`, sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec }, ...rest },
    FLUX,
  );
export const release = (spec = {}, rest = {}, name = "shop") =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, { spec, ...rest });

/** Diagnoses a checkout, as `kt doctor -f .` does. A file is its text, or a list of objects. */
export async function scan(tree, { complete = false } = {}) {
  const root = mkdtempSync(join(tmpdir(), "kt-flux-"));
  try {
    for (const [path, content] of Object.entries(tree)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      const text =
        typeof content === "string"
          ? content
          : content.map((body) => stringify(body, { version: "1.1" })).join("---\n");
      writeFileSync(join(root, path), text);
    }
    const files = openFiles({ paths: [root], kustomizations: [], repositories: [], complete });
    const { signal } = new AbortController();
    await files.load({}, () => {}, signal);
    return resultOf(await diagnoseFully(files, new Doctor(files.snapshot), signal));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
