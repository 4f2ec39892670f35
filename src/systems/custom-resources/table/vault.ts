import { type FunctionSet, functionSet } from "../../../languages/gotemplate/index.ts";
import { Unknown } from "../../../model/data.ts";
import { formatPath } from "../../../model/field-path.ts";
import { stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, type KindInfo, REPLICA_SET, WORKLOAD_KINDS } from "../../../model/kinds.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import { podAnnotationsField } from "../pod-annotations.ts";
import type { Engine } from "../templates/engine.ts";
import { goEvaluation, namedFunctions, structOf } from "../templates/go-engine.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const kindOf = (kind: string): KindInfo => defineKind("secrets.hashicorp.com", kind);
const FROM_VAULT = new Unknown("it comes from Vault", true);

/** What Sprig's hermetic set leaves out, since it depends on chance, the clock or the host. */
const NOT_HERMETIC = `date dateInZone dateModify date_in_zone date_modify env expandenv getHostByName htmlDate htmlDateInZone
  now randAlpha randAlphaNum randAscii randBytes randNumeric uuidv4`;
const TRANSFORMING = functionSet({
  without: `${NOT_HERMETIC} decryptAES derivePassword encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert
    genSelfSignedCertWithKey genSignedCert genSignedCertWithKey hello mustDateModify must_date_modify toDate unixEpoch`.split(
    /\s+/,
  ),
});
const SECRET_INPUT = structOf("*helpers.SecretInput", "Secrets WrapData Metadata Annotations Labels", FROM_VAULT);

const transformation: Engine = (site) =>
  goEvaluation(site, { name: String(site.field.at(-2)), functions: TRANSFORMING, sharesDefinitions: true }, () => [
    // A source template is called with whatever its caller passes.
    { label: "the secret", data: site.field.includes("sourceTemplates") ? FROM_VAULT : SECRET_INPUT },
  ]);
const NOT_WRITTEN = "The Secret is not written";

/** A reference that passes over the name `default`, since the operator's chart makes those objects. */
const reference = (kind: string, nameAt: string): InputRule => ({
  kind: kindOf(kind),
  nameAt,
  qualified: true,
  except: /(?:^|\/)default$/,
});

const syncedSecret = (kind: string): Row => ({
  kind: kindOf(kind),
  reads: [
    reference("VaultAuth", "spec.vaultAuthRef"),
    {
      kind: kindOf("SecretTransformation"),
      nameAt: "spec.destination.transformation.transformationRefs[].name",
      namespaceIn: "namespace",
    },
  ],
  writes: [
    {
      nameAt: "spec.destination.name",
      typeAt: "spec.destination.type",
      annotationsAt: "spec.destination.annotations",
      keysAt: ["spec.destination.transformation.templates.*"],
      open: "its keys come from Vault",
      creates: { at: ["spec.destination.create"], is: true },
      otherwise: "spec.destination.create defaults to false, and then the Secret must exist already",
    },
  ],
  templates: [{ at: "spec.destination.transformation.templates.*.text", engine: transformation, effect: NOT_WRITTEN }],
});

export const VAULT_SECRETS_OPERATOR: Project = {
  name: "Vault Secrets Operator",
  version: "1.4",
  summary:
    "Writes `destination.name`, which must exist unless `destination.create` is set. Its VaultAuth and VaultConnection, and its transformations' templates.",
  rows: [
    ...["VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret"].map(syncedSecret),
    {
      kind: kindOf("SecretTransformation"),
      templates: ["spec.templates.*.text", "spec.sourceTemplates[].text"].map((at) => ({
        at,
        engine: transformation,
        effect: NOT_WRITTEN,
      })),
    },
    // A login's Secret is read in the namespace of each object that uses the login.
    {
      kind: kindOf("VaultAuth"),
      reads: [reference("VaultConnection", "spec.vaultConnectionRef")],
      opaque: ["spec.*.secretRef"],
    },
    { kind: kindOf("VaultAuthGlobal"), opaque: ["spec.*.secretRef"] },
    { kind: kindOf("VaultConnection"), reads: [{ nameAt: "spec.caCertSecretRef", keys: ["ca.crt"] }] },
  ],
};

const PREFIX = "vault.hashicorp.com/";
const TEMPLATE = `${PREFIX}agent-inject-template-`;

const SPRIG = functionSet({ without: NOT_HERMETIC.split(/\s+/) });
const CONSUL_TEMPLATE = functionSet({
  sprig: false,
  add: {
    ...namedFunctions("secret secrets pkiCert file env mustEnv envOrDefault", true),
    ...namedFunctions(`datacenters exportedServices importedServices key keyExists keyOrDefault ls safeLs node nodes partitions
      peerings service connect services tree safeTree caRoots caLeaf nomadServices nomadService nomadVarList nomadVarListSafe
      nomadVar nomadVarExists scratch base64Decode base64Encode base64URLDecode base64URLEncode byKey byPort byTag contains
      containsAll containsAny containsNone containsNotAll executeTemplate explode explodeMap mergeMap mergeMapWithOverride in
      indent loop join trim trimPrefix trimSuffix trimSpace parseBool parseFloat parseInt parseJSON parseUint parseYAML plugin
      regexReplaceAll regexMatch replaceAll sha256Hex md5sum hmacSHA256Hex timestamp toLower toJSON toJSONPretty
      toUnescapedJSON toUnescapedJSONPretty toTitle toTOML toUpper toYAML split splitToMap byMeta sockaddr writeToFile add
      subtract multiply divide modulo minimum maximum spew_dump spew_printf spew_sdump spew_sprintf`),
  },
});
/** The agent has Sprig's hermetic set too, under the prefix `sprig_`. */
const AGENT_FUNCTIONS: FunctionSet = {
  get: (name) => (name.startsWith("sprig_") ? SPRIG.get(name.slice("sprig_".length)) : CONSUL_TEMPLATE.get(name)),
  names: () => [...CONSUL_TEMPLATE.names(), ...SPRIG.names().map((name) => `sprig_${name}`)].sort(),
};

const agentTemplate: Engine = (site) => {
  const name = String(site.field.at(-1)).slice(TEMPLATE.length);
  const [left = "", right = ""] = ["left", "right"].map((side) =>
    stringAt(site.resource.body, ...site.field.slice(0, -1), `${PREFIX}agent-template-${side}-delim-${name}`),
  );
  return goEvaluation(site, { functions: AGENT_FUNCTIONS, delimiters: [left, right] }, () => [
    { label: "the agent", data: FROM_VAULT, runsFor: site.resource },
  ]);
};

function injected(kind: KindInfo): Row {
  const annotation = (name: string): string => formatPath([...podAnnotationsField(kind), name]);
  const when = { at: [annotation(`${PREFIX}agent-inject`)], is: /^(?:true|t|1)$/i };
  // A workload's pods repeat its annotations.
  const mounted = { when, unless: { at: ["metadata.ownerReferences"] }, note: "The injected agent mounts it" };
  return {
    kind,
    hasOwnSystem: true,
    podAnnotations: {
      prefix: PREFIX,
      trigger: "agent-inject",
      effect: "No Vault agent is injected, and no file appears under /vault/secrets",
    },
    reads: [
      { ...mounted, kind: CONFIG_MAP, nameAt: annotation(`${PREFIX}agent-configmap`) },
      ...["tls-secret", "agent-extra-secret"].map((name) => ({ ...mounted, nameAt: annotation(PREFIX + name) })),
    ],
    templates: [
      {
        at: annotation(`${TEMPLATE}*`),
        when,
        engine: agentTemplate,
        effect: "The agent writes no file, and the pod waits for it",
      },
    ],
  };
}

export const VAULT_AGENT: Project = {
  name: "Vault Agent injector",
  version: "1.7, consul-template 0.42",
  summary:
    "Its annotations count only on a pod template. The objects that they mount, and their templates, with consul-template's functions.",
  rows: WORKLOAD_KINDS.filter((kind) => kind !== REPLICA_SET).map(injected),
};
