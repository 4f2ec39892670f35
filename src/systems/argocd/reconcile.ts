import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { objectLink } from "../../model/graph.ts";
import { at } from "../../model/json.ts";
import { conditionOf, keyOf, type Resource } from "../../model/resource.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { isCertain, isTemplated } from "../kit/templating/rendered-text.ts";
import type { Fault, FaultQuery, Need, Place, Resolution, World } from "../world.ts";
import { type Clusters, clustersIn } from "./clusters.ts";
import { crashesWith } from "./controller-crash.ts";
import { FieldTable } from "./field-table.ts";
import { type Installation, installationFor } from "./installation.ts";
import { type Engine, engineOf } from "./template-engine.ts";

/** One pass over one ApplicationSet. A matrix runs a generator many times, so here each thing is said only once. */
export class Reconcile {
  readonly installation: Installation;
  readonly engine: Engine;
  readonly fields: FieldTable;
  private readonly reported: Set<string> = new Set();
  private readonly resolved: Map<string, Resolution> = new Map();
  private readonly failedAt: Set<string> = new Set();
  private readonly inputs: Set<Resource> = new Set();

  constructor(
    readonly appSet: Resource,
    readonly world: World,
  ) {
    this.installation = installationFor(world, appSet.namespace);
    this.engine = engineOf(appSet, this.installation);
    this.fields = new FieldTable(this.engine);
    const { inputs } = this;
    world.draw(() => [...inputs].map((input) => [objectLink(input), objectLink(appSet)]));
  }

  /** Foreign text: what the controller last failed on, if anything. */
  get lastError(): string {
    const error = conditionOf(this.appSet, "ErrorOccurred");
    return error?.status === "True" ? error.message : "";
  }

  get clusters(): Clusters {
    return clustersIn(this.world, this.installation.namespace);
  }

  report(fault: Fault): void {
    const key = `${fault.code} ${formatPath(fault.field ?? [])} ${fault.subject}`;
    if (!this.reported.has(key)) this.world.report(fault);
    this.reported.add(key);
  }

  /** Undefined when the name is not known, or when this field has already named something that is missing. */
  need(need: Need): Resolution | undefined {
    if (!isCertain(need.target.name + (need.key ?? ""))) return undefined;
    const place = `${formatPath(need.at.field)} ${need.keyAt ? "" : need.key}`;
    const key = `${place} ${keyOf(need.target)} ${need.key}`;
    if (this.resolved.has(key) || this.failedAt.has(place)) return this.resolved.get(key);
    const places = need.writtenIn ? {} : { at: this.spelling(need.at), keyAt: need.keyAt && this.spelling(need.keyAt) };
    const resolution = this.world.need({ ...need, ...places, provenMissing: this.provenMissing(need) });
    this.resolved.set(key, resolution);
    if (resolution.state === "absent") this.failedAt.add(place);
    return resolution;
  }

  /** Whether a field that the CRD demands is there. */
  require(field: FieldPath): boolean {
    const value = at(this.appSet.body, ...field);
    if (value !== undefined && value !== null) return true;
    const name = String(field.at(-1));
    const usual = name === "revision" ? "HEAD" : name === "project" ? "default" : undefined;
    this.report({
      code: "field-invalid",
      field,
      subject: "required",
      title: `${name} is required`,
      message: `${formatPath(field)} is required`,
      fixes: usual ? [proposeSetting(`Set ${name} to ${usual}`, this.appSet, field, usual, { uncovers: true })] : [],
    });
    return false;
  }

  /** Draws the edge from an object that gives parameters. */
  reads(input: Resource): void {
    this.inputs.add(input);
  }

  /** The controller, when its log shows a crash with this signature. */
  crashes(signature: (log: string) => boolean): FaultQuery[] {
    return crashesWith(this.world, this.installation, signature);
  }

  private provenMissing({ target: { kind, namespace, name }, key }: Need): Need["provenMissing"] {
    if (this.lastError.includes(`${kind} "${name}" not found`)) return "object";
    return this.lastError.includes(`key "${key}" in secret ${namespace}/${name} not found`) ? "key" : undefined;
  }

  /** A name that a template makes cannot be corrected by writing another in its place. */
  private spelling(place: Place): Place {
    const written = at(this.appSet.body, ...place.field);
    return typeof written === "string" && isTemplated(written) ? { ...place, spell: () => undefined } : place;
  }
}
