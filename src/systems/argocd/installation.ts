import { Glob } from "../../languages/glob.ts";
import { stringAt } from "../../model/json.ts";
import { CONFIG_MAP, DEPLOYMENT } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { type Controller, findControllers, flagOf } from "../kit/controllers/find-controllers.ts";
import { isBefore } from "../kit/controllers/version.ts";
import { PART_OF } from "../kit/kinds/argo-cd.ts";
import type { Reader } from "../world.ts";

/** Each key of argocd-cmd-params-cm, after `applicationsetcontroller.`, with the flag and variable that override it. */
const SETTINGS = {
  namespaces: ["applicationset-namespaces", "NAMESPACES"],
  "allowed.scm.providers": ["allowed-scm-providers", "ALLOWED_SCM_PROVIDERS"],
  "enable.scm.providers": ["enable-scm-providers", "ENABLE_SCM_PROVIDERS"],
  "enable.new.git.file.globbing": ["enable-new-git-file-globbing", "ENABLE_NEW_GIT_FILE_GLOBBING"],
  "enable.tokenref.strict.mode": ["token-ref-strict-mode", "TOKENREF_STRICT_MODE"],
} as const;

export type Setting = keyof typeof SETTINGS;

export function settingKey(name: Setting): string {
  return `applicationsetcontroller.${name}`;
}

/** The Argo CD that serves a namespace. */
export class Installation {
  readonly version: string | undefined;

  constructor(
    /** Argo CD's own. Where nothing shows it, the asker's. */
    readonly namespace: string | undefined,
    readonly controller: Controller | undefined,
    /** argocd-cm */
    readonly config: Resource | undefined,
    /** argocd-cmd-params-cm */
    readonly parameters: Resource | undefined,
  ) {
    // Distributions such as OpenShift GitOps tag their images with numbers of their own.
    this.version = isBefore(controller?.version, "2.0.0") ? undefined : controller?.version;
  }

  /** Whether anything in the input shows where Argo CD lives. */
  get isSeen(): boolean {
    return this.controller !== undefined || this.config !== undefined;
  }

  isBefore(release: string): boolean {
    return isBefore(this.version, release);
  }

  setting(name: Setting): string | undefined {
    const [flag, variable] = SETTINGS[name];
    const fromFlag = this.controller && flagOf(this.controller, flag)?.value;
    const fromVariable = this.controller?.environment.variables.get(`ARGOCD_APPLICATIONSET_CONTROLLER_${variable}`);
    const literal = fromVariable?.value.state === "known" ? textOf(fromVariable.value) : undefined;
    return fromFlag ?? literal ?? stringAt(this.parameters?.body, "data", settingKey(name));
  }
}

export function applicationSetControllers(reader: Reader): Controller[] {
  return findControllers(reader, {
    image: /(?:^|\/)argo-?cd$/,
    command: /applicationset-controller/,
    labels: [{ "app.kubernetes.io/name": "argocd-applicationset-controller" }],
    kinds: [DEPLOYMENT],
  }).items;
}

export function installationFor(outer: Reader, namespace: string | undefined): Installation {
  return outer.memo(`argocd installation ${namespace}`, (reader) => {
    const controllers = applicationSetControllers(reader);
    const configMap = (home: string | undefined, name: string): Resource | undefined =>
      found(reader.get(targetOf(CONFIG_MAP, home, name)));
    const installedIn = (home: string | undefined): Installation => {
      const controller = controllers.find(({ workload }) => workload.namespace === home);
      return new Installation(home, controller, configMap(home, "argocd-cm"), configMap(home, "argocd-cmd-params-cm"));
    };
    const own = installedIn(namespace);
    if (own.isSeen && namespace !== undefined) return own;
    const labelled = reader.select(CONFIG_MAP, { selector: { matchLabels: { [PART_OF]: "argocd" } } }).items;
    const signs = [
      ...labelled.filter(({ name }) => name === "argocd-cm"),
      ...controllers.map(({ workload }) => workload),
    ];
    const candidates = [...new Set(signs.map((sign) => sign.namespace))].map(installedIn);
    return candidates.find((candidate) => watches(candidate, namespace)) ?? candidates[0] ?? own;
  });
}

export function watches(installation: Installation, namespace: string | undefined): boolean {
  if (namespace === undefined || installation.namespace === undefined || namespace === installation.namespace)
    return true;
  return namespaceMatches((installation.setting("namespaces") ?? "").split(","), namespace);
}

/** Patterns are globs, or regular expressions between slashes, which are given the benefit of the doubt. */
export function namespaceMatches(patterns: readonly string[], namespace: string): boolean {
  return patterns.some((pattern) => /^\/.*\/$/.test(pattern.trim()) || new Glob(pattern.trim()).matches(namespace));
}
