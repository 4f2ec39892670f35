// biome-ignore-all lint/suspicious/noTemplateCurlyInString: rewrite targets are written this way
import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, consumer, controller, external, fetches, object, secret, store } from "./objects.ts";

const generator = (kind, spec = {}) => object("generators.external-secrets.io/v1alpha1", kind, "gen", { spec });
const generates = (kind, rewrite?) => ({ dataFrom: [{ sourceRef: { generatorRef: { kind, name: "gen" } }, rewrite }] });
const fake = (value) => store({ fake: { data: [{ key: "item", value: JSON.stringify(value) }] } });
const extracts = (more = {}, extract = {}) => ({ dataFrom: [{ extract: { key: "item", ...extract }, ...more }] });
const templated = (template, spec = {}) => external({ target: { template }, ...spec });

/** The keys that will be written, as the message for a key that is not among them lists them. */
function written(objects) {
  const { roots } = examine([...objects, consumer(["zzzzzz"])]);
  expect(roots.every(({ code }) => code === "key-missing")).toBe(true);
  return roots.length === 0 ? "open" : /it has (.*?)(?:\. |\.?$)/.exec(roots[0].message)[1];
}

describe("the keys that an ExternalSecret writes", () => {
  it.each([
    ["data gives secretKey", [store(), external({ data: fetches("a", "b") })], "a, b"],
    ["extract is open", [store(), external(extracts())], "open"],
    ["find is open", [store(), external({ dataFrom: [{ find: { path: "x" } }] })], "open"],
    ["the fake provider is read", [fake({ a: "1", "b/c": "2" }), external(extracts())], "a, b_c"],
    [
      "Unicode conversion",
      [fake({ "b/c": "2" }), external(extracts({}, { conversionStrategy: "Unicode" }))],
      "b_U002f_c",
    ],
    ["Password", [generator("Password"), external(generates("Password"))], "password"],
    [
      "Password's secretKeys",
      [generator("Password", { secretKeys: ["x", "y"] }), external(generates("Password"))],
      "x, y",
    ],
    ["UUID", [generator("UUID"), external(generates("UUID"))], "uuid"],
    ["SSHKey", [generator("SSHKey"), external(generates("SSHKey"))], "privateKey, publicKey"],
    [
      "ECR",
      [generator("ECRAuthorizationToken"), external(generates("ECRAuthorizationToken"))],
      "username, password, proxy_endpoint, expires_at",
    ],
    [
      "a ClusterGenerator",
      [generator("ClusterGenerator", { kind: "UUID" }), external(generates("ClusterGenerator"))],
      "uuid",
    ],
    ["another generator", [generator("Webhook"), external(generates("Webhook"))], "open"],
    [
      "rewrites in order",
      [
        generator("UUID"),
        external(
          generates("UUID", [
            { regexp: { source: "(.*)", target: "${1}_x" } },
            { transform: { template: "{{ .value | upper }}" } },
          ]),
        ),
      ],
      "UUID_X",
    ],
    ["a merge rewrite", [fake({ a: "{}" }), external(extracts({ rewrite: [{ merge: {} }] }))], "open"],
    ["a template closes an open input", [store(), templated({ data: { url: "{{ .any }}" } }, extracts())], "url"],
    ["mergePolicy Merge", [store(), templated({ mergePolicy: "Merge", data: { url: "x" } })], "user, url"],
    ["a template of metadata alone", [store(), templated({ metadata: { labels: { a: "b" } } })], "user"],
    ["a literal", [store(), templated({ templateFrom: [{ literal: "a: {{ .user }}\nb: x" }] })], "a, b"],
    [
      "a literal that loops",
      [
        store(),
        templated({ templateFrom: [{ literal: "{{ range $k, $v := . }}\n{{ $k }}: x\n{{ end }}" }] }, extracts()),
      ],
      "open",
    ],
    [
      "templateFrom",
      [
        store(),
        configMap("t", { f: "x", g: "k: v" }),
        templated({
          templateFrom: [
            { configMap: { name: "t", items: [{ key: "f" }, { key: "g", templateAs: "KeysAndValues" }] } },
            { literal: "l: v", target: "Labels" },
          ],
        }),
      ],
      "f, k",
    ],
    [
      "the kubernetes provider",
      [store({ kubernetes: { remoteNamespace: "app" } }), secret("item", { a: "1" }), external(extracts())],
      "a",
    ],
    [
      "another cluster",
      [store({ kubernetes: { server: { url: "https://other.example.com" } } }), external(extracts())],
      "open",
    ],
  ])("%s", (_, objects, keys) => expect(written(objects)).toBe(keys));

  it("offers mergePolicy Merge for a fetched key that the template drops", () => {
    const { roots } = examine([store(), templated({ data: { url: "x" } }), consumer(["user"])]);
    expect(roots[0].fixes[0]).toMatchObject({
      title: expect.stringContaining("mergePolicy: Merge"),
      status: "simulated",
    });
  });

  it("tells a remote name from a secretKey", () => {
    const data = [{ secretKey: "pw", remoteRef: { key: "db", property: "password" } }];
    const pod = examine([store(), external({ data }), consumer(["password"])]).roots[0];
    expect(pod.fixes[0]).toMatchObject({ title: "Use the key pw", status: "simulated" });
    const template = examine([store(), templated({ data: { a: "{{ .password }}" } }, { data })]).roots[0];
    expect(template.fixes[0]).toMatchObject({ title: "Read the key pw", status: "simulated" });
  });

  it.each([
    ["$1_x", { source: "(.*)", target: "$1_x" }, "template-output", "simulated"],
    ["a slash left over", { source: "^", target: "a/" }, "template-output", "simulated"],
    ["a bad regexp", { source: "(?=x)", target: "" }, "field-invalid", undefined],
  ])("reports a rewrite with %s", (_, regexp, code, status) => {
    const { roots } = examine([generator("UUID"), external(generates("UUID", [{ regexp }]))]);
    expect(roots.map((root) => [root.code, root.fixes[0]?.status])).toEqual([[code, status]]);
  });

  it("follows the kubernetes provider to its Secret", () => {
    const reads = (property, target?) =>
      external({ target, data: [{ secretKey: "k", remoteRef: { key: "item", property } }] });
    const local = [store({ kubernetes: { remoteNamespace: "app" } }), secret("item", { json: '{"a":1}' })];
    expectHealthy([...local, reads("json.a")]);
    expectRootCause([...local, reads("jsno")], { code: "key-missing", resource: "ExternalSecret/db" });
    const { roots } = examine([store({ kubernetes: {} }), local[1], reads("json")]);
    expect(roots[0].message).toContain("namespace default");
    expect(roots[0].fixes[0].status).toBe("simulated");
    expectHealthy([local[0], reads("json", { deletionPolicy: "Delete" })]);
  });

  it("hides the fake provider's values", () => {
    const objects = [fake({ a: "correct-horse-battery" }), templated({ data: { x: "{{ fail .a }}" } }, extracts())];
    expectRootCause(objects, { code: "template-eval", resource: "ExternalSecret/db" });
    expect(JSON.stringify(examine(objects).report)).not.toContain("correct-horse");
  });
});

describe("an ExternalSecret's templates", () => {
  const codes = (text, ...more) =>
    examine([store(), templated({ data: { out: text } }, { data: fetches("a", "tls.crt") }), ...more]).roots.map(
      ({ code }) => code,
    );

  it.each([
    ...[".x", '.x | default "d"', ".tls.crt", 'hasKey . "x"', 'get . "a"'].map((text) => [text, ["template-eval"]]),
    ...[".a-b", ".1pw", 'required "m" .a', 'env "HOME"', 'include "x" .'].map((text) => [text, ["template-syntax"]]),
    ...[
      'index . "x"',
      'index . "x" | default "d"',
      "(.a | fromJson).b",
      ".a | pkcs12key | sha512sum",
      '.a | filterPEM "CERTIFICATE"',
      ".a | fromYaml | toYaml",
      ".a | hexdec",
    ].map((text) => [text, []]),
    ['"!" | b64dec', ["template-output"]],
    ['"!" | fromJson', ["template-output"]],
  ])("{{ %s }}", (text, expected) => expect(codes(`{{ ${text} }}`)).toEqual(expected));

  it("knows that a fetched value is a string", () => expect(codes("{{ .a.b }}")).toEqual(["template-eval"]));

  it("follows the installed version and its delimiters", () => {
    const old = examine([
      store(),
      templated({ data: { out: "{{ .x }}" } }),
      controller("r.example.com/external-secrets:v0.9.18"),
    ]);
    expect(old.roots).toMatchObject([{ severity: "warning", code: "template-output" }]);
    const square = controller("r.example.com/external-secrets:v2.9.0", [
      "--template-left-delimiter=[[",
      "--template-right-delimiter=]]",
    ]);
    expect(codes("{{ .x }} [[ .a ]]", square)).toEqual([]);
    expect(codes("[[ .x ]]", square)).toEqual(["template-eval"]);
  });

  it("calls a key of an open input unverified", () => {
    const { roots, findings } = examine([store(), templated({ data: { out: "{{ .any }}" } }, extracts())]);
    expect(roots).toEqual([]);
    expect(findings.map(({ code }) => code)).toContain("unverified");
  });

  it("checks templateFrom's object, key, text and output", () => {
    const from = (data, templateAs?) => [
      store(),
      configMap("t", data),
      templated({ templateFrom: [{ configMap: { name: "t", items: [{ key: "f", templateAs }] } }] }),
    ];
    expectRootCause(from({ g: "x" }), { code: "key-missing", resource: "ExternalSecret/db" });
    expectRootCause(from({ f: "{{ .usr }}" }), { code: "template-eval", resource: "ConfigMap/t" });
    expectRootCause(from({ f: "just text" }, "KeysAndValues"), { code: "template-output", resource: "ConfigMap/t" });
  });

  it("demands the keys of the Secret's type", () => {
    expectRootCause([store(), templated({ type: "kubernetes.io/dockerconfigjson" })], {
      code: "template-output",
      resource: "ExternalSecret/db",
    });
  });
});

it.each([
  [external({ data: fetches("a/b") }), "spec.data[0].secretKey"],
  [templated({ data: { "{{ .user }}": "x" } }), 'spec.target.template.data["{{ .user }}"]'],
])("refuses a key that no Secret can have: %#", (object, field) => {
  expectRootCause([store(), object], { code: "field-invalid", field });
});

it.each([
  ['{{ index . "db-usr" }}', 1],
  ['{{ index . "db-usr" | default "x" }}', 0],
  ['{{ if index . "db-usr" }}{{ index . "db-usr" }}{{ end }}', 0],
  ['{{ index . "db-user" }}{{ index . "db-user2" }}', 0],
  ['{{ index . "comment" }}', 0],
])("warns of %s only where another key was meant", (url, count) => {
  const { roots } = examine([store(), templated({ data: { url } }, { data: fetches("db-user") })]);
  expect(roots).toMatchObject(Array(count).fill({ severity: "warning", fixes: [{ status: "simulated" }] }));
});

it("goes by an Event while there is neither a status nor a Secret", () => {
  const involvedObject = { apiVersion: "external-secrets.io/v1", kind: "ExternalSecret", namespace: "app", name: "db" };
  const event = object("v1", "Event", "db.1", { type: "Warning", message: "Secret does not exist", involvedObject });
  const objects = [store(), external({}), event, consumer(["user"])];
  expectRootCause(objects, { code: "not-ready", resource: "ExternalSecret/db" });
  expectHealthy([...objects, secret("db", { user: "u" })]);
});
