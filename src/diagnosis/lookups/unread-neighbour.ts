import { distinctBy } from "../../model/collections.ts";
import { holdsKeys } from "../../model/contents.ts";
import { stringLeaves } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { buildOf } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import type { Need } from "../../systems/world.ts";
import { type Lookalike, neighboursOf } from "./lookalikes.ts";
import type { RecordingReader } from "./reader.ts";

/** Words that say what an object is, and not whose. */
const COMMON_WORDS = /^(?:secrets?|config|configmap|cm|credentials?|creds|env|tls|app)$/;

const NAMING_FIELD = /(?:name|secrets?|configmaps?|ref)(?:\.\d+)?$/i;

const wordsOf = (name: string): string[] => name.split(/[-.]/).filter((word) => !COMMON_WORDS.test(word));

/**
 * The one Secret or ConfigMap of the asker's build that nothing there mentions, if it could serve a need that nothing
 * meets. A maker and its reader were then most likely given different names.
 */
export function unreadNeighbour(reader: RecordingReader, { target, key }: Need): Lookalike | undefined {
  const { asker } = reader;
  const request = holdsKeys(target) ? buildOf(asker) : undefined;
  if (!request) return undefined;
  const words = wordsOf(target.name);
  const related = neighboursOf(reader, target).filter(
    ({ name, source }) =>
      source.bundle === asker.bundle && source.id !== asker.id && wordsOf(name).some((word) => words.includes(word)),
  );
  if (related.length === 0) return undefined;
  const objects = found(reader.build(request))?.objects ?? [];
  const unread = related.filter((candidate) => !objects.some((object) => mentions(object, candidate)));
  const [only, other] = distinctBy(unread, (candidate) => candidate.key);
  const holder = only && !other ? found(reader.holder(only)) : undefined;
  return holder && (key === undefined || holder.keys.has(key) || holder.open !== undefined) ? only : undefined;
}

/** A chart's values and unknown kinds name their inputs in fields that no check follows. */
function mentions(object: Resource, { name, source, ...kind }: Lookalike): boolean {
  if (isKind(object, source) && object.name === source.name) return false;
  const telling = isKind(kind, SECRET)
    ? /secret|credential|auth|tls|persistence|From\b/i
    : /config|persistence|From\b/i;
  return [...stringLeaves(object.body)].some(
    ({ text, path }) =>
      (text === name || (/^(?:\$\{|\{\{)/.test(text) && NAMING_FIELD.test(path.join(".")))) &&
      !path.some((step) => /^metadata$|annotations$|labels$/i.test(String(step))) &&
      mayName(text, name) &&
      telling.test(path.join(" ")),
  );
}

/** `${APP}-db` may stand for any name that ends so. */
function mayName(text: string, name: string): boolean {
  return name.endsWith(text.replace(/^.*\}/s, ""));
}
