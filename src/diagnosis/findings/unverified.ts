import { byCodePoint, distinctBy, getOrAdd } from "../../model/collections.ts";
import type { Finding, Notice } from "../../model/finding.ts";
import { objectLink } from "../../model/graph.ts";
import { isCustomGroup, type Kind, type KindInfo, kindKey } from "../../model/kinds.ts";
import { keyOf, nameOf, qualifiedName, type Resource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { counted, listed } from "../../model/wording.ts";
import type { Description, Gap } from "../description.ts";
import { locationOf } from "./finding.ts";
import { editableSpot, findingId } from "./identity.ts";

const MOST_SHOWN = 20;
const MOST_FORBIDDEN_KINDS = 8;
const NOTHING_ELSE = {
  causedBy: [],
  affected: [],
  chain: [],
  fixes: [],
  panels: [],
  impact: { pods: 0, objects: 0 },
} as const;

interface Group {
  readonly reason: string;
  readonly kind: Kind;
  readonly gaps: (Gap & { readonly asker: Resource })[];
  listFailed: boolean;
}

/** One finding for each reason and kind, not one for each object. */
export function unverifiedFindings(descriptions: Iterable<Description>, snapshot: Snapshot): Finding[] {
  const groups = new Map<string, Group>();
  const groupOf = (reason: string, kind: Kind): Group =>
    getOrAdd(groups, `${kindKey(kind)} ${reason}`, () => ({ reason, kind, gaps: [], listFailed: false }));
  for (const { gaps, object } of descriptions)
    for (const gap of gaps) groupOf(gap.reason, gap.target).gaps.push({ ...gap, asker: object });
  for (const { want, answer } of snapshot.answers.values()) {
    if (want.type === "list" && answer.state === "unknown") groupOf(answer.reason, want.kind).listFailed = true;
  }
  const sorted = [...groups].sort(([a], [b]) => byCodePoint(a, b)).map(([, group]) => group);
  const forbidden = new Set(sorted.filter(isForbiddenCustomKind));
  if (forbidden.size <= MOST_FORBIDDEN_KINDS) return sorted.map(findingOfGroup);
  const kinds = [...forbidden].map(({ kind }) => snapshot.kinds.infoOf(kind));
  return [...sorted.filter((group) => !forbidden.has(group)).map(findingOfGroup), forbiddenKindsFinding(kinds)];
}

function isForbiddenCustomKind({ kind, reason, gaps }: Group): boolean {
  return gaps.length === 0 && isCustomGroup(kind.group) && reason.startsWith("forbidden");
}

/** A viewer of a large cluster is refused hundreds of custom kinds. Each is in `affected`. */
function forbiddenKindsFinding(kinds: readonly KindInfo[]): Finding {
  const what = counted(kinds.length, "custom kind");
  const groups = [...new Set(kinds.map(({ group }) => group))].sort();
  return {
    ...NOTHING_ELSE,
    id: findingId("unverified", "custom kinds", undefined, "forbidden"),
    code: "unverified",
    severity: "info",
    resource: { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", name: "*" },
    title: `${what} not checked`,
    message: `Could not check ${what}: forbidden: needs list on the kinds of ${listed(groups, MOST_SHOWN)}`,
    affected: kinds.map(({ group, kind }) => ({ apiVersion: group, kind, name: "*" })),
  };
}

function findingOfGroup({ reason, kind, gaps, listFailed }: Group): Finding {
  const targets = distinctBy(gaps, ({ target }) => keyOf(target));
  const what = listFailed ? `${kind.kind} objects` : counted(targets.length, `${kind.kind} object`);
  const names = targets.map(({ target }) => qualifiedName(target));
  const askers = gaps.map(({ asker, field }) => editableSpot(asker, field));
  const [first, ...rest] = distinctBy(askers, ({ resource }) => resource.key);
  return {
    ...NOTHING_ELSE,
    id: findingId("unverified", kindKey(kind), undefined, reason),
    code: "unverified",
    severity: "info",
    resource: first ? nameOf(first.resource) : { apiVersion: kind.group || "v1", kind: kind.kind, name: "*" },
    object: first?.resource,
    field: first?.field,
    location: first && locationOf(first.resource, first.field),
    title: `${what} not checked`,
    message: `Could not check ${what}${names.length > 0 ? ` (${listed(names, 5)})` : ""}: ${reason}`,
    affected: rest.map(({ resource }) => nameOf(resource)),
    chain: targets
      .slice(0, MOST_SHOWN)
      .map(({ target, asker, field }) => objectLink(target, { status: "unknown", resource: asker, field })),
  };
}

export function noticeFinding({ code, severity, resource, message, subject, field, location }: Notice): Finding {
  const id = findingId(code, `${resource.kind}/${qualifiedName(resource)}`, field, subject);
  return { ...NOTHING_ELSE, id, code, severity, resource, field, location, title: message, message };
}
