import { chartOf } from "../../../languages/helm/chart.ts";
import {
  type ObjectSource,
  type RenderedFrom,
  type SecretField,
  sourceOf,
  type Written,
  writtenIn,
} from "../../../model/object-source.ts";
import { keyOf, type Resource } from "../../../model/resource.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import { defineKind } from "../kinds/define-kind.ts";
import type { ChartRelease } from "./chart-release.ts";
import { secretPlacesOf } from "./secret-values.ts";

/** No cluster has this kind. A chart that fails gives no object, and its faults need one to be reported on. */
export const CHART = defineKind("helm.sh", "Chart");

class WholeChart implements ObjectSource {
  readonly document: undefined;

  constructor(readonly release: ChartRelease) {}

  get build(): BuildRequest | undefined {
    return this.release.build;
  }

  get renderedFrom(): RenderedFrom {
    return this.release.renderedFrom;
  }

  locate(): Written {
    return writtenIn(chartOf(this.release.request.chart).metadataFile, { start: 0, end: 0 });
  }

  edit(): undefined {
    return undefined;
  }

  secretPlaces(): Written[] {
    return this.release.rendering.failures.length > 0 ? secretPlacesOf(this.release) : [];
  }

  secrets(): readonly SecretField[] {
    return [{ field: ["values"], values: this.release.secretValues() }];
  }
}

/** The object that stands for a release as a whole. */
export function chartResource(release: ChartRelease, bundle: string): Resource {
  const {
    chart,
    release: { namespace },
  } = release.request;
  const name = chartOf(chart).name || chart.path;
  const target = { group: CHART.group, kind: CHART.kind, namespace, name };
  const apiVersion = `${CHART.group}/v2`;
  const body = { apiVersion, kind: CHART.kind, metadata: { name, namespace } };
  const origin = { type: "built", source: new WholeChart(release) } as const;
  return { ...target, key: keyOf(target), id: `${keyOf(target)}@${bundle}`, apiVersion, body, origin, bundle };
}

export function releaseBehind({ origin }: Resource): ChartRelease | undefined {
  const source = sourceOf(origin);
  return source instanceof WholeChart ? source.release : undefined;
}
