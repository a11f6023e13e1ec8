import { isBlank } from "../cells.ts";
import { currencyIn, isAmount, readNumbers, SIGNED_AMOUNT } from "../read_numbers.ts";
import { cannotRead } from "../read_table.ts";
import type { OrderTable } from "./order_table.ts";

export type DiscountKind = "amount" | "percent" | "fraction";

/** The size of each row's discount, whichever its sign; 0 where there is none. */
export function readDiscounts(table: OrderTable): Float64Array {
  const { discount: cells, paid, total } = table.columns;
  const discount = cells?.map((cell) => cell.replace(/\s*%$/, ""));
  // A column of this name may as well hold yes and no, or coupon codes.
  const lenient = Boolean(total) || !discount?.some(isAmount);
  const columns = { discount, paid };
  const numbers = readNumbers({ ...table, columns }, { discount: { ...SIGNED_AMOUNT, lenient } });
  return numbers.discount.map((value) => Math.abs(value) || 0);
}

/** By row, the kind of discount that its own sign or its type states, if either does. */
export function statedKinds({ columns, headers, settings }: OrderTable): (DiscountKind | undefined)[] {
  const { discount, discountType } = columns;
  // Beside an "amount", the type only says how that money was worked out.
  const types = settings.discountAs !== "auto" || /amount|amt|total/i.test(headers.discount!)
    ? undefined
    : discountType;
  const isRate = (row: number) => /%|percent/i.test(types?.[row] ?? "");
  const belowOne = discount!.every((cell, row) => !isRate(row) || !/^-?0*[1-9]/.test(cell));
  return discount!.map((cell, row) => {
    if (cell.endsWith("%")) return "percent";
    if (currencyIn(cell)) return "amount";
    if (isRate(row)) return belowOne ? "fraction" : "percent";
    if (/fixed|flat|amount/i.test(types?.[row] ?? "")) return "amount";
  });
}

/**
 * Whether the discounts are money or a share of the price, where `statedKinds` does not say. Stops if nothing shows
 * which. `gross` is by row.
 */
export function discountKind(
  table: OrderTable,
  discounts: Float64Array = readDiscounts(table),
  gross?: Float64Array,
): DiscountKind {
  const { settings, layout, headers: { discount: header = "" } } = table;
  if (settings.discountAs !== "auto") return settings.discountAs;
  const cells = table.columns.discount!.filter((cell, row) => !isBlank(cell) && discounts[row]);
  const belowOne = discounts.every((discount) => discount <= 1) && discounts.some((discount) => discount % 1);
  const stated = statedKinds(table).filter((_, row) => discounts[row]);
  if (stated.length && !stated.includes(undefined)) return stated[0]!;
  if (/%|percent|pct|rate/i.test(header)) return belowOne ? "fraction" : "percent";
  // Beside 10%, a bare 5 is as likely money.
  if (stated.includes("percent")) throw unclear(table, discounts.filter(Boolean)[stated.indexOf(undefined)]);
  if (layout.name || /amount|amt|value|total|\p{Sc}/iu.test(header) || !cells.length || cells.some(currencyIn)) {
    return "amount";
  }
  if (belowOne) return "fraction";
  if (discounts.some((discount) => discount > 100)) return "amount";
  if (gross && discounts.some((discount, row) => gross[row] > 0 && discount > gross[row])) return "percent";
  if (cells.some((cell) => /[.,]\d\d$/.test(cell))) return "amount";
  throw unclear(table, discounts.find(Boolean)!);
}

function unclear(table: OrderTable, discount: number): Error {
  return cannotRead(
    table,
    `its column "${table.headers.discount}" does not show whether ${discount} is money or a percentage; ` +
      "set import.discountAs=amount or import.discountAs=percent",
  );
}
