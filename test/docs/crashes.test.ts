import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { KT, launch } from "../support/api-server.ts";

/** The demo's clock runs, and its other incidents grow. */
const steady = (text: string): string => text.replace(/failing for \w+|\d+ objects read/g, "");

it("docs/crashes.md shows what the demo prints", async () => {
  const [, command, output] = /```console\n\$ kt (.*)\n([^`]*)```/.exec(readFileSync("docs/crashes.md", "utf8"));
  const { stdout } = await launch(process.execPath, [KT, ...command.split(" ")]).done;
  expect(steady(stdout)).toBe(steady(output));
});
