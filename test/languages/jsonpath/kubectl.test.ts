import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { renderJsonPath } from "../../../src/languages/jsonpath/index.ts";
import { unmarked } from "../../../src/model/marks.ts";
import { describeWith } from "../../support/programs.ts";

const spec = {
  none: [],
  text: "hi",
  small: 0.00001,
  wide: 1234567.5,
  html: { k: "<&>" },
  grid: [[], [1]],
  items: [
    { a: 1, l: [1, 2] },
    { b: true, l: [3] },
  ],
};
const input = JSON.stringify({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec });
const data = JSON.parse(input, (_, value) => (Number.isInteger(value) ? BigInt(value) : value));

describeWith(["kubectl"], "corners that the vectors leave out", () => {
  it.each([
    "{range .spec.none[*]}{.name}{end}",
    "{range .spec.items[*]}{range .l[*]}{@},{end};{end}",
    "{range .spec.items[*]}x",
    "{.spec.text.*}",
    "{.spec.small} {.spec.wide} {.spec.html}",
    "{.spec.grid[*][*]}",
    "{.spec.items[?(@.b)].l[-1]}",
    "{.spec.items[?(@.l=1)]}",
    "{.spec.html[?(@.k)]}",
    '{"\\u00e9\\t\\101"}',
    '{"\\q"}',
    "{.spec.items[-]}",
    "{\t}",
  ])("agrees with kubectl on %j", (template) => {
    const args = [
      "patch",
      "--local",
      "-f",
      "-",
      "--type=merge",
      "-p",
      "{}",
      "--allow-missing-template-keys=false",
      "-o",
    ];
    const env = { ...process.env, KUBECONFIG: "/dev/null" };
    const real = spawnSync("kubectl", [...args, `jsonpath=${template}`], { input, env, encoding: "utf8" });
    const { output, error } = renderJsonPath(template, data);
    if (real.status === 0) expect(output?.text).toBe(real.stdout);
    else expect(real.stderr).toContain(unmarked(error.message));
  });
});
