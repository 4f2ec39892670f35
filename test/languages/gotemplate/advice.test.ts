import { expect, test } from "vitest";
import { renderGoTemplate } from "../../../src/languages/gotemplate/index.ts";
import { Shaped, Unknown } from "../../../src/model/data.ts";
import { spliceText } from "../../../src/model/field-path.ts";
import { STRICT, shown, stringMap } from "./support/render.ts";

const data = {
  name: "web",
  replicas: 3,
  list: ["a", "b"],
  none: null,
  config: '{"port":80}',
  values: { user: "u", "my-key": "v", "tls.crt": "c", "ca-bundle.pem": "p" },
  metadata: { labels: stringMap({ env: "prod", "app.example.com/name": "web" }) },
  match: new Shaped({ Name: "db" }, { goType: "v1.ObjectReference" }),
  fetched: stringMap({}, { open: "they come from a vault" }),
};

test.each([
  // What cannot be parsed
  ["{{ .values.my-key }}", "has to be read with index", '{{ index .values "my-key" }}'],
  ["{{ upper $.values.my-key | quote }}", "index", '{{ upper (index $.values "my-key") | quote }}'],
  ["{{ .values.ca-bundle.pem }}", "index", '{{ index .values "ca-bundle.pem" }}'],
  ["{{ .metadata.labels.app.example.com/name }}", "index", '{{ index .metadata.labels "app.example.com/name" }}'],
  ["{{ .list[0] }}", "read with index", "{{ index .list 0 }}"],
  ["{{ .list.1 }}", "read with index", "{{ index .list 1 }}"],
  ["{{ if .values['my-key'] }}x{{ end }}", "index", '{{ if index .values "my-key" }}x{{ end }}'],
  ["a: {{ .name }\nb: {{ .name }}", "ends with } in place of }}", "a: {{ .name }}\nb: {{ .name }}"],
  ['a: "{{.name}"', "not closed", 'a: "{{.name}}"'],
  ["a: {{ .name\nport: 80", "has no }}", "a: {{ .name }}\nport: 80"],
  ["{{ .name }} {{ .name", "has no }}", "{{ .name }} {{ .name }}"],
  ["{{ upper {{ .name }} }}", "do not nest", "{{ upper (.name) }}"],
  ["{{ if .name }}x\n", "line 1 has no {{ end }}", "{{ if .name }}x{{ end }}\n"],
  ["x{{ end }}", "closes nothing", "x"],
  ["{{ if .name }}x{{ endif }}", "Did you mean end?", "{{ if .name }}x{{ end }}"],
  ["{{ name }}", "A field starts with a dot", "{{ .name }}"],
  ["{{ metadata.labels.env }}", "starts with a dot", "{{ .metadata.labels.env }}"],
  ["{{ .name | uper }}", "Did you mean upper?", "{{ .name | upper }}"],
  ["{{ .name | b64Enc }}", "Did you mean b64enc?", "{{ .name | b64enc }}"],
  ['{{- include "labels" . | nindent 4 }}', "one of Helm's functions", '{{`{{- include "labels" . | nindent 4 }}`}}'],
  ["{{ tpl `a` . }}", "Helm", '{{"{{ tpl `a` . }}"}}'],
  ['{{ if required "m" .a }}x{{ end }}!', "Helm", '{{`{{ if required "m" .a }}x{{ end }}`}}!'],
  ["{{ $labels.pod }}", "meant for another program", "{{`{{ $labels.pod }}`}}"],
  ["{{ $name := 1 }}{{ $nmae }}", "Did you mean $name?", "{{ $name := 1 }}{{ $name }}"],
  ['{{ replace \\"a\\" \\"\\" .name }}', "no backslash", '{{ replace "a" "" .name }}'],
  ["{{ default “a” .name }}", "typographic", '{{ default "a" .name }}'],
  ["{{ default 'abc' .name }}", "double quotes", '{{ default "abc" .name }}'],
  ['{{ regexFind "\\w+" .name }}', "backslash", "{{ regexFind `\\w+` .name }}"],
  ["{{-.name }}", "dash", "{{- .name }}"],
  ["{{ .name-}}", "dash", "{{ .name -}}"],
  ["{{ /* note */ }}", "comment", "{{/* note */}}"],
  ["{{ upper (lower .name }}", "has no )", "{{ upper (lower .name )}}"],
  // What fails when it runs
  ["{{values.user}}", "Without a leading dot", "{{.values.user}}"],
  ["{{ .values.usr }}", 'Did you mean "user"?', "{{ .values.user }}"],
  ["{{ .values.myKey }}", 'Did you mean "my-key"?', '{{ index .values "my-key" }}'],
  ["{{ .values.tls.crt }}", "has dots in it", '{{ index .values "tls.crt" }}'],
  [
    '{{ .metadata.labels.zone | default "a" }}',
    "fails before default sees it",
    '{{ index .metadata.labels "zone" | default "a" }}',
  ],
  ['{{ default "a" .zone }}', "before default", '{{ default "a" (index . "zone") }}'],
  [
    '{{ .values.db.host | default "a" }}',
    "before default",
    '{{ index (index .values "db" | default dict) "host" | default "a" }}',
  ],
  ["{{ if .values.debug }}x{{ end }}", "before if", '{{ if index .values "debug" }}x{{ end }}'],
  ["{{ .Release.Name }}", "belongs to Helm", "{{`{{ .Release.Name }}`}}"],
  ["{{ .Values.image.tag }}", "belongs to Helm", "{{`{{ .Values.image.tag }}`}}"],
  ["{{ with .values }}{{ .name }}{{ end }}", "The whole input is $", "{{ with .values }}{{ $.name }}{{ end }}"],
  ["{{ range .list }}{{ .name }}{{ end }}", "The dot is a string", "{{ range .list }}{{ $.name }}{{ end }}"],
  ["{{ .match.name }}", 'no field "name". Did you mean "Name"?', "{{ .match.Name }}"],
  ["{{ .none.a }}", "absent or null", '{{ index (index . "none" | default dict) "a" }}'],
  ["{{ .config.port }}", "fromJson", "{{ (.config | fromJson).port }}"],
  ["{{ .fetched.tls.crt }}", "index", '{{ index .fetched "tls.crt" }}'],
  ["{{ .name upper }}", "A | is missing", "{{ .name | upper }}"],
  ["{{ eq .replicas 3 }}", "are floats", "{{ eq .replicas 3.0 }}"],
  ["{{ eq .name true }}", "a string and a boolean", '{{ eq .name "true" }}'],
  ["{{ .replicas | b64enc }}", "needs a string here", "{{ .replicas | toString | b64enc }}"],
  ["{{ until .replicas }}", "needs an int", "{{ until (int .replicas) }}"],
  ['{{ hasKey .metadata.labels "env" }}', "map[string]string", '{{ ne (index .metadata.labels "env") "" }}'],
  ['{{ dig "labels" "env" "d" .metadata }}', "cannot look into", '{{ index .metadata "labels" "env" | default "d" }}'],
  ['{{ index .values "usr" | upper }}', 'Did you mean "user"?', '{{ index .values "user" | upper }}'],
  ['{{ template "slack.title" . }}', "defines no template", '{{`{{ template "slack.title" . }}`}}'],
])("%s is explained, and its first repair works", (text, said, repaired) => {
  const { error } = renderGoTemplate(text, data, STRICT);
  expect(shown(error.explanation)).toContain(said);
  const [{ span, text: replacement }] = error.repairs;
  expect(spliceText(text, span, replacement)).toBe(repaired);
  expect(renderGoTemplate(repaired, data, STRICT).error).toBeUndefined();
});

test.each([
  ['{{ if .name == "web" }}{{ end }}', "no operators"],
  ['{{ .name | default("a") }}', "no commas or parentheses"],
  ['{{ .name | "a" }}', "| default VALUE"],
  ['{{ .name | replace "a" }}', "takes 3 arguments and gets 2, counting the value piped in"],
  ["{{ index .list 5 }}", "past the end"],
  ["{{ range .replicas }}{{ end }}", "This is a float64"],
  ["{{ .values.zone }}", '.values has no key "zone". It has ca-bundle.pem, my-key, tls.crt, user.'],
])("%s is explained, with no guess at a repair", (text, said) => {
  const { error } = renderGoTemplate(text, data, STRICT);
  expect(shown(error.explanation)).toContain(said);
  expect(error.repairs).toEqual([]);
});

test("a key with a slash is found without data too", () => {
  const { error } = renderGoTemplate("{{ .a.annotations.b.example.com/c-d }}", new Unknown("not read"));
  expect(error.repairs[0].text).toBe('index .a.annotations "b.example.com/c-d"');
});

test("a missing key names its map and what that holds", () => {
  const { error } = renderGoTemplate("{{ with .metadata }}{{ .labels.zone.x }}{{ end }}", data, STRICT);
  expect(error.missing).toEqual({
    path: ["metadata", "labels"],
    name: "zone",
    available: ["app.example.com/name", "env"],
  });
  expect(error.span).toEqual({ start: 23, end: 35 });
});
