import { expect, it } from "vitest";
import { findingAsMarkdown } from "../../src/reports/markdown.ts";
import { diagnosisOf, finding } from "../tui/driver.ts";

function markdownOf(members) {
  const one = finding("a", "web", members);
  return findingAsMarkdown(one, diagnosisOf([one]));
}

it.each([
  ["a blank last line", "@@ -1,2 +1,2 @@\n-a\n+b\n \n"],
  ["carriage returns", "@@ -1,2 +1,2 @@\n-a\r\n+b\r\n c\r\n"],
])("keeps a diff with %s byte for byte", (_, diff) => {
  expect(markdownOf({ fixes: [{ title: "Edit", status: "simulated", diff }] })).toContain(
    `\`\`\`diff\n${diff}\`\`\`\n`,
  );
});

it.each([
  ["in <module> __init__: user=<nil>", "in `<module>` `__init__:` `user=<nil>`"],
  ["![x](https://img.example.test/x.png) for @team", "`![x](https://img.example.test/x.png)` for `@team`"],
  ["in `read': denied", "in `` `read': `` denied"],
  ["1. step failed", "`1.` step failed"],
  ["it said:\n# one\n```\n  two", "it said:\n\n````\n# one\n```\n  two\n````"],
])("keeps the message %j as text", (message, written) => {
  expect(markdownOf({ message })).toContain(`\n\n${written}\n\n`);
});
