import { distinctBy, getOrAdd, once } from "../model/collections.ts";
import type { Diagnosis, IgnoreRule, Scope } from "../model/diagnosis.ts";
import { type Finding, isRootCause } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import { keyOf, type Resource } from "../model/resource.ts";
import { isTrialBuild, type Want, wantKey } from "../model/wants.ts";
import type { Analysis } from "./analysis.ts";
import { emptyOnBug } from "./catch-bugs.ts";
import { withDeletions } from "./change/deleted-from-files.ts";
import { type Baseline, differenceBetween, gapsTouched, type Side } from "./change/difference.ts";
import type { Claim, Description } from "./description.ts";
import { type Linked, linkCauses } from "./findings/causes.ts";
import { toFindings } from "./findings/finding.ts";
import { spotOf } from "./findings/identity.ts";
import { isIgnored } from "./findings/ignore.ts";
import { mergeIntoProblems } from "./findings/problems.ts";
import { noticeFinding, unverifiedFindings } from "./findings/unverified.ts";
import { Fixer } from "./fixes/fixer.ts";
import { FixPrinter } from "./fixes/print-fix.ts";
import { LazyGraph } from "./graph/lazy-graph.ts";
import { Verdicts } from "./graph/verdicts.ts";
import { type Focus, inNamespace, problemsInScope, workloadOf } from "./scope.ts";
import { TemplateIndex } from "./template-index.ts";

/** Each may run a program. Fixes beyond these stay advice. */
const MOST_TRIAL_BUILDS = 40;

interface Assessment extends Linked, Side {
  readonly descriptions: readonly Description[];
  isShown(object: Resource): boolean;
}

export interface Terms {
  readonly scope: Scope;
  readonly focus: Focus | undefined;
  readonly ignore: readonly IgnoreRule[];
  readonly asked: ReadonlySet<string>;
  readonly gate: Gate;
  readonly showSecrets: boolean;
}

/** All that is wrong in an analysis, before what was wrong in the baseline is taken out. */
function assess(
  analysis: Analysis,
  { scope, focus, ignore }: Pick<Terms, "scope" | "focus" | "ignore">,
  baseline?: Baseline,
): Assessment {
  const { store, registry } = analysis;
  const descriptions = [...analysis.descriptions.values()].filter((description) => description !== undefined);
  const isSilenced = (claim: Claim): boolean =>
    [spotOf(claim).resource, claim.describer].some((object) => isIgnored(claim.fault.code, object, ignore, registry));
  const notices = [...store.snapshot.notices.values(), ...(focus?.notices ?? [])].filter(
    ({ resource }) => !resource.namespace || inNamespace(scope, resource),
  );
  const isShown = (object: Resource): boolean => (focus ? focus.keys.has(object.key) : inNamespace(scope, object));
  // What a broken file holds is out of sight, and not deleted.
  const before = notices.some(({ severity }) => severity === "error") ? undefined : baseline?.analysis;
  const judged = before ? descriptions.map((description) => withDeletions(description, before)) : descriptions;
  return { ...linkCauses(withoutUsedLookalikes(judged), isSilenced), analysis, descriptions, notices, isShown };
}

/** What a later `conclude` needs of the state before a change. */
export function baselineOf(analysis: Analysis, terms: Terms): Baseline {
  const { causesOf, descriptions, notices, isShown } = assess(analysis, terms);
  const problems = problemsInScope(mergeIntoProblems(causesOf, analysis, isShown), terms.scope, terms.focus);
  return { analysis, causesOf, notices, problems, gate: terms.gate, wants: wantsOf(descriptions, terms.focus) };
}

const wantsOf = (descriptions: readonly Description[], focus: Focus | undefined): Want[] => [
  ...(focus?.wants ?? []),
  ...descriptions.flatMap(({ wants }) => wants),
];

/** Turns the descriptions into a diagnosis. With a baseline, that holds only what is new. */
export function conclude(analysis: Analysis, terms: Terms, baseline?: Baseline): Diagnosis {
  const { scope, focus, ignore, asked, gate, showSecrets } = terms;
  const { store, registry } = analysis;
  const assessment = assess(analysis, terms, baseline);
  const { descriptions, silenced, isShown } = assessment;
  const change = baseline && differenceBetween(baseline, assessment);
  const { causesOf } = change ?? assessment;
  const allProblems = mergeIntoProblems(causesOf, analysis, isShown);
  const problems = problemsInScope(allProblems, scope, focus);
  const faultyLines = once(() => faultyLinesOf(findings));
  const printer = new FixPrinter(analysis, gate, (file) => faultyLines().get(file) ?? new Set());
  const fixer = new Fixer(analysis, printer);
  const problemOf = toFindings(problems, (problem) => fixer.fixesOf(problem));

  const withGaps = descriptions
    .filter(({ gaps, object }) => gaps.length > 0 && isShown(object))
    .map((description) => (baseline ? gapsTouched(description, baseline.analysis) : description));
  const heard = withGaps.filter(({ object }) => !isIgnored("unverified", object, ignore, registry));
  const notices = (change ?? assessment).notices.map(noticeFinding);
  const aside = [...notices, ...unverifiedFindings(heard, store.snapshot)];
  const keptAside = aside.filter(({ code, resource }) => !isIgnored(code, resource, ignore, registry));
  const findings: Finding[] = ordered([...problemOf.keys()], keptAside);

  const silencedProblems = problemsInScope(
    mergeIntoProblems(new Map(silenced.map((claim) => [claim, new Set<Claim>()])), analysis, isShown),
    scope,
    focus,
  );
  const silencedGaps =
    heard.length < withGaps.length
      ? unverifiedFindings(withGaps, store.snapshot).length + notices.length - aside.length
      : 0;
  const roots = findings.filter(isRootCause);
  const templates = new TemplateIndex(descriptions);
  const speakerFor = (resource: Resource): Resource => workloadOf(resource, store);

  return {
    findings,
    summary: {
      objects: [...store.all()].length,
      errors: roots.filter(({ severity }) => severity === "error").length,
      warnings: roots.filter(({ severity }) => severity === "warning").length,
      unverified: findings.filter(({ code }) => code === "unverified").length,
      ignored: silencedProblems.size + silencedGaps + aside.length - keptAside.length,
      ...(change && { unchanged: change.unchanged, healed: change.healed.length }),
    },
    healed: change?.healed,
    wants: distinctWants(
      [...wantsOf(descriptions, focus), ...(baseline?.wants ?? [])],
      () => trialBuilds(analysis, findings, fixer),
      asked,
    ),
    gate: showSecrets ? gate.revealing() : gate,
    focused: focus?.objects ?? [],
    objects: () => store.all(),
    dumpTime: () => analysis.clock.dumpTime(),
    graph: once(() => new LazyGraph(analysis, new Verdicts(findings, allProblems, causesOf))),
    templates: (resource) => templates.of(speakerFor(resource)),
    panels: (resource) =>
      (analysis.descriptions.get(speakerFor(resource).id)?.panels ?? []).flatMap((panels) => emptyOnBug(panels)),
    fixFromEdit: (template, text) => fixer.fromEdit(template, text, [...causesOf.keys()]),
    fixTogether: (chosen) => {
      const fixable = chosen.filter(({ fixes }) => fixes.length > 0);
      return fixer.together(fixable.flatMap((finding) => problemOf.get(finding) ?? []));
    },
  };
}

function faultyLinesOf(findings: readonly Finding[]): Map<string, Set<number>> {
  const lines = new Map<string, Set<number>>();
  for (const { location, severity } of findings)
    if (location && severity !== "info") getOrAdd(lines, location.file, () => new Set()).add(location.line);
  return lines;
}

function withoutUsedLookalikes(descriptions: readonly Description[]): Claim[] {
  const claims = descriptions.flatMap((description) => description.claims);
  if (!claims.some(({ unlessUsed }) => unlessUsed)) return claims;
  const used = new Set(descriptions.flatMap(({ edges }) => edges.map(({ need }) => keyOf(need.target))));
  return claims.filter(({ unlessUsed }) => unlessUsed === undefined || !used.has(unlessUsed));
}

/** Findings that stand alone go before the first root cause that is milder than they are. */
function ordered(linked: readonly Finding[], alone: readonly Finding[]): Finding[] {
  const mildness = { error: 0, warning: 1, info: 2 } as const;
  let level = 0;
  const ranked = [...linked, ...alone].map((finding) => {
    if (finding.causedBy.length === 0) level = mildness[finding.severity];
    return { finding, level };
  });
  return ranked.sort((a, b) => a.level - b.level).map(({ finding }) => finding);
}

/** Fixes are tried when they are read. Where that takes builds, they must be read now. */
function trialBuilds({ store }: Analysis, findings: readonly Finding[], fixer: Fixer): Want[] {
  const builds = [...store.snapshot.answers.values()].map(({ want }) => want).filter(({ type }) => type === "build");
  if (builds.length === 0) return [];
  const room = MOST_TRIAL_BUILDS - builds.filter(isTrialBuild).length;
  // Reading a finding's fixes is what fills `fixer.wants`, so none may be skipped.
  const hasFixes = findings.filter(({ fixes }) => fixes.length > 0).length > 0;
  return hasFixes ? fixer.wants.slice(0, Math.max(0, room)) : [];
}

/** Trial builds wait until nothing else is wanted, since what arrives may change the findings. */
function distinctWants(wants: readonly Want[], trials: () => Want[], asked: ReadonlySet<string>): Want[] {
  const fresh = (list: readonly Want[]): Want[] =>
    distinctBy(list, wantKey).filter((want) => !asked.has(wantKey(want)));
  const open = fresh(wants);
  return open.length > 0 ? open : fresh(trials());
}
