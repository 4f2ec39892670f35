import { expect, it } from "vitest";
import { keyGroups } from "../../../src/tui/keys/key-map.ts";
import { keysLabel } from "../../../src/tui/views/help.ts";
import { diagnosisOf, drive, finding } from "../driver.ts";

const INTRODUCTION = `# Keys

<!-- Made from the key map. To renew it: npx vitest run test/tui/keys --update -->

The bottom row of the screen shows the keys that work now, and \`?\` shows them all. The keys under "Everywhere" mean
the same in every view. No key changes the cluster or a file.
`;

const CLOSING = `## Copying

\`c\` puts the fix's command or diff in the clipboard, and \`1\` shows it. The last ten copied fixes are printed again when you quit.

| where kt runs | how it copies |
| --- | --- |
| macOS | \`pbcopy\` |
| Windows, WSL | \`clip.exe\` |
| Wayland, X11 | \`wl-copy\`, \`xclip\` or \`xsel\` |
| tmux | tmux's buffer as well, which tmux passes on to your terminal |
| over SSH, or with none of these | OSC 52, which some terminals ignore until you allow it |

## Problems that end

A problem that leaves the diagnosis stays in the list for 15 seconds, with one of these words.

| status | meaning |
| --- | --- |
| ✓ resolved | The latest reading no longer shows it. |
| · up again | Its container runs, but crashed within the last minute. |
| - gone | Its object was deleted or renamed, or its file does not parse. |

## The mouse

A click selects a row, and a second click opens it. The wheel moves as the arrow keys do, and a click on a hint in the
bottom row presses its key. While kt has the mouse, most terminals select no text: press \`m\` to release it.

## Logs and events

\`l\` opens the log of the selected pod or workload, and \`E\` its events. To reach a healthy one, press \`w\` for the list
of workloads. On a cluster both views follow what comes: a log starts with its last 500 lines, keeps 5,000, and goes on
when its container restarts. With \`-f\` they show the logs and Events that the files hold. Secret values are hidden here
too, and a filter sees only the text that is shown.

## Terminals

The views are laid out for 80×24 and up; from 110 columns, panes stand side by side. They use four colours that
can be read on light and dark backgrounds, and none when \`NO_COLOR\` is set. A status is always a symbol and a word.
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

it("lets no view give another meaning to a letter that works everywhere", () => {
  const [, everywhere, , ...views] = keyGroups();
  const common = new Set(everywhere.bindings.flatMap(({ keys }) => keys).filter((key) => /^[a-z]$/i.test(key)));
  const own = views.flatMap(({ name, bindings }) =>
    bindings.flatMap(({ keys }) => keys.filter((key) => common.has(key)).map((key) => `${name} ${key}`)),
  );
  // Each of these does, for what its view shows, what the key does everywhere.
  const narrowed = ["Fix c", "Graph g", "Logs p", "Logs l"];
  expect(own.filter((binding) => !narrowed.includes(binding))).toEqual([]);
});

it("keeps help and quit on the hint line however narrow it is", () => {
  const ui = drive(diagnosisOf([finding("a", "web")]), { width: 40, height: 14 });
  expect(ui.text().split("\n").at(-1)).toMatch(/\? help +q quit/);
});

it("puts the open view's keys first in the help", () => {
  expect(drive(diagnosisOf([])).press("g", "?")).toMatch(/Help.*\n│ Graph /);
});
