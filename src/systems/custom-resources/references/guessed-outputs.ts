import { holdsKeys } from "../../../model/contents.ts";
import { CONFIG_MAP, isCustomGroup, isKind, SECRET, SERVICE, SERVICE_ACCOUNT } from "../../../model/kinds.ts";
import { groupBy } from "../../../model/multimap.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Miss, MissExplanation, Provision } from "../../system.ts";
import type { Reader } from "../../world.ts";
import { rowsOf } from "../table/index.ts";
import { unstatedShapes } from "./outside-table.ts";

const MADE_BY_OPERATORS = [SECRET, CONFIG_MAP, SERVICE, SERVICE_ACCOUNT];
/** These are named after the application that they are about, and make none of its objects. */
const MAKES_NOTHING =
  /(?:Policy|Monitor|Probe|Rules?|Route|Filter|Autoscaler|Dashboard|Class|Template|Report|Endpoint|Schedule|Source|Destination)$/;

/** What fields such as `writeConnectionSecretToRef` name. */
export function provideGuessedOutputs(object: Resource): Provision[] {
  return unstatedShapes(object)
    .filter(({ role }) => role === "output")
    .map(({ kinds: [kind], namespace = object.namespace, name, nameAt }) => ({
      kind: kind === CONFIG_MAP.kind ? CONFIG_MAP : SECRET,
      namespace,
      name,
      field: nameAt,
      mode: "once",
      contents: () => ({ keys: new Map(), open: `its ${object.kind} decides the keys` }),
    }));
}

/**
 * Manifests do not show what an unknown controller will write. It is most often a name that the object gives, or its
 * own name, alone or with a suffix. Once the object is in a cluster, what it writes is there to be seen.
 */
export function mayHaveUnknownProducer(
  { asker, need: { target }, holder, certain, similar, elsewhere = [] }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  if (holder || similar || (!certain && elsewhere.length === 0)) return undefined;
  if (!MADE_BY_OPERATORS.some((kind) => isKind(kind, target)) || !reader.coverage.readsFiles) return undefined;
  const byName = reader.memo(`unknown producers in ${target.namespace}`, (inner) =>
    namesGivenIn(target.namespace, inner),
  );
  const stems = [...target.name.matchAll(/-|$/g)].map(({ index }) => target.name.slice(0, index));
  const others = stems
    .flatMap((stem) => byName.get(stem) ?? [])
    .filter(({ object }) => object.id !== asker.id && !(reader.coverage.provesAbsence && object.served));
  const producer = others.find(
    ({ object, name }) => name === object.name || (name === target.name && holdsKeys(target)),
  );
  return producer && { unknownBecause: `a ${producer.object.kind} may write it` };
}

function namesGivenIn(
  namespace: string | undefined,
  reader: Reader,
): Map<string, { object: Resource; name: string }[]> {
  const objects = reader
    .kinds()
    .filter(
      (kind) => isCustomGroup(kind.group) && !kind.clusterScoped && !reader.isListed(kind) && rowsOf(kind).length === 0,
    )
    .flatMap((kind) => reader.select(kind, { namespace }).items)
    .filter(({ served }) => served?.status === undefined);
  const given = objects.flatMap((object) => {
    const names = unstatedShapes(object).flatMap(({ role, name, keysAt }) =>
      role === "either" && keysAt.length === 0 ? name : [],
    );
    return [...(MAKES_NOTHING.test(object.kind) ? [] : [object.name]), ...names].map((name) => ({ object, name }));
  });
  return groupBy(given, ({ name }) => name);
}
