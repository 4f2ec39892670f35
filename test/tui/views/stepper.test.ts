import { describe, expect, it } from "vitest";
import { functionSet, renderGoTemplate } from "../../../src/languages/gotemplate/index.ts";
import { Hidden } from "../../../src/model/data.ts";
import { toResource } from "../../../src/model/resource.ts";
import { diagnosisOf, drive, finding } from "../driver.ts";

const resource = toResource({ apiVersion: "v1", kind: "Widget", metadata: { name: "web" } }, { type: "cluster" });
const options = { missingKey: "error", functions: functionSet() };

function open(text, inputs, { size = { width: 120, height: 40 }, ...more } = {}) {
  const inputSets = inputs.map((data, index) => ({
    label: `cluster-${index}`,
    data,
    run: (source, record) => renderGoTemplate(source, data, { ...options, record }),
  }));
  const template = {
    resource,
    field: ["spec", "values"],
    language: "gotemplate",
    text,
    inputSets,
    functions: () => ["upper", "lower"],
    ...more,
  };
  const fixFromEdit = (_, edited) => ({ title: "Use the edit", status: "simulated", command: `patch ${edited}` });
  const problem = finding("a", "web", { stepper: { template, inputSet: 0 } });
  const ui = drive(diagnosisOf([problem], { fixFromEdit }), size);
  ui.press("enter");
  return ui;
}

describe("stepping", () => {
  it("opens on the failure, and steps back through values and output", () => {
    const ui = open("host: {{ .name | upper }}\nport: {{ .prot }}", [{ name: "db", port: "5432" }]);
    expect(ui.text()).toMatch(/2 │ port: \{\{ \.prot \}\}.*\n│ {3}│ {10}\^{5} /);
    expect(ui.text()).toContain('executing "" at <.prot>');
    expect(ui.text()).toContain("host: DB");
    expect(ui.press("home")).toMatch(/step 1 of \d/);
    expect(ui.text()).not.toContain("host: DB");
    ui.press("f");
    expect(ui.text()).toMatch(/▸\d ✗ \.prot/);
  });

  it("gives a parse error a step of its own", () => {
    expect(open("{{ .name }", [{}]).text()).toMatch(/step 1 of 1[\s\S]*\^[\s\S]*▸1 ✗/);
  });

  it("marks the failing input sets among 500, and jumps from one to the next", () => {
    const ui = open(
      "{{ .region }}",
      Array.from({ length: 500 }, (_, index) => (index % 200 === 3 ? {} : { region: "eu" })),
    );
    expect(ui.text()).toMatch(/Input 1 of 500: cluster-0 ─+ \[✓\]✓✓✗✓/);
    expect(ui.press("f")).toContain("Input 4 of 500");
    expect(ui.press("f")).toContain("Input 204 of 500");
    expect(ui.press("tab")).toContain("Input 205 of 500");
    ui.press("I", ..."403");
    expect(ui.selected()).toContain("✗ cluster-403");
    expect(ui.press("enter")).toContain("Input 404 of 500");
    expect(ui.press("esc")).toContain("Problems ─");
  });

  it("shows the failing line of a 200-line block on the smallest screen", () => {
    const lines = Array.from(
      { length: 200 },
      (_, index) => `key${index + 1}: {{ .${index === 149 ? "typo" : "name"} }}`,
    );
    const screen = open(lines.join("\n"), [{ name: "db" }], { size: { width: 80, height: 24 } }).text();
    expect(screen).toMatch(
      /149 │ key149.*\n. 150 │ key150: \{\{ \.typo \}\}.*\n.*\^{5}.*\n. 151 │[\s\S]*✗ \.typo[\s\S]*key149: db/,
    );
  });

  it("puts the carets under the right columns after wide characters", () => {
    expect(open("設定: {{ .x }}", [{}]).text()).toMatch(/\n│ {10}\^\^ /);
  });
});

describe("secrets", () => {
  it("reveals one step's value until the next key", () => {
    const ui = open("{{ .a }} {{ .b }}", [{ a: new Hidden("first-secret"), b: new Hidden("second-secret") }]);
    expect(ui.text()).not.toContain("-secret");
    expect(ui.press("x").match(/\w+-secret/g)).toEqual(["first-secret"]);
    for (const key of ["right", "i", "esc", "o", "esc", "enter"]) expect(ui.press(key)).not.toContain("-secret");
  });

  it("hides the text of a template that is kept in a Secret, and all that it writes", () => {
    const ui = open('pin=4711 {{ "inline" | upper }}', [{}], { secret: true });
    for (const key of ["right", "right", "G", "o", "esc", "enter", "esc", "e"])
      expect(ui.press(key)).not.toMatch(/4711|inline/i);
  });

  it("keeps a password in the template's text from being worn down into plain text", () => {
    const ui = open("{{ .x }} postgres://app:hunter2hunter2@db", [{}]);
    expect(ui.press("e", "end", ...Array(8).fill("backspace"))).toContain("hidden value");
    expect(ui.text()).not.toContain("hunter");
  });
});

describe("trying an edit", () => {
  it("renders on every key, completes keys and functions, and ends in a fix", () => {
    const ui = open("{{ .db.prot }}", [{ db: { port: "five", host: "db" } }]);
    expect(ui.press("e", "enter")).toContain("Nothing has been changed");
    expect(ui.press("backspace", "enter")).toContain("does not render yet");
    expect(ui.press("ctrl-w")).toMatch(/Fails[\s\S]*tab: host +port/);
    expect(ui.press("tab", "tab")).toMatch(/\{\{ \.db\.port \}\}[\s\S]*Renders[\s\S]*five/);
    ui.type(" | up");
    expect(ui.press("tab")).toContain("FIVE");
    ui.press("enter", "c");
    expect(ui.copied()).toBe("patch {{ .db.port | upper }}");
  });

  it("completes inside a range, where the dot has moved", () => {
    const ui = open("{{ range .hosts }}{{ .nmae }}{{ end }}", [{ hosts: [{ name: "db" }] }]);
    expect(ui.press("e", "tab")).toMatch(/\{\{ \.name \}\}[\s\S]*Renders/);
  });

  it("takes q and pasted text as text, and leaves the field as it was on esc", () => {
    const ui = open("{{ .x }}", [{ xq: { y: "found" } }]);
    ui.press("e", "q");
    expect(ui.send({ pasted: ".y" })).toMatch(/Renders[\s\S]*found/);
    expect(ui.press("esc")).toContain("{{ .x }}");
    expect(ui.effects).toEqual([]);
  });
});

it("makes no fix of an edit that breaks another input set", () => {
  const ui = open("{{ .zone }}", [{ region: "eu" }, { zone: "a" }]);
  expect(ui.press("e", "ctrl-w", ..."region", "enter")).toContain("The edit fails for cluster-1");
});

it("keeps a tried edit on screen when its number is pressed", () => {
  const ui = open("{{ .zone }}", [{ region: "eu" }]);
  expect(ui.press("e", "ctrl-w", ..."region", "enter", "1")).not.toContain("There is no fix");
  ui.press("c");
  expect(ui.copied()).toBe("patch {{ .region }}");
});

it("says why a key has nothing to do", () => {
  const ui = open("{{ .zone }}", [{}]);
  expect(ui.press("f")).toContain("This is the only failure");
  expect(ui.press("enter")).toContain("This step has no value");
  expect(ui.press("y", "home", "j", "j", "enter")).toContain("Select a line that holds a value");
});
