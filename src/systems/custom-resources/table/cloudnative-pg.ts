import { defineKind } from "../../kit/kinds/define-kind.ts";
import type { Project } from "./rules.ts";

const GROUP = "postgresql.cnpg.io";
const CLUSTER = defineKind(GROUP, "Cluster");

const POSTGRES_LOGIN = [
  "username",
  "user",
  "password",
  "dbname",
  "host",
  "port",
  "pgpass",
  "uri",
  "jdbc-uri",
  "fqdn-uri",
  "fqdn-jdbc-uri",
];
const POSTGRES_OWNER = ["initdb", "recovery", "pg_basebackup"].map((method) => `spec.bootstrap.${method}.secret.name`);
const KEY_PAIR = ["tls.crt", "tls.key"];

export const CLOUDNATIVE_PG: Project = {
  name: "CloudNativePG",
  version: "1.30",
  summary:
    "Writes `NAME-app`, `-superuser`, `-ca`, `-server` and `-replication`, unless the spec supplies or disables them. Its logins, certificates and backup credentials, and the Cluster of a Pooler, Database or ScheduledBackup.",
  rows: [
    {
      kind: CLUSTER,
      writes: [
        {
          suffix: "-app",
          keys: POSTGRES_LOGIN,
          unless: { at: POSTGRES_OWNER },
          otherwise: "It writes none when spec.bootstrap names a Secret of its own",
        },
        {
          suffix: "-superuser",
          keys: POSTGRES_LOGIN,
          when: { at: ["spec.enableSuperuserAccess"], is: true },
          unless: { at: ["spec.superuserSecret.name"] },
          otherwise: "It writes one only with spec.enableSuperuserAccess: true and no superuserSecret",
        },
        { suffix: "-ca", keys: ["ca.crt", "ca.key"], unless: { at: ["spec.certificates.serverCASecret"] } },
        {
          suffix: "-ca",
          keys: ["ca.crt", "ca.key"],
          when: { at: ["spec.certificates.serverCASecret"] },
          unless: { at: ["spec.certificates.clientCASecret"] },
        },
        { suffix: "-server", keys: KEY_PAIR, unless: { at: ["spec.certificates.serverTLSSecret"] } },
        { suffix: "-replication", keys: KEY_PAIR, unless: { at: ["spec.certificates.replicationTLSSecret"] } },
      ].map((output) => ({ ...output, annotationsAt: "spec.inheritedMetadata.annotations" })),
      reads: [
        {
          nameAt: "spec.managed.roles[].passwordSecret.name",
          keys: ["username", "password"],
          severity: "warning",
          note: "The role's password is not set",
        },
        {
          nameAt: "spec.backup.barmanObjectStore.**.name",
          where: { key: /./ },
          keysIn: ["key"],
          note: "No backup is made, and no WAL archived",
        },
        ...POSTGRES_OWNER.map((nameAt) => ({ nameAt, keys: ["username", "password"] })),
        {
          nameAt: "spec.superuserSecret.name",
          keys: ["username", "password"],
          when: { at: ["spec.enableSuperuserAccess"], is: true },
        },
        ...["serverCASecret", "clientCASecret"].map((name) => ({
          nameAt: `spec.certificates.${name}`,
          keys: ["ca.crt"],
        })),
        ...["serverTLSSecret", "replicationTLSSecret"].map((name) => ({
          nameAt: `spec.certificates.${name}`,
          keys: KEY_PAIR,
        })),
      ],
      suspended: { at: ['metadata.annotations["cnpg.io/hibernation"]'], is: "on" },
    },
    ...["Pooler", "Database", "ScheduledBackup"].map((kind) => ({
      kind: defineKind(GROUP, kind),
      reads: [{ kind: CLUSTER, nameAt: "spec.cluster.name" }],
    })),
  ],
};
