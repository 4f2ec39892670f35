import {
  defineFunction,
  FunctionError,
  functionSet,
  helmFunctions,
  parseGoOptions,
  type TemplateFunction,
  unknownFunction,
} from "../../../languages/gotemplate/index.ts";
import { parseYaml } from "../../../languages/yaml/parse.ts";
import { type Data, entriesOf, Shaped, Unknown } from "../../../model/data.ts";
import { at, stringAt, stringsAt } from "../../../model/json.ts";
import { conditionOf, groupOf, isAsServed, labelOf, type Resource } from "../../../model/resource.ts";
import { defineClusterKind } from "../../kit/kinds/define-kind.ts";
import { dataFrom } from "../../kit/templating/json-data.ts";
import { dataAt } from "../../kit/templating/misprinted-values.ts";
import { KUBERNETES_OBJECTS } from "../../kit/templating/yaml-output.ts";
import type { Reader } from "../../world.ts";
import type { Engine } from "../templates/engine.ts";
import { type GoDialect, type GoInputs, goEvaluation } from "../templates/go-engine.ts";
import type { Project } from "./rules.ts";

const COMPOSITION = defineClusterKind("apiextensions.crossplane.io", "Composition", "comp");
const MOST_COMPOSITES = 50;
const SEPARATOR = "\n---\n";
const OF_THE_RUN = "Crossplane gathers it for each run";

const ofRequest = (secret = false): TemplateFunction =>
  unknownFunction(OF_THE_RUN, { params: ["markedMap", "string"], secret });

const FUNCTIONS = functionSet({
  without: ["env", "expandenv"],
  add: {
    include: unknownFunction("the definition is not followed", { params: ["string", "marked"] }),
    randomChoice: unknownFunction("it is chosen at random", { params: ["...string"] }),
    toYaml: helmFunctions("fail").toYaml,
    fromYaml: defineFunction(["string"], (text) => {
      const parsed = parseYaml(text);
      if ("error" in parsed) throw new FunctionError("yaml: the text does not parse");
      return dataFrom(parsed.value);
    }),
    setResourceNameAnnotation: defineFunction(
      ["string"],
      (name) => `gotemplating.fn.crossplane.io/composition-resource-name: ${name}`,
    ),
    getResourceCondition: unknownFunction(OF_THE_RUN, { params: ["string", "markedMap"] }),
    getCompositeResource: defineFunction(["markedMap"], (request) =>
      entriesOf(request) ? (dataAt(request, ["observed", "composite", "resource"]) ?? null) : request,
    ),
    getComposedResource: ofRequest(),
    getExtraResources: ofRequest(),
    getExtraResourcesFromContext: ofRequest(),
    getComposedConnectionDetails: ofRequest(true),
    getCredentialData: ofRequest(true),
  },
});

/** An inline step of function-go-templating. The items of `templates` are joined into one text. */
const goTemplating: Engine = (site, reader) => {
  const input = at(site.resource.body, ...site.field.slice(0, site.field.indexOf("input") + 1));
  const item = site.field.at(-1);
  const options = parseGoOptions(stringsAt(input, "options"));
  if (stringAt(input, "kind") !== "GoTemplate" || stringAt(input, "source") !== "Inline" || "error" in options)
    return undefined;
  if (typeof item === "number" && stringAt(input, "inline", "template")) return undefined;
  const items = stringsAt(input, "inline", "templates");
  const [left, right] = ["left", "right"].map((side) => stringAt(input, "delims", side));
  const dialect: GoDialect = {
    ...options,
    name: "manifests",
    functions: FUNCTIONS,
    delimiters: left && right ? [left, right] : undefined,
    ...(typeof item === "number"
      ? { before: [...items.slice(0, item), ""].join(SEPARATOR), after: ["", ...items.slice(item + 1)].join(SEPARATOR) }
      : { output: KUBERNETES_OBJECTS }),
  };
  return goEvaluation(site, dialect, () => requestsFor(site.resource, reader));
};

export const CROSSPLANE: Project = {
  name: "Crossplane",
  version: "2.4, function-go-templating 0.12",
  summary:
    "Inline go-templating steps, run on the composite resources that use the Composition. Steps' functions and credentials, and a ProviderConfig's Secret.",
  rows: [
    {
      kind: COMPOSITION,
      reads: [
        {
          kind: defineClusterKind("pkg.crossplane.io", "Function"),
          nameAt: "spec.pipeline[].functionRef.name",
          severity: "warning",
          note: "Nothing is composed without it",
        },
        { nameAt: "spec.pipeline[].credentials[].secretRef.name", namespaceIn: "namespace" },
      ],
      templates: [
        { at: "spec.pipeline[].input.inline.template|templates", engine: goTemplating, effect: "Nothing is composed" },
      ],
    },
    {
      kind: { groups: /^apiextensions\.crossplane\.io$/ },
      opaque: ["spec.pipeline[].input", "spec.resources", "spec.patchSets", "spec.versions"],
    },
    {
      kind: { groups: /\.(?:crossplane|upbound)\.io$/ },
      reads: [
        {
          nameAt: "spec.credentials.secretRef.name",
          when: { at: ["spec.credentials.source"], is: "Secret" },
          namespaceIn: "namespace",
          keysIn: ["key"],
          note: "Every managed resource that uses this ProviderConfig fails",
        },
      ],
    },
  ],
};

/** Crossplane 2 keeps its own fields under `spec.crossplane`. */
function settingOf({ body }: Resource, ...path: string[]): string | undefined {
  return stringAt(body, "spec", "crossplane", ...path) ?? stringAt(body, "spec", ...path);
}

/** One for each composite resource that runs the Composition as it stands, the failing ones first. */
function requestsFor(composition: Resource, reader: Reader): GoInputs[] {
  const type = (member: string): string => stringAt(composition.body, "spec", "compositeTypeRef", member) ?? "";
  const kind = { group: groupOf(type("apiVersion")), kind: type("kind") };
  const isOnlyOne = (): boolean =>
    reader
      .select(COMPOSITION)
      .items.filter(({ body }) => stringAt(body, "spec", "compositeTypeRef", "kind") === kind.kind).length === 1;
  const usesIt = (composite: Resource): boolean => {
    const name = settingOf(composite, "compositionRef", "name");
    const isChosen = name === undefined ? isOnlyOne() : name === composition.name;
    return isChosen && settingOf(composite, "compositionUpdatePolicy") !== "Manual";
  };
  const isSynced = (composite: Resource): boolean => conditionOf(composite, "Synced")?.status === "True";
  const composites = reader.kinds(kind.kind).some(({ group }) => group === kind.group)
    ? reader.select(kind).items.filter(usesIt)
    : [];
  if (composites.length === 0)
    return [{ label: `any ${kind.kind}`, data: requestOf(new Unknown(`no ${kind.kind} is in view`)) }];
  return composites
    .sort((a, b) => Number(isSynced(a)) - Number(isSynced(b)))
    .slice(0, MOST_COMPOSITES)
    .map((composite) => ({
      label: labelOf(composite),
      runsFor: composite,
      succeeds: isSynced(composite) && isAsServed(composite) && isAsServed(composition),
      data: requestOf(
        dataFrom(composite.body, isAsServed(composite) ? undefined : "the server and Crossplane add fields"),
      ),
    }));
}

function requestOf(resource: Data): Data {
  const [gathered, secret] = [new Unknown(OF_THE_RUN), new Unknown(OF_THE_RUN, true)];
  const observed = { composite: { resource, connectionDetails: secret }, resources: gathered };
  return new Shaped({ observed, desired: gathered, context: gathered, credentials: secret }, { open: OF_THE_RUN });
}
