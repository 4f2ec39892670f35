// A Kafka's `secretPrefix` goes before the name of each of its users' Secrets, which no row of the table can say.
import type { Contents } from "../../model/contents.ts";
import { stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, labelValue, type Resource, targetOf } from "../../model/resource.ts";
import { useSecret } from "../kit/secrets/use-secret.ts";
import { ANY, type Miss, type MissVerdict, type Provision } from "../system.ts";
import type { Reader } from "../world.ts";
import { providePushedCopies } from "./copiers/copies.ts";
import { copySourcesOf } from "./copiers/copy-sources.ts";
import { provideOutputs } from "./outputs.ts";
import { KAFKA, KAFKA_USER } from "./table/strimzi.ts";

const USER_OPERATOR = ["spec", "entityOperator", "userOperator"];
const PREFIX = [...USER_OPERATOR, "secretPrefix"];

function watchedNamespace(kafka: Resource): string | undefined {
  return stringAt(kafka.body, ...USER_OPERATOR, "watchedNamespace") || kafka.namespace;
}

/** The Kafka that the user belongs to, if it sets a prefix. */
function prefixingKafka(user: Resource, reader: Reader): Resource | undefined {
  const name = labelValue(user, "strimzi.io/cluster");
  if (!name) return undefined;
  const kafka =
    found(reader.get(targetOf(KAFKA, user.namespace, name))) ??
    reader.named(KAFKA, name).find((other) => watchedNamespace(other) === user.namespace);
  return stringAt(kafka?.body, ...PREFIX) ? kafka : undefined;
}

/** Names are announced without lookups, so a Kafka with a prefix announces its users' Secrets and their copies. */
export function withSecretPrefix(object: Resource, provisions: Provision[]): Provision[] {
  if (isKind(object, KAFKA_USER)) {
    return provisions.map((provision) => ({
      ...provision,
      contents: (reader, target) => (prefixingKafka(object, reader) ? undefined : provision.contents(reader, target)),
    }));
  }
  const prefix = isKind(object, KAFKA) ? stringAt(object.body, ...PREFIX) : undefined;
  if (!prefix) return provisions;
  const namespace = watchedNamespace(object);
  const contents: Provision["contents"] = (reader, target): Contents | undefined => {
    if (!target.name.startsWith(prefix)) return undefined;
    const user = found(reader.get(targetOf(KAFKA_USER, namespace, target.name.slice(prefix.length))));
    if (!user || prefixingKafka(user, reader)?.key !== object.key) return undefined;
    if (target.namespace === namespace) return provideOutputs(user)[0]?.contents(reader, target);
    const original = targetOf(SECRET, namespace, target.name);
    return copySourcesOf(user)
      .flatMap((source) => providePushedCopies({ ...source, target: original }))
      .flatMap((copy) => copy.contents(reader, target) ?? [])[0];
  };
  return [...provisions, { kind: SECRET, namespace: ANY, name: ANY, field: PREFIX, mode: "once", contents }];
}

/** A reader that gives the KafkaUser's name for that of its Secret. */
export function explainSecretPrefix(miss: Miss, reader: Reader): MissVerdict | undefined {
  const { target } = miss.need;
  if (miss.holder || !isKind(target, SECRET)) return undefined;
  const user = reader.named(KAFKA_USER, target.name).find(({ namespace }) => namespace === target.namespace);
  const kafka = user && prefixingKafka(user, reader);
  if (!user || !kafka) return undefined;
  const name = stringAt(kafka.body, ...PREFIX) + user.name;
  return {
    explanation: `${labelOf(kafka)} sets a secretPrefix, so the Secret of ${labelOf(user)} is ${name}`,
    fixes: useSecret(miss, name),
  };
}
