import type { Project, Row } from "./rules.ts";

const vault = (kind: string): Row => ({
  kind: { group: "secrets.hashicorp.com", kind, plural: `${kind.toLowerCase()}s` },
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
});

export const VAULT_SECRETS_OPERATOR: Project = {
  name: "Vault Secrets Operator",
  version: "1.4",
  rows: [...["VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret"].map(vault)],
};
