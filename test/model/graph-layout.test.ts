import fc from "fast-check";
import { expect, it } from "vitest";
import { layersOf } from "../../src/model/diagram/layers.ts";
import { layOut } from "../../src/model/diagram/layout.ts";

const ROWS = 3;

/** `edges` are `[from box, its row, to box, its row]`. */
function laidOut(count, edges) {
  const ids = Array.from({ length: count }, (_, index) => `${index}`);
  const layers = layersOf(
    ids,
    edges.map(([from, , to]) => [`${from}`, `${to}`]),
  );
  const shapes = ids.map((id) => ({ id, layer: layers.get(id), width: 10, height: ROWS + 2 }));
  const connections = edges.map(([from, out, to, into]) => ({
    from: { box: `${from}`, line: out },
    to: { box: `${to}`, line: into },
  }));
  return { layers, shapes, connections, ...layOut(shapes, connections) };
}

const cellsOf = (route) =>
  route.slice(1).flatMap((end, index) => {
    const start = route[index];
    expect(start.x === end.x || start.y === end.y).toBe(true);
    const length = Math.abs(end.x - start.x + end.y - start.y);
    return Array.from({ length }, (_, step) => ({
      x: start.x + Math.sign(end.x - start.x) * (step + 1),
      y: start.y + Math.sign(end.y - start.y) * (step + 1),
    }));
  });

const box = fc.nat(7);
const row = fc.integer({ min: 1, max: ROWS });
const anyEdges = fc.array(
  fc.tuple(box, row, box, row).filter(([from, , to]) => from !== to),
  { maxLength: 14 },
);

it("keeps boxes apart, and leads each edge from its row to its row through no box, cycles included", () => {
  const property = fc.property(anyEdges, (edges) => {
    const { shapes, places, routes, connections, width, height } = laidOut(8, edges);
    const holders = ({ x, y }) =>
      shapes
        .filter(
          ({ id }) =>
            x - places.get(id).x >= 0 &&
            x - places.get(id).x < 10 &&
            y - places.get(id).y >= 0 &&
            y - places.get(id).y < ROWS + 2,
        )
        .map(({ id }) => id);
    for (const [id, { x, y }] of places) {
      expect([holders({ x, y }), holders({ x, y: y + ROWS + 1 })]).toEqual([[id], [id]]);
      expect(x + 10 <= width && y >= 0 && y + ROWS + 2 <= height).toBe(true);
    }
    for (const [index, { from, to }] of connections.entries()) {
      const route = routes[index];
      expect([route[0], route.at(-1)].map((end) => [holders(end)[0], end.y - places.get(holders(end)[0]).y])).toEqual([
        [from.box, from.line],
        [to.box, to.line],
      ]);
      expect(cellsOf(route).slice(0, -1).flatMap(holders)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

it("runs every edge forwards where there is no cycle", () => {
  const property = fc.property(anyEdges, (edges) => {
    const forwards = edges.map(([from, out, to, into]) => [Math.max(from, to), out, Math.min(from, to), into]);
    const { layers } = laidOut(8, forwards);
    expect(forwards.filter(([from, , to]) => layers.get(`${from}`) >= layers.get(`${to}`))).toEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: 150 });
});

it("turns one edge of a cycle backwards", () => {
  const { routes } = laidOut(3, [
    [0, 1, 1, 1],
    [1, 1, 2, 1],
    [2, 2, 0, 2],
  ]);
  expect(routes.map((route) => route[0].x < route.at(-1).x)).toEqual([true, true, false]);
});

it("orders boxes so that their edges do not cross, and draws a chain straight", () => {
  const { places, routes } = laidOut(5, [
    [0, 1, 3, 3],
    [1, 1, 3, 2],
    [2, 1, 3, 1],
    [3, 1, 4, 1],
  ]);
  const tops = ["2", "1", "0"].map((id) => places.get(id).y);
  expect(tops).toEqual(tops.toSorted((a, b) => a - b));
  expect(routes[3]).toHaveLength(2);
});

it("keeps two edges that swap rows from sharing a stretch", () => {
  const { routes } = laidOut(2, [
    [0, 1, 1, 2],
    [0, 2, 1, 1],
  ]);
  const [first, second] = routes.map((route) => cellsOf(route).map(({ x, y }) => `${x} ${y}`));
  expect(first.filter((cell) => second.includes(cell)).length).toBeLessThanOrEqual(1);
});

it("gives layers to a chain of 5,000 without exhausting the stack", () => {
  const ids = Array.from({ length: 5000 }, (_, index) => `${index}`);
  expect(
    layersOf(
      ids,
      ids.slice(1).map((id, index) => [ids[index], id]),
    ).get("4999"),
  ).toBe(4999);
});
