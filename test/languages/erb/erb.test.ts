import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderErb } from "../../../src/languages/erb/index.ts";
import { renderGomplate } from "../../../src/languages/gomplate/index.ts";
import { unmarked } from "../../../src/model/marks.ts";
import { known } from "../../../src/model/value.ts";
import { copyPod } from "../../support/pod.ts";

const { files } = copyPod(":", { word: "a b\n", list: "- x\n", "d/map": "k: v\n", bad: "a: [" }).view.containers[0];
const surroundings = { files, variables: new Map([["MODE", known("on")]]), name: "/t/x.erb", record: true };
const erb = (text) => renderErb(text, surroundings);
const gomplate = (text) => renderGomplate(text, surroundings, ["{%", "%}"]);

describe("ERB", () => {
  it.each([
    ["<%= File.read('/in/word').strip.to_json %>", '"a b"'],
    ['<%= File.read("/in/word").chomp %>', "a b"],
    ['<%= ERB::Util::url_encode(File.read("/in/word").strip) %>', "a%20b"],
    ['<%= YAML.load_file("/in/d/map").to_json() %>', '{"k":"v"}'],
    ['<%= YAML.load_file("/in/list").flatten.first %>', "x"],
    ["<% v = File.read('/in/word').strip %><%= \"[#{v}]\" %>", "[a b]"],
  ])("%s writes %s, hidden", (text, output) =>
    expect(erb(text).output).toMatchObject({ state: "hidden", text: output }),
  );

  it.each([
    "<% if File.exist?('/in/no') %><%= File.read('/in/no') %><% end %>",
    "<%= File.exist?('/in/no') ? File.read('/in/no') : 'none' %>",
    "<%= File.read('/in/no') if File.file?('/in/no') %>",
    "<% unless ENV['MODE'] == 'on' %><%= File.read('/in/no') %><% end %>",
    "<% if ENV['FROM_THE_IMAGE'] %><%= File.read('/in/no') %><% end %>",
    "<%= File.read('/in/no') rescue '' %>",
    "<% begin %><%= File.read('/in/no') %><% rescue %><% end %>",
    "<% hosts.each do |host| %><%= File.read('/in/no') %><% end %>",
    "<%# File.read('/in/no') %>",
    "<%%= File.read('/in/no') %>",
    "path: File.read('/in/no')",
    "<%= File.read('/image/file') %>",
  ])("%s is not sure to fail", (text) => expect(erb(text).error).toBeUndefined());

  it.each([
    ["a\n# <%= File.read('/in/no') %>", "/t/x.erb:2:in `read': No such file or directory @ rb_sysopen - /in/no"],
    ["<%= File.read('/in/d') %>", "Is a directory @ io_fread - /in/d"],
    ["<%= YAML.load_file('/in/bad') %>", "Psych::SyntaxError"],
    ["<%= YAML.load_file('/in/word').flatten %>", "NoMethodError"],
  ])("%j fails in Ruby's words", (text, message) => expect(unmarked(erb(text).error.message)).toContain(message));

  it("stops its steps at the first failure, and still lists every read", () => {
    const { steps, fileReads } = erb("<%= File.read('/in/no') %><%= File.read('/in/nor') %>");
    expect(steps.at(-1)).toMatchObject({ expression: "File.read('/in/no')", error: expect.any(String) });
    expect(fileReads.map(({ path }) => path)).toEqual(["/in/no", "/in/nor"]);
  });
});

describe("gomplate", () => {
  it("reads a file through its filters", () => {
    const { output } = gomplate('p = {% file.Read "/in/word" | strings.TrimSpace | data.ToJSON %}');
    expect(output).toMatchObject({ state: "hidden", text: 'p = "a b"' });
  });
  it("fails on a missing file unless it is guarded", () => {
    const read = '{% file.Read "/in/no" %}';
    expect(unmarked(gomplate(read).error.message)).toContain("open /in/no: no such file or directory");
    for (const guard of ['file.Exists "/in/no"', 'env.Getenv "X"'])
      expect(gomplate(`{%- if ${guard} %}${read}{% end %}`).error).toBeUndefined();
  });
});

it("any text gives steps whose spans lie inside it", () => {
  const piece = fc.constantFrom(
    ..."()[]{}.,?:;'\"`/\\\n =+!#",
    ...["<%", "<%=", "%>", "-%>", "{%", "%}", "if ", "else", "elsif ", "end", " do", "&&", "||", "#{", "x", "1"],
    ...[
      "File.read",
      "YAML.load_file",
      "ENV",
      "file.Read ",
      "file.Exists ",
      "'/in/word'",
      '"/in/no"',
      ".flatten",
      ".strip",
    ],
  );
  const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
    const code = pieces.join("");
    for (const [render, text] of [
      [erb, `<%= ${code} %>`],
      [gomplate, `{% ${code} %}`],
    ])
      expect(render(text).steps.filter(({ span }) => !(span.start >= 0 && span.end <= text.length))).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 3000 });
});

it.each([
  `<%= ${"(".repeat(20_000)}1${")".repeat(20_000)} %>`,
  `<% s = 'x' %>${"<% s = s + s %>".repeat(200)}<%= s %>`,
  "<% if x %>".repeat(20_000).concat("a"),
])("a runaway template ends as unknown (%#)", (text) => expect(erb(text).output.state).toBe("unknown"));
