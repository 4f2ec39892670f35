import { expect, it } from "vitest";
import { compare } from "../../src/diagnosis/findings/compare.ts";
import { toResource } from "../../src/model/resource.ts";
import { toy } from "./toy-system.ts";

/** A fault in the entry `name` of a list of `names`. */
function claim(names, name, { bundle = "prod", subject = "db" } = {}) {
  const describer = toResource(toy("web", { env: names.map((name) => ({ name })) }), { type: "memory" }, bundle);
  return { describer, fault: { code: "key-missing", subject, field: ["spec", "env", names.indexOf(name), "key"] } };
}

it("finds nothing new where a list gained an entry, or a file was renamed", () => {
  for (const after of [claim(["NEW", "A"], "A"), claim(["A"], "A", { bundle: "renamed" })])
    expect(compare([claim(["A"], "A")], [after])).toEqual({ appeared: [], gone: [], unchanged: [after] });
});

it("takes a copy in another overlay or another entry as new", () => {
  for (const copy of [claim(["A"], "A", { bundle: "dev" }), claim(["B", "A"], "B")])
    expect(compare([claim(["A"], "A")], [copy, claim(["B", "A"], "A")]).appeared).toEqual([copy]);
});

it("tells which of two like faults is gone, though the other took its index", () => {
  const [first, second] = [claim(["A", "B"], "A"), claim(["A", "B"], "B")];
  expect(compare([first, second], [claim(["B"], "B")])).toMatchObject({ gone: [first], appeared: [] });
});

it("sees a different fault in the same field", () => {
  const [before, after] = [claim(["A"], "A"), claim(["A"], "A", { subject: "cache" })];
  expect(compare([before], [after])).toEqual({ appeared: [after], gone: [before], unchanged: [] });
});
