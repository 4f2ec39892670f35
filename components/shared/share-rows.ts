/**
 * Hands out rows in turns, the most needed first. Each turn raises one part to the given height, as far as rows are left.
 *
 *     shareRows(5, [["message", 2], ["chain", 2], ["message", 4]]) → { message: 3, chain: 2 }
 */
export function shareRows<Part extends string>(
  total: number,
  turns: readonly (readonly [Part, number])[],
): Record<Part, number> {
  const shares = Object.fromEntries(turns.map(([part]) => [part, 0])) as Record<Part, number>;
  let left = Math.max(0, total);
  for (const [part, height] of turns) {
    const more = Math.max(0, Math.min(height - shares[part], left));
    shares[part] += more;
    left -= more;
  }
  return shares;
}
