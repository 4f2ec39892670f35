import { isRootCause } from "../../model/finding.ts";
import { fullLabel, type Link } from "../../model/graph.ts";
import { labelOf, ownerOf } from "../../model/resource.ts";
import { LINK_STATUSES, SEVERITIES, type Status } from "../status.ts";
import type { Context, View } from "../view.ts";
import type { Choice } from "./finder.ts";
import { openGraph } from "./graph/graph.ts";
import { openPicker } from "./picker.ts";
import { fieldChoice } from "./stepper/step-through.ts";
import { openYaml } from "./yaml.ts";

/** Of equally good matches a fault comes first, then a whole object, then a key, and then any other part. */
function weightOf({ kind, status }: Link): number {
  const byKind = kind === "object" ? 0.9 : kind === "key" ? 0.85 : 0.7;
  return byKind + (status === "broken" ? 0.08 : 0);
}

function* everything({ diagnosis, gate }: Context): Generator<Choice> {
  for (const finding of diagnosis.findings.filter(isRootCause)) {
    yield {
      label: gate.text(`${finding.title} · ${labelOf(finding.resource)}`),
      mark: () => SEVERITIES[finding.severity],
      choose: () => ({ select: finding.id }),
    };
  }
  const graph = diagnosis.graph();
  const objects = [...diagnosis.objects()].filter(({ kind }) => kind !== "Event");
  // Objects come before their parts, which take seconds to work out on a large cluster.
  for (const resource of objects) {
    const node = (): Link | undefined => graph.nodes.get(resource.key);
    yield {
      label: gate.text(labelOf(resource)),
      mark(): Status | undefined {
        const link = node();
        return link && LINK_STATUSES[link.status];
      },
      weight: ownerOf(resource) ? 0.75 : 0.9,
      choose: (context) => ({ open: node() ? openGraph(resource.key, context) : openYaml(resource, undefined, gate) }),
    };
  }
  for (const link of graph.nodes.values()) {
    // A templated field is listed below, and a log line or an event is no thing to look for.
    if (["field", "log", "note"].includes(link.kind)) continue;
    yield {
      label: gate.text(fullLabel(graph, link)),
      mark: () => LINK_STATUSES[link.status],
      weight: weightOf(link),
      choose: (context) => ({ open: openGraph(link.id, context) }),
    };
  }
  for (const resource of objects) {
    for (const template of diagnosis.templates(resource))
      yield { ...fieldChoice(template, resource, gate), weight: 0.8 };
  }
}

export function openSearch(context: Context): View {
  const reload = context.session.phase === "loading" ? everything : undefined;
  return openPicker("Search problems, objects, keys, paths and fields", everything(context), {
    reload,
    distinct: true,
  });
}
