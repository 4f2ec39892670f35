// A Kafka's `secretPrefix`, or that of a standalone User Operator, goes before the name of each user's Secret,
// which no row of the table can say.
import type { Contents } from "../../model/contents.ts";
import { stringAt } from "../../model/json.ts";
import { DEPLOYMENT, isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, labelValue, type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { findControllers } from "../kit/controllers/find-controllers.ts";
import { useSecret } from "../kit/secrets/use-secret.ts";
import { ANY, type Miss, type MissExplanation, type Provision } from "../system.ts";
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

/** The prefix of the user's Secret, and the Kafka or the operator's Deployment that sets it. */
function prefixOf(user: Resource, reader: Reader): { prefix: string; setBy: Resource } | undefined {
  const kafka = prefixingKafka(user, reader);
  if (kafka) return { prefix: stringAt(kafka.body, ...PREFIX) ?? "", setBy: kafka };
  const { items } = findControllers(reader, {
    image: /\/operator$/,
    command: /user_operator_run/,
    kinds: [DEPLOYMENT],
  });
  return items.flatMap(({ workload, environment }) => {
    const variable = (name: string): string => textOf(environment.variables.get(`STRIMZI_${name}`)?.value) ?? "";
    const labels = variable("LABELS")
      .split(",")
      .filter(Boolean)
      .map((label) => label.trim().split("="));
    const isItsUser =
      (variable("NAMESPACE") || workload.namespace) === user.namespace &&
      labels.every(([name = "", value]) => labelValue(user, name) === value);
    const prefix = variable("SECRET_PREFIX");
    return isItsUser && prefix ? [{ prefix, setBy: workload }] : [];
  })[0];
}

/** Names are announced without lookups, so a Kafka with a prefix announces its users' Secrets and their copies. */
export function withSecretPrefix(object: Resource, provisions: Provision[]): Provision[] {
  if (isKind(object, KAFKA_USER)) {
    return provisions.map((provision) => ({
      ...provision,
      contents: (reader, target) => (prefixOf(object, reader) ? undefined : provision.contents(reader, target)),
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

/** A reader that gives the KafkaUser's name for that of its Secret, or a name that no Kafka announces. */
export function explainSecretPrefix(miss: Miss, reader: Reader): MissExplanation | undefined {
  const { target } = miss.need;
  if (miss.holder || !isKind(target, SECRET)) return undefined;
  for (const user of reader.select(KAFKA_USER, { namespace: target.namespace }).items) {
    const rule = target.name.endsWith(user.name) ? prefixOf(user, reader) : undefined;
    if (!rule) continue;
    const name = rule.prefix + user.name;
    if (target.name === user.name) {
      return {
        explanation: `${labelOf(rule.setBy)} sets a ${isKind(rule.setBy, KAFKA) ? "secretPrefix" : "STRIMZI_SECRET_PREFIX"}, so the Secret of ${labelOf(user)} is ${name}`,
        fixes: useSecret(miss, name),
      };
    }
    if (target.name === name && !isKind(rule.setBy, KAFKA))
      return { unknownBecause: "a standalone User Operator may write it" };
  }
  return undefined;
}
