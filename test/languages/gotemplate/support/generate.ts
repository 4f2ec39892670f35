import { functionSet } from "../../../../src/languages/gotemplate/index.ts";
import { Shaped } from "../../../../src/model/data.ts";

/** The functions that the oracle has. */
export const FUNCTIONS = functionSet({ without: ["env", "expandenv", "getHostByName", "sha512sum"] });

const PLAIN = {
  name: "web-control-plane",
  text: " Grüße, big_wide world 2x ",
  empty: "",
  n: 3,
  half: -2.5,
  million: 1e6,
  zero: 0,
  yes: true,
  no: false,
  none: null,
  list: ["b", "a", "c", "a"],
  mixed: [1, "two", null, { k: "v" }, [true]],
  nothing: [],
  one: { k: "v" },
  obj: { meta: { name: "db", "my-key": "h", tags: ["x"] }, spec: { replicas: 2, opt: null, name: "" } },
};
const labels = { tier: "back", "app.example.com/name": "pg" };
const reference = { Name: "db", Namespace: "shop" };

export const DATA = {
  ...PLAIN,
  count: 7n,
  labels: new Shaped(labels, { goType: "map[string]string" }),
  ref: new Shaped(reference, { goType: "main.reference" }),
  unset: new Shaped({}, { nil: true }),
};

/** The same data as the oracle takes it. */
export const ORACLE_DATA = {
  ...PLAIN,
  count: { $go: "int64", value: 7 },
  labels: { $go: "map[string]string", value: labels },
  ref: { $go: "main.reference", value: reference },
  unset: { $go: "nil map" },
};

const words = (text) => text.split(/\s+/);
const quoted = (...texts) => texts.map((text) => JSON.stringify(text));

const STRINGS = [
  ...words(".name .text .empty .obj.meta.name .labels.tier .ref.Name $.name"),
  ...quoted(
    "a",
    "-",
    "k",
    "name",
    "meta",
    "",
    " ",
    "a b\nc",
    "HTTPServer2go",
    "x_y-z",
    "é✓",
    "12",
    "0x1f",
    "1.50",
    "<&'\">",
  ),
  ...quoted("/a/../b/c.txt", "YQ==", "MFRGG===", '{"a":[1,2.5e3,null]}', "[1,]", "1h30m", "-90.5s"),
  "`raw\\n`",
  '"\\xff\\u00e9\\t"',
];
const OPERANDS = {
  string: STRINGS,
  int: words("0 1 2 3 5 8 12 -1 -3 (len\u00a0.list) 0x4 1e1"),
  uint32: ["1"],
  float64: words("0.5 .half 0.25 1"),
  bool: words("true false .yes .no"),
  map: words(".one .obj .obj.meta .obj.spec (dict) .unset .gone"),
  list: words(".list .mixed .nothing (list\u00a01\u00a02) (until\u00a03)"),
  time: ['(toDate "2006-01-02" "2024-02-29")', '(toDate "2006-01-02T15:04:05Z07:00" "2021-12-05T23:04:09.25+02:00")'],
};
const ODD = words(
  ".n .half .million .zero .count .none .gone .gone.deeper .none.x .name.x .ref .ref.name .labels .labels.gone .unset.x nil . 1.5 'a' 1e21 0.000012345 9223372036854775807 2i",
);
const ANYTHING = [...Object.values(OPERANDS).flat(), ...OPERANDS.list, ...OPERANDS.map, ...ODD];

const PATTERNS = quoted(
  "[a-c]+",
  "(\\w+)-(?P<rest>\\w+)",
  "^",
  "x*",
  "\\s+|$",
  "(?i)WEB",
  "\\pL",
  "(",
  "a{2,1}",
  "(?=a)",
  "[z-a]",
  ".",
);
const VERSIONS = quoted("1.2.3", "v1.2", "2.0.0-rc.1", "0.0.4", "0.2.9+b7", "1.10.0-alpha", "3", "1.x", "1.2.3-01");
const CONSTRAINTS = quoted(
  ">=1.2",
  "^1.2.0",
  "~1.2",
  "1.x",
  "*",
  "<2.0.0-0",
  ">1, <=3.1",
  "!=1.2",
  "^0.0",
  "^0.2.1 || 3",
  "1 - 2.1",
  "=>",
  ">1.2.3",
  "~0",
);
const LAYOUTS = quoted(
  "2006-01-02",
  "Mon Jan _2 15:04:05.000 MST 06",
  "January 2, 3:4:5 pm -07:00 002",
  "20060102",
  "15:04Z0700",
);
const DATES = quoted(
  "2024-03-01",
  "2023-02-30",
  "Tue Mar  5 01:02:03.450 UTC 99",
  "20241301",
  "23:59+0530",
  "May 7, 12:1:2 am -03:00 128",
);
const URLS = quoted(
  "https://u:p%40w@Example.com:8443/a%20b?q=1#f",
  "git@host:a/b.git",
  "mailto:a@b",
  "//h/p",
  "http://h:x/",
  "a b/%zz",
  "http://[::1]:80",
);
const ZONES = quoted("UTC", "Local", "America/New_York", "Nowhere/Land");

/** Strings that suit a function better than any, by position. */
const SPECIAL: [RegExp, ...(string[] | undefined)[]][] = [
  [/regex/i, PATTERNS, undefined, quoted("$1.${rest}", "$2x$$", "-")],
  [/^semver$/, VERSIONS],
  [/^semverCompare$/, CONSTRAINTS, VERSIONS],
  [/toDate$/i, LAYOUTS, DATES],
  [/modify$/i, quoted("1h30m", "-1.5h", "1d", "300ms", "5")],
  [/^date/, LAYOUTS, [...OPERANDS.time, ".count", "1700000000"], ZONES],
  [/^htmlDate/, [...OPERANDS.time, ".count"], ZONES],
  [/^urlParse$/, URLS],
  [/^urlJoin$/, URLS.map((url) => `(urlParse ${url})`)],
  [
    /^(?:must)?(?:first|last|rest|initial|reverse|compact|uniq|without|slice|append|push|prepend|concat|sortAlpha)$/i,
    OPERANDS.list,
  ],
  [/^(?:must)?(?:has|chunk|join)$/i, undefined, OPERANDS.list],
  [
    /^index$/,
    [...OPERANDS.list, ...OPERANDS.map, ".labels", ".name"],
    [...OPERANDS.int, ...quoted("k", "meta", "tier")],
  ],
  [/^dig$/, quoted("meta", "spec"), quoted("name", "opt"), STRINGS, OPERANDS.map],
];

/** These give results in no fixed order, take long, or changed between the oracle's Sprig 3.2.3 and 3.3. */
const LEFT_OUT = /^(?:keys|values|derivePassword|camelcase|gen|bcrypt|htpasswd|shuffle)/;
const NAMES = FUNCTIONS.names().filter((name) => !LEFT_OUT.test(name));
const COMMON = words("printf printf printf index eq ne lt and or not len default toJson quote");
const TYPOS = [...words("{ } {{ }} ( ) | \" ` ' . $ - , := = \\ [0] end else if /* */ _ 0 é “ % x"), " ", "\n"];

/** A small seeded source of choices. */
export class Chance {
  constructor(private state) {}

  below(count) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % count;
  }

  percent(share) {
    return this.below(100) < share;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  times(most, make) {
    return Array.from({ length: this.below(most + 1) }, make);
  }
}

/** Writes templates over DATA: most are valid, some pass wrong types, and a fifth have a typing mistake. */
export class Generator extends Chance {
  template() {
    let text = (this.statement(2, []) + (this.percent(25) ? this.statements(2, []) : "")).replaceAll("\u00a0", " ");
    if (this.percent(5)) text = `{{ define "d" }}${this.statements(1, [])}{{ end }}${text}`.replaceAll("\u00a0", " ");
    if (!this.percent(20)) return text;
    const at = this.below(text.length + 1);
    return text.slice(0, at) + (this.percent(60) ? this.pick(TYPOS) : "") + text.slice(at + this.below(3));
  }

  options() {
    return this.pick([[], [], ["missingkey=error"], ["missingkey=zero"]]);
  }

  action(inside) {
    return this.pick(["{{ ", "{{ ", "{{", "{{- "]) + inside + this.pick([" }}", " }}", "}}", " -}}", "\n}}"]);
  }

  statements(depth, variables, most = 2) {
    const scope = [...variables];
    return this.times(most, () => this.statement(depth, scope)).join("");
  }

  statement(depth, variables) {
    const roll = this.below(depth > 0 ? 100 : 82);
    if (roll < 65) return this.action(this.pipeline(variables));
    if (roll < 72) return this.pick(["a: ", "\n  ", "é ", "{{/* note */}}", "{{- /* note */ -}} "]);
    if (roll < 80) {
      const name = this.pick(["$a", "$b"]);
      const action = this.action(`${name} ${variables.includes(name) ? "=" : ":="} ${this.pipeline(variables)}`);
      variables.push(name);
      return action + this.action(name);
    }
    if (roll < 82) return this.action(this.pick(["break", "continue", 'template "d" .', 'template "d"']));
    const keyword = this.pick(["if", "with", "range"]);
    const declared = keyword === "range" ? this.pick([[], ["$v"], ["$k", "$v"]]) : this.pick([[], [], ["$v"]]);
    const subject = this.percent(70)
      ? this.pick([...OPERANDS.list, ...OPERANDS.map, ".labels", ".count", ".no"])
      : this.pipeline(variables);
    const body = () =>
      this.action(this.pick([".", ".k", "1", ...declared])) +
      this.statements(depth - 1, [...variables, ...declared], 1);
    const exit =
      keyword === "range" && this.percent(20) ? `{{ if . }}{{ ${this.pick(["break", "continue"])} }}{{ end }}` : "";
    const chained = keyword === "range" ? "else" : `else ${keyword} ${this.pick(ANYTHING)}`;
    const otherwise = this.percent(40) ? this.action(this.pick(["else", chained])) + body() : "";
    const opening = this.action(`${keyword} ${declared.length > 0 ? `${declared.join(", ")} := ` : ""}${subject}`);
    return opening + exit + body() + otherwise + this.action("end");
  }

  pipeline(variables) {
    if (this.percent(10)) return this.operand("any", 1, variables);
    const [name, ...operands] = this.call(1, variables);
    const stages =
      operands.length > 0 && this.percent(40)
        ? [operands.pop(), [name, ...operands].join(" ")]
        : [[name, ...operands].join(" ")];
    if (this.percent(25)) stages.push(this.pick(["toJson", "typeOf", "quote", 'printf "%#v"', 'default "d"', "print"]));
    return stages.join(" | ");
  }

  call(depth, variables, name = this.pick(this.percent(25) ? COMMON : NAMES)) {
    const { parameters, rest, mutates } = FUNCTIONS.get(name);
    const kinds = [...parameters, ...(rest ? this.times(name === "dig" ? 4 : 2, () => rest) : [])];
    if (name === "printf")
      return [name, this.format(), this.pick(ANYTHING), ...kinds.slice(2).map(() => this.pick(ANYTHING))];
    // A map that holds itself would crash the oracle, so only copies are changed.
    if (mutates)
      return [
        name,
        `(deepCopy ${this.pick(OPERANDS.map)})`,
        ...kinds.slice(1).map((kind) => this.operand(kind, 0, variables)),
      ];
    if (this.percent(2)) kinds.pop();
    const [, ...special] = SPECIAL.find(([pattern]) => pattern.test(name)) ?? [];
    return [
      name,
      ...kinds.map((kind, index) =>
        special[index] && this.percent(90) ? this.pick(special[index]) : this.operand(kind, depth, variables),
      ),
    ];
  }

  operand(kind, depth, variables) {
    if (variables.length > 0 && this.percent(10)) return this.pick(variables);
    if (depth > 0 && this.percent(OPERANDS[kind] ? 4 : 20)) return `(${this.call(depth - 1, variables).join(" ")})`;
    return this.pick(OPERANDS[kind] && this.percent(95) ? OPERANDS[kind] : ANYTHING);
  }

  format() {
    const flags = this.times(2, () => this.pick([..."-+# 0"])).join("");
    const size = this.pick(["", "", "7", "12.3", ".0", ".2", "*", "[1]"]);
    return JSON.stringify(
      `<%${flags}${size}${this.pick([..."vvvssddqxXfegGtTcobUz%"])}${this.pick([">", ">", " %v"])}`,
    );
  }
}
