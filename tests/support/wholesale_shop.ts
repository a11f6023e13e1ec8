import { dateOf, dayOf } from "../../world/calendar.ts";
import { Purpose, Random } from "../../world/random.ts";

const PRICES = { rice: 4, flour: 2.5, oil: 7.99, tea: 3.33, soap: 1.2, candles: 6, salt: 0.85, honey: 9.5 };
const FIRST_DAY = dayOf("2024-01-01");
const HALF_DAYS = 42;

/** Six weeks of orders, each of 1 to 4 lines of 1 to 12 units at the list price. */
function ordersCsv(half) {
  const random = new Random(half, Purpose.study);
  const rows = ["customer_id,order_id,date,product_id,quantity,unit_price"];
  for (let order = half * 10 * HALF_DAYS; order < (half + 1) * 10 * HALF_DAYS; order++) {
    const head = `c${random.below(120)},${order},${dateOf(FIRST_DAY + order / 10)}`;
    const products = new Set(Array.from({ length: 1 + random.below(4) }, () => random.pick(Object.keys(PRICES))));
    for (const id of products) rows.push(`${head},${id},${1 + random.below(12)},${PRICES[id]}`);
  }
  return rows.join("\n");
}

const halfPriceFrom = (date) => `product_id,date,price\nrice,2024-01-01,4\nrice,${date},2\n`;

/** By name. The orders end on 2024-03-24, and one of their lines names no known product. */
export const WHOLESALE_FILES = {
  "products.csv": "product_id,title,category,price\n" +
    Object.entries(PRICES).map(([id, price]) => `${id},Box of ${id},Pantry,${price}\n`).join(""),
  "winter.csv": `${ordersCsv(0)}\nc1,5000,2024-01-09,unheard-of,1,1`,
  "spring.csv": ordersCsv(1),
  "plan.csv": halfPriceFrom("2024-03-18"),
  "midweek_plan.csv": halfPriceFrom("2024-03-14"),
};

/** Two weeks that begin before the orders end. Rice costs 4 in the first and 2 in the second. */
export function wholesale(pathOf = (name) => name) {
  return {
    products: pathOf("products.csv"),
    orders: ["winter.csv", "spring.csv"].map((name) => pathOf(name)),
    prices: pathOf("plan.csv"),
    from: "2024-03-11",
    weeks: 2,
  };
}

/** Writes the files where `path` says, and returns that scenario. */
export function writeWholesale({ path }) {
  for (const [name, text] of Object.entries(WHOLESALE_FILES)) Deno.writeTextFileSync(path(name), text);
  return wholesale(path);
}

/** One row, which is `AS_PLANNED` only if the plan, the first day and the length all reached the run. */
export const PLAN_SQL = `SELECT min(date)::TEXT AS first, max(date)::TEXT AS last,
  max(price) FILTER (product_id = 'rice' AND round = 1) AS before,
  max(price) FILTER (product_id = 'rice' AND round = 2) AS after FROM purchases`;
export const AS_PLANNED = [{ first: "2024-03-11", last: "2024-03-24", before: 4, after: 2 }];

/** An arm whose plan takes rice to 3 instead, and a metric that shows it. */
export function milderPlan({ path }) {
  Deno.writeTextFileSync(path("milder_plan.csv"), WHOLESALE_FILES["plan.csv"].replace(/2\n$/, "3\n"));
  return {
    arms: { milder: { prices: path("milder_plan.csv") } },
    metrics: { rice: "SELECT max(price) FROM purchases WHERE product_id = 'rice' AND date >= '2024-03-18'" },
    seeds: 2,
    sensitivity: false,
  };
}
