import { found } from "../../../model/lookup.ts";
import { listed } from "../../../model/wording.ts";
import type { Need, Resolution, World } from "../../world.ts";

/** Needs keys that go together, such as a key pair. Several that are absent are one problem. Resolves the first. */
export function needKeys(need: Need, keys: readonly (string | undefined)[], world: World): Resolution | undefined {
  const holder = found(world.holder(need.target));
  const isClosed = holder !== undefined && holder.open === undefined;
  const [, ...others] = isClosed ? keys.flatMap((key) => (key === undefined || holder.keys.has(key) ? [] : key)) : [];
  const note = [others.length > 0 && `It lacks ${listed(others)} too`, need.note].filter(Boolean).join(". ");
  return keys.map((key) =>
    world.need({ ...need, key, note: note || undefined, optional: need.optional || others.includes(key ?? "") }),
  )[0];
}
