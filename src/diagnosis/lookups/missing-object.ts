import { distance } from "fastest-levenshtein";
import { holdsKeys } from "../../model/contents.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { isKind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { buildOf } from "../../model/object-source.ts";
import { keyOf, labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed } from "../../model/wording.ts";
import type { Fault, Need } from "../../systems/world.ts";
import type { DescribingWorld } from "../describe.ts";
import { type Offer, provisionTopics } from "../provisions.ts";
import { areTogether } from "./alternatives.ts";
import { downstreamLinks, placeOf, respell, sentences } from "./need-links.ts";
import type { Explanation } from "./resolve.ts";

/** An object that exists or will be written. `source` is the object itself, or its producer. */
interface Lookalike extends Target {
  readonly key: string;
  readonly source: Resource;
}

export interface Lookalikes {
  /** The same name in other namespaces. */
  readonly elsewhere: readonly Lookalike[];
  /** A similar name in the same namespace. */
  readonly similar?: Lookalike | undefined;
}

const stored = (source: Resource): Lookalike => ({
  ...targetOf(source, source.namespace, source.name),
  key: source.key,
  source,
});

function offered({ producer, provision: { kind, namespace, name, mode } }: Offer): Lookalike[] {
  if (typeof name !== "string" || typeof namespace === "symbol" || mode === "merge-only") return [];
  const target = targetOf(kind, namespace, name);
  return [{ ...target, key: keyOf(target), source: producer }];
}

export function findLookalikes(world: DescribingWorld, target: Target, certain: boolean): Lookalikes {
  const sameName = [
    ...world.named(target, target.name).map(stored),
    ...world.offers(provisionTopics.named(target, target.name)).flatMap(offered),
  ];
  const twins = world.named(world.asker, world.asker.name).filter(({ id }) => id !== world.asker.id);
  // Where the asker has a namesake too, the object serves that one: it is another environment, and no slip.
  const isSlip = ({ namespace }: Lookalike): boolean => certain || !twins.some((twin) => twin.namespace === namespace);
  const elsewhere = sameName.filter(
    (other) => other.namespace && target.namespace && other.namespace !== target.namespace && isSlip(other),
  );

  const neighbours = [
    ...world.select(target, { namespace: target.namespace }).items.map(stored),
    ...world.offers(provisionTopics.inNamespace(target, target.namespace)).flatMap(offered),
  ].filter((other) => certain || (areTogether(world.asker, other.source) && isTypo(target.name, other.name)));
  const meant = didYouMean(
    target.name,
    neighbours.map(({ name }) => name),
  );
  return { elsewhere, similar: neighbours.find(({ name }) => name === meant) };
}

/** Stricter than did-you-mean, since it alone raises a warning. Names that differ in a number are siblings. */
function isTypo(a: string, b: string): boolean {
  const digits = (name: string): string => name.replace(/\D/g, "");
  return (
    a.length >= 6 &&
    Math.abs(a.length - b.length) <= 2 &&
    digits(a) === digits(b) &&
    distance(a, b) <= (a.length < 12 ? 1 : 2)
  );
}

export interface MissingObject {
  readonly certain: boolean;
  readonly explanation: Explanation | undefined;
  readonly lookalikes: Lookalikes;
}

export function missingObjectFault(
  world: DescribingWorld,
  need: Need,
  { certain, explanation, lookalikes }: MissingObject,
): Fault {
  const { target } = need;
  const state = certain ? "does not exist" : "is not in the files";
  const namespaces = [...new Set(lookalikes.elsewhere.map(({ namespace }) => namespace ?? ""))];
  const hints = [
    namespaces.length > 0 ? `There is one in namespace ${listed(namespaces, 3)}` : undefined,
    lookalikes.similar && `Did you mean ${lookalikes.similar.name}?`,
  ];
  // Each build stands for an environment of its own, and so may each file that names no namespace.
  const environment = buildOf(world.asker) || !(target.namespace || certain) ? world.asker.bundle : undefined;
  const isElsewhere = namespaces.length > 0 && !explanation;
  return {
    code: "object-missing",
    severity: certain ? need.severity : "warning",
    ...placeOf(need, need.at),
    subject: labelOf(target),
    mergeKey: keyOf(target),
    causeKey: JSON.stringify([keyOf(target), environment, state, explanation?.explanation]),
    title: `${target.kind} ${target.name} ${isElsewhere ? "is in another namespace" : state}`,
    message: sentences(
      `${labelOf(target)} ${state}`,
      explanation?.explanation,
      need.note,
      ...(explanation ? [] : hints),
    ),
    chain: [
      ...(explanation?.chain ?? []),
      objectLink(target, {
        status: "broken",
        detail: state,
        resource: need.writtenIn ?? world.asker,
        field: need.at.field,
      }),
      ...downstreamLinks(world.asker, need),
    ],
    fixes: [
      ...(explanation?.fixes ?? []),
      ...(need.fixes?.("object", undefined) ?? []),
      ...(explanation
        ? []
        : [...useElsewhere(world, need, lookalikes.elsewhere), ...useSimilar(world, need, lookalikes.similar)]),
      ...(explanation?.fixes?.length ? [] : [create(world, need)]),
    ],
    stepper: explanation?.stepper ?? need.stepper,
    causes: explanation?.causes,
  };
}

function useSimilar(world: DescribingWorld, need: Need, similar: Lookalike | undefined): Proposal[] {
  const edit = similar && respell(need.writtenIn ?? world.asker, need.at, similar.name, similar.namespace);
  return edit ? [{ title: `Use ${similar.kind} ${similar.name}`, edits: [edit] }] : [];
}

function useElsewhere(world: DescribingWorld, need: Need, elsewhere: readonly Lookalike[]): Proposal[] {
  const [other] = elsewhere;
  const { target } = need;
  if (!other?.namespace || !target.namespace || elsewhere.some(({ key }) => key !== other.key)) return [];
  const resource = need.writtenIn ?? world.asker;
  const { spell } = need.at;
  const spellsNamespace =
    spell !== undefined && spell(target.name, other.namespace) !== spell(target.name, target.namespace);
  const pointAtIt: Edit | undefined = need.namespaceAt
    ? { resource, op: "set", path: need.namespaceAt, value: other.namespace }
    : spellsNamespace
      ? respell(resource, need.at, target.name, other.namespace)
      : undefined;
  const proposals: Proposal[] = pointAtIt ? [{ title: `Use ${labelOf(other)}`, edits: [pointAtIt] }] : [];

  const { source } = other;
  if (source.origin.type === "file") {
    const edits: Edit[] = [{ resource: source, op: "set", path: ["metadata", "namespace"], value: target.namespace }];
    proposals.push({ title: `Move ${source.kind} ${source.name} to namespace ${target.namespace}`, edits });
  } else if (source.origin.type === "cluster" && holdsKeys(source)) {
    const read = `${world.kubectl(other.namespace)} get ${shellQuote(`${source.kind.toLowerCase()}/${source.name}`)} -o json`;
    proposals.push({
      title: `Copy ${labelOf(other)} to namespace ${target.namespace}`,
      command: `${read} | jq '.metadata |= {name, labels}' | ${world.kubectl(target.namespace)} create -f -`,
      caveat: "Needs jq. The copy does not follow later changes",
    });
  }
  return proposals;
}

function create(world: DescribingWorld, { target, key }: Need): Proposal {
  const title = `Create ${labelOf(target)}`;
  const kubectl = world.kubectl(target.namespace);
  // A name that no object can have could also pass for one of kubectl's flags.
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(target.name)) return { title: `Give ${target.kind} ${target.name} a valid name` };
  if (isKind(target, SERVICE_ACCOUNT))
    return { title, command: `${kubectl} create serviceaccount ${shellQuote(target.name)}` };
  if (!holdsKeys(target)) return { title };
  const { edges } = world.description;
  return {
    title,
    status: "needs-value",
    caveat: "Replace what is in <angle brackets> first",
    command: `${kubectl} create ${isKind(target, SECRET) ? "secret generic" : "configmap"} ${shellQuote(target.name)}`,
    // Read late, when all of the asker's needs are known, so that one command covers every key.
    get flags(): string[] {
      const asked = edges.filter(({ need }) => keyOf(need.target) === keyOf(target)).map(({ need }) => need.key);
      const keys = [key, ...asked].filter((name) => name !== undefined);
      return (keys.length > 0 ? keys : ["<KEY>"]).map((name) => `--from-literal=${shellQuote(`${name}=<VALUE>`)}`);
    },
  };
}
