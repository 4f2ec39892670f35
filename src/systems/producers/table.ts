import { CONFIG_MAP, type Kind, type KindInfo } from "../../model/kinds.ts";
import type { NamespaceFlag } from "../kit/controllers/controller-namespace.ts";
import { SECRET_PROVIDER_CLASS } from "../kit/references/csi-volume.ts";

/**
 * A kind whose controller writes Secrets or ConfigMaps by simple rules. Paths are dotted, `[]` means each item of a
 * list, and `*` each key of a map.
 */
export interface Producer {
  readonly kind: KindInfo;
  readonly writes: readonly Output[];
  readonly reads?: readonly Input[];
  /** It may write further Secrets whose names start with its own and a dash. */
  readonly writesMore?: boolean;
  /** The condition that shows a failure. */
  readonly failing?: { readonly type: string; readonly status: string; readonly unless?: FieldTest };
}

/** A Secret or ConfigMap that it needs. */
export interface Input {
  /** By default a Secret. */
  readonly kind?: Kind;
  readonly nameAt: string;
  readonly keys?: readonly string[];
  /** The field beside the name that holds a key. */
  readonly keyIn?: string;
  readonly when?: FieldTest;
  /** Where it is read, when that is not the producer's own namespace. */
  readonly namespaceFlag?: NamespaceFlag;
}

/** Holds when a field at any of the paths is set, or has this value. */
export interface FieldTest {
  readonly at: readonly string[];
  readonly is?: boolean | string;
}

export interface Output {
  /** By default a Secret. */
  readonly kind?: Kind;
  /** One output for each item here; `nameAt`, `keysAt`, `typeAt` and `annotationsAt` then start at the item. */
  readonly each?: string;
  /** The field that holds the name. By default, and where it is absent, the producer's own name plus `suffix`. */
  readonly nameAt?: string;
  readonly suffix?: string;
  readonly keys?: readonly string[];
  readonly keysAt?: readonly string[];
  readonly typeAt?: string;
  /** The annotations that the Secret is given, which a copier may read. */
  readonly annotationsAt?: string;
  /** It leaves alone the keys that someone else wrote. */
  readonly keepsOtherKeys?: boolean;
  /** Why there are further keys. */
  readonly open?: string;
  readonly when?: FieldTest;
  readonly unless?: FieldTest;
  /** Unless this holds, it only fills an object that exists already. */
  readonly creates?: FieldTest;
  /** It is written to every namespace that the label selector at this path matches. */
  readonly namespacesAt?: string;
  /** It is written only once a pod mounts the producer as a CSI volume. */
  readonly mounted?: boolean;
  /** The rule that keeps it from being written, as a sentence. */
  readonly otherwise?: string;
}

export const KAFKA: KindInfo = { group: "kafka.strimzi.io", kind: "Kafka", plural: "kafkas", shortNames: ["k"] };
export const KAFKA_USER: KindInfo = { group: KAFKA.group, kind: "KafkaUser", plural: "kafkausers", shortNames: ["ku"] };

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
const KAFKA_CA = ["ca.crt", "ca.p12", "ca.password"];
const NOT_READY = { type: "Ready", status: "False" };

const vault = (kind: string): Producer => ({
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
  failing: NOT_READY,
});

const bundle = (target: string, kind?: Kind): Output => ({
  kind,
  when: { at: [`spec.target.${target}`] },
  keysAt: [
    `spec.target.${target}.key`,
    "spec.target.additionalFormats.jks.key",
    "spec.target.additionalFormats.pkcs12.key",
  ],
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

const kafkaUser = (type: string, keys: readonly string[]): Output => ({
  when: { at: ["spec.authentication.type"], is: type },
  keys,
  annotationsAt: "spec.template.secret.metadata.annotations",
  otherwise: "It gets a Secret only with spec.authentication",
});

export const PRODUCERS: readonly Producer[] = [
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
    failing: { ...NOT_READY, unless: { at: ['metadata.annotations["cnpg.io/hibernation"]'], is: "on" } },
  },
  {
    kind: SECRET_PROVIDER_CLASS,
    writes: [
      {
        each: "spec.secretObjects[]",
        nameAt: "secretName",
        keysAt: ["data[].key"],
        typeAt: "type",
        annotationsAt: "annotations",
        mounted: true,
        otherwise: "It writes the Secret only once a pod mounts it as a CSI volume, and none does",
      },
    ],
  },
  ...["VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret"].map(vault),
  {
    kind: { group: "trust.cert-manager.io", kind: "Bundle", plural: "bundles", clusterScoped: true },
    writes: [bundle("configMap", CONFIG_MAP), bundle("secret")],
    reads: [
      { nameAt: "spec.sources[].secret.name", keyIn: "key", namespaceFlag: TRUST_NAMESPACE },
      { kind: CONFIG_MAP, nameAt: "spec.sources[].configMap.name", keyIn: "key", namespaceFlag: TRUST_NAMESPACE },
    ],
    failing: { type: "Synced", status: "False" },
  },
  {
    kind: KAFKA_USER,
    writes: [
      kafkaUser("tls", ["ca.crt", "user.crt", "user.key", "user.p12", "user.password"]),
      kafkaUser("scram-sha-512", ["password", "sasl.jaas.config"]),
    ],
    reads: [{ nameAt: "spec.authentication.password.valueFrom.secretKeyRef.name", keyIn: "key" }],
    failing: { type: "NotReady", status: "True" },
  },
  {
    kind: KAFKA,
    writes: [
      {
        suffix: "-cluster-ca-cert",
        keys: KAFKA_CA,
        annotationsAt: "spec.kafka.template.clusterCaCert.metadata.annotations",
      },
      { suffix: "-clients-ca-cert", keys: KAFKA_CA },
    ],
    writesMore: true,
    failing: { type: "NotReady", status: "True" },
  },
];
