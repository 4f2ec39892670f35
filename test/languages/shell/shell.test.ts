import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { traceOf } from "../../../src/languages/shell/index.ts";
import { copyPod, seen } from "../../support/pod.ts";
import { copyScript, FILES } from "./generate.ts";

/** `$$` reaches the shell as `$`, whatever follows it. */
function run(script) {
  const [init, app] = copyPod(script.replaceAll("$", "$$$$"), FILES).view.containers;
  return { ...init.run, at: (path) => seen(app.files, path) };
}

describe("copying out of a volume", () => {
  it.each([
    ["cp /in/a /out/", "/out/a", "1\n"],
    ["cp -rL /in/* /out/", "/out/d/e/z", "6\n"],
    ["cp -rH /in/* /out/", "/out/d/x", "4\n"],
    ["cp -r /in/* /out/", "/out/a", "absent"],
    ["cp -a /in/* /out/", "/out/d/x", "absent"],
    ["cp -r /in/. /out/", "/out/d/x", "4\n"],
    ["cp -r /in/d/. /out/", "/out/x", "4\n"],
    ["cp -rL /in /out/", "/out/in/a", "1\n"],
    ["cp -rL /in/* /out/", "/out/.dot", "absent"],
    ["cd /in; for f in *.txt; do cp $f /out/${f%.txt}.conf; done", "/out/b.conf", "2"],
    ["copy() { cp /in/$1 /out/$2; }; copy a c", "/out/c", "1\n"],
    ["cat <<E > /out/c\nv=$(cat /in/a)\nE", "/out/c", "v=1\n"],
    ["echo 'cp /in/a /out/c' > /tmp/s; sh /tmp/s", "/out/c", "1\n"],
    ["if [ -e /in/no ]; then cp /in/a /out/c; fi", "/out/c", "absent"],
  ])("%s leaves %s as %j", (script, path, expected) => expect(run(script).at(path)).toBe(expected));

  it("keeps a secret's mark on whatever is made from it", () => {
    const { files } = run('v=$(cat /in/a); echo "x$v" > /out/c; echo plain > /out/d');
    expect(["/out/c", "/out/d"].map((path) => files.resolve(path).node.content.state)).toEqual(["hidden", "known"]);
  });
});

describe("what cannot be followed is unknown, never absent", () => {
  it.each([
    "tar -xf /in/a -C /out",
    "if curl -f example.com; then cp /in/a /out/c; fi",
    'cp /in/a "/out/$FROM_THE_IMAGE"',
    "cp --reflink=auto --backup /in/a /out/c",
    "sh /image/setup.sh",
    'eval "$(wget -O- example.com)"',
    "if then fi (",
    "if probe; then ln -s . /out/l; fi; cp /in/a /out/l/c",
    "while true; do :; done; touch /out/c",
    "f() { f; }; f",
    "s=x; while :; do s=$s$s; done; touch /out/c",
    `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(9)}:${"; done".repeat(9)}`,
    `${"( ".repeat(20_000)}:${" )".repeat(20_000)}`,
  ])("%#", (script) => expect(run(script).at("/out/c")).not.toBe("absent"));

  it("names the limit that ended a run", () => {
    expect(run("f() { f; }; f").limit).toBe("nested more than 120 deep");
  });
});

describe("a failed read", () => {
  const fatal = (script) => run(script).accesses.flatMap(({ isFatal, path }) => (isFatal ? [path] : []));
  it.each([
    ["set -e; cp /in/no /out; true", ["/in/no"]],
    ["cp /in/no /out", ["/in/no"]],
    ["mkdir /out/p && cp /in/no /out/p && echo done", ["/in/no"]],
    ["[ -f /in/no ] || exit 1", ["/in/no"]],
    ["cp /in/no /out; true", []],
    ["set -e; cp /in/no /out || true", []],
    ["set -e; if probe; then cp /in/no /out; fi", []],
  ])("in %j stops the container on %j", (script, paths) => expect(fatal(script)).toEqual(paths));
});

it("records the test that skipped a folder, with its span", () => {
  const script = 'for n in d no; do\n  if [ -e "/in/$n" ]; then cp -rL "/in/$n" /out; fi\ndone';
  const result = run(script);
  const { steps, output } = traceOf(result, result.scripts[0].source, true);
  const tests = steps.filter(({ expression }) => expression.startsWith("if ["));
  expect(tests.map(({ span }) => script.slice(span.start, span.end))).toEqual(Array(2).fill('if [ -e "/in/$n" ]'));
  expect(tests.map(({ note }) => note)).toEqual([
    expect.stringMatching(/is a folder/),
    expect.stringMatching(/not there/),
  ]);
  expect(output.text).toContain("/out/d/e/z");
});

it("survives any damage to a script, with every span inside its text", () => {
  const damage = fc.array(
    fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(..."\"'`$(){}[]<>|&;\\#*?\n=-", "", "$((", "<<", "${")),
  );
  const property = fc.property(copyScript, damage, (script, cuts) => {
    let text = `I=/in; O=/out\n${script}`;
    for (const [at, length, piece] of cuts)
      text = text.slice(0, at % text.length) + piece + text.slice((at % text.length) + length);
    const outside = run(text).steps.filter(({ span, script }) => span.start < 0 || span.end > script.text.length);
    expect(outside).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: Number(process.env.KT_SHELL_RUNS ?? 1500) });
});
