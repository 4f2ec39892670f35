import { distance } from "fastest-levenshtein";
import { locate } from "../../languages/yaml/locate.ts";
import { getOrAdd } from "../../model/collections.ts";
import type { Notice } from "../../model/finding.ts";
import { BUILT_IN_KINDS, type KindInfo } from "../../model/kinds.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import { KNOWN_KINDS } from "../../systems/index.ts";
import { objectNotice } from "./notices.ts";
import { knownKind } from "./objects.ts";

const meantByType: Map<string, KindInfo | null> = new Map();

/** No check knows an object whose kind or group is a slip of a known one, so it would pass unread. */
export function misspeltKind(object: Resource): Notice | undefined {
  const { apiVersion, group, kind } = object;
  if (knownKind(object)) return undefined;
  const type = `${apiVersion} ${kind}`;
  const meant = getOrAdd(meantByType, type, () => KNOWN_KINDS.find((known) => isSlipOf(known, object)) ?? null);
  if (!meant) return undefined;
  const field = [meant.group === group ? "kind" : "apiVersion"];
  const home = meant.group === "" ? "apiVersion v1" : `the group ${meant.group}`;
  const message = `No current cluster serves kind ${kind} in ${apiVersion}, and it was not checked. Did you mean ${meant.kind} in ${home}?`;
  const document = documentOf(object.origin);
  const severity = object.served ? "info" : "error";
  return objectNotice(object, severity, "unknown kind", message, document && locate(document, field), field);
}

function isSlipOf(known: KindInfo, { group, kind }: Resource): boolean {
  const [written, right] = [kind.toLowerCase(), known.kind.toLowerCase()];
  const isSameName = written === right || written === known.plural || known.shortNames?.includes(written) === true;
  // Real kinds may differ in an initial alone, as ACRAccessToken and GCRAccessToken do.
  const isTypo =
    written[0] === right[0] && distance(written, right) <= (right.length > 5 ? 2 : right.length > 3 ? 1 : 0);
  if (group === known.group) return isSameName || isTypo;
  // A custom resource's group has a dot, so one without cannot be another project's kind of the same name.
  // A vendor's copy of a project puts its own letters first, as azmonitoring.coreos.com does.
  const isSlipOfGroup = distance(group, known.group) <= 2 && !group.endsWith(known.group);
  const isWrongGroup = group.includes(".") ? isSlipOfGroup : BUILT_IN_KINDS.includes(known);
  return isWrongGroup && written === right;
}
