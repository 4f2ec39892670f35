import { locateWritten } from "../../languages/yaml/locate.ts";
import { isSymptom, type Severity } from "../../model/codes.ts";
import { byCodePoint, getOrAdd, once } from "../../model/collections.ts";
import { type FieldPath, formatPath, type Span } from "../../model/field-path.ts";
import type { Finding, Impact, Panel } from "../../model/finding.ts";
import type { Fix } from "../../model/fix.ts";
import { isFaulty, type Link, objectLink } from "../../model/graph.ts";
import { sourceOf, writtenAt } from "../../model/object-source.ts";
import type { Location } from "../../model/origin.ts";
import { nameOf, ownerOf, type Resource } from "../../model/resource.ts";
import { sentences } from "../../model/wording.ts";
import type { Claim } from "../description.ts";
import { severityOf, spotOf } from "./identity.ts";
import { type Problem, withEffects } from "./problems.ts";

const SEVERITY_ORDER: readonly Severity[] = ["error", "warning", "info"];
const LONGEST_CHAIN = 60;

export function locationOf(resource: Resource, field: FieldPath | undefined, span?: Span): Location | undefined {
  const written = writtenAt(resource, field, span);
  return written && locateWritten(written);
}

/** Turns problems into findings: the worst root cause first, each followed by what it causes. */
export function toFindings(
  problems: ReadonlySet<Problem>,
  fixesOf: (problem: Problem) => readonly Fix[],
): Map<Finding, Problem> {
  const severityFor = severities(problems);
  const roots = [...problems]
    .filter(({ causes }) => causes.size === 0)
    .map((problem) => ({ problem, finding: toFinding(problem, severityFor(problem), fixesOf) }))
    .sort((a, b) => byUrgency(a.finding, b.finding));
  const findings = new Map<Finding, Problem>();
  const placed = new Set<Problem>();
  for (const { problem: root, finding } of roots) {
    findings.set(finding, root);
    for (const effect of withEffects([root])) {
      if (effect === root || placed.has(effect) || !problems.has(effect)) continue;
      placed.add(effect);
      findings.set(toFinding(effect, severityFor(effect), fixesOf), effect);
    }
  }
  return findings;
}

function byUrgency(a: Finding, b: Finding): number {
  return (
    SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity) ||
    b.impact.pods - a.impact.pods ||
    b.impact.objects - a.impact.objects ||
    byCodePoint(a.object?.key ?? "", b.object?.key ?? "")
  );
}

function toFinding(problem: Problem, severity: Severity, fixesOf: (problem: Problem) => readonly Fix[]): Finding {
  const isRoot = problem.causes.size === 0;
  const fault = { ...problem.primary.fault, ...(isRoot && problem.primary.fault.unexplained) };
  const { resource, field } = spotOf({
    ...problem.primary,
    fault: { ...fault, field: fault.field ?? problem.primary.fault.field },
  });
  const claims = [...(isRoot ? withEffects([problem]) : [problem])].flatMap((each) => each.claims);
  const others = new Map(problem.claims.map((claim) => spotOf(claim).resource).map((other) => [other.key, other]));
  others.delete(resource.key);
  const written = fault.written ?? writtenAt(resource, field, fault.span);
  const isOwnField = field && !fault.written && !isSymptom(fault.code);
  const provenance = isOwnField ? sourceOf(resource.origin)?.provenance?.(resource, field, fault.span) : undefined;
  const fixes = once(() => fixesOf(problem));
  return {
    id: problem.id,
    code: fault.code,
    severity,
    resource: nameOf(resource),
    object: resource,
    field,
    span: fault.span,
    location: written && locateWritten(written),
    file: written?.document.file,
    title: fault.title,
    message: provenance?.sentence ? sentences(fault.message, provenance.sentence) : fault.message,
    causedBy: [...problem.causes].map(({ id }) => id),
    affected: [...others.values()].map(nameOf),
    chain: [
      ...(provenance?.links ?? []),
      ...(isRoot ? withoutFalseTicks(chainThroughEffects(problem), claims) : chainOf(problem.primary, false)),
    ],
    // Tried when first read, since a screen shows the fixes of one finding at a time.
    get fixes(): readonly Fix[] {
      return fixes();
    },
    stepper: claims.find((claim) => claim.fault.stepper && !claim.wait)?.fault.stepper ?? provenance?.stepper,
    panels: distinctPanels(claims.flatMap((claim) => claim.fault.panels ?? [])),
    impact: impactOf(claims, resource),
  };
}

function worstSeverity({ claims }: Problem): Severity {
  return SEVERITY_ORDER.find((level) => claims.some((claim) => severityOf(claim) === level)) ?? "info";
}

/** An error that only waits for a producer becomes a warning, unless one of its causes is an error. */
function severities(problems: ReadonlySet<Problem>): (problem: Problem) => Severity {
  const standsAlone = ({ claims }: Problem): boolean => claims.some(({ wait }) => !wait || wait.proven);
  const grave = withEffects([...problems].filter((each) => standsAlone(each) && worstSeverity(each) === "error"));
  return (problem) => (worstSeverity(problem) === "error" && !grave.has(problem) ? "warning" : worstSeverity(problem));
}

function chainOf(claim: Claim, isRoot: boolean): readonly Link[] {
  const { resource, field } = spotOf(claim);
  return (
    (isRoot ? claim.fault.unexplained?.chain : undefined) ??
    claim.fault.chain ?? [
      objectLink(resource, { status: "broken", field, detail: field ? formatPath(field) : claim.fault.title }),
    ]
  );
}

/** Runs on from a root cause along its shortest way to the symptom that keeps the most pods down. */
function chainThroughEffects(root: Problem): Link[] {
  const cameFrom = new Map<Problem, Problem | undefined>([[root, undefined]]);
  let end = root;
  const podsOf = ({ primary }: Problem): number => primary.fault.pods ?? 0;
  for (const problem of cameFrom.keys()) {
    if (podsOf(problem) > podsOf(end) || podsOf(end) === 0) end = problem;
    for (const effect of problem.effects) if (!cameFrom.has(effect)) cameFrom.set(effect, problem);
  }
  const path: Problem[] = [];
  for (let step: Problem | undefined = end; step; step = cameFrom.get(step)) path.push(step);

  const links = new Map<string, Link>();
  for (const [index, problem] of path.toReversed().entries()) {
    // Of merged claims, tell the one about the object that the next step is about.
    const next = path.at(-index - 2)?.primary.describer;
    const onTheWay = problem.claims.find(({ describer }) => describer === next);
    const { resource, field } = spotOf(problem.primary);
    const passed = onTheWay && spotOf(onTheWay).resource;
    const isOwner = passed !== undefined && passed.kind !== resource.kind && ownerOf(passed) !== undefined;
    const head = isOwner ? [objectLink(resource, { field, detail: field && formatPath(field) })] : [];
    for (const link of [...head, ...chainOf(onTheWay ?? problem.primary, problem === root)]) {
      const earlier = links.get(link.id);
      if (!earlier) links.set(link.id, link);
      else if (earlier.status !== "broken" && link.status === "broken" && link.kind === "object")
        links.set(link.id, { ...earlier, detail: link.detail ?? earlier.detail });
    }
  }
  return [...links.values()].slice(0, LONGEST_CHAIN);
}

/** An object may lead up to a fault and also fail because of it, as an operator's does. It then gets no tick. */
function withoutFalseTicks(chain: readonly Link[], claims: readonly Claim[]): Link[] {
  const told = claims.flatMap((claim) => chainOf(claim, false));
  const failing = new Set(told.filter(isFaulty).map(({ id }) => id));
  return chain.map((link) => (link.status === "ok" && failing.has(link.id) ? { ...link, status: "effect" } : link));
}

function distinctPanels(panels: readonly Panel[]): Panel[] {
  const byTitle = new Map<string, Panel>();
  for (const panel of panels) getOrAdd(byTitle, `${panel.type} ${panel.title}`, () => panel);
  return [...byTitle.values()];
}

function impactOf(claims: readonly Claim[], own: Resource): Impact {
  const objects = new Set(claims.map((claim) => spotOf(claim).resource.key));
  objects.delete(own.key);
  const [since] = claims.flatMap(({ fault }) => fault.since ?? []).sort();
  const podsOf = ({ fault }: Claim): number => fault.pods ?? 0;
  const down = claims.filter((claim) => podsOf(claim) > 0).sort((a, b) => podsOf(b) - podsOf(a));
  const workloads = [...new Set(down.map(({ describer }) => describer))];
  const [outage, ...others] = new Map(
    claims.filter(({ fault }) => fault.outage).map(({ describer, fault }) => [describer.key, fault.outage]),
  ).values();
  const pods = down.reduce((sum, claim) => sum + podsOf(claim), 0);
  return { pods, workloads, outage: others.length === 0 ? outage : undefined, objects: objects.size, since };
}
