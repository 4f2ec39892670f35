import { expect } from "vitest";
import { objectLink } from "../../src/model/graph.ts";
import { drawScreen } from "../../src/tui/draw.ts";
import { NO_DIAGNOSIS } from "../../src/tui/no-diagnosis.ts";
import { openScreen, topView, withInputs, withSession } from "../../src/tui/screen.ts";
import { lineWidth } from "../../src/tui/text/line.ts";

export const textOfLine = (line) => line.map(({ text }) => text).join("");

export function sessionOf(diagnosis, more = {}) {
  return { label: "test", scope: {}, phase: "watching", contexts: [], diagnosis, ...more };
}

/** The screen's state without a terminal. Every frame is checked to fill the window exactly. */
export function drive(diagnosis, { width = 120, height = 40, ...more } = {}) {
  let screen = openScreen(sessionOf(diagnosis, more), { width, height });
  const ui = {
    effects: [],
    send(...inputs) {
      const change = withInputs(screen, inputs);
      screen = change.screen;
      ui.effects.push(...change.effects);
      const { type, state } = topView(screen);
      while (type.work?.(state));
      return ui.text();
    },
    press: (...keys) => ui.send(...keys.map((key) => ({ key }))),
    type: (text) => ui.press(...text),
    update(next, changes = {}) {
      screen = withSession(screen, sessionOf(next, { ...more, ...changes }));
      return ui.text();
    },
    rows: () => drawScreen(screen),
    text() {
      const rows = ui.rows();
      const misfit = rows.find(
        (row) =>
          row.reduce((sum, slice) => sum + slice.width, 0) !== width ||
          row.some(({ type, line, width }) => line && lineWidth(line) > width - (type === "body" ? 4 : 0)),
      );
      expect([rows.length, misfit]).toEqual([height, undefined]);
      const textOfSlice = ({ line, left, right }) =>
        line ? textOfLine(line) : `${textOfLine(left)} ─ ${textOfLine(right)}`;
      return rows.map((row) => row.map(textOfSlice).join(" │ ")).join("\n");
    },
    /** The row that the pointer is on. */
    selected: () => /▸[^\n]*/.exec(ui.text())?.[0],
    copied: () => ui.effects.findLast(({ type }) => type === "copy")?.text,
  };
  return ui;
}

export function finding(id, name, more = {}) {
  const resource = { apiVersion: "v1", group: "", kind: "Widget", namespace: "shop", name };
  return {
    id,
    code: "key-missing",
    severity: "error",
    resource,
    title: `title of ${id}`,
    message: `message of ${id}`,
    causedBy: [],
    affected: [],
    chain: [objectLink(resource, { status: "broken" })],
    fixes: [],
    panels: [],
    impact: { pods: 0, objects: 0 },
    ...more,
  };
}

export function diagnosisOf(findings, more = {}) {
  const count = (wanted) => findings.filter(({ severity, causedBy }) => severity === wanted && !causedBy.length).length;
  const summary = {
    objects: 7,
    errors: count("error"),
    warnings: count("warning"),
    unverified: count("info"),
    ignored: 0,
  };
  return { ...NO_DIAGNOSIS, findings, summary, ...more };
}

/** A graph from paths such as "a b c". A name that starts with ! is broken. */
export function graphOf(...paths) {
  const nodes = new Map();
  const [sources, sinks] = [new Map(), new Map()];
  for (const path of paths) {
    path.split(" ").forEach((id, index, ids) => {
      if (!nodes.has(id))
        nodes.set(id, { id, kind: "object", label: id, status: id.startsWith("!") ? "broken" : "ok" });
      if (index === 0) return;
      sources.set(id, (sources.get(id) ?? new Set()).add(ids[index - 1]));
      sinks.set(ids[index - 1], (sinks.get(ids[index - 1]) ?? new Set()).add(id));
    });
  }
  const edge = (from, to) => ({ from: nodes.get(from), to: nodes.get(to), status: nodes.get(from).status });
  const edges = (id, direction) =>
    direction === "upstream"
      ? [...(sources.get(id) ?? [])].map((from) => edge(from, id))
      : [...(sinks.get(id) ?? [])].map((to) => edge(id, to));
  return { nodes, edges };
}
