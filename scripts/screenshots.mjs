// Takes the pictures in docs/ from the built program, in tmux: node scripts/screenshots.mjs [NAME...]
import { writeFileSync } from "node:fs";
import { openTerminal } from "../bench/terminal.mjs";
import { screenAsSvg } from "./screen-as-svg.mjs";

const ON_CONCOURSE = [["j", "j", "j"], /4 of \d+ ┐/];

/** Each step is some keys, and what the screen shows once they have worked. */
const PICTURES = {
  screen: { rows: 30, steps: [[["j", "j"], /3 of \d+ ┐/]] },
  stepper: { rows: 20, steps: [ON_CONCOURSE, [["Enter"], /step \d+ of/]] },
  graph: { rows: 30, steps: [ON_CONCOURSE, [["g"], /┌ Graph/]] },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PICTURES)) {
  const { rows, steps } = PICTURES[name];
  const size = { columns: 120, rows };
  const terminal = openTerminal([process.execPath, "dist/kt.js", "doctor", "--demo"], size);
  try {
    await terminal.waitFor(/\d problems(?! so far)/);
    for (const [keys, wanted] of steps) {
      terminal.press(...keys);
      await terminal.waitFor(wanted, { interval: 500 });
    }
    writeFileSync(`docs/${name}.svg`, screenAsSvg(terminal.tmux("capture-pane", "-p", "-e", "-N"), size));
  } finally {
    terminal.close();
  }
}
