import type { Span } from "../../model/field-path.ts";

/** One container's log in the output of `kubectl cluster-info dump`. Its span takes in the lines that frame it. */
export interface LogSection extends Span {
  /** `<namespace>/<pod>/<container>` */
  readonly key: string;
  readonly log: string;
}

const OPENING = "==== START logs for container ";

export function logSections(text: string): LogSection[] {
  const sections: LogSection[] = [];
  const heading = /^==== START (logs for container (\S+) of pod (\S+) ====)\r?\n/my;
  for (let start = text.indexOf(OPENING); start >= 0; start = text.indexOf(OPENING, start + 1)) {
    heading.lastIndex = start;
    const [line, title, container, pod] = heading.exec(text) ?? [];
    if (line === undefined) continue;
    // A log need not end in a line break, and a dump that was cut short has no closing line.
    const closing = text.indexOf(`==== END ${title}`, start);
    const end = (closing >= 0 && text.indexOf("\n", closing) + 1) || text.length;
    const log = text.slice(start + line.length, closing < 0 ? undefined : closing);
    sections.push({ start, end, key: `${pod}/${container}`, log });
    start = end - 1;
  }
  return sections;
}
