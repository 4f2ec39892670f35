import { compareText } from "../../../languages/gotemplate/go/bytes.ts";
import { withChanges } from "../../../languages/helm/chart.ts";
import type { ValuesLayer } from "../../../languages/helm/layers.ts";
import { hookEventsOf, type RenderedObject } from "../../../languages/helm/output.ts";
import { type ChartRequest, type Rendering, renderChart } from "../../../languages/helm/render.ts";
import type { ValueLeaf } from "../../../languages/helm/value-tree.ts";
import type { FileChange } from "../../../model/fix.ts";
import { objectAt } from "../../../model/json.ts";
import type { Kind } from "../../../model/kinds.ts";
import type { RenderedFrom } from "../../../model/object-source.ts";
import { type Resource, toResource } from "../../../model/resource.ts";
import type { StandIn } from "../../../model/unknowns.ts";
import { UNKNOWN_TEXT } from "../../../model/value.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import { ChartSource } from "./chart-source.ts";
import { secretTextsOf, valuesInSecrets } from "./secret-values.ts";

const STAND_INS: readonly StandIn[] = [
  { pattern: new RegExp(UNKNOWN_TEXT), reason: "its chart makes it at random, or from what is not known here" },
];

/** Past this, one render of all templates costs less. */
const MOST_TRACED_ALONE = 4;

/** What is known of who installs a chart. */
export interface Circumstances {
  /** A scan came across it, so its real values, name and namespace are somewhere else. */
  readonly isFound?: boolean | undefined;
  /** A controller's object gives all of its values, and its faults are reported there. */
  readonly hasInstaller?: boolean | undefined;
}

/** A chart with its values. It is rendered once, and again with origins when someone asks where something came from. */
export class ChartRelease {
  private plain: Rendering | undefined;
  private withOrigins: Rendering | undefined;
  private readonly tracedAlone: Map<string, Rendering> = new Map();
  private inSecrets: readonly ValueLeaf[] | undefined;
  private given: readonly Resource[] = [];

  constructor(
    readonly request: ChartRequest,
    /** The build that renders it again with changed files, to try a fix. */
    readonly build?: BuildRequest,
    readonly circumstances: Circumstances = {},
  ) {}

  get renderedFrom(): RenderedFrom {
    return { sources: this.request.chart, isGuess: this.circumstances.isFound === true };
  }

  get rendering(): Rendering {
    this.plain ??= renderChart(this.request);
    return this.plain;
  }

  get traced(): Rendering {
    // A template that ran away would spend the whole budget again, and more slowly.
    const runaway = this.rendering.runs.find(({ trace }) => trace.failure?.error.limit);
    this.withOrigins ??= renderChart({ ...this.request, skipSchema: true }, { origins: true, except: runaway?.name });
    return this.withOrigins;
  }

  /** A render with the origins of at least this template. Run alone, it must give what it gave among the others. */
  tracedFor(name: string): Rendering {
    const known = this.withOrigins ?? this.tracedAlone.get(name);
    if (known || this.tracedAlone.size >= MOST_TRACED_ALONE) return known ?? this.traced;
    const alone = renderChart({ ...this.request, skipSchema: true }, { origins: true, only: name });
    const outputIn = ({ runs }: Rendering): string | undefined =>
      runs
        .find((run) => run.name === name)
        ?.trace.pieces.map(({ text }) => text)
        .join("");
    this.tracedAlone.set(name, outputIn(alone) === outputIn(this.rendering) ? alone : this.traced);
    return this.tracedAlone.get(name) ?? alone;
  }

  /** The values that end up in a Secret's data. */
  get valuesInSecrets(): readonly ValueLeaf[] {
    this.inSecrets ??= valuesInSecrets(this.traced);
    return this.inSecrets;
  }

  /** What the last call of `resources` gave. */
  get objects(): readonly Resource[] {
    return this.given;
  }

  /** What Helm would install: nothing, if any template fails. */
  resources(bundle: string | undefined, isClusterScoped: (kind: Kind) => boolean): readonly Resource[] {
    const { objects, failures } = this.rendering;
    const copies = new Map<string, number>();
    this.given = (failures.length > 0 ? [] : objects.toSorted(hooksLast)).flatMap((rendered) => {
      const object = this.resourceOf(rendered, bundle, isClusterScoped);
      if (!object) return [];
      // A hook often has the name of an ordinary object, and stands in for it until that is installed.
      const earlier = copies.get(object.id) ?? 0;
      copies.set(object.id, earlier + 1);
      return earlier === 0 ? object : { ...object, id: `${object.id}#${earlier}` };
    });
    return this.given;
  }

  /** The texts to hide wherever they appear, even when the chart fails and gives no Secret. */
  secretValues(): string[] {
    return secretTextsOf(this);
  }

  /** The same release with other templates, or with one more layer of values on top. */
  with({ changes = [], layer }: { changes?: readonly FileChange[]; layer?: ValuesLayer }): ChartRelease {
    const { chart, layers } = this.request;
    const request = {
      ...this.request,
      chart: withChanges(chart, changes),
      layers: layer ? [...layers, layer] : layers,
    };
    return new ChartRelease(request, this.build, this.circumstances);
  }

  private resourceOf(
    rendered: RenderedObject,
    bundle: string | undefined,
    isClusterScoped: (kind: Kind) => boolean,
  ): Resource | undefined {
    const origin = { type: "built", source: new ChartSource(this, rendered) } as const;
    const written = toResource(rendered.body, origin, bundle);
    if (!written) return undefined;
    const { namespace: _, ...others } = objectAt(written.body, "metadata") ?? {};
    const namespace = written.namespace ?? this.request.release.namespace;
    const metadata = isClusterScoped(written) ? others : { ...others, namespace };
    const placed = toResource({ ...written.body, metadata }, origin, bundle);
    return placed && { ...placed, served: undefined, standIns: STAND_INS };
  }
}

function hooksLast(a: RenderedObject, b: RenderedObject): number {
  const isHook = ({ body }: RenderedObject): number => Math.sign(hookEventsOf(body).length);
  return isHook(a) - isHook(b) || compareText(a.document.name, b.document.name);
}
