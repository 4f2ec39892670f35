import { isDeepStrictEqual } from "node:util";
import { type ChartFiles, chartOf } from "../../../languages/helm/chart.ts";
import type { ValuesLayer } from "../../../languages/helm/layers.ts";
import { applyChanges, changedFields } from "../../../model/apply-change.ts";
import { isSymptom } from "../../../model/codes.ts";
import { distinctBy, only } from "../../../model/collections.ts";
import { type FieldPath, formatPath, pathBeforeList } from "../../../model/field-path.ts";
import type { Change, Proposal } from "../../../model/fix.ts";
import { at, type Json, type JsonObject, stringAt, stringLeaves } from "../../../model/json.ts";
import type { Provenance } from "../../../model/object-source.ts";
import { qualifiedName, type Resource, type Target } from "../../../model/resource.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault, Reader, World } from "../../world.ts";
import { ChartRelease } from "./chart-release.ts";
import type { ChartSource } from "./chart-source.ts";
import { clusterLookup } from "./cluster-lookup.ts";
import { editOf } from "./field-edit.ts";
import { chartNamed } from "./installer.ts";
import { changesTo, givesField, liveProvenance, renderedTwinOf, withProvenance } from "./live-field.ts";
import { payloadOf, type ReleaseRevision, releaseRevisionsOf, type StoredRelease } from "./stored-release.ts";

/** A value to set. A list is replaced whole, so the path never leads into one. */
export interface ValueSetting {
  readonly path: FieldPath;
  readonly value: Json | undefined;
}

/** Turns the values that mend a fault into the fix that lasts. */
export type LastingFix = (change: {
  readonly title: string;
  readonly settings: readonly ValueSetting[];
  readonly revision: ReleaseRevision;
  readonly stored: StoredRelease;
}) => Proposal | undefined;

/** Traces the fault of a live object through the Secret of its release, to the value and the template. */
export function traceThroughRelease(
  fault: Fault,
  object: Resource,
  { name, namespace }: Pick<Target, "name" | "namespace">,
  lastingFix: LastingFix,
  world: World,
): Partial<Fault> | undefined {
  // An upgrade that failed may have changed the object, or may have left it as the deployed revision made it.
  const revisions = releaseRevisionsOf(name, namespace, world).filter(
    ({ status }, index) => index === 0 || status === "deployed",
  );
  for (const revision of revisions.slice(0, 2)) {
    // Also for a symptom, whose log may quote a password that only the release knows to be one.
    const stored = payloadOf(revision, world);
    const { field } = fault;
    if (typeof stored === "string" || isSymptom(fault.code) || !field) return undefined;
    const trace = new ReleaseTrace(revision, stored, object, world);
    const provenance = trace.provenanceOf(object, { ...fault, field });
    if (!provenance) continue;
    const lasting = changesTo(object, fault).flatMap((changes) => {
      const settings = trace.settingsFor(object, changes);
      const paths = listed(settings.map(({ path }) => formatPath(path)));
      const title = `For good: change ${paths} in the values of the release ${name}`;
      return (settings.length > 0 && lastingFix({ title, settings, revision, stored })) || [];
    });
    return { ...withProvenance(fault, object, provenance), fixes: [...lasting.slice(0, 1), ...(fault.fixes ?? [])] };
  }
  return undefined;
}

/** One object of one stored revision. */
export class ReleaseTrace {
  private readonly installed: ReturnType<StoredRelease["objectsOf"]>[number] | undefined;

  constructor(
    private readonly revision: ReleaseRevision,
    private readonly stored: StoredRelease,
    private readonly target: Target,
    private readonly world: World,
  ) {
    this.installed = stored.objectsOf(target.kind).find(({ body }) => at(body, "metadata", "name") === target.name);
  }

  /** The object as this revision wrote it. */
  get body(): JsonObject | undefined {
    return this.installed?.body;
  }

  /** Undefined when this revision did not write the field as the object has it. */
  provenanceOf(object: Resource, spot: Pick<Fault, "span"> & { field: FieldPath }): Partial<Provenance> | undefined {
    const { installed, world } = this;
    const written = at(installed?.body, ...spot.field);
    if (written === undefined || (typeof written !== "object" && written !== at(object.body, ...spot.field)))
      return undefined;
    const twin = this.twin;
    if (twin && givesField(twin, object, spot.field)) {
      world.offer(() => twin.templates(object));
      return liveProvenance(twin, object, spot);
    }
    const template = installed?.template ? `Helm makes it from ${installed.template}` : "Helm makes it";
    const path = this.equalValue(written);
    if (!path) return { sentence: `${template}, for ${this.label}` };
    return { sentence: `${template}, and it equals the value \`${formatPath(path)}\` (${this.label})` };
  }

  /** The values that make these changes to the object. Empty when no value does. */
  settingsFor(object: Resource, changes: readonly Change[]): ValueSetting[] {
    const { twin, stored, target, installed } = this;
    const mended = applyChanges(object.body, changes);
    const fields = changedFields(changes);
    if (!twin || !fields.some((field) => givesField(twin, object, field.slice(0, -1)))) {
      const [field = [], ...more] = fields;
      const path = more.length === 0 && this.equalValue(at(object.body, ...field));
      return path ? this.settingsOf([{ op: "set", path, value: at(mended, ...field) ?? null }]) : [];
    }
    const edits = changes.flatMap((change) => {
      const edit = editOf(twin, change);
      return edit && "resource" in edit ? [edit] : [];
    });
    if (edits.length < changes.length) return [];
    const edited = this.render(applyChanges(stored.values, edits), this.world);
    const again = renderedTwinOf(edited, target, installed?.template);
    const isMended = (field: FieldPath): boolean =>
      isDeepStrictEqual(at(again?.rendered.body, ...field), at(applyChanges(twin.rendered.body, changes), ...field));
    return again && fields.every(isMended) ? this.settingsOf(edits) : [];
  }

  private get label(): string {
    const { name, secret, number } = this.revision;
    return `release ${qualifiedName({ name, namespace: secret.namespace })}, revision ${number}`;
  }

  private get twin(): ChartSource | undefined {
    const { secret } = this.revision;
    const release = this.world.memo(`helm revision ${secret.id}`, (reader) => {
      reader.named(secret, secret.name); // A change to the Secret ends this memo.
      return this.render(this.stored.values, reader);
    });
    return renderedTwinOf(release, this.target, this.installed?.template);
  }

  /** With `--chart`, a chart of the same version gives the subcharts that the release lacks. */
  private render(values: JsonObject, reader: Reader): ChartRelease {
    const { stored, revision } = this;
    const given = chartNamed(stringAt(stored.metadata, "name") ?? "", reader)?.files;
    const chart = given && chartOf(given).metadata.version === stored.metadata.version ? given : undefined;
    const defaults: ValuesLayer = { label: "a default of the chart", values: stored.defaults, isDefault: true };
    const users: ValuesLayer = {
      label: this.label,
      values,
      edit: (change) => ({ ...change, resource: revision.secret }),
    };
    return new ChartRelease({
      chart: chart ? readOnly(chart) : stored.chart,
      layers: chart ? [users] : [defaults, users],
      release: { name: revision.name, namespace: stored.namespace, revision: revision.number },
      helm: stored.helm,
      lookup: clusterLookup(reader),
      skipSchema: true,
    });
  }

  /** Where a subchart's template is not at hand, the one value of the user's that has the same text. */
  private equalValue(written: Json | undefined): FieldPath | undefined {
    return only([...stringLeaves(this.stored.values)].filter(({ text }) => text !== "" && text === written))?.path;
  }

  private settingsOf(changes: readonly Change[]): ValueSetting[] {
    const values = applyChanges(this.stored.values, changes);
    const paths = distinctBy(changedFields(changes).map(pathBeforeList), formatPath);
    return paths.map((path) => ({ path, value: at(values, ...path) }));
  }
}

/** So that a default is overridden in the release's values, and not edited in the chart. */
function readOnly(chart: ChartFiles): ChartFiles {
  return { ...chart, files: new Map([...chart.files].map(([name, file]) => [name, { ...file, patchable: false }])) };
}
