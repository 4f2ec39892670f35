import type { FieldPath } from "../../model/field-path.ts";
import type { JsonObject } from "../../model/json.ts";
import { fromOutline } from "../kit/schemas/schema.ts";

const CONTAINER = `name image imagePullPolicy command args workingDir ports resources resizePolicy restartPolicy
  restartPolicyRules securityContext lifecycle livenessProbe readinessProbe startupProbe volumeDevices stdin stdinOnce tty
  terminationMessagePath terminationMessagePolicy env[].{name,value} env[].valueFrom.{fieldRef,resourceFieldRef,fileKeyRef}
  env[].valueFrom.secretKeyRef.{name,key,optional} env[].valueFrom.configMapKeyRef.{name,key,optional} envFrom[].prefix
  envFrom[].secretRef.{name,optional} envFrom[].configMapRef.{name,optional}
  volumeMounts[].{name,mountPath,subPath,subPathExpr,readOnly,recursiveReadOnly,mountPropagation}`;

const POD = `imagePullSecrets[].name serviceAccountName serviceAccount automountServiceAccountToken restartPolicy resources
  securityContext volumes[].{name,emptyDir,persistentVolumeClaim,hostPath,downwardAPI,csi}
  volumes[].secret.{secretName,defaultMode,optional} volumes[].secret.items[].{key,path,mode}
  volumes[].configMap.{name,defaultMode,optional} volumes[].configMap.items[].{key,path,mode}
  volumes[].projected.defaultMode volumes[].projected.sources[].{downwardAPI,serviceAccountToken}
  volumes[].projected.sources[].secret.{name,items,optional} volumes[].projected.sources[].configMap.{name,items,optional}`;

const schemas: Map<string, JsonObject> = new Map();

/** The fields that decide what a container is given, for a pod spec at this path. A field that it lacks may well exist. */
export function podOutline(field: FieldPath): JsonObject {
  const stem = field.join(".");
  const schema =
    schemas.get(stem) ??
    fromOutline(under(stem, `${POD} ${under("containers[]", CONTAINER)} ${under("initContainers[]", CONTAINER)}`));
  schemas.set(stem, schema);
  return schema;
}

function under(prefix: string, outline: string): string {
  return outline.replace(/\S+/g, (entry) => `${prefix}.${entry}`);
}
