import { envEntries } from "../../containers/environment.ts";
import { findLine } from "../../containers/log-lines.ts";
import { containerLabel } from "../../containers/pod-spec.ts";
import type { Proposal } from "../../model/fix.ts";
import { listAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { accuse, isExplained, type Subject } from "./examination.ts";
import { containerLink, insideLink, keyLinks } from "./links.ts";

/** A `$(NAME)` in `env` that stays literal text, because the name comes later or never. */
export function checkReferences(subject: Subject): void {
  const { workload, view, crash, isRunning } = subject;
  const { container, environment } = view;
  for (const { name, span, variable, field } of environment.unexpanded) {
    const literal = `$(${name})`;
    const later = name === variable ? undefined : environment.variables.get(name);
    const isName = /^[A-Z][A-Z0-9_]*$/.test(name);
    const meant =
      later || !isName
        ? undefined
        : didYouMean(
            name,
            [...environment.variables.keys()].filter((other) => other !== variable),
          );
    const line = findLine(crash?.text ?? "", (text) => text.includes(literal));
    // Other text in this form is meant for a shell, or for the program.
    if (!later && (!isName || (line === undefined && (isRunning || !(meant || name === variable))))) continue;
    const valueField = [...field, "value"];
    const fixes: Proposal[] = [];
    if (later)
      fixes.push({
        title: `Move ${variable} below ${name}`,
        edits: [{ resource: workload, op: "move", path: field, to: lastNeeded(subject, variable) }],
      });
    if (meant)
      fixes.push({
        title: `Use $(${meant})`,
        edits: [{ resource: workload, op: "splice", path: valueField, span, text: `$(${meant})` }],
      });
    const why = later
      ? `${name} is declared further down, and only earlier variables are expanded`
      : `the pod spec sets no ${name} before it, and the image's variables are not expanded`;
    const explains = line !== undefined || (later !== undefined && crash !== undefined && crash.text === undefined);
    accuse(
      subject,
      {
        code: later ? "field-invalid" : "key-missing",
        severity: explains || (later && !isRunning) ? "error" : "warning",
        field: valueField,
        span,
        subject: `${variable} ${name}`,
        mergeKey: `${variable} ${name}`,
        title: `${literal} is not expanded`,
        message: `${literal} stays as literal text in variable ${variable} of ${containerLabel(container)}: ${why}.`,
        chain: [
          insideLink(workload, container, "variable", variable, {
            status: "broken",
            detail: `holds the text ${literal}`,
            field: valueField,
          }),
          containerLink(workload, container, { status: "effect" }),
        ],
        fixes,
      },
      { explains, line },
    );
  }
}

/** The entry of the last variable that this one refers to in vain. */
function lastNeeded({ view: { environment } }: Subject, variable: string): readonly (string | number)[] {
  const fields = environment.unexpanded.flatMap((each) =>
    each.variable === variable ? [environment.variables.get(each.name)?.field ?? []] : [],
  );
  return fields.reduce((last, field) => (Number(field.at(-1)) > Number(last.at(-1) ?? -1) ? field : last), []);
}

/** A variable that the crash log asks for. Without a log the image may always set it. */
export function checkUnset(subject: Subject): void {
  const { workload, world, view, crash } = subject;
  const clue = crash?.clues.find(({ kind, isFinal }) => kind === "unset" && isFinal);
  const { container, environment } = view;
  const name = clue?.name;
  if (!clue || !name || isExplained(subject)) return;
  const current = environment.variables.get(name);
  if (current && textOf(current.value) !== "") return;
  const entries = envEntries(workload.body, container);
  const optional = entries.find((entry) => entry.name === name && entry.holder);
  const keys =
    optional?.holder &&
    found(world.holder(targetOf(optional.holder.kind, workload.namespace, optional.holder.name)))?.keys;
  const meant = current || optional ? undefined : didYouMean(name, environment.variables.keys());
  const near = meant === undefined ? undefined : environment.variables.get(meant);
  const fixes: Proposal[] = [];
  let why = `It has ${listed([...environment.variables.keys()]) || "no variables"}`;
  if (current)
    why = `It is empty${current.source ? `, as is key ${current.source.key} of ${current.source.kind.kind} ${current.source.name}` : ""}`;
  else if (optional?.holder) {
    const { kind, name: holder, nameField } = optional.holder;
    why = `Its reference is optional, and ${kind.kind} ${holder} ${keys ? `has no key ${optional.key}` : "does not exist"}`;
    const key = didYouMean(optional.key ?? "", keys?.keys() ?? []);
    if (key)
      fixes.push({
        title: `Use the key ${key}`,
        edits: [{ resource: workload, op: "set", path: [...nameField.slice(0, -1), "key"], value: key }],
      });
  } else if (near) {
    why = `It has ${meant}`;
    const { source, field } = near;
    if (stringAt(workload.body, ...field, "name") === meant) {
      fixes.push({
        title: `Rename ${meant} to ${name}`,
        edits: [{ resource: workload, op: "set", path: [...field, "name"], value: name }],
      });
    } else if (source) {
      const value = {
        name,
        valueFrom: {
          [source.kind.kind === "Secret" ? "secretKeyRef" : "configMapKeyRef"]: { name: source.name, key: source.key },
        },
      };
      const path = [...container.field, "env", listAt(container.body, "env").length];
      fixes.push({
        title: `Set ${name} from key ${source.key}`,
        edits: [{ resource: workload, op: "insert", path, value }],
      });
    }
  }
  const source = (current ?? near)?.source;
  accuse(
    subject,
    {
      code: current ? "value-invalid" : "key-missing",
      field: (current ?? optional ?? near)?.field ?? container.field,
      subject: `variable ${name}`,
      mergeKey: `variable ${name}`,
      title: `variable ${foreign(name)} is ${current ? "empty" : "not set"}`,
      message: `By its log, ${containerLabel(container)} needs the variable ${foreign(name)}. ${why}.`,
      chain: [
        ...(source ? keyLinks(workload, source) : []),
        insideLink(workload, container, "variable", foreign(name), {
          status: "broken",
          detail: current ? "is empty" : "is not set",
        }),
        containerLink(workload, container, { status: "effect" }),
      ],
      fixes,
      observed: true,
    },
    { explains: true, line: clue.line },
  );
}
