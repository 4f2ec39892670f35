import { isKind, type Kind, type KindInfo, kindKey } from "../../../model/kinds.ts";
import { CLOUDNATIVE_PG } from "./cloudnative-pg.ts";
import type { Project, Row } from "./rules.ts";
import { SECRETS_STORE_CSI } from "./secrets-store-csi.ts";
import { STRIMZI } from "./strimzi.ts";
import { TRUST_MANAGER } from "./trust-manager.ts";
import { VAULT_SECRETS_OPERATOR } from "./vault.ts";

export const TABLE: readonly Project[] = [
  CLOUDNATIVE_PG,
  SECRETS_STORE_CSI,
  STRIMZI,
  TRUST_MANAGER,
  VAULT_SECRETS_OPERATOR,
];

export const ROWS: readonly Row[] = TABLE.flatMap(({ rows }) => rows);

/** The kinds that these rows name one by one. */
export function kindsOf(rows: readonly Row[]): KindInfo[] {
  const kinds = rows.flatMap(({ kind }) => ("groups" in kind ? [] : [kind]));
  return [...new Map(kinds.map((kind) => [kindKey(kind), kind])).values()];
}

const rowsByKind: Map<string, readonly Row[]> = new Map();

export function rowsOf(object: Kind): readonly Row[] {
  const key = kindKey(object);
  const rows =
    rowsByKind.get(key) ??
    ROWS.filter(({ kind }) => ("groups" in kind ? kind.groups.test(object.group) : isKind(kind, object)));
  rowsByKind.set(key, rows);
  return rows;
}
