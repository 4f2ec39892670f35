import { functionSet } from "../../../languages/gotemplate/index.ts";
import { yamlValueOf } from "../../../languages/yaml/parse.ts";
import { Unknown } from "../../../model/data.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import { stringLeaves, stringMapAt } from "../../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../../model/kinds.ts";
import { foreign } from "../../../model/marks.ts";
import { annotationsOf, labelOf, type Resource, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSplice } from "../../kit/fixes/proposals.ts";
import { APPLICATION } from "../../kit/kinds/argo-cd.ts";
import type { World } from "../../world.ts";
import { goEvaluation } from "../templates/go-engine.ts";
import { inYaml } from "../templates/in-yaml.ts";
import type { Project } from "./rules.ts";

const CONFIG = "argocd-notifications-cm";
const SUBSCRIPTION = /^notifications\.argoproj\.io\/subscribe\.([^.]+)\.[^.]+$/;
const FUNCTIONS = functionSet({ without: ["env", "expandenv"] });

/** The keys that name other keys, and where in their YAML they do. */
const MENTIONS = [
  { key: /^trigger\./, isName: (path: FieldPath) => path[1] === "send", of: "template" },
  { key: /^subscriptions$/, isName: (path: FieldPath) => path[1] === "triggers", of: "trigger" },
  { key: /^defaultTriggers(?:\.|$)/, isName: () => true, of: "trigger" },
];

const notification = inYaml((site) =>
  goEvaluation(site, { name: String(site.field.at(-1)).slice("template.".length), functions: FUNCTIONS }, () => [
    { label: "a notification", data: new Unknown("it comes with each Application") },
  ]),
);

export const ARGO_CD_NOTIFICATIONS: Project = {
  name: "Argo CD's notifications",
  version: "3.5, notifications-engine 0.5",
  summary:
    "Templates must parse. The templates that triggers send, the triggers that are subscribed to, and services' `$key`s must exist.",
  rows: [
    {
      kind: CONFIG_MAP,
      hasOwnSystem: true,
      templates: [
        {
          at: 'data["template.*"]',
          when: { at: ["metadata.name"], is: CONFIG },
          engine: notification,
          effect: "No notification at all is sent",
        },
      ],
      check: checkConfig,
    },
    { kind: APPLICATION, hasOwnSystem: true, check: checkSubscriptions },
  ],
};

function spanOf(name: string, text: string): Span | undefined {
  const word = [...text.matchAll(/[\w.$-]+/g)].find(([each]) => each === name);
  return word && { start: word.index, end: word.index + name.length };
}

function checkConfig(config: Resource, world: World): void {
  if (config.name !== CONFIG) return;
  for (const [key, text] of Object.entries(stringMapAt(config.body, "data"))) {
    const field = ["data", key];
    const mention = MENTIONS.find((each) => each.key.test(key));
    for (const { text: name, path } of stringLeaves(yamlValueOf(text))) {
      if (mention?.isName(path))
        needEntry(config, mention.of, name, { resource: config, field, span: spanOf(name, text) }, world);
      // Elsewhere in a value, a dollar sign may be meant as it stands.
      const [, secretKey] = (key.startsWith("service.") && /^(?:\w+ )?\$([\w-]+)$/.exec(name)) || [];
      if (!secretKey) continue;
      const span = spanOf(`$${secretKey}`, text);
      const keyAt = { field, span: span && { ...span, start: span.start + 1 } };
      const target = targetOf(SECRET, config.namespace, "argocd-notifications-secret");
      const note = "The service is given the text as it stands, and its notifications fail";
      world.need({ target, at: { field, spell: () => undefined }, key: secretKey, keyAt, severity: "warning", note });
    }
  }
}

/** With self-service, an Application has two ConfigMaps to choose from. */
function checkSubscriptions(application: Resource, world: World): void {
  for (const annotation of Object.keys(annotationsOf(application))) {
    const [, trigger] = SUBSCRIPTION.exec(annotation) ?? [];
    const [config, ...others] = trigger ? world.named(CONFIG_MAP, CONFIG) : [];
    if (!trigger || !config || others.length > 0 || config.namespace !== application.namespace) continue;
    const field = ["metadata", "annotations", annotation];
    needEntry(config, "trigger", trigger, { resource: application, field }, world);
  }
}

function needEntry(
  config: Resource,
  type: string,
  name: string,
  { resource, field, span }: { resource: Resource; field: FieldPath; span?: Span | undefined },
  world: World,
): void {
  const names = Object.keys(stringMapAt(config.body, "data")).flatMap((key) =>
    key.startsWith(`${type}.`) ? key.slice(type.length + 1) : [],
  );
  if (names.includes(name) || !isKnown(resource, name) || name.includes("{{")) return;
  // Argo CD's catalogue of triggers and templates is commonly merged in from another file.
  if (!config.served && !world.coverage.provesAbsence) {
    world.unverified(`it names a notification ${type} that is not in the files`, { field });
    return;
  }
  const meant = didYouMean(name, names);
  world.report({
    code: "key-missing",
    severity: "warning",
    blocks: false,
    field,
    span,
    subject: `${type}.${name}`,
    title: `no ${type} ${foreign(name)}`,
    message: `${labelOf(config)} has no key ${type}.${foreign(name)}, so the notifications that need it are never sent. Its ${type}s are: ${listed(names) || "none"}`,
    causeKey: `${config.id} ${type}.${name}`,
    fixes: [
      ...(meant && span ? [proposeSplice(`Use ${meant}`, resource, field, span, meant)] : []),
      { title: `Add ${type}.${foreign(name)} to ${CONFIG}` },
    ],
  });
}
