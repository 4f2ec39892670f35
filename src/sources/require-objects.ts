import { inNamespace, isChosen } from "../diagnosis/scope.ts";
import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import { choicesOf } from "../model/focus.ts";
import type { KindCatalogue } from "../model/kind-catalogue.ts";
import { isKind, type KindInfo } from "../model/kinds.ts";
import { formatSelector } from "../model/selector.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import type { Source } from "./source.ts";

/** The kinds that the user's word means. There must be one. */
export function requireKinds(catalogue: KindCatalogue, typed: string): KindInfo[] {
  const kinds = catalogue.named(typed);
  if (kinds.length > 0) return kinds;
  const names = catalogue.all().map(({ kind }) => kind);
  const meant = didYouMean(typed, names);
  throw new UserError(
    `found no kind "${typed}"; ${meant ? `did you mean ${meant}?` : "check its spelling, and the context or the files"}`,
  );
}

/** A report on nothing would read as "clean", so that is an error. */
export function requireObjects({ focused, findings, objects, gate }: Diagnosis, scope: Scope, source: Source): void {
  const { namespace } = scope;
  const where = namespace === undefined ? "" : ` in namespace ${namespace}`;
  const unread = findings.find(({ code }) => code === "unverified");
  const catalogue = source.snapshot.kinds;
  for (const choice of choicesOf(scope)) {
    const { kind, name, selector } = choice;
    const kinds = kind === undefined ? [] : requireKinds(catalogue, kind);
    // Of `deploy,sts`, one kind may well have no object.
    if (focused.some((object) => name === undefined || isChosen(choice, object, catalogue))) continue;
    const names = [...objects()]
      .filter((object) => kinds.some((each) => isKind(each, object)))
      .map((object) => object.name);
    const meant = name && didYouMean(name, names);
    const what = [kinds[0]?.kind ?? "object", name, selector && `with the labels ${formatSelector(selector)}`]
      .filter(Boolean)
      .join(" ");
    const advice = meant ? `did you mean ${meant}?` : `check ${name ? "the name, " : ""}-n and the context`;
    throw new UserError(`found no ${what}${where} (${source.label}); ${advice}`);
  }
  const isEmpty = ![...objects()].some((object) => inNamespace({ namespace }, object));
  if (isEmpty && findings.every(({ severity }) => severity === "info")) {
    const meant =
      namespace && didYouMean(namespace, new Set([...objects()].flatMap((object) => object.namespace ?? [])));
    const advice = meant ? `did you mean ${meant}?` : unread ? gate.text(unread.message) : "check -n and the context";
    throw new UserError(`read no object${where} from ${source.label}; ${advice}`);
  }
}
