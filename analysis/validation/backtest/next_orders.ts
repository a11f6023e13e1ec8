import { Seats } from "../../../actors/demand/seats.ts";
import type { World } from "../../../actors/world.ts";
import { dateOf, type Span } from "../../../world/calendar.ts";
import { historyOf, NONE } from "../../../world/catalogue.ts";
import type { LoadedShop } from "../../../world/import/load_shop.ts";
import type { RunTables } from "../../tables/open_run.ts";
import { LEAST_CUSTOMERS } from "../hidden_purchases.ts";
import type { Unscored } from "../result.ts";
import { meanOver } from "../score_picks.ts";
import type { NextOrders } from "./result.ts";

const PICKS = 3;

/** By customer, as the shop stood at the cut, the ids of the products that it really bought after it. */
export type Returns = Map<number, Set<string>>;
/** By product, lines. */
type Counts = Map<number, number>;

export function findReturns(earlier: LoadedShop, { products, orders, customerIds }: LoadedShop, cut: number): Returns {
  const numbers = new Map(earlier.customerIds.map((id, customer) => [id, customer]));
  const returns: Returns = new Map();
  customerIds.forEach((id, customer) => {
    if (orders.guest[customer] || !numbers.has(id)) return;
    const later = historyOf(orders, customer).filter((_, at) => orders.day[orders.offsets[customer] + at] >= cut);
    if (later.length) returns.set(numbers.get(id)!, new Set(Array.from(later, (product) => products[product].id)));
  });
  return returns;
}

/** For each returning customer that has agents, the products that those bought most, with all that tie. */
export async function agentsFavourites(
  tables: RunTables,
  world: World,
  returns: Returns,
  period: Span,
): Promise<Map<number, Counts>> {
  const { seed, agents } = tables.run.scenario;
  const seats = new Seats(world.orders, world.demand, seed);
  const customers = Array.from({ length: agents }, (_, agent) => {
    const { standing, customer } = seats.of(agent);
    return standing === "customer" && returns.has(customer) ? customer : NONE;
  });
  const rows = await tables.query<{ customer: number; product_id: string; lines: number }>(
    `WITH seats AS (
       SELECT unnest(range(${agents})) AS agent_id, unnest(string_split($customers, ','))::INT AS customer
     )
     SELECT customer, product_id, count(*) AS lines FROM purchases JOIN seats USING (agent_id)
     WHERE customer <> ${NONE} AND date < $end::DATE GROUP BY customer, product_id
     QUALIFY rank() OVER (PARTITION BY customer ORDER BY count(*) DESC) <= ${PICKS}`,
    { customers: customers.join(), end: dateOf(period.end) },
  );
  const indexOf = new Map(world.products.map(({ id }, product) => [id, product]));
  const favourites = new Map([...new Set(customers)].map((customer): [number, Counts] => [customer, new Map()]));
  favourites.delete(NONE);
  for (const { customer, product_id, lines } of rows) favourites.get(customer)!.set(indexOf.get(product_id)!, lines);
  return favourites;
}

/**
 * Scores what each customer's agents bought most, beside what the customer had bought most, and the best sellers.
 * @param recentLines By product. For every method it breaks ties, and fills a list that is too short.
 */
export function scoreNextOrders(
  { products, orders }: World,
  returns: Returns,
  mind: { method: string; favourites: Map<number, Counts> },
  recentLines: Float64Array,
): NextOrders | Unscored {
  const customers = [...mind.favourites.keys()];
  if (customers.length < LEAST_CUSTOMERS) {
    const needed = `${LEAST_CUSTOMERS} customers who have an agent and ordered again`;
    return { message: `It needs ${needed}, and has ${customers.length}.` };
  }
  const bySales = (a: number, b: number): number => recentLines[b] - recentLines[a] || a - b;
  const bestSellers = [...products.keys()].sort(bySales).slice(0, PICKS);
  const sources: Record<string, (customer: number) => Counts> = {
    [mind.method]: (customer) => mind.favourites.get(customer)!,
    "buys the same again": (customer) => countsOf(historyOf(orders, customer)),
    "best sellers": () => new Map(),
  };
  const methods = Object.entries(sources).map(([method, source]) => {
    const hits = customers.map((customer) => {
      const counts = source(customer);
      const picked = [...new Set([...counts.keys(), ...bestSellers])]
        .sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0) || bySales(a, b)).slice(0, PICKS);
      const right = picked.filter((product) => returns.get(customer)!.has(products[product].id));
      return { customer, share: right.length / picked.length };
    });
    return { method, precision: meanOver([hits]) };
  });
  return { customers: customers.length, picks: bestSellers.length, methods };
}

function countsOf(history: Int32Array): Counts {
  const counts: Counts = new Map();
  for (const product of history) counts.set(product, (counts.get(product) ?? 0) + 1);
  return counts;
}
