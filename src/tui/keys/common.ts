import type { Finding } from "../../model/finding.ts";
import { findingAsMarkdown } from "../../reports/markdown.ts";
import { findingAsText } from "../../reports/text.ts";
import { panelsOf } from "../lookups.ts";
import { endOf, siblingsOf } from "../problem-list.ts";
import type { Binding, Context, KeyHint, KeyResult, Subject } from "../view.ts";
import { openChecked } from "../views/checked.ts";
import { openContainer } from "../views/container.ts";
import { openEvents } from "../views/events.ts";
import { copied, openFixes, showAndCopy } from "../views/fixes.ts";
import { openGraph } from "../views/graph/graph.ts";
import { openLogs } from "../views/logs.ts";
import { openContexts } from "../views/namespaces-and-contexts.ts";
import { openSearch } from "../views/search.ts";
import { stepThrough } from "../views/stepper/step-through.ts";
import { openText } from "../views/text.ts";
import { openYaml } from "../views/yaml.ts";
import { workloadsOf } from "../workloads.ts";

function firstCopyable({ fixes }: Finding): number {
  return fixes.findIndex(({ command, diff }) => command !== undefined || diff !== undefined);
}

function copyFix({ finding, fix }: Subject, context: Context): KeyResult {
  if (!finding) return { notice: "Select a problem to copy its fix." };
  const end = endOf(context.problems, finding);
  if (end) return { notice: `This problem is ${end.word}.` };
  if (finding.fixes.length === 0) return { notice: "No fix is known for this. C copies the finding as Markdown." };
  const chosen = fix ?? Math.max(0, firstCopyable(finding));
  // The problem screen shows the first fix. Any other must be seen before it is copied.
  const isOnScreen = fix !== undefined || chosen === 0;
  return isOnScreen ? copied(finding.fixes[chosen], context) : showAndCopy([finding], finding.fixes, chosen, context);
}

function fixableSiblings({ finding }: Subject, { problems }: Context): Finding[] {
  const siblings = finding ? siblingsOf(problems, finding) : [];
  return siblings.filter(({ fixes }) => fixes.some(({ status }) => status === "simulated"));
}

function copyAllFixes(subject: Subject, context: Context): KeyResult {
  const findings = fixableSiblings(subject, context);
  if (findings.length < 2) return copyFix(subject, context);
  const fix = context.diagnosis.fixTogether(findings);
  if (!fix) return { notice: "These fixes cannot be made as one. Copy one with c, apply it, and then take the next." };
  return showAndCopy(findings, [fix], 0, context);
}

function isRunning(subject: Subject): boolean {
  return workloadsOf(subject).some(({ body, served = body }) => Object.keys(served.status ?? {}).length > 0);
}

/** Keys that act on whatever is selected, in every view that does not take text. */
export const COMMON_KEYS: readonly Binding<Subject, never>[] = [
  {
    keys: ["c"],
    help: "Copy the fix's command or diff",
    hint: ({ finding }) => (finding && firstCopyable(finding) >= 0 ? ["c", "copy fix"] : undefined),
    rank: 1,
    run: copyFix,
  },
  {
    keys: ["a"],
    help: "Copy the fixes of all this workload's problems, as one command or diff",
    hint(subject, context): KeyHint {
      const { length } = fixableSiblings(subject, context);
      return length > 1 ? ["a", `copy all ${length}`] : undefined;
    },
    run: copyAllFixes,
  },
  {
    keys: [..."123456789"],
    label: "1 to 9",
    help: "Show that fix in full, with its command",
    hint: ({ finding, fix }) => {
      const count = fix === undefined ? Math.min(9, finding?.fixes.length ?? 0) : 0;
      return count > 0 ? [count > 1 ? `1-${count}` : "1", "show fix"] : undefined;
    },
    run: ({ finding }, _, key) =>
      finding?.fixes[Number(key) - 1]
        ? { open: openFixes([finding], finding.fixes, Number(key) - 1) }
        : { notice: `There is no fix ${key}.` },
  },
  {
    keys: ["x"],
    help: "Reveal the selected secret value, until the next key",
    hint: ({ secret }, { revealed }) => (secret ? ["x", revealed ? "hide" : "reveal"] : undefined),
    run: ({ secret }, { revealed }) =>
      secret
        ? { reveal: !revealed }
        : { notice: "Select a hidden value first: a key in the graph, a YAML line, a file, a variable or a step." },
  },
  {
    keys: ["d"],
    help: "Describe the problem in full",
    run: ({ finding }, { diagnosis, gate }) =>
      finding
        ? { open: openText(gate.text(finding.title), () => findingAsText(finding, diagnosis)) }
        : { notice: "Select a problem to read it in full." },
  },
  {
    keys: ["C"],
    help: "Copy the whole finding as Markdown, for a ticket",
    run({ finding }, { diagnosis, problems }): KeyResult {
      if (!finding || endOf(problems, finding)) return { notice: "Select a problem to copy it as Markdown." };
      const text = findingAsMarkdown(finding, diagnosis);
      const open = openText("The finding as Markdown", () => text);
      return { open, effect: { type: "copy", text, what: "the finding as Markdown" } };
    },
  },
  {
    keys: ["l"],
    help: "The logs of the selected pod or workload, with the line that tells the fault marked",
    hint: (subject) => (isRunning(subject) ? ["l", "logs"] : undefined),
    run: (subject, context) => openLogs(subject, context),
  },
  { keys: ["p"], help: "The log of the previous run", run: (subject, context) => openLogs(subject, context, true) },
  {
    keys: ["E"],
    help: "The events of the selected object and of its pods",
    hint: (subject) => (isRunning(subject) ? ["E", "events"] : undefined),
    run: openEvents,
  },
  {
    keys: ["t"],
    help: "The files and the environment that a container is given, each with its origin",
    hint: (subject) => (workloadsOf(subject).length > 0 ? ["t", "files, env"] : undefined),
    run(subject, { diagnosis }): KeyResult {
      const [resource] = workloadsOf(subject);
      const own = panelsOf(diagnosis, subject, "files");
      const all = [...own, ...panelsOf(diagnosis, { resource }, "files")];
      const containers = all.filter(({ title }, index) => all.findIndex((other) => other.title === title) === index);
      return containers.length > 0
        ? { open: openContainer(containers, { finding: subject.finding, resource }) }
        : { notice: "Select a workload or a pod to see what its containers are given." };
    },
  },
  {
    keys: ["y"],
    help: "The YAML, at the field",
    hint: ({ resource }) => resource && ["y", "yaml"],
    run: ({ resource, field, finding }, { gate }) =>
      resource
        ? { open: openYaml(resource, field, gate, finding) }
        : { notice: "The selection is no object that was read." },
  },
  {
    keys: ["s"],
    help: "Step through any template or script of the selected object, healthy ones too",
    run: stepThrough,
  },
  {
    keys: ["g"],
    help: "The dependency graph, opened at the selection",
    hint: () => ["g", "graph"],
    rank: 2,
    run: ({ node, resource }, context) => ({
      open: openGraph(node !== undefined && context.diagnosis.graph().nodes.has(node) ? node : resource?.key, context),
    }),
  },
  {
    keys: ["/", ":"],
    label: ":",
    help: "Search problems, objects, keys, paths and fields",
    hint: () => ["/", "search"],
    rank: 2,
    run: (_, context) => ({ open: openSearch(context) }),
  },
  {
    keys: ["w"],
    help: "What was checked: workloads and template resources",
    hint: ({ finding }, { isHome }) => (isHome && finding ? ["w", "workloads"] : undefined),
    run: () => ({ open: openChecked() }),
  },
  {
    keys: ["n"],
    help: "Switch namespace",
    hint: (_, { isHome }) => (isHome ? ["n", "namespace"] : undefined),
    run: () => ({ effect: { type: "list-namespaces" } }),
  },
  {
    keys: ["K"],
    help: "Switch kube context",
    run: (_, { session }) =>
      session.contexts.length > 0 ? { open: openContexts(session) } : { notice: "This input has no kube contexts." },
  },
];
