import { formatPath } from "../../model/field-path.ts";
import type { Gate } from "../../model/gate.ts";
import { fullLabel } from "../../model/graph-walks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { LINK_STATUSES, SEVERITIES } from "../status.ts";
import type { Context, View } from "../view.ts";
import type { Choice } from "./finder.ts";
import { openGraph } from "./graph/graph.ts";
import { openPicker } from "./picker.ts";
import { openStepper } from "./stepper/stepper.ts";
import { openYaml } from "./yaml.ts";

export function fieldChoice(template: TemplateField, runner: Resource, gate: Gate): Choice {
  return {
    label: gate.text(`field ${formatPath(template.field)} · ${labelOf(template.resource)}`),
    choose: () => ({ open: openStepper(template, { runner }) }),
  };
}

function* everything({ diagnosis, gate }: Context): Generator<Choice> {
  for (const finding of diagnosis.findings.filter(({ causedBy }) => causedBy.length === 0)) {
    yield {
      label: gate.text(`${finding.title} · ${labelOf(finding.resource)}`),
      mark: () => SEVERITIES[finding.severity],
      choose: () => ({ select: finding.id }),
    };
  }
  const graph = diagnosis.graph();
  for (const link of graph.nodes.values()) {
    yield {
      label: gate.text(fullLabel(graph, link)),
      mark: () => LINK_STATUSES[link.status],
      choose: (context) => ({ open: openGraph(link.id, context) }),
    };
  }
  for (const resource of [...diagnosis.objects()]) {
    for (const template of diagnosis.templates(resource)) yield fieldChoice(template, resource, gate);
    if (graph.nodes.has(resource.key) || resource.kind === "Event") continue;
    yield {
      label: gate.text(labelOf(resource)),
      choose: () => ({ open: openYaml(resource, undefined, gate) }),
    };
  }
}

export function openSearch(context: Context): View {
  const reload = context.session.phase === "loading" ? everything : undefined;
  return openPicker("Search problems, objects, keys, paths and fields", everything(context), { reload });
}
