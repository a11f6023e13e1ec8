import { remembering } from "../edit_table.ts";
import { type OrderLines, skipLines } from "./read_order_lines.ts";

/** Whole titles that invoices give to lines which are not goods. */
export const CHARGE = new RegExp(
  "^((\\w+ )?(postage|carriage|shipping|freight|fees?|commission|(sur)?charges?)|(shipping|postage) (and|&) \\w+|" +
    "(shipping|delivery) costs?|delivery|discount|manual|samples|tip|(sales )?tax|vat|rounding|adjustment|" +
    "(adjust )?bad debt|custom amount|((next|same) day|express|standard) (carriage|delivery|shipping))$",
  "i",
);

/** Skips the lines that sold no goods. `isGoods` vouches for a line whose title only sounds like a charge. */
export function skipCharges(lines: OrderLines, isGoods: (line: number) => boolean = () => false): void {
  const { columns: { title }, paidCents, customer } = lines;
  const isCharge = remembering((text) => CHARGE.test(text));
  skipLines(lines, (line) => {
    if (title && isCharge(title[line]) && !isGoods(line)) return "postage, fee or other charge";
    // Shops book breakages and recounts as lines that nobody paid for.
    return paidCents[line] === 0 && !customer[line] && "no customer and nothing paid";
  });
}
