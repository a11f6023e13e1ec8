import { historyOf, NONE, type Orders, type ShopData } from "../../world/catalogue.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Case } from "./answer_cases.ts";
import { everyCustomer, keepOrders } from "./hold_out.ts";
import { DECOYS, type Decoys, type Setting, SETTINGS, type Unscored } from "./result.ts";

export interface ScoredCase extends Case {
  setting: Setting;
  decoys: Decoys;
  bought: number[];
}

/** With fewer, an interval is some 40 points wide. */
export const LEAST_CUSTOMERS = 20;
const MOST_PICKS = 3;
const MOST_OPTIONS = 10;
/** The rest of the repeat customers keep their last purchases, for the fit to learn from. */
const TESTED_SHARE = 0.5;

/** Hides the last purchases of up to `mostCustomers`, and makes cases of them. `training` has every other line. */
export function hidePurchases(
  { products, orders }: ShopData,
  mostCustomers: number,
  seed: number,
): { training: Orders; cases: ScoredCase[] } | Unscored {
  const sold = new Set(orders.product).size;
  if (sold < MOST_OPTIONS) return { message: `It needs ${MOST_OPTIONS} products that sold, and the shop has ${sold}.` };
  const random = new Random(seed, Purpose.validation, 3);
  const customers = everyCustomer(orders);
  const repeaters = random.permutation(customers.length).filter((customer) => historyOf(orders, customer).length > 1);
  const tested = repeaters.subarray(0, Math.min(mostCustomers, Math.floor(TESTED_SHARE * repeaters.length)));
  if (tested.length < LEAST_CUSTOMERS) {
    const needed = LEAST_CUSTOMERS / TESTED_SHARE;
    return {
      message: `It needs ${needed} customers with two or more purchases, and the shop has ${repeaters.length}.`,
    };
  }
  const kept = new Map(Array.from(tested, (customer) => [customer, keptLength(orders, customer)]));
  const draws = { uniform: () => random.below(products.length), popular: () => random.pick(orders.product) };
  const cases = [...kept].flatMap(([customer, length]) => {
    const hidden = new Set(historyOf(orders, customer).subarray(length));
    return SETTINGS.flatMap((setting) => {
      const [count, size] = setting.split("@").map(Number);
      if (hidden.size < count || sold - hidden.size < size - count) return [];
      const bought = [...hidden].slice(0, count);
      return DECOYS.map((decoys) => {
        const drawn = new Set(bought);
        while (drawn.size < size) {
          const decoy = draws[decoys]();
          if (!hidden.has(decoy)) drawn.add(decoy);
        }
        const listed = [...drawn];
        const options = Array.from(random.permutation(size), (at) => listed[at]);
        return { customer, options, count, setting, decoys, bought };
      });
    });
  });
  const training = keepOrders(orders, customers, (customer) => kept.get(customer) ?? Infinity);
  return { training, cases };
}

/** Three lines are hidden where one is left, else one; and the whole of their basket where an earlier one is left. */
function keptLength({ offsets, basket }: Orders, customer: number): number {
  const baskets = basket.subarray(offsets[customer], offsets[customer + 1]);
  const length = baskets.length - (baskets.length > MOST_PICKS ? MOST_PICKS : 1);
  if (baskets[length] === NONE) return length;
  return baskets.indexOf(baskets[length]) || length;
}
