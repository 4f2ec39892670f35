import { at, itemsAt, type JsonObject, objectAt } from "../../../model/json.ts";
import { type KindInfo, kindKey } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { type Resource, targetOf } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { builtInSchema } from "./built-in.ts";
import { pluralOf } from "./plural.ts";

export const CRD: KindInfo = {
  group: "apiextensions.k8s.io",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  shortNames: ["crd", "crds"],
  clusterScoped: true,
};

export interface Schema {
  /** In the form of a CRD's `openAPIV3Schema`. */
  readonly root: JsonObject;
  /** `crd` is certain. `built-in` and `outline` may lack fields of newer versions, a `sketch` does, and `none` knows only the top level. */
  readonly source: "crd" | "built-in" | "outline" | "sketch" | "none";
}

/** Argo CD's Application is the one kind read here with another top-level field. */
const USUAL_TOP: JsonObject = { properties: { spec: {}, operation: {} } };
const ANY_TOP: JsonObject = { "x-kubernetes-preserve-unknown-fields": true };

const GENERATED = "secretTemplate.{type,stringData} secretTemplate.metadata.{labels,annotations}";

/** The fields of `spec`, for kinds whose CRD is not in the input. `[]` marks a list. */
const OUTLINES: Readonly<Record<string, string>> = {
  "SecretTemplate.secretgen.carvel.dev": `serviceAccountName inputResources[].name inputResources[].ref.{apiVersion,kind,name}
    template.{type,data,stringData} template.metadata.{labels,annotations}`,
  "SecretExport.secretgen.carvel.dev":
    "toNamespace toNamespaces[] dangerousToNamespacesSelector[].{key,operator,values[]}",
  "SecretImport.secretgen.carvel.dev": "fromNamespace",
  "Password.secretgen.k14s.io": `length digits symbols symbolCharSet lowercaseLetters uppercaseLetters ${GENERATED}`,
  "SSHKey.secretgen.k14s.io": GENERATED,
  "RSAKey.secretgen.k14s.io": GENERATED,
  "Certificate.secretgen.k14s.io": `isCA caRef.name commonName organization alternativeNames[] extendedKeyUsage[] duration ${GENERATED}`,
  "SealedSecret.bitnami.com": "data encryptedData template.{type,data,immutable,metadata}",
  "Certificate.cert-manager.io": `secretName issuerRef.{name,kind,group} secretTemplate.{labels,annotations} commonName
    dnsNames[] ipAddresses[] uris[] emailAddresses[] otherNames subject literalSubject duration renewBefore renewBeforePercentage
    renewal isCA usages[] encodeUsagesInRequest privateKey keystores additionalOutputFormats nameConstraints
    revisionHistoryLimit signatureAlgorithm`,
};

const PROFILE = "dependsOn helmCharts[] kustomizationRefs[] patches[] policyRefs[] syncMode templateResourceRefs[]";

/** Kinds whose `spec` gains fields with each release. Only the blocks in which a slip costs a Secret are spelt out. */
const SKETCHES: Readonly<Record<string, string>> = {
  "ExternalSecret.external-secrets.io": `data[].{secretKey,remoteRef,sourceRef} dataFrom[] refreshInterval
    secretStoreRef.{kind,name} target.{name,creationPolicy,deletionPolicy,immutable,manifest}
    target.template.{type,data,engineVersion,mergePolicy,metadata,templateFrom[]}`,
  "Kustomization.kustomize.toolkit.fluxcd.io": `path sourceRef dependsOn[] components[] patches[] targetNamespace
    decryption.{provider,secretRef,serviceAccountName} serviceAccountName postBuild.{substitute,substituteStrategy}
    postBuild.substituteFrom[].{kind,name,optional}`,
  "HelmRelease.helm.toolkit.fluxcd.io":
    "chart chartRef dependsOn[] values valuesFrom[].{kind,name,optional,literal,targetPath,valuesKey}",
  "ApplicationSet.argoproj.io": "generators[] goTemplate goTemplateOptions[] template templatePatch syncPolicy",
  "ClusterProfile.config.projectsveltos.io": `clusterSelector ${PROFILE}`,
  "Profile.config.projectsveltos.io": `clusterSelector ${PROFILE}`,
  "EventTrigger.lib.projectsveltos.io": `sourceClusterSelector eventSourceName oneForEvent ${PROFILE}`,
};

/** `fetch` asks a cluster for the CRD; without it, only one that has been read already is used. */
export function schemaOf(object: Resource, apiVersion: string, reader: Reader, fetch: boolean): Schema {
  const builtIn = builtInSchema(apiVersion, object.kind);
  if (builtIn) return { root: builtIn, source: "built-in" };
  const name = `${pluralOf(object)}.${object.group}`;
  const definitions = fetch ? [found(reader.get(targetOf(CRD, undefined, name)))] : reader.named(CRD, name);
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  // Several copies in a repository are several releases, and which one is installed is not known.
  const versions = definitions.length === 1 ? itemsAt(definitions[0]?.body, "spec", "versions") : [];
  const root = objectAt(versions.find(({ item }) => item.name === version)?.item, "schema", "openAPIV3Schema");
  if (root && at(root, "properties")) return { root, source: "crd" };
  const sketch = SKETCHES[kindKey(object)];
  const outline = OUTLINES[kindKey(object)] ?? sketch;
  if (outline === undefined) return { root: hasUsualTop(object, reader) ? USUAL_TOP : ANY_TOP, source: "none" };
  return { root: { properties: { spec: fromOutline(outline) } }, source: sketch === undefined ? "outline" : "sketch" };
}

/** Many kinds have no `spec`, or fields beside it. */
function hasUsualTop(object: Resource, reader: Reader): boolean {
  return reader.isListed(object) && object.group.includes(".") && !object.group.endsWith(".k8s.io");
}

function fromOutline(outline: string): JsonObject {
  const paths = outline.split(/\s+/).flatMap((entry) => {
    const [stem = "", leaves] = entry.split(/[{}]/);
    return (leaves?.split(",") ?? [""]).map((leaf) => (stem + leaf).split("."));
  });
  return fromPaths(paths);
}

function fromPaths(paths: readonly (readonly string[])[]): JsonObject {
  const heads = new Set(paths.flatMap(([head]) => head ?? []));
  const properties = [...heads].map((head) => {
    const inner = fromPaths(paths.filter((path) => path[0] === head).map((path) => path.slice(1)));
    return head.endsWith("[]") ? [head.slice(0, -2), { items: inner }] : [head, inner];
  });
  return heads.size === 0 ? {} : { properties: Object.fromEntries(properties) };
}
