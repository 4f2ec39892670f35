import { topics } from "../../model/object-index.ts";
import type { Feed, Mirror } from "./mirror.ts";
import { isOtherKind } from "./other-kinds.ts";

/** Each watch holds a connection. Feeds past this many, and those that may not be watched, are read again and again. */
const MOST_WATCHES = 128;
/** The lists of other kinds share half of them. Kinds with no objects stop short, and leave room for those that matter more. */
const MOST_OF_OTHER_KINDS = { empty: 40, filled: 56, installed: 64 };

/** Decides which feeds get a watch. */
export class WatchBudget {
  /** The feeds of kinds that were installed while we watched. */
  readonly installed: WeakSet<Feed> = new WeakSet();
  private readonly watched: Set<Feed> = new Set();
  private otherKinds: number = 0;

  constructor(private readonly mirror: Mirror) {}

  /** False when there is no room. */
  take(feed: Feed): boolean {
    const isOther = isOtherList(feed);
    if (this.watched.size >= MOST_WATCHES || (isOther && this.otherKinds >= this.limitFor(feed))) return false;
    this.watched.add(feed);
    this.otherKinds += Number(isOther);
    return true;
  }

  release(feed: Feed): void {
    if (this.watched.delete(feed)) this.otherKinds -= Number(isOtherList(feed));
  }

  /** The order in which to offer watches. */
  byPriority(feeds: Iterable<Feed>): Feed[] {
    const priority = (feed: Feed): number => (isOtherList(feed) ? this.limitFor(feed) : MOST_WATCHES);
    return [...feeds]
      .map((feed) => ({ feed, priority: priority(feed) }))
      .sort((a, b) => b.priority - a.priority)
      .map(({ feed }) => feed);
  }

  private limitFor(feed: Feed): number {
    if (this.installed.has(feed)) return MOST_OF_OTHER_KINDS.installed;
    const isEmpty =
      !feed.query || this.mirror.store.snapshot.objects.under(topics.ofKind(feed.query.endpoint)).length === 0;
    return isEmpty ? MOST_OF_OTHER_KINDS.empty : MOST_OF_OTHER_KINDS.filled;
  }
}

function isOtherList({ want }: Feed): boolean {
  return want.type === "list" && isOtherKind(want.kind);
}
