import type { JsonObject } from "../../../model/json.ts";
import { type Kind, kindKey } from "../../../model/kinds.ts";
import { groupBy } from "../../../model/multimap.ts";
import type { Schema } from "./schema.ts";

const GENERATED = "secretTemplate.{type,stringData} secretTemplate.metadata.{labels,annotations}";

/** The fields of `spec`, for kinds whose CRD is not in the input. `[]` marks a list, `$` a string and `?` a boolean. */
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

const ARGO_SOURCE = `{repoURL$,path$,targetRevision$,chart$,ref,name,tagPrefix} plugin.{name,env[],parameters[]}
  directory.{recurse?,include$,exclude$,jsonnet} helm.{valueFiles[],values$,valuesObject,fileParameters[],releaseName}
  helm.{ignoreMissingValueFiles?,skipCrds?,skipTests?,skipSchemaValidation?,passCredentials?}
  helm.{version,namespace,kubeVersion,apiVersions[]} helm.parameters[].{name,value$,forceString?} kustomize`;
const APPLICATION = `project$ destination.{server$,name$,namespace$} revisionHistoryLimit info[] sourceHydrator
  ${below("source", ARGO_SOURCE)} ${below("sources[]", ARGO_SOURCE)}
  ignoreDifferences[].{group,kind,name,namespace,jsonPointers[],jqPathExpressions[],managedFieldsManagers[]}
  syncPolicy.{syncOptions[],managedNamespaceMetadata} syncPolicy.automated.{enabled?,prune?,selfHeal?,allowEmpty?}
  syncPolicy.retry.{limit,refresh} syncPolicy.retry.backoff.{duration,factor,maxDuration}`;

const FLUX_REFERENCE = "{apiVersion,kind,name,namespace}";
const FLUX_APPLIER = `interval$ timeout$ suspend? dependsOn[].{name,namespace,readyExpr} targetNamespace kubeConfig
  serviceAccountName commonMetadata.{labels,annotations} healthCheckExprs[]`;
const FLUX_SOURCE = "url$ interval$ timeout$ suspend? provider secretRef.name";
const HELM_ACTION = `crds,timeout,strategy,serverSideApply,disableHooks,disableWait,disableWaitForJobs,\
disableOpenAPIValidation,disableSchemaValidation,disableTakeOwnership`;
const REMEDIATION = "retries,ignoreTestFailures,remediateLastFailure";
const REMOTE_REFERENCE = "{key,property,version,conversionStrategy,decodingStrategy,metadataPolicy,nullBytePolicy}";

/** Kinds whose `spec` gains fields with each release. A block that is spelt out is whole. */
const SKETCHES: Readonly<Record<string, string>> = {
  "ExternalSecret.external-secrets.io": `data[].{secretKey,sourceRef} data[].remoteRef.${REMOTE_REFERENCE}
    dataFrom[].{find,rewrite[],sourceRef} dataFrom[].extract.${REMOTE_REFERENCE} refreshInterval refreshPolicy
    secretStoreRef.{kind,name} target.{name,creationPolicy,deletionPolicy,immutable,manifest}
    target.template.{type,data,engineVersion,mergePolicy,metadata,templateFrom[]}`,
  "Kustomization.kustomize.toolkit.fluxcd.io": `${FLUX_APPLIER} path$ sourceRef.${FLUX_REFERENCE} components[] images[]
    patches[].{patch$,target} prune? wait? force? retryInterval$ healthChecks[].${FLUX_REFERENCE}
    decryption.{provider,serviceAccountName} decryption.secretRef.name postBuild.{substitute,substituteStrategy}
    postBuild.substituteFrom[].{kind,name,optional?}`,
  "HelmRelease.helm.toolkit.fluxcd.io": `${FLUX_APPLIER} chartRef.${FLUX_REFERENCE} chart.metadata
    chart.spec.{chart$,version$,interval$,reconcileStrategy,valuesFile,valuesFiles[],ignoreMissingValuesFiles,verify}
    chart.spec.sourceRef.${FLUX_REFERENCE} releaseName maxHistory postRenderers[] driftDetection rollback test uninstall
    values valuesFrom[].{kind,name,optional?,literal,targetPath,valuesKey}
    install.{${HELM_ACTION},createNamespace?,replace,skipCRDs} install.remediation.{${REMEDIATION}}
    upgrade.{${HELM_ACTION},cleanupOnFail?,force,preserveValues,chartNameChangeStrategy}
    upgrade.remediation.{${REMEDIATION},strategy}`,
  "GitRepository.source.toolkit.fluxcd.io": `${FLUX_SOURCE} ref.{branch$,tag$,semver$,name,commit$} ignore$ include[]`,
  "OCIRepository.source.toolkit.fluxcd.io": `${FLUX_SOURCE} ref.{tag$,semver$,semverFilter,digest} verify
    layerSelector.{mediaType,operation}`,
  "HelmRepository.source.toolkit.fluxcd.io": `${FLUX_SOURCE} type`,
  "Application.argoproj.io": APPLICATION,
  "ApplicationSet.argoproj.io": `generators[] goTemplate? goTemplateOptions[] templatePatch$ strategy
    syncPolicy.{applicationsSync,preserveResourcesOnDeletion} ${below("template.spec", APPLICATION)}
    template.metadata.{name,namespace,labels,annotations,finalizers[]}`,
  "ClusterProfile.config.projectsveltos.io": `clusterSelector ${PROFILE}`,
  "Profile.config.projectsveltos.io": `clusterSelector ${PROFILE}`,
  "EventTrigger.lib.projectsveltos.io": `sourceClusterSelector eventSourceName oneForEvent ${PROFILE}`,
};

const schemas: Map<string, Schema> = new Map();

export function outlineOf(kind: Kind): Schema | undefined {
  const key = kindKey(kind);
  const outline = OUTLINES[key] ?? SKETCHES[key];
  if (outline !== undefined && !schemas.has(key)) {
    const root = { properties: { spec: fromPaths(outline.split(/\s+/).flatMap(pathsOf)) } };
    schemas.set(key, { root, source: key in OUTLINES ? "outline" : "sketch" });
  }
  return schemas.get(key);
}

function below(field: string, outline: string): string {
  return outline.replace(/\S+/g, (entry) => `${field}.${entry}`);
}

/** `a.{b,c}` gives `[a, b]` and `[a, c]`. */
function pathsOf(entry: string): string[][] {
  const [stem = "", leaves] = entry.split(/[{}]/);
  return (leaves?.split(",") ?? [""]).map((leaf) => (stem + leaf).split("."));
}

function fromPaths(paths: readonly (readonly string[])[]): JsonObject {
  const longer = paths.filter((path) => path.length > 0);
  const byHead = groupBy(longer, ([head = ""]) => head);
  const properties = [...byHead].map(([head, same]) => {
    const inner = fromPaths(same.map((path) => path.slice(1)));
    if (head.endsWith("[]")) return [head.slice(0, -2), { type: "array", items: inner }];
    if (/[$?]$/.test(head)) return [head.slice(0, -1), { type: head.endsWith("$") ? "string" : "boolean" }];
    return [head, inner];
  });
  return byHead.size === 0 ? {} : { type: "object", properties: Object.fromEntries(properties) };
}
