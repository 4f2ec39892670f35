import { basename, dirname, join } from "node:path";
import { UserError } from "../../model/user-error.ts";
import type { ScanContext } from "../files/builds.ts";
import { checkoutOf } from "../files/checkout.ts";
import { shownPath } from "../files/store.ts";
import { NO_PROGRAM } from "./builder.ts";
import { noteBuild } from "./notices.ts";
import { KUSTOMIZATION_NAMES } from "./plan.ts";

/** Builds what `-k` names. Unlike in a scan, a build that fails or cannot run ends the program. */
export async function buildNamed(path: string, real: string, context: ScanContext): Promise<void> {
  const { builder, reading, signal } = context;
  const folder = KUSTOMIZATION_NAMES.includes(basename(real)) ? dirname(real) : real;
  await context.step(`building ${path}`);
  const job = { request: { path: shownPath(folder) }, folder, namespace: reading.namespace };
  const outcome = await builder.build(job, signal);
  if (outcome.failure) throw new UserError(`kustomize cannot build ${path}: ${outcome.failure.message}`);
  if (outcome.plan.layers.size === 0)
    throw new UserError(`${path} has no kustomization.yaml; use -f for plain manifests`);
  if (outcome.leftOut === NO_PROGRAM)
    throw new UserError("-k needs kustomize or kubectl, and neither is on the PATH; install one");
  if (outcome.leftOut)
    throw new UserError(`${path} was not built: it ${outcome.leftOut}; run kustomize build ${path} | kt doctor -f -`);
  reading.addBuild(job, outcome);
  reading.logs.addFolder(join(folder, "logs"), checkoutOf(folder));
  noteBuild(folder, outcome, false, context);
}
