import { readNumbers } from "./read_numbers.ts";
import type { Table } from "./read_table.ts";

/** A column of ratings from 1 to 5, NaN where there is none. Ratings on another scale are left unread. */
export function readStars<Field extends string>(table: Table<Field>, field: Field): Float64Array {
  const cells = table.columns[field]?.map((cell) => cell.replace(/\s*(\/ ?5|out of 5)?( stars?)?$/i, ""));
  const range = { expected: "a rating", least: 0, most: Infinity, lenient: true };
  const stars = readNumbers(
    { ...table, columns: { [field]: cells } } as Table<Field>,
    { [field]: range } as Record<Field, typeof range>,
  )[field];
  if (!cells) return stars;
  if (stars.some((value) => value > 5)) {
    table.ledger.remark(`left "${table.headers[field]}" unread, since its ratings go above 5`);
    return stars.fill(NaN);
  }
  // Shops write 0 for a product that nobody has rated.
  return stars.map((value) => value > 0 ? Math.max(1, value) : NaN);
}
