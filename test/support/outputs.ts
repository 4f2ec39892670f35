import { graphReport } from "../../src/reports/graph-json.ts";
import { graphAsMermaid } from "../../src/reports/graph-mermaid.ts";
import { graphAsText } from "../../src/reports/graph-text.ts";
import { jsonReport } from "../../src/reports/json.ts";
import { findingAsMarkdown } from "../../src/reports/markdown.ts";
import { renderJson, renderOverview, renderSteps } from "../../src/reports/render.ts";
import { sarifReport } from "../../src/reports/sarif.ts";
import { textReport } from "../../src/reports/text.ts";

/** Everything that a diagnosis can show, by the name of the output. It also runs all the work that systems put off. */
export function everyOutput(diagnosis) {
  const { gate, findings } = diagnosis;
  const objects = [...diagnosis.objects()];
  const stepped = objects.map((object) => ({
    object,
    renders: diagnosis
      .templates(object)
      .flatMap((template) =>
        template.inputSets.map((inputSet) => ({ template, inputSet, trace: inputSet.run(template.text, true) })),
      ),
  }));
  const panels = [
    ...findings.flatMap((finding) => finding.panels),
    ...objects.flatMap((object) => diagnosis.panels(object)),
  ];
  const panelText = (panel) =>
    panel.type === "log"
      ? gate.foreign(panel.text)
      : [...panel.rows(), ...panel.variables()].map(({ path, name = path, origin, content, value = content }) => [
          gate.text(name),
          gate.text(origin),
          value && gate.value(value).text,
        ]);
  const graph = diagnosis.graph();
  const wholeGraph = graphReport(
    graph,
    graph.objects().flatMap((id) => graph.nodes.get(id) ?? []),
    gate,
  );
  return {
    json: JSON.stringify(jsonReport(diagnosis)),
    text: textReport(diagnosis, false),
    sarif: JSON.stringify(sarifReport(diagnosis, "0")),
    markdown: findings.map((finding) => findingAsMarkdown(finding, diagnosis)).join(""),
    renderJson: JSON.stringify(stepped.map(({ renders }) => renderJson(renders, gate))),
    renderText: stepped
      .map(({ object, renders }) => renderOverview(object, renders, gate, false) + renderSteps(renders, gate, false))
      .join(""),
    yaml: JSON.stringify(objects.map((object) => gate.body(object))),
    graph: [...diagnosis.graph().nodes.values()].map(({ label, detail }) => gate.text(`${label} ${detail}`)).join("\n"),
    graphJson: JSON.stringify(wholeGraph),
    graphText: graphAsText(wholeGraph, false),
    graphMermaid: graphAsMermaid(wholeGraph).replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code)),
    changes: JSON.stringify(findings.map(({ fixes }) => fixes.map(({ change }) => change))),
    panels: JSON.stringify(panels.map(panelText)),
  };
}
