import { groupBy } from "../multimap.ts";

/** An edge's way across the gap between two layers: the line on which it enters, and the one on which it leaves. */
export interface Crossing {
  readonly from: number;
  readonly to: number;
}

/** Edges that share one upright line: each of these entries leads to each of these exits. */
interface Net {
  readonly entries: readonly number[];
  readonly exits: readonly number[];
  readonly top: number;
  readonly bottom: number;
}

/** Running along another edge reads as joining it, which is far worse than crossing it. */
const OVERLAP = 1000;

/** What it costs for one net's upright to stand left of another's. */
function costOf(left: Net, right: Net): number {
  const through = (lines: readonly number[], { top, bottom }: Net): number =>
    lines.filter((line) => top <= line && line <= bottom).length;
  const overlaps = left.exits.filter((line) => right.entries.includes(line)).length;
  return through(left.exits, right) + through(right.entries, left) + OVERLAP * overlaps;
}

/** Gives each crossing the column of the gap in which it turns, counted from the left. */
export function tracksFor(crossings: readonly Crossing[]): { tracks: number[]; count: number; overlaps: number } {
  const fans = [...groupBy(crossings, ({ from }) => from)].map(([from, fan]) => ({
    from,
    exits: [...new Set(fan.map(({ to }) => to))].sort((a, b) => a - b),
  }));
  const nets = [...groupBy(fans, ({ exits }) => exits.join()).values()]
    .map((alike): Net => {
      const [entries, exits] = [alike.map(({ from }) => from), alike[0]?.exits ?? []];
      return { entries, exits, top: Math.min(...entries, ...exits), bottom: Math.max(...entries, ...exits) };
    })
    .filter(({ top, bottom }) => top < bottom);

  const meet = (a: Net, b: Net): boolean => a !== b && a.top <= b.bottom && b.top <= a.bottom;
  const rivals = new Map(nets.map((net) => [net, nets.filter((other) => meet(net, other))]));
  // What placing a net now would cost beyond placing it last. An overlap that waiting avoids outweighs all else.
  const regret = (net: Net, other: Net): number => {
    const cost = costOf(net, other);
    return cost >= OVERLAP ? cost : cost - (costOf(other, net) % OVERLAP);
  };
  const waiting = new Map(
    nets.map((net) => [net, (rivals.get(net) ?? []).reduce((sum, other) => sum + regret(net, other), 0)]),
  );
  const trackOf = new Map<Net, number>();
  let overlaps = 0;
  while (waiting.size > 0) {
    const [net] = [...waiting].reduce((best, each) => (each[1] < best[1] ? each : best));
    waiting.delete(net);
    trackOf.set(net, 1 + Math.max(-1, ...(rivals.get(net) ?? []).map((other) => trackOf.get(other) ?? -1)));
    for (const other of rivals.get(net) ?? []) {
      const cost = waiting.get(other);
      if (cost === undefined) continue;
      waiting.set(other, cost - regret(other, net));
      overlaps += Math.floor(costOf(net, other) / OVERLAP);
    }
  }
  const byEntry = new Map(
    [...trackOf].flatMap(([{ entries }, track]) => entries.map((line) => [line, track] as const)),
  );
  return {
    tracks: crossings.map(({ from }) => byEntry.get(from) ?? 0),
    count: 1 + Math.max(-1, ...trackOf.values()),
    overlaps,
  };
}
