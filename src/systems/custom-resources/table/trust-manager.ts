import { CONFIG_MAP, type Kind } from "../../../model/kinds.ts";
import type { NamespaceFlag } from "../../kit/controllers/controller-namespace.ts";
import { defineClusterKind } from "../../kit/kinds/define-kind.ts";
import type { OutputRule, Project } from "./rules.ts";

const bundle = (target: string, kind?: Kind): OutputRule => ({
  kind,
  when: { at: [`spec.target.${target}`] },
  keysAt: [
    `spec.target.${target}.key`,
    "spec.target.additionalFormats.jks.key",
    "spec.target.additionalFormats.pkcs12.key",
  ],
  annotationsAt: `spec.target.${target}.metadata.annotations`,
  namespacesAt: "spec.target.namespaceSelector",
  keepsOtherKeys: true,
  otherwise: "It writes only what spec.target names, in the namespaces that its namespaceSelector matches",
});

const TRUST_NAMESPACE: NamespaceFlag = {
  controller: { image: /trust-manager$/ },
  flag: "trust-namespace",
  byDefault: "cert-manager",
  usual: "cert-manager",
  reader: "trust-manager",
};

export const TRUST_MANAGER: Project = {
  name: "trust-manager",
  version: "0.24",
  summary:
    "Writes its own name in each namespace that its selector matches. Its sources resolve in the trust namespace.",
  rows: [
    {
      kind: defineClusterKind("trust.cert-manager.io", "Bundle"),
      writes: [bundle("configMap", CONFIG_MAP), bundle("secret")],
      reads: [
        { nameAt: "spec.sources[].secret.name", keysIn: ["key"], resolvesIn: TRUST_NAMESPACE },
        { kind: CONFIG_MAP, nameAt: "spec.sources[].configMap.name", keysIn: ["key"], resolvesIn: TRUST_NAMESPACE },
      ],
    },
  ],
};
