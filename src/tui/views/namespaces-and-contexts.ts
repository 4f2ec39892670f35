import type { Severity } from "../../model/codes.ts";
import type { Finding } from "../../model/finding.ts";
import { printable } from "../../model/gate.ts";
import { append } from "../../model/multimap.ts";
import { counted } from "../../model/wording.ts";
import type { SessionState } from "../../sources/session-state.ts";
import { isSettled } from "../problem-list.ts";
import type { Effect, View } from "../view.ts";
import type { Choice } from "./finder.ts";
import { openPicker } from "./picker.ts";

function place(name: string, current: boolean, effect: Effect): Choice {
  return {
    label: printable(name),
    mark: () => (current ? { symbol: "*", tone: "accent" } : undefined),
    choose: () => ({ effect }),
  };
}

/** The root causes that touch each namespace, and under undefined all of them. */
function findingsByNamespace({ diagnosis }: SessionState): Map<string | undefined, Finding[]> {
  const byNamespace = new Map<string | undefined, Finding[]>();
  for (const finding of diagnosis?.findings ?? []) {
    if (finding.causedBy.length > 0 || finding.severity === "info") continue;
    const touched = [finding.resource, ...finding.affected, ...(finding.impact.workloads ?? [])];
    for (const namespace of new Set([undefined, ...touched.map((object) => object.namespace)]))
      append(byNamespace, namespace, finding);
  }
  return byNamespace;
}

/** Those with the most problems come first. A name that is not listed can be typed, since many users may not list them. */
export function openNamespaces(names: readonly string[], session: SessionState): View {
  const { scope } = session;
  const findings = findingsByNamespace(session);
  const countOf = (namespace: string | undefined, wanted: Severity): number =>
    findings.get(namespace)?.filter(({ severity }) => severity === wanted).length ?? 0;
  const remarkOn = (namespace: string | undefined): ReturnType<NonNullable<Choice["remark"]>> => {
    const [errors, warnings] = [countOf(namespace, "error"), countOf(namespace, "warning")];
    const isRead = isSettled(session) && !scope.focus && [undefined, namespace].includes(scope.namespace);
    if (errors > 0) return { text: `✗ ${isRead ? "" : "at least "}${counted(errors, "problem")}`, tone: "error" };
    if (warnings > 0) return { text: `! ${counted(warnings, "warning")}`, tone: "warning" };
    return isRead ? { text: "✓ no problems", tone: "ok" } : { text: "? not checked", tone: "dim" };
  };
  const choiceOf = (namespace: string | undefined): Choice => ({
    ...place(namespace ?? "all namespaces", namespace === scope.namespace, { type: "switch-namespace", namespace }),
    remark: () => remarkOn(namespace),
  });
  const typed = (name: string): Choice => ({ ...choiceOf(name), remark: () => ({ text: "as typed", tone: "dim" }) });
  const worstFirst = (a: string, b: string): number =>
    countOf(b, "error") - countOf(a, "error") || countOf(b, "warning") - countOf(a, "warning");
  const all = [undefined, ...names.toSorted(worstFirst)];
  return openPicker("Namespace", all.map(choiceOf), { cursor: all.indexOf(scope.namespace), fallback: typed });
}

export function openContexts({ contexts, label }: SessionState): View {
  const choices = contexts.map((context) => place(context, context === label, { type: "switch-context", context }));
  return openPicker("Context", choices, { cursor: contexts.indexOf(label) });
}
