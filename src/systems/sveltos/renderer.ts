import { renderGoTemplate } from "../../languages/gotemplate/index.ts";
import { type Data, Shaped } from "../../model/data.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Json } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { hidden, known } from "../../model/value.ts";
import { isBefore } from "../kit/controllers/version.ts";
import { textData } from "../kit/templating/rendered-text.ts";
import type { YamlReader } from "../kit/templating/yaml-output.ts";
import type { Reader } from "../world.ts";
import { type Cluster, providerData } from "./clusters.ts";
import { installed, isBetween } from "./controllers.ts";
import { jsonEncoded, yamlEncoded } from "./encodings.ts";
import { type Dialect, functionsOf } from "./functions.ts";
import { type Pass, type Quirk, thenRender, withQuirks } from "./render-passes.ts";
import type { RenderContext } from "./rollout.ts";

/** A string that Sveltos renders, and the stages that it goes through. */
export interface SveltosField {
  readonly resource: Resource;
  readonly path: FieldPath;
  readonly text: string;
  readonly secret?: boolean;
  readonly readOnly?: boolean;
  /** event-manager renders it. */
  readonly event?: boolean | undefined;
  /** The installed event-manager renders it as part of the JSON encoding of `container`. */
  readonly blob?: { readonly container: Json; readonly place: FieldPath } | undefined;
  /** How addon-controller renders it: in full, as a chart's field or values, or as the name of a reference. */
  readonly deploy?: "full" | "chart" | "values" | "reference" | undefined;
  readonly reader?: YamlReader | undefined;
}

const REFERENCE_ROOT = "struct { Cluster map[string]interface {}; ClusterNamespace string; ClusterName string }";
const unchanged: Pass = (text, _, secret) => ({ steps: [], output: secret ? hidden(text) : known(text) });

export function quirksOf(reader: Reader, { blob, deploy }: SveltosField): Quirk[] {
  const encodesCharts = isBetween(installed(reader, "addon-controller"), "1.0.1", "1.15.0");
  const quirks: Quirk[] = blob ? ["json"] : [];
  if (encodesCharts && (deploy === "values" || deploy === "chart")) quirks.push("yaml");
  if (encodesCharts && deploy === "values") quirks.push("twice");
  return quirks;
}

/** The field with one input set for each context. Nothing is rendered yet. */
export function templateOf(
  reader: Reader,
  owner: Resource,
  field: SveltosField,
  contexts: readonly RenderContext[],
): TemplateField {
  const { resource, path, text, secret = false, readOnly = false, event, blob, deploy } = field;
  const quirks = quirksOf(reader, field);
  const encode = blob && jsonEncoded(blob.container, blob.place);
  const eventDialect = isBefore(installed(reader, "event-manager").version, "1.1.0") ? "basic" : "event";
  const deployDialect = deploy === "reference" ? "basic" : "addon";
  const inputSets = contexts.map((context) => {
    const deployRoot =
      deploy === "reference" ? referenceRoot(context.destination) : deploy && addonRoot(reader, context, text);
    const first = event && context.event ? pass(context.event.root, context.cluster, owner, eventDialect) : undefined;
    const second = deployRoot
      ? pass(deployRoot, context.destination, owner, deployDialect, deploy === "reference")
      : undefined;
    const both = (one: Pass | undefined, two: Pass | undefined): Pass =>
      one && two ? thenRender(one, two, "what event-manager hands on") : (one ?? two ?? unchanged);
    const once = second && quirks.includes("yaml") ? yamlEncoded(second) : second;
    const faithful =
      once && second && quirks.includes("twice")
        ? thenRender(once, second, "the values, rendered a second time", "twice")
        : once;
    const run =
      quirks.length > 0
        ? withQuirks(both(first, second), both(first && encode ? encode(first) : first, faithful))
        : both(first, second);
    return {
      label: context.label,
      data: first ? context.event?.root : deployRoot,
      run: (edited: string, record: boolean) => run(edited, record, secret),
    };
  });
  const functions = (): readonly string[] => functionsOf(event ? eventDialect : deployDialect).names();
  return { resource, field: path, language: "gotemplate", text, secret, readOnly, inputSets, functions };
}

function pass(root: Data, cluster: Cluster, owner: Resource, dialect: Dialect, escapeHtml = false): Pass {
  const name = cluster.object ? `${cluster.namespace}-${cluster.name}-${owner.name}` : owner.name;
  const options = { name, missingKey: "error", escapeHtml } as const;
  return (text, record, secret) =>
    renderGoTemplate(text, root, { ...options, functions: functionsOf(dialect), record, secret });
}

function referenceRoot({ data, namespace, name }: Cluster): Data {
  return new Shaped(
    { Cluster: data, ClusterNamespace: textData(namespace), ClusterName: textData(name) },
    { goType: REFERENCE_ROOT },
  );
}

function addonRoot(reader: Reader, { destination, resources, resourcesUnread }: RenderContext, text: string): Data {
  // The provider objects cost two requests for each cluster, so they are fetched only for a template that names them.
  const provider = (name: string, field: "controlPlaneRef" | "infrastructureRef"): Data =>
    providerData(text.includes(name) ? reader : undefined, destination, field);
  const entries = {
    Cluster: destination.data,
    KubeadmControlPlane: provider("KubeadmControlPlane", "controlPlaneRef"),
    InfrastructureProvider: provider("InfrastructureProvider", "infrastructureRef"),
    MgmtResources: new Shaped(Object.fromEntries(resources), {
      goType: "map[string]map[string]interface {}",
      ...(resourcesUnread && { open: resourcesUnread }),
    }),
  };
  return new Shaped(entries, { goType: "*controllers.currentClusterObjects" });
}
