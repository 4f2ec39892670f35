import { relative, sep } from "node:path";
import type { ScannedFile } from "../files/builds.ts";

const DEPLOYS = /^apiVersion: *["']?(?:argoproj\.io|kustomize\.toolkit\.fluxcd\.io)\//m;
/** The first step of what a key such as `path` or `appPath` holds. It is empty for the root. */
const FIRST_STEP = /[pP]ath"?: *["']?(?:\.?\/|\.(?![\w.])|(?=[\w*]))([\w.*-]*)/g;

const firstStepsIn = ({ file }: ScannedFile): string[] =>
  [...file.text.matchAll(FIRST_STEP)].map(([, step = ""]) => step);
const topOf = (checkout: string, path: string): string => relative(checkout, path).split(sep)[0] ?? "";

/**
 * Where Argo CD or Flux deploys from a checkout, tells whether a folder lies in a top-level folder to which no path
 * leads. Templates put paths together in too many ways to judge any deeper.
 */
export function unreachedAmong(files: readonly ScannedFile[]): (folder: string, checkout: string) => boolean {
  const deployed = new Set(files.filter(({ file }) => DEPLOYS.test(file.text)).flatMap(firstStepsIn));
  const named = new Set(files.flatMap(firstStepsIn));
  const isDeployedInPart =
    files.some(({ checkout, path }) => deployed.has(topOf(checkout, path))) &&
    ![...deployed].some((step) => step === "" || step.includes("*"));
  return (folder, checkout) => isDeployedInPart && folder !== checkout && !named.has(topOf(checkout, folder));
}
