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

/** Whether the discounts are money or a share of the price. Stops if nothing shows which. `gross` is by row. */
export function discountKind(
  table: OrderTable,
  discounts: Float64Array = readDiscounts(table),
  gross?: Float64Array,
): DiscountKind {
  const { settings, layout, headers: { discount: header = "" } } = table;
  if (settings.discountAs !== "auto") return settings.discountAs;
  const cells = table.columns.discount!.filter((cell, row) => !isBlank(cell) && discounts[row]);
  const belowOne = discounts.every((discount) => discount <= 1) && discounts.some((discount) => discount % 1);
  if (cells.some((cell) => cell.endsWith("%"))) return "percent";
  if (/%|percent|pct|rate/i.test(header)) return belowOne ? "fraction" : "percent";
  if (layout.name || /amount|amt|value|total|\p{Sc}/iu.test(header) || !cells.length || cells.some(currencyIn)) {
    return "amount";
  }
  if (belowOne) return "fraction";
  if (discounts.some((discount) => discount > 100)) return "amount";
  if (gross && discounts.some((discount, row) => gross[row] > 0 && discount > gross[row])) return "percent";
  if (cells.some((cell) => /[.,]\d\d$/.test(cell))) return "amount";
  throw cannotRead(
    table,
    `its column "${header}" does not show whether ${discounts.find(Boolean)} is money or a percentage; ` +
      "set import.discountAs=amount or import.discountAs=percent",
  );
}
