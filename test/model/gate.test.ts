import { describe, expect, it } from "vitest";
import { Gate } from "../../src/model/gate.ts";
import { conceal, foreign, mention } from "../../src/model/marks.ts";
import { hidden, joinValues, known, unknown } from "../../src/model/value.ts";

const gateFor = (values, names = []) =>
  new Gate({ values: () => values, isName: (text) => names.includes(text), fieldsOf: () => [] });

describe("marked text", () => {
  const gate = gateFor(["hunter2-hunter2"]);

  it("hides what is concealed, and scrubs only what is foreign", () => {
    expect(gate.text(`a ${conceal("x")} ${mention(hidden("y"))} ${foreign("log hunter2-hunter2")}`)).toBe(
      "a ‹hidden› ‹hidden› log ‹hidden›",
    );
    expect(gate.revealing().text(`a ${conceal("x")} ${foreign("hunter2-hunter2")}`)).toBe("a x hunter2-hunter2");
  });

  it("stays hidden when it is cut, or holds a mark of its own", () => {
    const marked = `one ${conceal("top\ufdd1secret")} two`;
    expect(gate.text(marked)).toBe("one ‹hidden› two");
    expect(gate.text(marked.slice(0, 9))).toBe("one ‹hidden›");
    expect(gate.text(marked.slice(7))).toBe("‹hidden› two");
  });
});

describe("foreign text", () => {
  it.each([
    ["trimmed", "s3cr3t-value\n", "got s3cr3t-value!", "got ‹hidden›!"],
    ["in base64", "s3cr3t-value", "czNjcjN0LXZhbHVl", "‹hidden›"],
    ["escaped", 'pa"ss<word', 'err="pa\\"ss\\u003cword"', 'err="‹hidden›"'],
    ["URL-encoded", "p@ss word/1", "?q=p%40ss+word%2F1", "?q=‹hidden›"],
    ["a JSON leaf", '{"a":{"b":"deep-down-value"}}', "bad deep-down-value", "bad ‹hidden›"],
    ["a YAML leaf", "a:\n  b: 'deep-down-value'\n", "bad deep-down-value", "bad ‹hidden›"],
    ["a Docker login", '{"auths":{"r":{"auth":"Ym9iOmxvbmctcGFzc3dvcmQ="}}}', "as bob:long-password", "as ‹hidden›"],
    ["cut short", "a-very-long-secret-value", "failed: a-very-long-se...", "failed: ‹hidden›..."],
    ["split by a colour code", "s3cr3t-value", "s3cr3t\u001b[0m-value", "‹hidden›"],
    ["in a URL, though not known", "unrelated-value", "postgres://app:pw@db/x", "postgres://‹hidden›:‹hidden›@db/x"],
    ["set by a short name", "unrelated-value", "DB_PASS=a1 JWT_SECRET=b2", "DB_PASS=‹hidden› JWT_SECRET=‹hidden›"],
    ["set by name, though not known", "unrelated-value", 'db_password: "two words" and', 'db_password: "‹hidden›" and'],
  ])("loses a value that is %s", (_, value, text, shown) => {
    expect(gateFor([value]).foreign(text)).toBe(shown);
  });

  it.each([
    ["Zq8ab/cd/EFgh12", '{"cfg":"Zq8ab\\/cd\\/EFgh12"}', '{"cfg":"‹hidden›"}'],
    ["pässwörd-eins", '{"cfg":"p\\u00e4ssw\\u00f6rd-eins"}', '{"cfg":"‹hidden›"}'],
    [`it's"quoted"here`, `ValueError: 'it\\'s"quoted"here'`, "ValueError: '‹hidden›'"],
    ["postgres://app:Zq8ab/cdEFgh12@db/app", 'invalid port ":Zq8ab" after host', 'invalid port ":‹hidden›" after host'],
    ["host=db user=app password=sunflower", "login with sunflower failed", "login with ‹hidden› failed"],
    ["Server=db;User Id=sa;Password=sunflower;", "login with sunflower failed", "login with ‹hidden› failed"],
    ["jdbc:mysql://db/app?password=sunflower&ssl=true", "with sunflower", "with ‹hidden›"],
    ["app:sunflower@tcp(db:3306)/app", "with sunflower", "with ‹hidden›"],
    ["correct-horse-battery-staple", "near horse-battery-sta", "near ‹hidden›"],
    ["sunflower", `sent ${btoa("admin:sunflower")}`, "sent ‹hidden›"],
    ["sunflower", `sent ${Buffer.from("sunflower").toString("hex")}`, "sent ‹hidden›"],
    ["sunflower>", "got sunflower%26gt%3B", "got ‹hidden›%26gt%3B"],
    ["Zq8env", "bad value Zq8env", "bad value ‹hidden›"],
  ])("loses a piece of the known %s", (value, text, shown) => {
    expect(gateFor([value]).foreign(text)).toBe(shown);
  });

  it.each([
    "password=§",
    "password=!§",
    "password=<%§",
    "map[password:§ user:app]",
    "next=%2Flogin&password%3D§",
    "amqp://app:1234/§@queue",
    "CREATE USER app IDENTIFIED BY '§'",
    "DB_PASSWORD_PROD=ab&§",
    "config {Host:db User:app Password:§}",
    'config {:password=>"§"}',
    "+ exec app --password §",
    "+ exec app --password -§ --verbose",
    "+ mysql -u root -p§ shop",
    "SECRET_KEY_BASE=§",
    "postgres://app:§/01@db/app",
    "https://ghp_§@git.example.test/a.git",
    "Authorization: Basic §",
    "<password>§</password>",
    '{\\"name\\":\\"API_TOKEN\\",\\"value\\":\\"§\\"}',
    "env: [('SMTP_PW', '§')]",
    "refused §k3Xq9ZtR7mPw2LvB",
  ])("loses the credential in %s, though no Secret holds it", (line) => {
    expect(gateFor([]).foreign(line.replace("§", "sunflower"))).not.toContain("sunflower");
  });

  it("keeps the plain words that a log shares with a Secret", () => {
    const gate = gateFor(["postgres://app:Zq8abcdEFgh12@db.shop.svc.cluster.local:5432/orders"]);
    const line = "postgres: could not reach api.shop.svc.cluster.local:5432";
    expect(gate.foreign(line)).toBe(line);
  });

  it.each([
    'FATAL:  password authentication failed for user "app"',
    "Access denied for user 'app'@'10.0.0.7' (using password: YES)",
    "run.sh: line 3: DB_PASSWORD: parameter not set",
    'secret "db-7g5hk2m9tb" not found',
    "secret=shop/db-login passwordFile=/run/db/password token_ttl=3600",
    "at sun.security.ssl.X509TrustManagerImpl.checkServerTrusted(Http11NioProtocol.java:57)",
    `pulling registry.example.test/vault-token:1.2@sha256:${"9f86d081884c7d65".repeat(4)}`,
    "pod web-7d9f8c6b5d-x2x4z (0b1f6c1e-5a0e-4c57-9d53-3f2a7c9e81d4) at 0xc000412a00",
    "GET https://registry.example.test:5000/v2/app@latest",
    "failed to get secret: db",
    "option --password requires an argument",
    "BadCredentialsException: Unauthorized",
    "password: <%= File.read(path) %>",
    "cloning ssh://git@git.example.test/a.git",
    "password: {{ .values.password }}",
    "token: $(.input.data.token)",
    "reading token: open /run/token: no such file",
    "postgres://app:$(PASSWORD)@db/x",
    "the orders-db Secret",
    "short",
  ])("keeps %s", (text) => {
    expect(gateFor(["orders-db", "short"], ["orders-db"]).foreign(text)).toBe(text);
  });

  it("keeps its lines, and a source keeps its offsets", () => {
    const gate = gateFor(["first-line\nsecond-line"]);
    expect(gate.foreign("a first-line\nsecond-line b")).toBe("a ‹hidden›\n b");
    expect(gate.source("x: first-line\u001b")).toBe("x: ••••••••••\ufffd");
  });
});

it("a value keeps both marks when it is joined", () => {
  const gate = gateFor([]);
  expect(gate.value(joinValues([known("a="), hidden("x")]))).toEqual({ state: "hidden", text: "a=‹hidden›" });
  expect(gate.value(joinValues([hidden("x"), unknown("later")]))).toEqual({
    state: "unknown",
    text: "‹hidden›‹unknown›",
  });
});
