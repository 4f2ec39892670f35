import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { type ChartFiles, withChanges } from "../../languages/helm/chart.ts";
import { type Lookup, present, unanswered } from "../../model/lookup.ts";
import type { Origin } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import { type Build, type BuildRequest, bundleOf, type Unlisted, wantKey } from "../../model/wants.ts";
import { chartResource } from "../../systems/kit/helm/chart-resource.ts";
import { ChartSource } from "../../systems/kit/helm/chart-source.ts";
import { Kustomized } from "../../systems/kit/kustomize/kustomized.ts";
import type { Replacement } from "../../systems/kit/kustomize/replaced-fields.ts";
import { gitRootOf, isInCheckout } from "../files/checkout.ts";
import { documentsOf } from "../files/documents.ts";
import { isBuiltInGroup, isClusterScoped, objectOf } from "../files/objects.ts";
import { type FileStore, isWithin, shownPath } from "../files/store.ts";
import { loadChart } from "../helm/load-chart.ts";
import { assemble, type Output, onlyGathers } from "./assemble.ts";
import { withoutStrayLines } from "./env-file-lines.ts";
import { brokenResource, duplicateKey } from "./errors.ts";
import type { InflatedChart } from "./helm-charts.ts";
import { matchOutput } from "./match.ts";
import { type Member, MOST_MEMBERS, membersOf, patchesFor } from "./members.ts";
import { generatedKustomization, overlaid } from "./overlay.ts";
import { isComponent, type KustomizationError, type Layer, Plan } from "./plan.ts";
import { findProgram, type Program, type Run, type RunResult, runBuild } from "./program.ts";
import { replacementsFor } from "./replacements.ts";
import { unlistedBeside } from "./unlisted-files.ts";

export interface Job {
  readonly request: BuildRequest;
  /** A real path. */
  readonly folder: string;
  /**
   * The build may name any file in this folder, as Flux allows, and nothing outside it. Without one, the user has named
   * the kustomization, and kustomize's own restrictions hold.
   */
  readonly checkout?: string;
  /** For objects that name none. */
  readonly namespace?: string | undefined;
}

export interface BuildResult {
  readonly plan: Plan;
  /** When it failed or was left out, only those that can be judged without kustomize. */
  readonly objects: readonly Resource[];
  readonly failure?: KustomizationError;
  readonly unlisted?: readonly Unlisted[];
  /** Why it was not built: a clause such as "needs the network". */
  readonly leftOut?: string;
}

type Result = Omit<BuildResult, "plan" | "objects"> & { readonly outputs?: readonly Output[] };

export const NO_PROGRAM = "needs kustomize or kubectl, and neither is installed";
const MOST_AT_ONCE = 8;

/** Builds kustomizations, a few at a time, and each only once until its files change. */
export class Builder {
  private readonly limit: LimitFunction = pLimit(Math.min(availableParallelism(), MOST_AT_ONCE));
  private readonly outcomes: Map<string, { inputs: string; outcome: BuildResult }> = new Map();
  private readonly runs: Map<string, { inputs: string; result: RunResult }> = new Map();
  private program: Program | undefined;

  constructor(private readonly store: FileStore) {}

  async answer(job: Job, signal: AbortSignal): Promise<Lookup<Build>> {
    return answerOf(await this.build(job, signal));
  }

  async build(job: Job, signal: AbortSignal): Promise<BuildResult> {
    const { request } = job;
    const { changes } = request;
    const { plan, root } = await this.planOf(job);
    if (!root) return { plan, objects: [], leftOut: plan.obstacle ?? "has no kustomization file" };

    const key = wantKey({ type: "build", request });
    const inputs = JSON.stringify([...plan.inputs, plan.failure?.message, plan.obstacle]);
    const known = this.outcomes.get(key);
    if (known?.inputs === inputs) return known.outcome;

    const members = membersOf(root);
    const { outputs, ...result }: Result = members
      ? await this.produce(job, plan, root, members, signal)
      : { leftOut: `has more than ${MOST_MEMBERS} objects` };
    const objects = objectsOf(outputs ?? assemble(members ?? []), job, members ?? [], plan);
    const outcome = { plan, ...result, objects, unlisted: unlistedBeside(plan, this.store) };
    if (!changes) this.outcomes.set(key, { inputs, outcome });
    return outcome;
  }

  /** A first plan finds the local charts, and a second one renders them. */
  private async planOf({ request: asked, folder, checkout }: Job): Promise<{ plan: Plan; root: Layer | undefined }> {
    const { changes = [], ...request } = asked;
    const { overlay } = request;
    const changed = new Map(changes.map(({ file, text }) => [resolve(file.path), { ...file, text }]));
    const charts = new Map<string, ChartFiles | string>();
    const attempt = (): { plan: Plan; root: Layer | undefined } => {
      const plan = new Plan(this.store, { changed, boundary: checkout, charts, request });
      const root = plan.layer(
        folder,
        overlay && ((own) => overlaid(own ?? generatedKustomization(folder, checkout ?? folder, this.store), overlay)),
      );
      return { plan, root };
    };
    const first = attempt();
    for (const entry of first.plan.chartFolders) {
      const chart = await loadChart(entry, this.store);
      charts.set(entry.real, typeof chart === "string" ? chart : withChanges(chart, changes));
    }
    return charts.size > 0 ? attempt() : first;
  }

  private async produce(job: Job, plan: Plan, root: Layer, members: Member[], signal: AbortSignal): Promise<Result> {
    const { request, folder, checkout } = job;
    // An absent file or an unknown field fails the build, whatever else it needs.
    if (plan.obstacle) return plan.failure?.location ? { failure: plan.failure } : { leftOut: plan.obstacle };
    if (checkout === undefined && linksOut(plan, folder))
      return { leftOut: "names a link that leads out of its checkout" };
    const failure = plan.failure ?? brokenResource(plan);
    if (failure) return { failure };
    // kustomize would stop there. The object that stands for the chart says why.
    if (plan.inflated.some(({ release }) => release.rendering.failures.length > 0)) return { outputs: [] };
    const lax = checkout !== undefined && plan.strays.length > 0;
    if (checkout !== undefined && onlyGathers(plan, members)) return { outputs: assemble(members) };
    this.program ??= findProgram();
    const { program } = this;
    if (!program) return { leftOut: NO_PROGRAM };

    const texts = new Map(request.changes?.map(({ file, text }) => [resolve(file.path), text]));
    const run = { plan, folder, texts, lax, component: isComponent(root), schemaless: needsNoSchema(plan, members) };
    const result = await this.runOnce(program, run, signal);
    if ("stopped" in result) return { leftOut: result.stopped };
    if ("error" in result) return { failure: duplicateKey(result.error, members) ?? { message: result.error } };
    const realPath = (path: string): string => this.store.entry(result.original(path))?.real ?? path;
    const outputs = matchOutput(result.output, realPath, members);
    return outputs ? { outputs } : { leftOut: "gives output that is past the limits on YAML" };
  }

  /** A controller often builds a folder just as the scan has, under another request. */
  private async runOnce(program: Program, run: Run, signal: AbortSignal): Promise<RunResult> {
    const inputs = JSON.stringify([[...run.plan.inputs], [...run.plan.rewritten], run.lax]);
    const known = this.runs.get(run.folder);
    if (known?.inputs === inputs && run.texts.size === 0) return known.result;
    const result = await this.limit(() => runBuild(program, run, signal));
    if (run.texts.size === 0 && !("stopped" in result)) this.runs.set(run.folder, { inputs, result });
    return result;
  }
}

export function answerOf({ plan, objects, unlisted, failure, leftOut }: BuildResult): Lookup<Build> {
  if (leftOut !== undefined) return unanswered(`its kustomization ${leftOut}`);
  const files = [...plan.inputs.keys()].map(shownPath);
  return present(failure ? { objects: [], files, error: failure.message } : { objects, files, unlisted });
}

/** A base may lie in another checkout when the user names the build. A link that hides where it leads may not. */
function linksOut({ links }: Plan, folder: string): boolean {
  const root = gitRootOf(folder);
  return root !== undefined && [...links].some(([path, real]) => isWithin(root, path) && !isInCheckout(root, real));
}

/** The schema of Kubernetes' own kinds matters only to a patch of one of them. */
function needsNoSchema(plan: Plan, members: readonly Member[]): boolean {
  if ([...plan.layers.values()].some(({ opaque, fields }) => opaque || fields.openapi || fields.crds)) return false;
  return !members.some(
    (member) => isBuiltInGroup(member.group) && member.layers.some((layer) => patchesFor(layer, member).length > 0),
  );
}

function objectsOf(
  outputs: readonly Output[],
  { request: asked, namespace }: Job,
  members: readonly Member[],
  { inflated }: Plan,
): Resource[] {
  const { changes: _, ...request } = asked;
  const bundle = bundleOf(request);
  const charts = inflated.map(({ release }, index) => {
    release.resources(bundle, isClusterScoped);
    const whole = chartResource(release, bundle);
    return { ...whole, id: `${whole.id}#${index}` };
  });
  const built = outputs.flatMap(({ body, member }) => {
    const rendered = chartSourceFor(member, inflated);
    const kustomizations = member?.layers.flatMap(({ file }) => file ?? []) ?? [];
    const trace = {
      request,
      rendered,
      kustomizations,
      names: member?.names ?? [],
      source: member?.manifest?.value,
      replacements: member && ((): Replacement[] => replacementsFor(member, members)),
      patches: member?.layers.flatMap((layer) => patchesFor(layer, member)),
    };
    const origin: Origin = {
      type: "built",
      source: new Kustomized(trace, rendered ? undefined : member?.manifest?.document),
    };
    const object = objectOf(member?.manifest ? body : withoutStrayLines(body), origin, bundle, namespace);
    return object ? [rendered ? { ...object, standIns: rendered.release.objects[0]?.standIns } : object] : [];
  });
  return [...built, ...charts];
}

function chartSourceFor(member: Member | undefined, inflated: readonly InflatedChart[]): ChartSource | undefined {
  const chart = inflated.find(({ file }) => file === member?.file);
  const index = chart && member?.manifest ? documentsOf(chart.file).manifests.indexOf(member.manifest) : -1;
  const rendered = chart?.objects[index];
  return chart && rendered && new ChartSource(chart.release, rendered);
}
