import { describe, expect, it } from "vitest";
import { reopenCommand } from "../../src/cli/reopen-command.ts";
import { markdownReport } from "../../src/reports/markdown.ts";
import { reader, secret, yaml } from "../sources/change/manifests.ts";
import { examine } from "../support/diagnose.ts";
import { diagnoseFiles, enterTree } from "../support/tree.ts";

const RUN = { label: "@team/apps", time: new Date("2026-03-01T09:30:00Z"), command: "kt doctor -f ." };
const DB = secret({ password: "hunter2-hunter2" });

describe("the Markdown report", () => {
  it("says what was read and when, gives each cause with its place and diff, and ends with the command", async () => {
    enterTree({ "db.yaml": yaml(DB), "web.yaml": yaml(reader("web", ["pasword"])) });
    const report = markdownReport((await diagnoseFiles()).diagnosis, RUN);
    expect(report).toMatch(/^## kt doctor: 1 error.*\n\nRead `@team\/apps` on 2026-03-01 at 09:30 UTC/);
    expect(report).toMatch(
      /File: `web.yaml:\d+:\d+`.*```diff\n.*\n\+ +key: password\n.*```sh\nkt doctor -f \.\n```\n$/s,
    );
    expect(report).not.toMatch(/hunter2|is cut/);
  });

  it("fits a comment by leaving out whole causes, and says how many", () => {
    const readers = Array.from({ length: 150 }, (_, index) => reader(`web-${index}`, [`schlüssel${index}`]));
    const report = markdownReport(examine([DB, readers]).diagnosis, RUN);
    expect(Buffer.byteLength(report)).toBeLessThanOrEqual(65_536);
    expect(report).toContain(`leaves out ${150 - report.match(/^### /gm).length} more causes`);
    expect(report.match(/^```/gm).length % 2).toBe(0);
  });

  it("reopens in the same context, with no secret value in the command", () => {
    const args = ["doctor", "-o", "markdown", "-f", "my chart", "--set", "tag=v2,db.password=swordfish,x=aB3dE9xQ7zLm"];
    const command = reopenCommand(args, ["--context", "prod"], examine([DB]).diagnosis.gate);
    expect(command).toMatch(/^kt doctor -f 'my chart' --set 'tag=v2,.*' --context prod$/);
    expect(command).not.toMatch(/swordfish|aB3dE9/);
  });

  it.each([
    [["--set", "smtp.login=kiwi,replicas=3"], "--set 'smtp.login=<VALUE>,replicas=3'"],
    [["--set=license=apricot", "-l", "app=web"], "'--set=license=<VALUE>' -l app=web"],
    [["--set-string", "a={kiwi,plum},b=kiwi\\,plum=x"], "--set-string 'a=<VALUE>,b=<VALUE>'"],
  ])("leaves out a value of %j that a chart may put in a Secret", (args, shown) => {
    expect(reopenCommand(args, [], examine([DB]).diagnosis.gate)).toBe(`kt ${shown}`);
  });
});
