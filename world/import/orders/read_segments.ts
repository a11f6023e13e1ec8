import type { Orders } from "../../catalogue.ts";
import { isBlank } from "../cells.ts";
import { cannotRead } from "../read_table.ts";
import type { OrderLines } from "./read_order_lines.ts";

const MOST_SEGMENTS = 20;
/** A name that fewer customers share could tell who they are. */
const LEAST_CUSTOMERS = 5;
const OTHER = "other";

/**
 * Each customer's latest entry in the user's segment column, as an index into names. Undefined without that column.
 * @param grouped The lines, grouped by customer and oldest first.
 */
export function readSegments(
  { columns, files }: OrderLines,
  { offsets, guest }: Orders,
  grouped: Int32Array,
): { names: string[]; ofCustomer: Uint8Array } | undefined {
  const cells = columns.segment;
  if (!cells) return;
  const stated = Array.from(offsets.subarray(1), (end, customer) => {
    const line = grouped.subarray(offsets[customer], end).findLast((line) => !isBlank(cells[line]));
    return line === undefined ? OTHER : cells[line];
  });
  // Many guest orders may be one person's.
  const groups = Map.groupBy(stated.filter((_, customer) => !guest[customer]), (name) => name.toLowerCase());
  const shared = [...groups].filter(([key, members]) => key !== OTHER && members.length >= LEAST_CUSTOMERS).sort();
  if (shared.length === 0 || shared.length > MOST_SEGMENTS) {
    const { table } = files.find(({ table }) => table.columns.segment)!;
    throw cannotRead(
      table,
      `its column "${table.headers.segment}" names ${shared.length} segments of ${LEAST_CUSTOMERS} known customers or ` +
        `more: expected 1 to ${MOST_SEGMENTS}`,
    );
  }
  const numbers = new Map(shared.map(([key], at) => [key, at + 1]));
  return {
    names: [OTHER, ...shared.map(([, [name]]) => name)],
    ofCustomer: Uint8Array.from(stated, (name) => numbers.get(name.toLowerCase()) ?? 0),
  };
}
