import { describe, expect, it } from "vitest";
import { Hidden } from "../../../src/model/data.ts";
import { unmarked } from "../../../src/model/marks.ts";
import { renderValue } from "../../../src/systems/secretgen/to-jsonpath.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { base64, configMap, consumer, manifest, secret } from "../../support/manifests.ts";
import { AS_READER, account, generator, input, template } from "./objects.ts";

describe("translation to JSONPath", () => {
  const root = {
    s: { data: { a: new Hidden("QQ=="), "c.d": new Hidden("Qg=="), ".dockerconfigjson": new Hidden("e30=") } },
    v: {
      spec: {
        ports: [
          { name: "a", port: 80n },
          { name: "b", port: 81n },
        ],
      },
    },
  };
  it.each([
    ["$(.s.data.a) $( .s.data.a ) {.s.data.a}", "QQ== QQ== QQ=="],
    ["$(.s.data.c\\.d) $(.s.data['c\\.d']) $(.s.data.\\.dockerconfigjson)", "Qg== Qg== e30="],
    ["$(.s.data.c.d)", "c is not found"],
    ["$(.s.data['c.d'])", "c is not found"],
    ['$(.s.data["a"])', 'invalid array index "a"'],
    ["$(.z.data.a)", "z is not found"],
    ["$(s.data.a)", "unrecognized identifier s"],
    ["${HOME}", "unrecognized identifier HOME"],
    ['{"user": "bob"}', "unrecognized character in action: U+003A ':'"],
    ["{{ .x }}", "unrecognized character in action: U+007B '{'"],
    ["{\n}", "unclosed action"],
    ["$(.s.data.a }", "$(.s.data.a }"],
    ["$$(.s.data.a)", "$QQ=="],
    ['${"{"}HOME} $("{")x$("}") ${"("}date)', "${HOME} {x} $(date)"],
    ['$(.v.spec.ports[?(@.name=="zz")].port)', ""],
    ["$(.v.spec.ports[*].port)", "80 81"],
    ["$(.v.spec.ports[5])", "array index out of bounds: index 5, length 2"],
    ["$(range .v.spec.ports[*])$(.name),$(end)", "a,b,"],
  ])("%j gives %j", (text, result) => {
    const { output, error } = renderValue(text, root);
    expect(output?.text ?? unmarked(error.message)).toBe(result);
  });
});

it("steps through the user's own text, and names the Secret's writer", () => {
  const text = "$(.host.data.privateKey)";
  const { diagnosis } = examine([generator("SSHKey", "host"), template([input("host")], { data: { key: text } })]);
  const { steps } = diagnosis.findings[0].stepper.template.inputSets[0].run(text, true);
  expect(steps.map(({ span, note }) => [text.slice(span.start, span.end), note])).toEqual([
    [".host", "Secret ci/host, written by SSHKey host"],
    [".data", undefined],
    [".privateKey", "privateKey is SSHKey's variable; the key is ssh-privatekey"],
  ]);
});

const PASSWORD = "plum-harbor-kite";
const world = [
  secret("ci/login", { a: PASSWORD, "c.d": "two", even: "abc" }),
  secret("ci/empty"),
  configMap("ci/info", { user: "user", host: "db.example.com" }),
  manifest("v1", "Service", "ci/db", { spec: { ports: [{ name: "pg", port: 5432 }] } }),
  generator("Password", "pw"),
  ...account(),
];
const inputs = [
  input("s", "login"),
  input("empty"),
  input("c", "info", "ConfigMap"),
  input("v", "db", "Service"),
  input("pw"),
];
const withBlock = (block) => [...world, template(inputs, block, AS_READER)];

describe("values that fail, or go wrong in silence", () => {
  it.each([
    [{ data: { k: "$(.s.data.A)" } }, "key-missing", "$(.s.data.a)"],
    [{ data: { k: "$(.s.data.c.d)" } }, "template-eval", "c\\\\.d"],
    [{ data: { k: '$(.s.data["a"])' } }, "template-syntax", "a"],
    [{ data: { k: "$(.login.data.a)" } }, "template-eval", "$(.s.data.a)"],
    [{ data: { k: "$(.s.stringData.a)" } }, "template-eval", "$(.s.data.a)"],
    [{ data: { k: "$(s.data.a)" } }, "template-eval", "$(.s.data.a)"],
    [{ data: { k: "{{ .s.data.a }}" } }, "template-syntax", "$(.s.data.a)"],
    [{ stringData: { k: "${A} and ${B}" } }, "template-eval", '${\\"{\\"}A} and ${\\"{\\"}B}'],
    [{ stringData: { k: '{"host": "$(.c.data.host)"}' } }, "template-syntax", "$(.c.data.host)"],
    [{ stringData: { k: "{\n}" } }, "template-syntax", '{\\"{\\"}'],
    [{ stringData: { k: "now=$(date)" } }, "template-eval", '${\\"(\\"}date)'],
    [{ stringData: { k: "extra: {}" } }, "template-output", '{\\"{\\"}}'],
    [{ data: { k: "$(.s.data.a" } }, "template-syntax", "$(.s.data.a)"],
    [{ stringData: { k: "$(.s.data.a)" } }, "template-output", "move"],
    [{ data: { k: "$(.c.data.host)" } }, "template-output", "stringData"],
    [{ data: { k: "$(.v.spec.clusterIP)" } }, "template-output", "stringData"],
    [{ data: { k: "$(.c.data.user)" } }, "template-output", "stringData"],
    [{ stringData: { port: 5432 } }, "field-invalid", '"5432"'],
    [{ stringData: { "a/b": "x" } }, "field-invalid", "a_b"],
    [
      { type: "kubernetes.io/tls", data: { "tls.crt": "$(.s.data.a)", "key.pem": "$(.s.data.a)" } },
      "field-invalid",
      "tls.key",
    ],
  ])("%j", (block, code, fix) => {
    const finding = expectRootCause(withBlock(block), { code, resource: "SecretTemplate/out", fix });
    expect(JSON.stringify(finding)).not.toContain(base64(PASSWORD));
  });

  it.each([
    [{ data: { k: "$(.z.data.a)" } }, "template-eval", "no input is named z"],
    [{ data: { k: "$(.empty.data.a)" } }, "template-eval", "no keys at all"],
    [{ data: { k: "$(.s.data.a | b64dec)" } }, "template-syntax", "no pipes"],
    [{ data: { k: "postgres://u:$(.pw.data.password)@db" } }, "template-output", "joined with other text"],
    [{ data: { k: "$(.s.data.a)$(.s.data.even)" } }, "template-output", "joined with other text"],
    [{ data: { k: "$(.pw.data.password)$(.s.data.a)" } }, "template-output", "padding"],
    [{ stringData: { k: '$(.v.spec.ports[?(@.name=="zz")].port)' } }, "template-eval", "matches nothing"],
    [{ stringData: { k: "$(.v.spec.portz)" } }, "template-eval", "portz"],
    [{ metadata: { labels: { owner: "a b" } } }, "template-output", "label owner"],
  ])(
    "%j",
    (block, code, says) =>
      void expectRootCause(withBlock(block), { code, resource: "SecretTemplate/out", mentions: says }),
  );

  it("reports every wrong key of one value, each with its fix", () => {
    const { roots } = examine(withBlock({ stringData: { k: "$(.c.data.User)@$(.c.data.hots)" } }));
    expect(roots.map(({ code, fixes }) => [code, fixes[0].status])).toEqual(
      Array(2).fill(["key-missing", "simulated"]),
    );
  });

  it("makes base64 under stringData a warning, since some readers want it", () => {
    expect(
      expectRootCause(withBlock({ stringData: { k: "pw=$(.s.data.a)" } }), {
        code: "template-output",
        field: "spec.template.stringData.k",
        mentions: "base64",
      }).severity,
    ).toBe("warning");
  });

  it("knows that a Secret's type cannot change", () => {
    const objects = [secret("ci/out", { a: "1" }), template([], { type: "example.com/x", stringData: { a: "1" } })];
    expectRootCause(objects, { code: "field-invalid", field: "spec.template.type" });
  });
});

describe("what looks wrong but is fine", () => {
  it.each([
    { data: { k: "$(.s.data.even)$(.s.data.a)" } },
    { data: { k: base64("a literal"), random: "q83vEjRWeJA=" } },
    { stringData: { config: "certificate-authority-data: $(.s.data.a)" } },
    { stringData: { k: "$(.s.metadata.uid) $(.s.type) $(.v.spec.clusterIP) $(.v.status.loadBalancer.ingress[0].ip)" } },
    { stringData: { k: 'costs $5 (monthly) } ${"{"}HOME}' } },
    { type: "kubernetes.io/basic-auth", data: { password: "$(.pw.data.password)" } },
  ])("%j", (block) => expectHealthy(withBlock(block)));

  it("reads .data of an input written with stringData", () => {
    expectHealthy([
      manifest("v1", "Secret", "ci/s", { stringData: { a: "x" } }),
      template([input("s")], { data: { k: "$(.s.data.a)" } }),
    ]);
  });

  it("leaves what the server fills in unverified", () => {
    const { findings } = examine(withBlock({ stringData: { k: "$(.v.spec.clusterIP)" } }));
    expect(findings).toMatchObject([{ code: "unverified" }]);
  });
});

it("tells a consumer which keys the template writes", () => {
  expectRootCause([...withBlock({ stringData: { dsn: "x" } }), consumer("ci/out", "url")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
});

it("hides a credential written into the template", () => {
  const { diagnosis } = examine(withBlock({ stringData: { password: "correct-horse-9" } }));
  const object = [...diagnosis.objects()].find(({ kind }) => kind === "SecretTemplate");
  expect(JSON.stringify(diagnosis.gate.body(object))).not.toContain("correct-horse-9");
});

it("takes braces after a $ for the mistake, and not the base64 that they spoil", () => {
  const objects = [secret("ci/s", { a: "b" }), template([input("s")], { data: { a: `\${.s.data.a}` } })];
  expectRootCause(objects, {
    code: "template-output",
    field: "spec.template.data.a",
    mentions: "$",
    fix: "$(.s.data.a)",
  });
});
