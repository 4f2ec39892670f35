import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { base64, configMap, secret } from "../../support/manifests.ts";
import { app, crashStatus, logging, mounting, podOf, READY } from "./objects.ts";

const crashing = (workload) => [workload, podOf(workload, crashStatus())];
const withFiles = mounting({ configMap: { name: "conf" } });
const withSecretFiles = mounting({ secret: { secretName: "conf" } });
const fromSecret = (name, key = "value") => ({ name, valueFrom: { secretKeyRef: { name: "conf", key } } });
const writtenAt = (time) => ({ metadata: { managedFields: [{ time }] } });

describe("a failing container's files", () => {
  test.each([
    ["app.yaml", "a:\n\tb: 1\n", "line 2"],
    ["app.toml", "a = 1\nb = two\n", "line 2"],
    ["app.json", '{\n"a": 1\n"b": 2}', "line 2"],
    ["app.json", "", "empty"],
    ["app.yaml", base64("port: 8080\n"), "base64"],
    ["ca.pem", "-----BEGIN CERTIFICATE-----\nMIIB", "cut off"],
  ])("%s is judged with no log: %j", (key, text, mentions) => {
    const objects = [crashing(withFiles), configMap("shop/conf", { [key]: text })];
    expectRootCause(objects, { code: "value-invalid", resource: "ConfigMap/conf", mentions });
    expectRootCause(objects, { code: "value-invalid" }, logging("fatal: cannot go on"));
    expectHealthy([withFiles, podOf(withFiles, READY), configMap("shop/conf", { [key]: text })]);
  });

  test("is not blamed when the log points elsewhere", () => {
    const objects = [crashing(withFiles), configMap("shop/conf", { "app.yaml": "a:\n\tb: 1\n" })];
    expectRootCause(objects, { code: "pod-crashloop" }, logging("dial tcp 10.0.0.1:5432: connection refused"));
  });

  test.each(['{"a": 1,}', '{"a": {{ .Port }}}'])("%s, which some programs read, needs the log's word", (text) => {
    const objects = [crashing(withFiles), configMap("shop/conf", { "app.json": text })];
    expectRootCause(objects, { code: "pod-crashloop" }, logging("fatal: cannot go on"));
    expectRootCause(
      objects,
      { code: "value-invalid" },
      logging("SyntaxError: Unexpected token } in JSON at position 8"),
    );
  });

  test("a missing comma gets a fix that was tried", () => {
    const objects = [crashing(withFiles), configMap("shop/conf", { "app.json": '{"a": 1 "b": 2}' })];
    expectRootCause(objects, { code: "value-invalid", fix: "patch configmap/conf" });
  });

  test("a key's passphrase counts only when the log asks for one", () => {
    const encoding = { type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "made-up" };
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export(encoding);
    const objects = [crashing(withSecretFiles), secret("shop/conf", { "tls.key": key })];
    expectRootCause(objects, { code: "pod-crashloop" }, logging("fatal: cannot go on"));
    expectRootCause(objects, { resource: "Secret/conf", mentions: "passphrase" }, logging("Enter PEM pass phrase:"));
  });

  test("no part of a Secret's file is quoted", () => {
    const { report, roots } = examine([
      crashing(withSecretFiles),
      secret("shop/conf", { "a.toml": "pw = Wren4417quartz" }),
    ]);
    expect(roots).toMatchObject([{ code: "value-invalid" }]);
    expect(JSON.stringify(report)).not.toContain("Wren4417");
  });

  test("a password's line break counts only when a login is refused", () => {
    const objects = [crashing(withSecretFiles), secret("shop/conf", { password: "Wren4417quartz\n" })];
    expectRootCause(objects, { code: "pod-crashloop" });
    expectRootCause(objects, { code: "value-invalid" }, logging("WRONGPASS invalid username-password pair"));
  });
});

describe("a served certificate", () => {
  const text = readFileSync("test/cases/real-served-certificate-expired/broken/state.yaml", "utf8");
  const { data } = parseAllDocuments(text)
    .map((each) => each.toJS())
    .find((each) => each?.kind === "Secret");
  const tls = (values) => secret("shop/conf", {}, { data: values });
  const readyAt = (lastTransitionTime) =>
    podOf(withSecretFiles, { ...READY, conditions: [{ type: "Ready", status: "True", lastTransitionTime }] });

  test("is reported under ready pods once it has expired, unless it is only trusted", () => {
    const late = [withSecretFiles, readyAt("2040-01-01T00:00:00Z")];
    expectRootCause([late, tls(data)], { severity: "warning", resource: "Secret/conf", mentions: "expired" });
    expectHealthy([late, tls({ "ca.crt": data["tls.crt"], other: "" })]);
    expectHealthy([withSecretFiles, readyAt("2024-01-01T00:00:00Z"), tls(data)]);
  });

  test("must belong to its key", () => {
    const other = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    expectRootCause([crashing(withSecretFiles), tls({ ...data, "tls.key": base64(other) })], { mentions: "tls.key" });
  });
});

describe("a failing container's variables", () => {
  test.each([
    ["SEED", "ab\0cd", ""],
    ["DB_PASSWORD", "", "fe_sendauth: no password supplied"],
    ["DB_PASSWORD", '"Wren4417quartz"', "password authentication failed for user"],
    ["DB_URL", "postgres://app:Wren/4417@db/app", ""],
    ["DB_URL", "postgres://db:54x32/app", 'invalid port ":54x32" after host'],
    ["WORKERS", "", "ValueError: invalid literal for int() with base 10: ''"],
    ["SETTINGS", '{"a": 1', "unexpected end of JSON input"],
  ])("%s = %j", (name, value, log) => {
    const workload = app({ env: [fromSecret(name)] });
    const stored = secret("shop/conf", { value });
    expectRootCause([crashing(workload), stored], { code: "value-invalid", resource: "Secret/conf" }, logging(log));
    expectHealthy([workload, podOf(workload, READY), stored]);
  });

  test.each([
    "mongodb://a:27017,b:27017/app",
    "jdbc:sqlserver://db:1433;user=app",
    "http://+:80",
    "tcp://:8080",
    "unix:///run/app.sock",
    "https://registry:8443/app@sha256:abc",
    "postgres://app:p%40ss@[::1]:5432/app",
  ])("%s is a URL", (value) => {
    expectRootCause(
      crashing(app({ env: [{ name: "TARGET", value }] })),
      { code: "pod-crashloop" },
      logging("invalid URL"),
    );
  });

  test("a password that breaks the URL it is put into gets an encoded copy", () => {
    const workload = app({ env: [fromSecret("PW"), { name: "DB_URL", value: "postgres://app:$(PW)@db/app" }] });
    const objects = [crashing(workload), secret("shop/conf", { value: "Wren4417#quartz" })];
    const root = expectRootCause(objects, { resource: "Deployment/web", mentions: "DB_URL" });
    expect(root.fixes[0].command).toContain("urlquery");
    expect(JSON.stringify(root)).not.toContain("Wren4417");
  });
});

test("a file that was broken after the pods started will fail at their next restart", () => {
  const running = [withFiles, podOf(withFiles, READY)];
  const broken = (time) => configMap("shop/conf", { "app.yaml": "a:\n\tb: 1\n" }, writtenAt(time));
  expectRootCause([running, broken("2024-02-01T00:00:00Z")], { severity: "warning", mentions: "next restart" });
  expectHealthy([running, broken("2023-02-01T00:00:00Z")]);
});
