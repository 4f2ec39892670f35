import { defineKind } from "../../kit/kinds/define-kind.ts";
import type { OutputRule, Project } from "./rules.ts";

export const KAFKA = defineKind("kafka.strimzi.io", "Kafka", "k");
export const KAFKA_USER = defineKind(KAFKA.group, "KafkaUser", "ku");

const KAFKA_CA = ["ca.crt", "ca.p12", "ca.password"];

const kafkaUser = (type: string, keys: readonly string[]): OutputRule => ({
  when: { at: ["spec.authentication.type"], is: type },
  keys,
  annotationsAt: "spec.template.secret.metadata.annotations",
  otherwise: "It gets a Secret only with spec.authentication",
});

export const STRIMZI: Project = {
  name: "Strimzi",
  version: "1.2",
  summary:
    "A KafkaUser writes its own name after the `secretPrefix` of its Kafka, or that of a standalone User Operator. A Kafka writes `NAME-cluster-ca-cert` and `NAME-clients-ca-cert`, and may write any other `NAME-…`. Certificates that are read by key.",
  rows: [
    {
      kind: { groups: /^kafka\.strimzi\.io$/ },
      reads: [
        { nameAt: "spec.**.trustedCertificates|tlsTrustedCertificates[].secretName", keysIn: ["certificate"] },
        { nameAt: "spec.**.certificateAndKey|brokerCertChainAndKey.secretName", keysIn: ["certificate", "key"] },
      ],
    },
    {
      kind: KAFKA_USER,
      writes: [
        kafkaUser("tls", ["ca.crt", "user.crt", "user.key", "user.p12", "user.password"]),
        kafkaUser("scram-sha-512", ["password", "sasl.jaas.config"]),
      ],
      reads: [{ nameAt: "spec.authentication.password.valueFrom.secretKeyRef.name", keysIn: ["key"] }],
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
    },
  ],
};
