import { functionSet } from "../../../languages/gotemplate/index.ts";
import { isCredentialName } from "../../../model/credentials.ts";
import { Unknown } from "../../../model/data.ts";
import { stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, type KindInfo, SECRET } from "../../../model/kinds.ts";
import { targetOf } from "../../../model/resource.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import type { Engine } from "../templates/engine.ts";
import { type GoDialect, goEvaluation, namedFunctions, structOf } from "../templates/go-engine.ts";
import { inYaml } from "../templates/in-yaml.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const kindOf = (kind: string, shortName: string): KindInfo => defineKind("monitoring.coreos.com", kind, shortName);
const ALERTMANAGER = kindOf("Alertmanager", "am");
const OF_AN_ALERT = new Unknown("it comes with each alert");

const NOTIFICATION: GoDialect = {
  missingKey: "zero",
  sharesDefinitions: true,
  functions: functionSet({
    sprig: false,
    add: namedFunctions(`append base64decode base64encode date dict humanizeDuration join list match mustToDate now
      reReplaceAll routeLabels safeHtml safeUrl since stringSlice title toDate toJson toLower toUpper trimSpace tz urlUnescape`),
  }),
};
const NOTIFICATION_DATA = structOf(
  "*template.Data",
  "Receiver Status Alerts NotificationReason GroupLabels CommonLabels CommonAnnotations RouteLabels ExternalURL",
  OF_AN_ALERT,
);
const notification: Engine = (site) =>
  goEvaluation(site, NOTIFICATION, () => [{ label: "a notification", data: NOTIFICATION_DATA }]);
const configuration = inYaml(notification, (path) => path[0] === "receivers" && !isCredentialName(String(path.at(-1))));
const configSecret: Engine = (site, reader) => {
  const key = String(site.field.at(-1));
  if (key === "alertmanager.yaml") return configuration(site, reader);
  return key.endsWith(".tmpl") ? notification(site, reader) : undefined;
};

const ALERT: GoDialect = {
  missingKey: "zero",
  before:
    "{{$labels := .Labels}}{{$externalLabels := .ExternalLabels}}{{$externalURL := .ExternalURL}}{{$value := .Value}}",
  functions: functionSet({
    sprig: false,
    add: namedFunctions(`args externalURL first graphLink humanize humanize1024 humanizeDuration humanizePercentage
      humanizeTimestamp label match now parseDuration pathPrefix query reReplaceAll safeHtml sortByLabel stripDomain
      stripPort strvalue tableLink title toDuration toLower toTime toUpper urlQueryEscape value`),
  }),
};
// The operator only parses them. A failure while one runs costs that annotation's text, and no more.
const alert: Engine = (site) => {
  const name = stringAt(site.resource.body, ...site.field.slice(0, -2), "alert");
  const dialect = { ...ALERT, name: `__alert_${name}`, sharesDefinitions: true };
  return name ? goEvaluation(site, dialect, () => [{ label: "an alert", data: OF_AN_ALERT }]) : undefined;
};

const SECRET_KEYS = `accessKey|additionalAlertManagerConfigs|additionalAlertRelabelConfigs|additionalScrapeConfigs|
  alertRelabelConfigs|applicationCredentialSecret|applicationSecret|consumerKey|opsGenieApiKey|opsGenieApiUrl|queryConfig|
  tokenID|tokenRef|tracingConfig|alertmanagersConfig|apiKey|apiSecret|apiURL|authPassword|authSecret|bearerTokenSecret|botToken|clientSecret|credentials|
  keySecret|objectStorageConfig|password|routingKey|secret|secretKey|serviceKey|slackApiUrl|token|urlSecret|userKey|username|
  webhookURL|webhookUrl`.replace(/\s/g, "");

/** `{ name, key }` wherever it stands. Pod fields among them are left to the pods that the operator makes. */
const selectors = (note: string): InputRule[] =>
  [{ nameAt: `spec.**.${SECRET_KEYS}.name` }, { nameAt: "spec.**.configMap.name", kind: CONFIG_MAP }].map((input) => ({
    ...input,
    where: { key: /./ },
    keysIn: ["key"],
    note,
  }));

const scraped = (kind: KindInfo): Row => ({
  kind,
  reads: selectors("The operator leaves the whole object out, and nothing is scraped").map((input) => ({
    ...input,
    severity: "warning",
  })),
});

const server = (kind: KindInfo): Row => ({
  kind,
  reads: [
    ...selectors("The operator cannot write its configuration"),
    { nameAt: "spec.secrets[]" },
    { nameAt: "spec.configMaps[]", kind: CONFIG_MAP },
  ],
  // Without this Secret, the operator takes a default configuration.
  opaque: ["spec.configSecret"],
});

export const PROMETHEUS_OPERATOR: Project = {
  name: "Prometheus operator",
  version: "0.93, Alertmanager 0.34, Prometheus 3.14",
  summary:
    "Credentials and mounted objects. Receivers' templates, in an AlertmanagerConfig or the configuration Secret, with Alertmanager's functions and fields. Alerts' labels and annotations, with Prometheus's functions.",
  rows: [
    scraped(kindOf("ServiceMonitor", "smon")),
    scraped(kindOf("PodMonitor", "pmon")),
    scraped(kindOf("Probe", "prb")),
    scraped(kindOf("ScrapeConfig", "scfg")),
    server(kindOf("Prometheus", "prom")),
    server(kindOf("PrometheusAgent", "promagent")),
    server(kindOf("ThanosRuler", "ruler")),
    server(ALERTMANAGER),
    {
      kind: ALERTMANAGER,
      templates: [
        {
          keptIn: ({ body, namespace, name }) =>
            targetOf(SECRET, namespace, stringAt(body, "spec", "configSecret") || `alertmanager-${name}`),
          at: "data",
          when: { at: ["spec.alertmanagerConfiguration.name"], is: /^$/ },
          engine: configSecret,
          effect: "Every notification that uses it fails",
        },
      ],
    },
    {
      kind: kindOf("AlertmanagerConfig", "amcfg"),
      reads: selectors("The operator leaves the whole object out, and its alerts are not routed"),
      templates: [{ at: "spec.receivers", engine: notification, effect: "Every notification of this receiver fails" }],
    },
    {
      kind: kindOf("PrometheusRule", "promrule"),
      templates: [
        {
          at: "spec.groups[].rules[].labels|annotations",
          engine: alert,
          effect: "The operator leaves out every rule of this object",
        },
      ],
    },
  ],
};
