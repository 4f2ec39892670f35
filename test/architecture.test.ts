import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { describe, expect, it } from "vitest";

/** A folder imports only itself and those before it. */
const ORDER = [
  "model",
  "languages",
  "containers",
  "systems",
  "diagnosis",
  "sources",
  "reports",
  "library",
  "tui",
  "components",
  "cli",
];
const PURE = ORDER.slice(0, ORDER.indexOf("sources"));
const INPUT_MODULES =
  /^node:(fs|child_process|net|http|https|http2|tls|dns|worker_threads)\b|^@kubernetes\/|^(ink|react)$/;

const layerOf = (path) => {
  const [top, folder] = path.split(sep);
  return top === "components" ? top : folder === "index.ts" ? "library" : folder;
};

const imports = ["src", "components"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:^import |^(?:import|export|\}) .*?from |import\()"([^"]+)"/gm)].map(
      ([, name]) => ({
        file,
        name,
        target: name.startsWith(".") ? relative(".", join(dirname(file), name)) : undefined,
      }),
    ),
  );

describe("the import order", () => {
  it("knows every folder", () => {
    expect(new Set(imports.map(({ file }) => layerOf(file)))).toEqual(new Set(ORDER));
  });

  it("runs one way", () => {
    const upward = imports.filter(
      ({ file, target }) => target && ORDER.indexOf(layerOf(target)) > ORDER.indexOf(layerOf(file)),
    );
    expect(upward).toEqual([]);
  });

  it("keeps input and the screen out of the pure folders", () => {
    expect(imports.filter(({ file, name }) => PURE.includes(layerOf(file)) && INPUT_MODULES.test(name))).toEqual([]);
  });

  it("leaves all drawing to the components", () => {
    const drawing = /^(ink|react|chalk|wrap-ansi|string-width)$/;
    expect(imports.filter(({ file, name }) => layerOf(file) === "tui" && drawing.test(name))).toEqual([]);
    const files = new Set(imports.map(({ file }) => file).filter((file) => layerOf(file) === "tui"));
    const drawsBordersOrColours = (file) => /[┐┘]|\\u001b\[[\d;]*[1-9]m/.test(readFileSync(file, "utf8"));
    expect([...files].filter(drawsBordersOrColours)).toEqual([]);
  });

  it("lets text reach Ink only through the component that drops escape sequences", () => {
    const takesText = ({ file, name }) =>
      name === "ink" && /import \{[^}]*\b(?:Text|Transform)\b[^}]*\} from "ink"/.test(readFileSync(file, "utf8"));
    expect(imports.filter(takesText).map(({ file }) => file)).toEqual([join("components", "shared", "text.tsx")]);
  });

  it("keeps the real clock out of the pure folders", () => {
    const pure = PURE.flatMap((folder) =>
      readdirSync(join("src", folder), { recursive: true }).map((name) => join("src", folder, name)),
    );
    const readsClock = (file) => /\b(?:Date|performance)\.now\b|new Date\(\)/.test(readFileSync(file, "utf8"));
    expect(pure.filter((file) => file.endsWith(".ts") && readsClock(file))).toEqual([]);
  });

  it("lets a system import the kit, and no other system", () => {
    const systemOf = (path = "") => /^src.systems.([^./\\]+)[/\\]/.exec(path)?.[1];
    const across = imports.filter(
      ({ file, target }) => systemOf(file) && ![undefined, "kit", systemOf(file)].includes(systemOf(target)),
    );
    expect(across).toEqual([]);
  });

  it("keeps every system's name out of the model and of diagnosis", () => {
    const core = new Set(imports.map(({ file }) => file).filter((file) => /^(?:model|diagnosis)$/.test(layerOf(file))));
    const names = /argo ?cd|flux|helm|sveltos|kustomiz|secretgen|gitlab|sops|cert-manager|ingress-nginx|openshift/i;
    expect([...core].filter((file) => names.test(readFileSync(file, "utf8")))).toEqual([]);
  });

  it("lets diagnosis know the systems only through their list", () => {
    const intoOneSystem = imports.filter(
      ({ file, target }) => layerOf(file) === "diagnosis" && /^src.systems.[^.]+[/\\]/.test(target ?? ""),
    );
    expect(intoOneSystem).toEqual([]);
  });
});
