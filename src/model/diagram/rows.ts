import { formatPath } from "../field-path.ts";
import { type Edge, isFaulty, isSoundKey, type Link, type LinkStatus, objectIdOf } from "../graph.ts";
import { groupBy } from "../multimap.ts";
import { counted } from "../wording.ts";

/** A line of a box: an object, one of its parts, or several parts that are alike. */
export interface Row {
  readonly id: string;
  /** Empty for a fold. */
  readonly links: readonly Link[];
  /** Marked text, shortened since its box says whose it is: "password", "$DB_PASSWORD", "12 pods". */
  readonly label: string;
  readonly detail?: string | undefined;
  readonly status: LinkStatus;
}

interface RowFraming {
  readonly centre: Link | undefined;
  readonly faultsOnly: boolean;
  /** 1 shows every row, and -1 none. */
  readonly unfolded: number;
}

const FAULTY_ROWS = 5;
const SOUND_ROWS = 3;
const SOUND_ROWS_AT_CENTRE = 12;

/** A step of a field's path that says nothing without the one before it. */
const PLAIN_STEP = /^(?:\d+|key|name|secret|secretName|ref|\w+Ref|template|values?)$/;

function shortLabel({ kind, label, field = [] }: Link): string {
  if (kind === "field" && field.length > 0 && /[.[]/.test(label)) {
    const start = field.findLastIndex((step) => !PLAIN_STEP.test(String(step)));
    return start === field.length - 1 ? String(field[start]) : formatPath(field.slice(Math.max(0, start)));
  }
  if (kind === "key" || kind === "file") return label.slice(kind.length + 1);
  if (kind === "variable") return `$${label.slice(kind.length + 1)}`;
  return kind === "pod" ? label.replace(/^Pod (?:[^/]*\/)?/, "pod ") : label;
}

/** Two containers that see one file make one row, and so do the pods that are in one state. */
function rowsFrom(parts: readonly Link[], listsPods: boolean): Row[] {
  const likeness = (link: Link): string =>
    link.kind === "pod" && !listsPods ? `pods ${link.status} ${link.detail}` : `${link.label} ${link.status}`;
  return [...groupBy(parts, likeness).values()].flatMap((links): Row[] => {
    const [first] = links;
    if (!first) return [];
    const { id, kind, status } = first;
    const label = kind === "pod" && !listsPods ? counted(links.length, "pod") : shortLabel(first);
    return [{ id, links, label, status, detail: links.find(({ detail }) => detail)?.detail }];
  });
}

/**
 * The rows of an object's box. Its pods and its faults always show. Of the rest, those that an edge attaches to show
 * while there is room, and so do keys. `edges` are those drawn to and from the box.
 */
export function rowsOf(
  object: Link,
  parts: readonly Link[],
  edges: readonly Edge[],
  { centre, faultsOnly, unfolded }: RowFraming,
): { rows: Row[]; foldedRows: number } {
  const all = rowsFrom(parts, unfolded > 0);
  if (unfolded > 0) return { rows: inReadingOrder(all), foldedRows: 0 };
  if (unfolded < 0) return { rows: [], foldedRows: all.length };

  const endsOf = (chosen: readonly Edge[]): Set<string> => new Set(chosen.flatMap(({ from, to }) => [from.id, to.id]));
  const attached = endsOf(edges);
  const isCentre = centre !== undefined && objectIdOf(centre) === object.id;
  const atCentre = endsOf(
    edges.filter(({ from, to }) =>
      [from, to].some((end) => end.id === centre?.id || (!isCentre && end.parent === centre?.id)),
    ),
  );
  const atFault = endsOf(edges.filter(isFaulty));
  const has =
    (ids: ReadonlySet<string>) =>
    ({ links }: Row): boolean =>
      links.some(({ id }) => ids.has(id));
  const isKind =
    (...kinds: Link["kind"][]) =>
    ({ links }: Row): boolean =>
      links.some(({ kind }) => kinds.includes(kind));

  const pods = all.filter((row) => isKind("pod")(row) && (!faultsOnly || isFaulty(row)));
  const others = all.filter((row) => !isKind("pod")(row));
  const blamed = isSoundKey(centre) && !isCentre && !faultsOnly ? others.filter(has(attached)) : others;
  const faults = [
    ...blamed.filter(({ status }) => status === "broken"),
    ...blamed.filter(
      (row) => isFaulty(row) && (has(attached)(row) || (row.detail && isKind("key", "file", "variable")(row))),
    ),
    ...others.filter(has(atFault)),
  ];
  // Where the fault is inside a workload, its sound files would only push the next box off the screen.
  const isCrowded = !isCentre && others.some((row) => row.status === "broken" && !isKind("key")(row));
  // The keys that are there show what a missing one should have been called.
  const siblings = others.some((row) => row.status === "broken" && isKind("key")(row))
    ? others.filter(isKind("key"))
    : [];
  const sound = faultsOnly
    ? siblings
    : [
        ...others.filter(has(atCentre)),
        ...(isCrowded ? [] : [...others.filter(has(attached)), ...others.filter(isKind("key"))]),
      ];
  const upTo = (rows: readonly Row[], most: number): Row[] =>
    rows.length > most + 1 ? rows.slice(0, most) : [...rows];
  const shown = new Set([
    ...others.filter(has(new Set([centre?.id ?? ""]))),
    ...upTo([...new Set(faults)], FAULTY_ROWS),
    ...upTo(pods, FAULTY_ROWS),
  ]);
  const further = [...new Set(sound)].filter((row) => !shown.has(row) && !faults.includes(row));
  for (const row of upTo(further, isCentre ? SOUND_ROWS_AT_CENTRE : SOUND_ROWS)) shown.add(row);
  // A container or a volume that is sound and has no edge is no loss worth counting.
  const folded = all.filter(
    (row) => !shown.has(row) && (isFaulty(row) ? row.detail : !isKind("container", "volume", "script")(row)),
  );
  return { rows: inReadingOrder(all.filter((row) => shown.has(row))), foldedRows: folded.length };
}

/** Faults first, and the pods that they lead to last. */
function inReadingOrder(rows: readonly Row[]): Row[] {
  const rank = ({ links: [link], status }: Row): number =>
    (link?.kind === "pod" ? 4 : 0) + ["broken", "effect", "unknown", "ok"].indexOf(status);
  return rows.toSorted((a, b) => rank(a) - rank(b));
}
