import { expect, it } from "vitest";
import { keyGroups } from "../../../src/tui/keys/key-map.ts";
import { keysLabel } from "../../../src/tui/views/help.ts";
import { diagnosisOf, drive, finding } from "../driver.ts";

const INTRODUCTION = `# Keys

<!-- Made from the key map. To renew it: npx vitest run test/tui/keys --update -->

The bottom row of the screen shows the keys that work now, and \`?\` shows them all. A view's own keys come before those
under "Everywhere". No key changes the cluster or a file.
`;

const CLOSING = `## Copying

\`c\` puts the whole fix on screen and in the clipboard. The last ten copied fixes are printed again when you quit.

| where kt runs | how it copies |
| --- | --- |
| macOS | \`pbcopy\` |
| Windows, WSL | \`clip.exe\` |
| Wayland, X11 | \`wl-copy\`, \`xclip\` or \`xsel\` |
| tmux | tmux's buffer as well, which tmux passes on to your terminal |
| over SSH, or with none of these | OSC 52, which some terminals ignore until you allow it |

## Terminals

The views are laid out for 80×24 and up; from 110 columns, panes stand side by side. They use the terminal's own
palette, and no colour when \`NO_COLOR\` is set. A status is always a symbol and a word.
`;

it("is what docs/keys.md says", async () => {
  const sections = keyGroups().map(({ name, bindings }) => {
    const rows = bindings.map((binding) => `| \`${keysLabel(binding)}\` | ${binding.help} |\n`);
    return `## ${name}\n\n| keys | action |\n| --- | --- |\n${rows.join("")}`;
  });
  await expect([INTRODUCTION, ...sections, CLOSING].join("\n")).toMatchFileSnapshot("../../../docs/keys.md");
});

it("gives a key two meanings in one view only where a condition tells them apart", () => {
  for (const { name, bindings } of keyGroups()) {
    const keys = bindings.filter(({ when }) => !when).flatMap(({ keys }) => keys);
    expect(keys, name).toEqual([...new Set(keys)]);
  }
});

it("keeps help and quit on the hint line however narrow it is", () => {
  const ui = drive(diagnosisOf([finding("a", "web")]), { width: 40, height: 14 });
  expect(ui.text().split("\n").at(-1)).toMatch(/\? help +q quit/);
});

it("puts the open view's keys first in the help", () => {
  expect(drive(diagnosisOf([])).press("g", "?")).toMatch(/Help.*\n│ Graph /);
});
