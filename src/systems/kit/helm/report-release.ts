import { NO_VALUE } from "../../../languages/helm/functions.ts";
import type { ChartFailure } from "../../../languages/helm/render.ts";
import { nodeAt } from "../../../languages/helm/value-tree.ts";
import { distinctBy } from "../../../model/collections.ts";
import { formatPath } from "../../../model/field-path.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { writtenIn } from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault, World } from "../../world.ts";
import { largeNumbers, swallowedFalse } from "./changed-values.ts";
import type { ChartRelease } from "./chart-release.ts";
import { failedStep } from "./failed-step.ts";
import { fileTemplate } from "./field-steps.ts";
import { isGivenValues } from "./given-values.ts";
import { hookOrderFaults } from "./hook-order.ts";
import { badOutput } from "./invalid-yaml.ts";
import { repeatedKeys } from "./lost-values.ts";
import { mistypedValues } from "./mistyped-values.ts";
import { namelessObjects } from "./nameless-objects.ts";
import { layerLabelOf, valueLink } from "./provenance.ts";
import { explainTemplateFailure, isRefusal, lacksValue } from "./template-failure.ts";
import { unreadValueFault, unreadValues } from "./unread-values.ts";
import { slippedBlock } from "./wrong-indent.ts";

/** One helper that fails does so for every template that includes it, and each costs renders to explain. */
const MOST_FAILURES = 5;

/**
 * Reports Helm's own faults in a release on the object that installs it. Call `release.resources` first. `isDoubted`
 * makes them warnings.
 */
export function reportRelease(release: ChartRelease, object: Resource, world: World, isDoubted = false): void {
  const { rendering } = release;
  for (const reason of gapsOf(release)) world.unverified(reason);
  const faults = rendering.failures.length > 0 ? failureFaults(release, object, world) : silentFaults(release);
  const distinct = distinctBy(faults, ({ title, message, resource }) =>
    JSON.stringify([title, message, resource?.key]),
  );
  for (const fault of distinct) world.report(isDoubted ? asWarning(fault) : fault);
}

const asWarning = (fault: Fault): Fault => ({ ...fault, severity: "warning" });

function gapsOf({ rendering: { missing, unknown, request }, circumstances }: ChartRelease): string[] {
  const names = [...new Set(missing.map(({ dependency }) => dependency.name))];
  // A repository has dozens of such releases, which fold into one notice only if it names no chart.
  const isOneOfMany = circumstances.hasInstaller || circumstances.isFound;
  const which = isOneOfMany ? "dependencies of its chart" : `its dependencies (${listed(names, 4)})`;
  const lacking = names.length > 0 && `${which} are not in charts/; run helm dependency build`;
  const reasons = [...new Set(unknown.map(({ reason }) => reason))].filter(
    (reason) => !reason.endsWith("not in charts/"),
  );
  const files = (reason: string): string =>
    listed([...new Set(unknown.filter((each) => each.reason === reason).map(({ file }) => file.path))], 3);
  return [lacking, request.chart.incomplete, ...reasons.map((reason) => `${files(reason)}: ${reason}`)].filter(
    (reason) => typeof reason === "string",
  );
}

function silentFaults(release: ChartRelease): Fault[] {
  const { rendering, objects } = release;
  const isWhole =
    rendering.unknown.length === 0 && rendering.missing.length === 0 && !rendering.request.chart.incomplete;
  return [
    ...namelessObjects(release),
    ...objects.flatMap(slippedBlock),
    ...repeatedKeys(rendering),
    // It stops only a first install, and what a controller keeps running is mostly past that.
    ...hookOrderFaults(objects).map((fault) => (release.circumstances.hasInstaller ? asWarning(fault) : fault)),
    ...(isWhole ? unreadValues(rendering).map(unreadValueFault) : []),
    ...rendering.swallowed.map(({ value, place }) => swallowedFalse(rendering, value, place)),
    ...objects.flatMap(largeNumbers),
    ...mistypedValues(release),
  ];
}

function failureFaults(release: ChartRelease, object: Resource, world: World): Fault[] {
  const { rendering } = release;
  const doubts = rendering.failures.map((failure) => whyInconclusive(release, failure, world));
  const [doubt] = doubts.filter((each) => each !== undefined);
  if (doubt !== undefined) world.unverified(doubt);
  // What follows a refusal may only be the result of the values that are lacking.
  const real = rendering.failures.filter((failure, index) => !doubts[index] && (!doubt || isInText(failure)));
  return real.slice(0, MOST_FAILURES).map((failure): Fault => {
    if (failure.type === "file") return badFile(failure);
    if (failure.type === "schema") return schemaFault(release, failure);
    const name = failure.type === "template" ? failure.name : failure.document.name;
    const { traced } = release;
    const twin = traced.failures.find((other) =>
      failure.type === "template"
        ? other.type === "template" && other.name === name
        : other.type === "output" && other.document.name === name && other.document.index === failure.document.index,
    );
    const fault =
      failure.type === "template"
        ? failedStep(release, twin?.type === "template" ? twin : failure)
        : badOutput(traced, twin?.type === "output" ? twin : failure);
    const file = rendering.files.get(name);
    const template = file && fileTemplate(release, object, name, file);
    if (template) world.offer(() => [template]);
    return { ...fault, stepper: template && { template, inputSet: 0 } };
  });
}

/** Whether the failure lies in the template's text, so that no values could mend it. */
function isInText(failure: ChartFailure): boolean {
  return (
    failure.type === "file" || (failure.type === "template" && failure.error.stage === "parse" && !failure.file.pieces)
  );
}

/** Why a failure says nothing about the chart as it is really installed. */
function whyInconclusive(
  { request, circumstances, rendering }: ChartRelease,
  failure: ChartFailure,
  world: World,
): string | undefined {
  if (failure.type === "file" && circumstances.isFound && /\{[{%]|<%/.test(failure.file.text.replace(/#.*/g, "")))
    return `${failure.file.path} is itself a template, for another tool`;
  if (isInText(failure)) return undefined;
  const stops = failure.type === "template" && isRefusal(failure);
  const isGuess = failure.type === "template" && failure.isGuess;
  if (isGuess && (stops || failure.miss?.map.listedKeys().length === 0) && !lacksValue(failure))
    return `its templates ask the cluster, and none was read. ${explainTemplateFailure(failure)}`;
  if (request.layers.length > 0 || circumstances.hasInstaller) return undefined;
  const advice = circumstances.isFound ? `kt doctor -f ${request.chart.path} --values FILE` : "--values or --set";
  const needs = `it needs values from its user; give them with ${advice}`;
  if (failure.type === "schema")
    return `${needs}. Its schema says of ${formatPath([...failure.prefix, ...failure.path]) || "the values"}: ${foreign(failure.problem)}`;
  if (failure.type === "template" && stops) return `${needs}. ${explainTemplateFailure(failure)}`;
  if (!circumstances.isFound) return undefined;
  if (isGivenValues(request.chart.path, world))
    return "it fails with its defaults, but an ApplicationSet gives it values that are not known here";
  if (failure.type === "template") return lacksValue(failure) ? needs : undefined;
  // An empty tag leaves `image: web:`, which is no YAML.
  const rest = failure.type === "output" ? failure.document.text.text.slice(failure.error.span.start) : "";
  if (/^:\r?\n/.test(rest)) return needs;
  const run = rendering.runs.find(({ name }) => failure.type === "output" && name === failure.document.name);
  return run?.trace.pieces.some(({ text }) => text.includes(NO_VALUE)) ? needs : undefined;
}

function badFile({ file, span, problem }: Extract<ChartFailure, { type: "file" }>): Fault {
  return {
    code: "field-invalid",
    written: writtenIn(file, span),
    subject: file.path,
    title: "Helm cannot load the chart",
    message: `${file.path} ${problem}`,
  };
}

function schemaFault(
  { rendering }: ChartRelease,
  { schema, prefix, path, problem }: Extract<ChartFailure, { type: "schema" }>,
): Fault {
  const name = [...prefix, ...path];
  const node = nodeAt(rendering.values, name);
  const isSecret = rendering.templateValues.secrets.some(({ leaf }) => leaf === node);
  const subject =
    name.length > 0 && node ? `The value \`${formatPath(name)}\` (${layerLabelOf(node)}) does` : "The values do";
  return {
    code: "field-invalid",
    written: node?.layer.locate?.(node.path) ?? writtenIn(schema, { start: 0, end: 0 }),
    subject: `schema ${formatPath(name)}`,
    title: `the schema refuses ${formatPath(name) || "the values"}`,
    message: `${subject} not meet ${schema.path}. ${(isSecret ? conceal : foreign)(problem)}`,
    chain: node && name.length > 0 ? [valueLink({ node, name }, { status: "broken" })] : undefined,
  };
}
