import fc from "fast-check";
import { expect, it } from "vitest";
import { diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { contentsOf, encodeBase64 } from "../../src/model/contents.ts";
import { openDemo } from "../../src/sources/demo/index.ts";
import { examine } from "../support/diagnose.ts";
import { drive } from "./driver.ts";

const KEYS = [
  ..."jjkdlgysCtfeioI1ac/:?[]G",
  "enter",
  "enter",
  "esc",
  "esc",
  "tab",
  "right",
  "left",
  "backspace",
  "pagedown",
];

it("survives any keys at any size, and shows or copies no secret unasked", () => {
  const { snapshot } = openDemo();
  const diagnosis = diagnoseSnapshot(snapshot);
  const secrets = [...diagnosis.objects()]
    .filter(({ kind }) => kind === "Secret")
    .flatMap((secret) => [...contentsOf(secret).keys].filter(([key]) => /pass|token|key/i.test(key)))
    .flatMap(([, { text }]) => (text?.length >= 8 ? [text.trim(), encodeBase64(text)] : []));
  expect(secrets.length).toBeGreaterThan(0);
  const size = fc.record({ width: fc.integer({ min: 40, max: 170 }), height: fc.integer({ min: 14, max: 50 }) });
  const keys = fc.array(fc.constantFrom(...KEYS), { minLength: 25, maxLength: 40 });
  fc.assert(
    fc.property(size, fc.nat(8), keys, (window, place, pressed) => {
      const ui = drive(diagnosis, window);
      ui.press(...Array(place).fill("j"));
      const seen = [...pressed.map((key) => ui.press(key)), ...ui.effects.map(({ text }) => text)].join("\n");
      expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
      expect(seen).not.toMatch(/[\ufdd0-\ufdd3]/);
    }),
    { seed: 7, numRuns: 8 },
  );
});

const SECRET = { apiVersion: "v1", kind: "Secret", metadata: { name: "db", namespace: "shop" } };
const secretWith = (password) =>
  examine([{ ...SECRET, data: { password: encodeBase64(password), pin: encodeBase64("4711") } }]).diagnosis;

it("reveals one decoded value from the graph or the YAML, until the selection moves", () => {
  const ui = drive(secretWith("correct horse"));
  expect(ui.press(":", ..."password", "enter")).not.toContain("horse");
  expect(ui.press("x")).toContain("correct horse");
  expect(ui.press("y")).not.toContain("horse");
  expect(ui.selected()).toContain("password: ‹hidden›");
  expect(ui.press("x")).toContain("correct horse");
  expect(ui.text()).not.toContain("4711");
  expect(ui.press("j")).not.toMatch(/horse|4711/);
});

it("shows in the YAML only what it can vouch for, and the rest on x", () => {
  const data = { greeting: "hello Summer2024", "app.conf": "port 8080\nseed pa$$word\n" };
  const widget = { passwords: ["sunshine"], secret: { secretName: "db" }, image: "web:a1b2c3d4" };
  const metadata = { name: "web", namespace: "shop", uid: "3f2a9c1e-77aa" };
  const { diagnosis } = examine([{ apiVersion: "example.com/v1", kind: "Widget", metadata, data, spec: widget }]);
  const ui = drive({ ...diagnosis, focused: [...diagnosis.objects()] });
  expect(ui.press("y")).not.toMatch(/Summer2024|pa\$\$word|sunshine/);
  expect(ui.text()).toMatch(/3f2a9c1e-77aa.*hello ‹hidden›.*port 8080.*secretName: db.*web:a1b2c3d4/s);
  expect(ui.press("/", ..."greeting", "enter", "enter")).toMatch(/data.greeting.*hello ‹hidden›/s);
  expect(ui.press("x")).toContain("hello Summer2024");
});

it("shows an object's YAML as it is now", () => {
  const ui = drive(secretWith("old"));
  ui.press(":", ..."password", "enter", "y");
  ui.update(secretWith("rotated value"));
  expect(ui.press("x")).toContain("rotated value");
  expect(ui.update(examine([]).diagnosis)).toContain("✗ deleted");
});

it("opens KIND/NAME on the object when it is healthy", () => {
  const diagnosis = secretWith("old");
  const ui = drive({ ...diagnosis, focused: [...diagnosis.objects()] });
  expect(ui.text()).toMatch(/┌ Graph · Secret shop\/db[\s\S]*▸✓ db/);
  expect(ui.press("esc")).toContain("No problems in Secret shop/db");
});
