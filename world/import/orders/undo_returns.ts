import { orderOf, productName } from "./order_table.ts";
import { type OrderLines, originOf, skipLines } from "./read_order_lines.ts";

/**
 * Takes each returned quantity, or credited amount, off the purchase of that product in the same order, or else off
 * that customer's latest earlier purchases of it.
 */
export function undoReturns(lines: OrderLines): void {
  const { customer, quantity, paidCents, returns } = lines;
  if (!returns.length) return;
  const isReturn = new Set(returns);
  /** By return: the units, or for a credit the cents, that are still to be taken off. */
  const owed = new Map(
    returns.map((line) => [line, quantity[line] < 0 ? -quantity[line] : -paidCents[line] * (quantity[line] || 1)]),
  );
  const takeOff = (line: number, purchase: number) => {
    const inUnits = quantity[line] < 0;
    const held = inUnits ? quantity[purchase] : quantity[purchase] * paidCents[purchase] || 0;
    const taken = Math.min(held, owed.get(line)!);
    owed.set(line, owed.get(line)! - taken);
    if (inUnits) quantity[purchase] -= taken;
    else if (taken && held - taken < 1e-3) quantity[purchase] = 0;
    else paidCents[purchase] -= taken / quantity[purchase];
  };
  // At the same time the purchase comes first, whichever way the file is sorted.
  const byTime = (a: number, b: number) => lines.day[a] - lines.day[b] || +isReturn.has(a) - +isReturn.has(b) || a - b;

  for (const ownerOf of [(line: number) => orderOf(lines, line), (line: number) => customer[line]]) {
    const keyOf = (line: number) => `${ownerOf(line)}\n${customer[line]}\n${productName(lines, line)}`;
    const open = returns.filter((line) => ownerOf(line) && owed.get(line));
    const owners = new Set(open.map(ownerOf));
    const histories = Map.groupBy(open, keyOf);
    for (const line of lines.standing) {
      if (quantity[line] && owners.has(ownerOf(line))) histories.get(keyOf(line))?.push(line);
    }
    for (const history of histories.values()) {
      const held: number[] = [];
      for (const line of history.sort(byTime)) {
        if (!isReturn.has(line)) held.push(line);
        while (owed.get(line) && held.length) {
          takeOff(line, held.at(-1)!);
          if (owed.get(line) || !quantity[held.at(-1)!]) held.pop();
        }
      }
    }
  }
  // A dashboard takes these off too, so its revenue will be lower.
  const unmatched = returns.filter((line) => owed.get(line)! > 1e-3 && paidCents[line] !== 0);
  for (const [table, left] of Map.groupBy(unmatched, (line) => originOf(lines, line).table)) {
    table.ledger.remark(
      "could not take off returns or credits beyond what that order or customer had bought " +
        `(${left.length} of ${table.rows.length} rows, first row ${originOf(lines, left[0]).number})`,
    );
  }
  skipLines(lines, (line) => !quantity[line] && "undone by a later return or cancellation");
}
