import { printable } from "../../model/gate.ts";
import type { SessionState } from "../../sources/session-state.ts";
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

/** A name that is not listed can be typed, since many users may not list namespaces. */
export function openNamespaces(names: readonly string[], { scope }: SessionState): View {
  const choiceOf = (namespace: string | undefined): Choice =>
    place(namespace ?? "all namespaces", namespace === scope.namespace, { type: "switch-namespace", namespace });
  const typed = (name: string): Choice => ({ ...choiceOf(name), remark: () => ({ text: "as typed", tone: "dim" }) });
  const all = [undefined, ...names];
  return openPicker("Namespace", all.map(choiceOf), { cursor: all.indexOf(scope.namespace), fallback: typed });
}

export function openContexts({ contexts, label }: SessionState): View {
  const choices = contexts.map((context) => place(context, context === label, { type: "switch-context", context }));
  return openPicker("Context", choices, { cursor: contexts.indexOf(label) });
}
