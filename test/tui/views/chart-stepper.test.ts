import { describe, expect, it } from "vitest";
import { configMapOf, enterChart } from "../../support/charts.ts";
import { drive } from "../driver.ts";

const CHART = {
  "values.yaml": 'show: true\nsuffix: api\nzone: "{{ .Release.Namespace }}"\n',
  "templates/_helpers.tpl":
    '{{- define "name" -}}\n{{ include "prefix" .Release }}-{{ .Values.suffix | trunc 9 }}\n{{- end -}}\n{{- define "prefix" }}{{ .Name }}{{ end -}}\n',
  "templates/_pin.tpl": '{{ define "pin" }}mole{{ end }}',
  "templates/a.yaml": `{{- if .Values.show }}\n${configMapOf('host: {{ include "name" . }}.{{ tpl .Values.zone . }}')}{{- end }}\n`,
  "templates/b.yaml":
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  a: {{ .Values.motto }}{{ include "pin" . }}\n  b: badger\n',
};

async function open(field, size) {
  const { diagnosis } = await enterChart(CHART, "motto: otter\nsuffix: shop\n")({ release: "r" });
  const ui = drive(diagnosis, size);
  ui.type(`:field ${field}`);
  ui.press("enter");
  return ui;
}

function stepTo(ui, text) {
  for (let presses = 0; presses < 30 && !ui.selected().includes(text); presses++) ui.press("right");
  expect(ui.selected()).toContain(text);
}

describe.each([
  { width: 80, height: 24 },
  { width: 120, height: 36 },
])("a chart's field at $width columns", (size) => {
  it("steps into, out of and over calls, with the stack, the dot and the winning layer", async () => {
    const ui = await open("data.host", size);
    expect(ui.selected()).toMatch(/\.Values\.show +true +← web\/values\.yaml:1/);
    stepTo(ui, "· · .Name");
    expect(ui.text()).toMatch(/\. is map\[[\s\S]*prefix _helpers\.tpl:4[\s\S]*name _helpers\.tpl:2/);
    expect(ui.press("i")).toMatch(/in prefix[\s\S]*in name[\s\S]*a\.yaml:7[\s\S]*Name:r/);
    ui.press("esc", "u");
    expect(ui.selected()).toContain('· include "prefix"');
    ui.press("u");
    expect(ui.selected()).toMatch(/✓ include "name" \. +r-shop/);
    ui.press("<");
    expect(ui.selected()).not.toContain("· ");
    ui.press(">");
    expect(ui.selected()).toContain('include "name"');
    stepTo(ui, "· .Release.Namespace");
    expect(ui.text()).toMatch(/│ tpl: [\s\S]*\{\{ \.Release\.Namespace \}\}/);
  });

  it("renders on every key of an edited value, and then steps with it", async () => {
    const ui = await open("data.host", size);
    expect(ui.press("v")).toContain("show=true");
    expect(ui.press("tab")).toMatch(/over prod\.yaml:2[\s\S]*suffix=shop/);
    expect(ui.type("s")).toMatch(/was +r-shop\.default.*\n.*now +r-shops\.default/);
    ui.press("ctrl-w");
    expect(ui.type("7")).toMatch(/now +✗ /);
    ui.press("backspace", "backspace");
    expect(ui.press("enter")).toContain("key=value");
    ui.type("=new");
    expect(ui.press("enter", "end")).toMatch(/edited[\s\S]*r-new\.default/);
    expect(ui.press("tab", "end")).toContain("r-shop.default");
  });

  it("shows no secret in any step or editor", async () => {
    const ui = await open("stringData.a", size);
    const frames = ["home", "right", "right", "right", "end", "i", "esc", "v", "esc", "e"]
      .map((key) => ui.press(key))
      .join("\n");
    expect(frames).toMatch(/_pin\.tpl[\s\S]*motto=/);
    expect(frames).not.toMatch(/otter|badger|mole/);
  });
});
