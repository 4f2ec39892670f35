import { manifest } from "../../support/manifests.ts";

export const generator = (kind, name, spec = {}, rest = {}) =>
  manifest("secretgen.k14s.io/v1alpha1", kind, `ci/${name}`, { spec, ...rest });

export const sharing = (kind, id, spec, rest = {}) =>
  manifest("secretgen.carvel.dev/v1alpha1", kind, id, { spec, ...rest });

export const input = (name, refName = name, kind = "Secret", apiVersion = "v1") => ({
  name,
  ref: { apiVersion, kind, name: refName },
});

export const template = (inputResources, block, spec = {}, rest = {}) =>
  sharing("SecretTemplate", "ci/out", { inputResources, template: block, ...spec }, rest);

export const rbac = (kind, id, body) => manifest("rbac.authorization.k8s.io/v1", kind, id, body);

/** ServiceAccount ci/reader with a Role of these rules. */
export const account = (rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }]) => [
  manifest("v1", "ServiceAccount", "ci/reader"),
  rbac("Role", "ci/reader", { rules }),
  rbac("RoleBinding", "ci/reader", {
    roleRef: { kind: "Role", name: "reader" },
    subjects: [{ kind: "ServiceAccount", name: "reader" }],
  }),
];
export const AS_READER = { serviceAccountName: "reader" };
