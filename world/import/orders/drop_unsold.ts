import { isBlank, parseFlag } from "../cells.ts";
import { dropRows, remembering } from "../edit_table.ts";
import { cannotRead } from "../read_table.ts";
import { orderOf, type OrderTable } from "./order_table.ts";
import { eventOf, whyUnsold } from "./statuses.ts";

/** Leaves only the purchases and refunds of an event log. A refund becomes a negative quantity. */
export function dropOtherEvents(table: OrderTable): void {
  const { columns, settings: { purchaseEvent } } = table;
  if (columns.bought) dropRows(table, (row) => parseFlag(columns.bought![row]) === false && "not a purchase");
  if (!columns.event?.length) return;
  const kindOf = remembering((cell) => {
    const kind = eventOf(cell);
    if (purchaseEvent === undefined || kind === "refund") return kind;
    return cell.toLowerCase() === purchaseEvent.toLowerCase() ? "purchase" : "browse";
  });
  if (!columns.event.some((cell) => kindOf(cell) === "purchase")) {
    throw cannotRead(
      table,
      `its column "${table.headers.event}" shows a log of events, but none is known to be a purchase; ` +
        "name that event with import.purchaseEvent=VALUE, or set import.columns.event=none if every row is a sale",
    );
  }
  dropRows(table, (row) => (kindOf(columns.event![row]) ?? "browse") === "browse" && "not a purchase");
  columns.event.forEach((event, row) => {
    if (kindOf(event) !== "refund") return;
    const quantity = columns.quantity ??= table.rows.map(() => "1");
    if (!isNegative(quantity[row])) quantity[row] = `-${isBlank(quantity[row]) ? 1 : quantity[row]}`;
  });
}

/** Leaves out cancelled, unpaid and test orders. */
export function dropUnsold(table: OrderTable): void {
  const { status, lineStatus, payment, cancelled, test, gateway, parentLine, quantity } = table.columns;
  if (!(status ?? lineStatus ?? payment ?? cancelled ?? test ?? gateway ?? parentLine)) return;
  const why = remembering((cell) => whyUnsold(cell, table.layout.unsold));
  const reasons = table.rows.map((_, row) => {
    if (parseFlag(test?.[row] ?? "") || /bogus|for testing/i.test(gateway?.[row] ?? "")) return "test order";
    if (cancelled && isMarked(cancelled[row])) return "cancelled or refunded";
    if (payment && parseFlag(payment[row]) === false) return "unpaid";
    if (parentLine && !isBlank(parentLine[row])) return "part of another line";
    const reason = why(status?.[row]) ?? why(lineStatus?.[row]);
    // Where the payment has a status of its own, a pending order is only waiting to be sent.
    return why(payment?.[row]) ?? (reason === "unpaid" && payment?.[row] ? undefined : reason);
  });
  // A return often has such a status too. It stays, unless the purchase that it undoes is left out already.
  const isReturn = (row: number) => isNegative(quantity?.[row] ?? "");
  const dropped = new Set(reasons.map((reason, row) => reason && !isReturn(row) ? orderOf(table, row) : ""));
  dropped.delete("");
  dropRows(table, (row) => {
    const stays = reasons[row] === "cancelled or refunded" && isReturn(row) && !dropped.has(orderOf(table, row));
    return !stays && reasons[row];
  });
}

/** Such a column may hold a flag, a date or a reason. MySQL writes no date as 0000-00-00. */
function isMarked(cell: string): boolean {
  return parseFlag(cell) ??
    !(isBlank(cell) || /^(not (cancel|return|refund)|no (return|refund)|(nein|non|nee|kept)$|0000-)/i.test(cell));
}

export function isNegative(cell: string): boolean {
  return /^[-−(].*\d/.test(cell);
}
