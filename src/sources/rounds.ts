import type { Doctor } from "../diagnosis/doctor.ts";
import { inNamespace } from "../diagnosis/scope.ts";
import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import type { KindCatalogue } from "../model/kind-catalogue.ts";
import { isKind, type KindInfo } from "../model/kinds.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { wantKey } from "../model/wants.ts";
import type { Source } from "./source.ts";

/** Each round follows references one step further: pod, owner, Secret, producer, store, build, trial build. */
const MOST_ROUNDS = 16;

/** Diagnoses, fetches what that wants, and repeats until nothing new is wanted. */
export async function diagnoseFully(source: Source, doctor: Doctor, signal: AbortSignal): Promise<Diagnosis> {
  const asked = new Set<string>();
  for (let round = 1; ; round++) {
    const diagnosis = doctor.diagnose(asked, Date.now());
    if (diagnosis.wants.length === 0 || round === MOST_ROUNDS) return diagnosis;
    for (const want of diagnosis.wants) asked.add(wantKey(want));
    await source.fetch(diagnosis.wants, signal);
  }
}

/** The kinds that the user's word means. There must be one. */
export function requireKinds(catalogue: KindCatalogue, typed: string): KindInfo[] {
  const kinds = catalogue.named(typed);
  if (kinds.length > 0) return kinds;
  const meant = didYouMean(
    typed,
    catalogue.all().map(({ kind }) => kind),
  );
  throw new UserError(
    `found no kind "${typed}"; ${meant ? `did you mean ${meant}?` : "check its spelling, and the context or the files"}`,
  );
}

/** A report on nothing would read as "clean", so that is an error. */
export function requireObjects(
  { focused, findings, objects, gate }: Diagnosis,
  { focus, namespace }: Scope,
  source: Source,
): void {
  const where = namespace === undefined ? "" : ` in namespace ${namespace}`;
  const unread = findings.find(({ code }) => code === "unverified");
  if (focus && focused.length === 0) {
    const kinds = requireKinds(source.snapshot.kinds, focus.kind);
    const names = [...objects()].filter((object) => kinds.some((kind) => isKind(kind, object))).map(({ name }) => name);
    const meant = didYouMean(focus.name, names);
    const advice = meant ? `did you mean ${meant}?` : "check the name, -n and the context";
    throw new UserError(`found no ${kinds[0]?.kind} ${focus.name}${where} (${source.label}); ${advice}`);
  }
  const isEmpty = ![...objects()].some((object) => inNamespace({ namespace }, object));
  if (isEmpty && findings.every(({ severity }) => severity === "info")) {
    const meant =
      namespace && didYouMean(namespace, new Set([...objects()].flatMap((object) => object.namespace ?? [])));
    const advice = meant ? `did you mean ${meant}?` : unread ? gate.text(unread.message) : "check -n and the context";
    throw new UserError(`read no object${where} from ${source.label}; ${advice}`);
  }
}
