import type { Data } from "../../model/data.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { at, booleanAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { actionsIn } from "../kit/templating/actions.ts";
import { falseStringFaults } from "../kit/templating/false-strings.ts";
import { misprintsIn } from "../kit/templating/misprinted-values.ts";
import { isTemplated, renderedText } from "../kit/templating/rendered-text.ts";
import { yamlOutputFault } from "../kit/templating/yaml-output.ts";
import type { Fault, Rendered, World } from "../world.ts";
import type { Cluster } from "./clusters.ts";
import { quirkFault, silentQuirkFault } from "./controller-bugs.ts";
import { installed, isBetween, loggedError } from "./controllers.ts";
import type { EventData } from "./events.ts";
import { EVENT_TRIGGER } from "./kinds.ts";
import type { QuirkError } from "./render-passes.ts";
import { quirksOf, type SveltosField, templateOf } from "./renderer.ts";
import { resourceReadFaults } from "./resource-reads.ts";
import { amendError, uncollectedFault } from "./template-errors.ts";

/** One rendering of a trigger or a profile: a cluster, and for a trigger an event in it. */
export interface RenderContext {
  readonly label: string;
  readonly cluster: Cluster;
  /** Where the result is deployed. */
  readonly destination: Cluster;
  readonly event?: EventData | undefined;
  readonly source?: Resource | undefined;
  /** By identifier. It is filled before the fields that can read it are declared. */
  readonly resources: Map<string, Data>;
  readonly resourcesUnread?: string | undefined;
}

export type Stages = Pick<SveltosField, "event" | "deploy" | "reader">;

/** The lists that event-manager rendered as JSON, each from the release that first rendered it at all. */
const BLOBS_SINCE: Readonly<Record<string, string>> = {
  helmCharts: "0.7.0",
  kustomizationRefs: "0.35.0",
  destinationCluster: "0.57.1",
};

/** A trigger or a profile, with all that it is rendered for. */
export class Rollout {
  readonly isTrigger: boolean;
  private readonly reported: Set<string> = new Set();

  constructor(
    readonly owner: Resource,
    readonly world: World,
    readonly contexts: readonly RenderContext[],
  ) {
    this.isTrigger = owner.kind === EVENT_TRIGGER.kind;
  }

  /** Renders a string of the owner's spec, and gives its text in each context. */
  text(path: FieldPath, stages: Stages): (context: RenderContext) => string {
    const text = stringAt(this.owner.body, ...path) ?? "";
    const blob = this.blobOf(path);
    const event = this.isTrigger && (stages.event || blob !== undefined);
    if (!isTemplated(text) || !(event || stages.deploy)) return () => text;
    const { traces } = this.declare({ resource: this.owner, path, text, ...stages, event, blob }, this.contexts);
    const texts = new Map(
      this.contexts.map((context, index) => [context, renderedText(traces[index] ?? { steps: [] })]),
    );
    return (context) => texts.get(context) ?? text;
  }

  declare(field: SveltosField, contexts: readonly RenderContext[]): Rendered {
    const { world, owner } = this;
    const rendered = world.template({
      ...templateOf(world, owner, field, contexts),
      onError: (error: QuirkError, _, { template, inputSet }) => {
        const context = contexts[inputSet];
        const amended = error.quirk
          ? quirkFault(world, template, error, error.quirk)
          : context && amendError(this, context, template, error);
        // A wrong setting fails every field that relies on it, and is still one mistake.
        return amended?.resource && !this.isNew(amended) ? false : amended;
      },
    });
    const quirks = quirksOf(world, field);
    const damage = misprintsIn(rendered).map(({ fault }) => fault);
    const changed = silentQuirkFault(world, rendered, quirks);
    const malformed = changed || !field.reader ? undefined : yamlOutputFault(rendered, field.reader);
    const runsAway = rendered.traces.some(({ error }) => error?.limit);
    const reads =
      field.deploy && !field.event && !runsAway
        ? resourceReadFaults({ owner, template: rendered.template, reader: field.reader }, contexts)
        : [];
    for (const fault of [...damage, ...falseStringFaults(rendered), ...reads, changed, malformed])
      if (fault) this.report(fault);
    if (field.event) this.checkEventUse(field, contexts);
    return rendered;
  }

  report(fault: Fault): void {
    if (this.isNew(fault)) this.world.report(fault);
  }

  private isNew({ resource = this.owner, field = [], subject }: Partial<Fault>): boolean {
    const size = this.reported.size;
    return this.reported.add(`${resource.id} ${formatPath(field)} ${subject}`).size > size;
  }

  private blobOf(path: FieldPath): SveltosField["blob"] {
    const since = this.isTrigger ? BLOBS_SINCE[String(path[1])] : undefined;
    if (!since) return undefined;
    const manager = installed(this.world, "event-manager");
    const shown =
      manager.version === undefined &&
      /unexpected "\\\\" in (?:operand|command)/.test(loggedError(this.world, this.owner) ?? "");
    if (!shown && !isBetween(manager, since, "1.13.0")) return undefined;
    return { container: at(this.owner.body, ...path.slice(0, 2)) ?? null, place: path.slice(2) };
  }

  private checkEventUse({ path, text, blob, resource }: SveltosField, contexts: readonly RenderContext[]): void {
    const actions = actionsIn(text);
    const source = contexts[0]?.source;
    const ranges = actions.some(({ body }) => /^range\b.*(?<![\w)])\.Resources$/.test(body));
    const isUncollected = source && !booleanAt(source.body, "spec", "collectResources");
    if (ranges && isUncollected && !booleanAt(this.owner.body, "spec", "oneForEvent"))
      this.report({
        ...uncollectedFault(source, `range .Resources in ${formatPath(path)} silently renders nothing`),
        severity: "warning",
      });
    const versionMatters =
      !blob &&
      resource === this.owner &&
      BLOBS_SINCE[String(path[1])] &&
      actions.some(({ body }) => body.includes('"'));
    if (versionMatters && installed(this.world, "event-manager").version === undefined)
      this.world.unverified(
        "event-manager's version is not known; before v1.13.0, double quotes inside an action fail",
        { field: path },
      );
  }
}

/** The context of a cluster by itself: there is no event, and the cluster is its own destination. */
export function clusterContext(cluster: Cluster): RenderContext {
  return { label: cluster.label, cluster, destination: cluster, resources: new Map() };
}
