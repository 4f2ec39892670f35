import { holdsKeys } from "../../model/contents.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { isKind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { buildOf } from "../../model/object-source.ts";
import { keyOf, labelOf } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { listed, sentences } from "../../model/wording.ts";
import type { Fault, Need } from "../../systems/world.ts";
import type { DescribingWorld } from "../describe.ts";
import { type Lookalike, type Lookalikes, MOST_ELSEWHERE } from "./lookalikes.ts";
import { downstreamLinks, placeOf, respell } from "./need-links.ts";
import type { Explanation } from "./resolve.ts";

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
  const isMany = lookalikes.elsewhere.length === MOST_ELSEWHERE && namespaces.length > 3;
  const where = isMany ? `${namespaces.slice(0, 3).join(", ")} and many more` : listed(namespaces, 3);
  const hints = [
    namespaces.length > 0 ? `There is one in namespace ${where}` : undefined,
    lookalikes.isUnread ? `The same build makes ${lookalikes.similar?.name}, which nothing there reads` : undefined,
    lookalikes.similar && `Did you mean ${lookalikes.similar.name}?`,
  ];
  // Each build stands for an environment of its own, and so may each file that names no namespace.
  const standsAlone = !world.coverage.appliesFiles && (buildOf(world.asker) || !(target.namespace || certain));
  const environment = standsAlone ? world.asker.bundle : undefined;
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
