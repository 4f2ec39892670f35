/** What the boxes of one layer would like. */
export interface Demand {
  /** Any narrower would break a status such as ContainerCreating. */
  readonly least: number;
  /** Enough for every name. */
  readonly names: number;
  /** Enough for every name with its remark beside it. */
  readonly all: number;
  /** It holds a fault or the centre, so its names are the last to be cut. */
  readonly matters: boolean;
}

const NARROWEST = 19;
const WIDEST = 76;
/** Where the picture scrolls anyway, a window shows a box and a part of each neighbour. */
const WIDEST_SCROLLED = 34;
const SHARE_OF_THE_REST = 0.75;

/** The widths of the layers: as wide as `room` allows in all, with names coming before remarks. */
export function widthsFor(demands: readonly Demand[], room: number): number[] {
  const cut = (cap: number): number[] =>
    demands.map(({ least, names, matters }) =>
      Math.max(least, Math.min(names, Math.floor(matters ? cap : cap * SHARE_OF_THE_REST))),
    );
  const widest = (widthsAt: (cap: number) => number[]): number[] | undefined => {
    for (let cap = WIDEST; cap >= NARROWEST; cap--)
      if (widthsAt(cap).reduce((sum, width) => sum + width, 0) <= room) return widthsAt(cap);
    return undefined;
  };
  const named = widest(cut);
  if (!named) return cut(WIDEST_SCROLLED);
  let spare = room - named.reduce((sum, width) => sum + width, 0);
  for (const [layer, { names, matters }] of demands.entries()) {
    const added = matters ? Math.min(spare, Math.min(names, WIDEST) - (named[layer] ?? 0)) : 0;
    named[layer] = (named[layer] ?? 0) + added;
    spare -= added;
  }
  const remarked = (cap: number): number[] =>
    demands.map(({ all, matters }, layer) =>
      Math.max(named[layer] ?? 0, Math.min(all, Math.floor(matters ? cap : cap * SHARE_OF_THE_REST))),
    );
  return widest(remarked) ?? named;
}
