import type { Project } from "./rules.ts";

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
  rows: [
    {
      kind: { group: "postgresql.cnpg.io", kind: "Cluster", plural: "clusters" },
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
  ],
};
