import { PRICE, readNumbers, SIGNED_AMOUNT, UNITS } from "../read_numbers.ts";
import { customerOf, orderOf, type OrderTable } from "./order_table.ts";

/** These only correct other amounts, and their usual names may also head words: "Shipping: Express". */
const CORRECTION = { ...SIGNED_AMOUNT, lenient: true };

const RANGES = {
  quantity: UNITS,
  paid: SIGNED_AMOUNT,
  listed: SIGNED_AMOUNT,
  gross: SIGNED_AMOUNT,
  total: SIGNED_AMOUNT,
  subtotal: SIGNED_AMOUNT,
  orderTotal: SIGNED_AMOUNT,
  orderDiscount: SIGNED_AMOUNT,
  orderRefund: SIGNED_AMOUNT,
  refund: CORRECTION,
  tax: CORRECTION,
  shipping: CORRECTION,
  returned: { ...UNITS, lenient: true },
  cost: PRICE,
};

type Stated = keyof typeof RANGES;

/** An order table's numbers by row, in currency units, NaN where unknown. */
export interface Money extends Record<Stated, Float64Array> {
  /** What was paid for the line's goods. */
  amount: Float64Array;
  /** Absent if the table has no amounts. */
  beforeDiscount?: Float64Array;
  /** Rows that were refunded in full. */
  refunded: Set<number>;
  /** Rows that were a discount on their order's other lines. */
  discountLines: Set<number>;
}

/** The numbers as the table states them, with no `amount` yet. */
export function readMoney(table: OrderTable): Money {
  // Most files have few of these columns, and the absent ones share one array.
  const unknown = new Float64Array(table.rows.length).fill(NaN);
  const present = Object.entries(RANGES).filter(([field]) => field === "quantity" || field in table.columns);
  return {
    ...Object.fromEntries(Object.keys(RANGES).map((field) => [field, unknown])),
    ...readNumbers(table, Object.fromEntries(present) as typeof RANGES),
    amount: unknown.slice(),
    refunded: new Set(),
    discountLines: new Set(),
  };
}

/** The product file's price for a row's product; NaN if it has none. */
export type ListPrice = (table: OrderTable, row: number) => number;

/** Whether two amounts differ only by rounding each unit to a cent. */
export function isClose(a: number, b: number, units = 1): boolean {
  return Math.abs(a - b) <= 0.006 * (1 + Math.abs(units));
}

/** The rows of each order. A row with no order id is an order of its own. */
export function ordersOf(table: OrderTable): number[][] {
  // Some shops number each customer's orders from 1.
  const keyOf = (row: number) => orderOf(table, row) ? `${orderOf(table, row)}\n${customerOf(table, row)}` : row;
  return [...Map.groupBy(table.rows.keys(), keyOf).values()];
}

/**
 * How many different amounts a column gives to orders of several lines, if it gives each such order only one. That
 * marks an amount of the whole order. Otherwise 0.
 */
export function timesRepeated(orders: number[][], values: Float64Array): number {
  const amounts = new Set<number>();
  for (const rows of orders) {
    if (rows.length < 2) continue;
    const stated = new Set(rows.map((row) => values[row]).filter((value) => !Number.isNaN(value)));
    if (stated.size > 1) return 0;
    for (const value of stated) if (value) amounts.add(value);
  }
  return amounts.size;
}
