import { chartYaml } from "../../support/charts.ts";

/** A template whose ConfigMap shows what an expression gives, as JSON. */
const showing = (name, expressions) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${Object.entries(expressions)
    .map(([key, expression]) => `  ${key}: {{ ${expression} | toJson | quote }}\n`)
    .join("")}`;
const showValues = showing("{{ .Chart.Name }}", { values: ".Values" });
const subchart = (folder, name, values, rest = "") => ({
  [`${folder}/Chart.yaml`]: chartYaml(name, rest),
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/a.yaml`]: showValues,
});
const top = (dependencies, values) => ({
  "Chart.yaml": chartYaml("web", `dependencies: ${dependencies}`),
  "values.yaml": values,
  "templates/a.yaml": showValues,
});

/** Our own charts. `gives` holds each ConfigMap's data, parsed, and real Helm is held to it too. */
export const CHARTS = [
  {
    title: "layers, nulls and --set",
    files: {
      "values.yaml": "a: {b: 1, c: 2, gone: 3}\nlist: [1, 2]\nempty: null\n---\nsecond: yes\n",
      "templates/a.yaml": showValues,
    },
    values: "a: {b: 5, gone: null}\nlist: [{x: 1}]\n",
    set: ["list[0].y=2,list[2]=z", "a.c=007,dotted\\.key={p,3}"],
    setString: ["text=true"],
    gives: {
      web: {
        values: {
          a: { b: 5, c: "007" },
          list: [{ x: 1, y: 2 }, null, "z"],
          second: true,
          "dotted.key": ["p", 3],
          text: "true",
        },
      },
    },
  },
  {
    title: "number types",
    files: {
      "templates/a.yaml": showing("web", {
        file: 'printf "%T %v" .Values.file .Values.file',
        flag: 'printf "%T %v" .Values.flag .Values.flag',
        yaml: "toYaml .Values.file",
      }),
    },
    values: "file: 1000000\n",
    set: ["flag=1000000"],
    gives: { web: { file: "float64 1e+06", flag: "int64 1000000", yaml: "1000000" } },
  },
  {
    title: "aliases and globals",
    files: {
      ...top(
        "[{name: db, version: 1.x, alias: one}, {name: db, version: 1.x, alias: two}]",
        "global: {zone: a, tls: {mode: strict}}\none: {size: 2}",
      ),
      ...subchart("charts/db", "db", "size: 1\nport: 1\nglobal: {zone: b, own: c, tls: {port: 443}}"),
    },
    values: "two: {port: null}\n",
    gives: (() => {
      const global = { zone: "a", own: "c", tls: { mode: "strict", port: 443 } };
      const [one, two] = [
        { size: 2, port: 1, global },
        { size: 1, global },
      ];
      return {
        one: { values: one },
        two: { values: two },
        web: { values: { global: { zone: "a", tls: { mode: "strict" } }, one, two } },
      };
    })(),
  },
  {
    title: "conditions and tags",
    files: {
      "Chart.yaml": chartYaml(
        "web",
        `dependencies:
  - {name: a, version: 1.x, condition: "none.enabled,a.enabled", tags: [front]}
  - {name: b, version: 1.x, tags: [front]}
  - {name: c, version: 1.x, tags: [front, back]}
  - {name: d, version: 1.x, condition: unset.enabled}`,
      ),
      ...Object.assign({}, ...["a", "b", "c", "unlisted"].map((name) => subchart(`charts/${name}`, name, ""))),
      ...subchart("charts/_hidden", "hidden", ""),
      ...subchart("charts/d", "d", "", "dependencies: [{name: e, version: 1.x, condition: e.enabled}]"),
      ...subchart("charts/d/charts/e", "e", "enabled: false"),
    },
    values: "tags: {front: false, back: true}\na: {enabled: true}\n",
    gives: {
      a: { values: { enabled: true, global: {} } },
      c: { values: { global: {} } },
      d: { values: { global: {} } },
      unlisted: { values: { global: {} } },
    },
  },
  {
    title: "import-values",
    files: {
      ...top(
        "[{name: db, version: 1.x, import-values: [data, {child: net, parent: in.here}]}]",
        "in: {here: {port: 9}}",
      ),
      ...subchart("charts/db", "db", "exports: {data: {mode: x}}\nnet: {port: 1, host: h}"),
      "charts/db/templates/a.yaml": "",
      "templates/a.yaml": showing("web", { mode: ".Values.mode", here: ".Values.in.here" }),
    },
    values: "db: {net: {host: other}}\n",
    gives: { web: { mode: "x", here: { port: 9, host: "h" } } },
  },
  {
    title: "library charts, the last define, and the order of files",
    files: {
      "charts/lib/Chart.yaml": chartYaml("lib", "type: library"),
      "charts/lib/templates/_l.tpl": '{{ define "who" }}lib{{ end }}{{ define "own" }}{{ .Chart.Name }}{{ end }}',
      "charts/lib/templates/broken.yaml": "{{ if }}",
      "templates/_a.tpl": '{{ define "who" }}a{{ end }}',
      "templates/_b.tpl": '{{ define "who" }}b{{ end }}',
      "templates/z.yaml": '{{ $_ := set .Values "seen" "z" }}',
      "templates/a.yaml": showing("web", {
        who: 'include "who" .',
        own: 'include "own" .Subcharts.lib',
        seen: ".Values.seen",
        file: 'include (print .Template.BasePath "/z.yaml") .',
        name: ".Template.Name",
      }),
    },
    gives: { web: { who: "a", own: "lib", seen: "z", file: "", name: "web/templates/a.yaml" } },
  },
  {
    title: "one definition called again after its input has changed",
    files: {
      "values.yaml": "mode: a\ninner: {}",
      "templates/_h.tpl": [
        '{{ define "mode" }}{{ .Values.mode }}{{ end }}',
        '{{ define "outer" }}{{ include "mode" .top }}{{ .more }}{{ end }}',
        '{{ define "size" }}{{ len . }}{{ end }}',
        '{{ define "count" }}{{ $_ := set .Values.inner (len .Values.inner | toString) 1 }}{{ end }}',
        '{{ define "clear" }}{{ $_ := set .deep "x" 0 }}{{ end }}',
        '{{ define "file" }}{{ base .Template.Name }}{{ end }}',
      ].join(""),
      "templates/z.yaml": '# {{ include "file" . }}',
      "templates/a.yaml": `{{ $read := fromYaml "deep: {}" }}${showing("web", {
        before: 'list (include "mode" .) (include "outer" (dict "top" . "more" 1))',
        other: 'include "outer" (dict "top" . "more" "x")',
        after: 'list (set .Values "mode" "b").mode (include "mode" .) (include "outer" (dict "top" . "more" "x"))',
        keys: 'list (include "size" (dict "a" 1)) (include "size" (dict "a" 1 "b" 2))',
        writes: 'list (include "count" .) (include "count" .) (len .Values.inner)',
        rewrites: 'list (include "clear" $read) (set $read.deep "x" 1).x (include "clear" $read) $read.deep.x',
        file: 'include "file" .',
        redefined: 'tpl "{{ define \\"mode\\" }}c{{ end }}{{ include \\"mode\\" . }}" .',
      })}`,
    },
    gives: {
      web: {
        before: ["a", "a1"],
        other: "ax",
        after: ["b", "b", "bx"],
        keys: ["1", "2"],
        writes: ["", "", 2],
        rewrites: ["", 1, "", 0],
        file: "a.yaml",
        redefined: "c",
      },
    },
  },
  {
    title: "files, capabilities and Helm's functions",
    files: {
      "conf/a.ini": "one\ntwo\n",
      "conf/b.txt": "b",
      "templates/_h.tpl": '{{ define "blank" }}{{ .Values.none }}{{ end }}',
      "templates/a.yaml": showing("web", {
        lines: '.Files.Lines "conf/a.ini"',
        config: '(.Files.Glob "conf/*.{txt,md}").AsConfig',
        secrets: '(.Files.Glob "**.txt").AsSecrets',
        bytes: '.Files.GetBytes "conf/b.txt" | toString',
        none: '.Files.Get "values.yaml"',
        kube: "print .Capabilities.KubeVersion.GitVersion .Capabilities.KubeVersion.Minor",
        has: 'list (.Capabilities.APIVersions.Has "apps/v1") (.Capabilities.APIVersions.Has "apps/v1/Deployment")',
        blank: 'list (include "blank" . | len) (tpl "{{ .Values.none }}" . | len)',
        defined: 'tpl "{{ define \\"x\\" }}y{{ end }}{{ include \\"x\\" . }}" .',
        lookup: 'lookup "v1" "Secret" "a" "b"',
        pretty: 'toYamlPretty (dict "a" (list 1))',
        dug: 'dig "a" "b" (.Values | merge (dict))',
      }),
    },
    gives: {
      web: {
        lines: ["one", "two"],
        config: "b.txt: b",
        secrets: "b.txt: Yg==",
        bytes: "b",
        none: "",
        kube: "v1.33.033",
        has: [true, false],
        blank: [10, 0],
        defined: "y",
        lookup: {},
        pretty: "a:\n  - 1",
        dug: "b",
      },
    },
  },
  {
    title: "documents, lists and hooks",
    files: {
      "templates/NOTES.txt": "not: yaml: at all",
      "templates/a.txt": `# only a comment\n---\n${showing("a", { k: 1 })}---${showing("b", { k: 2 })}`,
      "templates/b.yaml": showing("dropped\n  annotations: {helm.sh/hook: crd-install}", { k: 3 }),
      "templates/c.yaml":
        'apiVersion: v1\nkind: List\nitems:\n  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: "4"}}',
      "crds/d.yaml": showing("crd", {}),
    },
    gives: { a: { k: 1 }, b: { k: 2 }, c: { k: 4 } },
  },
];

/** Charts that Helm refuses, with the part of its message that ours must have too. */
export const REFUSED = [
  ["{{ .Values.a.b }}", "nil pointer evaluating interface {}.b"],
  ['{{ include "none" . }}', 'no template "none"'],
  ['{{ dig "a" "b" .Values }}', "interface {} is common.Values, not map[string]interface {}"],
  ['{{ required "say it" "" }}', "say it"],
  ['{{ env "HOME" }}', 'function "env" not defined'],
  ["a: b\n c: d", "yaml: line 2: mapping values are not allowed in this context"],
  ["words", "cannot unmarshal"],
];
