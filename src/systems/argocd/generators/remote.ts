import { fieldOfKey } from "../../../model/contents.ts";
import { at, stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../../model/kinds.ts";
import { labelOf, targetOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import type { Holder } from "../../world.ts";
import { type ParameterSet, unknowns } from "../parameters.ts";
import { parseSecretReference } from "../secret-reference.ts";
import { needCredentials, providerNames } from "./credentials.ts";
import { failGenerator, type GeneratorSite, STOPS_ALL } from "./generator.ts";
import { withValues } from "./values.ts";

/** Parameter names by the version that brought them. */
type Names = Readonly<Record<string, readonly string[]>>;

const REPOSITORY: Names = {
  "2.0.0": [
    "organization",
    "repository",
    "url",
    "branch",
    "branchNormalized",
    "sha",
    "short_sha",
    "short_sha_7",
    "labels",
  ],
  "3.1.0": ["repository_id"],
};
const PULL_REQUEST: Names = {
  "2.0.0": ["number", "branch", "branch_slug", "head_sha", "head_short_sha"],
  "2.8.0": ["head_short_sha_7", "target_branch", "target_branch_slug"],
  "2.13.0": ["title", "author"],
};
const FROM_PROVIDER = "its parameters come from a Git provider";
const FROM_PLUGIN = "its parameters come from a plugin";

export function scmProviderGenerator(site: GeneratorSite): ParameterSet[] {
  return [withValues(site, providerSet(site, "any repository", REPOSITORY))];
}

export function pullRequestGenerator(site: GeneratorSite): ParameterSet[] {
  const names = site.run.engine.go ? { ...PULL_REQUEST, "2.5.0": ["labels"] } : PULL_REQUEST;
  const set = providerSet(site, "any pull request", names);
  return [site.run.installation.isBefore("3.0.0") ? set : withValues(site, set)];
}

function providerSet(site: GeneratorSite, label: string, names: Names): ParameterSet {
  const { run, path } = site;
  if (providerNames(site).length === 0) {
    const fault = { subject: "provider", title: "no Git provider is named" };
    failGenerator(run, path, fault, "names no provider, such as github or gitlab");
  }
  needCredentials(site);
  run.world.unverified(FROM_PROVIDER, { field: path });
  const offered = Object.entries(names).flatMap(([since, added]) => (run.installation.isBefore(since) ? [] : added));
  return { label, values: unknowns(offered, FROM_PROVIDER), invented: true };
}

export function pluginGenerator(site: GeneratorSite): ParameterSet[] {
  const { run, spec, path } = site;
  const need = {
    target: targetOf(CONFIG_MAP, run.installation.namespace, stringAt(spec, "configMapRef", "name") ?? ""),
    at: { field: [...path, "configMapRef", "name"] },
  };
  const holder = run.require(need.at.field) ? run.need(need)?.holder : undefined;
  if (holder) {
    for (const key of ["baseUrl", "token"]) run.need({ ...need, key });
    checkPluginSettings(site, holder);
  }
  run.world.unverified(FROM_PLUGIN, { field: path });
  const parameters = at(spec, "input", "parameters") ?? {};
  const given = run.engine.go && !site.outer ? { generator: { input: { parameters } } } : {};
  return [withValues(site, { label: "any reply of the plugin", values: given, open: FROM_PLUGIN, invented: true })];
}

function checkPluginSettings({ run }: GeneratorSite, { stored, keys }: Holder): void {
  if (!stored) return;
  const invalid = (key: string, fault: string): void =>
    run.report({
      code: "value-invalid",
      resource: stored,
      field: fieldOfKey(stored, key),
      subject: key,
      title: `the plugin's ${key} is unusable`,
      message: `${key} in ${labelOf(stored)} ${fault}. ${STOPS_ALL}`,
    });
  const timeout = textOf(keys.get("requestTimeout"));
  if (timeout !== undefined && !/^[-+]?\d+$/.test(timeout))
    invalid("requestTimeout", "is not a whole number of seconds");
  const token = textOf(keys.get("token"));
  if (token === undefined) return;
  const reference = parseSecretReference(token.trim(), { field: fieldOfKey(stored, "token") }, token.indexOf("$"));
  if (!token.startsWith("$"))
    invalid("token", "must name a Secret's key, as $key or $secret:key, and not hold the token");
  else if (reference) {
    const { name, ...places } = reference;
    const note = "Without the key, the controller sends the reference itself as the token.";
    run.need({ target: targetOf(SECRET, run.installation.namespace, name), writtenIn: stored, note, ...places });
  }
}
