import { isDeepStrictEqual } from "node:util";
import { isSymptom } from "../../model/codes.ts";
import { reachable } from "../../model/collections.ts";
import type { Healed } from "../../model/diagnosis.ts";
import type { Notice } from "../../model/finding.ts";
import type { Gate } from "../../model/gate.ts";
import { topics } from "../../model/object-index.ts";
import { keyOf, nameOf, type Resource } from "../../model/resource.ts";
import type { Want } from "../../model/wants.ts";
import type { Analysis } from "../analysis.ts";
import type { Claim, Description, Gap } from "../description.ts";
import type { Linked } from "../findings/causes.ts";
import { compare, pairOff } from "../findings/compare.ts";
import { severityOf, spotOf } from "../findings/identity.ts";
import type { Problem } from "../findings/problems.ts";
import { noticeFinding } from "../findings/unverified.ts";
import { blameChange } from "./blame.ts";

/** One side of a change. */
export interface Side {
  readonly analysis: Analysis;
  readonly causesOf: Linked["causesOf"];
  /** Those in scope. */
  readonly notices: readonly Notice[];
}

export interface Baseline extends Side {
  readonly problems: ReadonlySet<Problem>;
  readonly gate: Gate;
  readonly wants: readonly Want[];
}

export interface Difference {
  /** The new claims, with whatever causes them. */
  readonly causesOf: Linked["causesOf"];
  readonly notices: readonly Notice[];
  /** How many root causes stay as they were. */
  readonly unchanged: number;
  readonly healed: readonly Healed[];
}

/** A status or a log shows it, so files that are yet to be applied neither bring it nor end it. */
const isObserved = ({ fault, wait }: Claim): boolean =>
  fault.observed === true || (isSymptom(fault.code) && (!wait || wait.proven === true));

const isError = (claim: Claim): boolean => severityOf(claim) === "error";

/** What a change brings, what it heals, and how much it leaves as it was. */
export function differenceBetween(before: Baseline, after: Side): Difference {
  const { store } = after.analysis;
  const [earlier, later] = [[...before.causesOf.keys()], [...after.causesOf.keys()]];
  const hasMoved = (claim: Claim): boolean => store.byId(spotOf(claim).resource.id) === undefined;
  // A warning that turns into an error is new, and an error that turns into a warning is not.
  const errors = compare(earlier.filter(isError), later.filter(isError), hasMoved);
  const isMild = (claim: Claim): boolean => !isError(claim);
  const milder = compare([...earlier.filter(isMild), ...errors.gone], later.filter(isMild), hasMoved);
  const isForeseen = (claim: Claim): boolean => !store.snapshot.coverage.appliesFiles || !isObserved(claim);
  const appeared = new Set([...errors.appeared, ...milder.appeared].filter(isForeseen));
  const gone = new Set(milder.gone.filter(isForeseen));

  const isFault = ({ severity }: Notice): boolean => severity !== "info";
  const notices = pairOff(before.notices.filter(isFault), after.notices.filter(isFault), NOTICE_LIKENESSES);
  // Where a file or a build has broken, its faults are out of sight and not healed.
  const isAllRead = notices.appeared.every(({ severity }) => severity !== "error");
  const isHealed = (claim: Claim): boolean => gone.has(claim) && isAllRead && !becameUnknown(claim, before, after);
  const roots = [...before.problems].filter(
    ({ causes, claims }) => causes.size === 0 && claims.some((claim) => severityOf(claim) !== "info"),
  );
  const healed = roots.filter(({ claims }) => claims.every(isHealed));
  return {
    causesOf: blameChange(withCauses(appeared, after.causesOf), before.analysis, after.analysis),
    notices: [...notices.appeared, ...after.notices.filter((notice) => !isFault(notice))],
    unchanged: roots.filter(({ claims }) => claims.some((claim) => !gone.has(claim))).length + notices.unchanged.length,
    healed: [
      ...healed.map(({ id, primary }) => {
        const { code, title } = primary.fault;
        return { id, code, resource: nameOf(spotOf(primary).resource), title };
      }),
      ...(isAllRead ? notices.gone.map(noticeFinding) : []),
    ].map(({ id, code, resource, title }) => ({ id, code, resource, title: before.gate.text(title) })),
  };
}

/** What could not be checked matters to a change if the gap is new, or the object is one that it touches. */
export function gapsTouched(description: Description, before: Analysis): Description {
  const { object, gaps } = description;
  const twins = copiesOf(object, before).filter(({ body }) => isDeepStrictEqual(body, object.body));
  const nameOfGap = ({ reason, target }: Gap): string => `${keyOf(target)} ${reason}`;
  const known = new Set(twins.flatMap(({ id }) => before.descriptions.get(id)?.gaps.map(nameOfGap) ?? []));
  return { ...description, gaps: gaps.filter((gap) => !known.has(nameOfGap(gap))) };
}

const copiesOf = (object: Resource, { store }: Analysis): Resource[] => store.under(topics.exactly(object));

function becameUnknown({ describer }: Claim, before: Side, { analysis }: Side): boolean {
  const gaps = before.analysis.descriptions.get(describer.id)?.gaps.length ?? 0;
  const same = analysis.store.byId(describer.id);
  return (same ? [same] : copiesOf(describer, analysis)).some(
    ({ id }) => (analysis.descriptions.get(id)?.gaps.length ?? 0) > gaps,
  );
}

function withCauses(claims: ReadonlySet<Claim>, causesOf: Linked["causesOf"]): Linked["causesOf"] {
  const kept = reachable(claims, (claim) => causesOf.get(claim) ?? []);
  return new Map([...causesOf].filter(([claim]) => kept.has(claim)));
}

/** A notice's wording, less the file's name and the numbers of lines and list items, which change when text moves. */
function wordingOf({ code, severity, message, location }: Notice): string {
  const anywhere = location ? message.replaceAll(location.file, "") : message;
  return `${code} ${severity} ${anywhere.replace(/(?<=[:[]|\b(?:line|column|document) )\d+/gi, "")}`;
}

const NOTICE_LIKENESSES: readonly ((notice: Notice) => string)[] = [
  (notice) => `${notice.location?.file} ${wordingOf(notice)}`,
  wordingOf,
];
