// An invented shop whose customers follow known rules, written apart from the shopper model so that it can test it.
import { dateOf, dayOf, WEEK_DAYS, weekdayOf } from "../../world/calendar.ts";
import { Purpose, Random } from "../../world/random.ts";

export interface KnownProduct {
  id: string;
  title: string;
  category: string;
  price: number;
  cost?: number;
}

export interface Rules {
  products: KnownProduct[];
  seed: number;
  firstDate: string;
  weeks: number;
  /** At the start, and new ones in each week. */
  customers: number;
  newcomers: number;
  /** The average customer's visits in a week. */
  visits: number;
  /** The chance of leaving for good after an order. */
  lapsing: number;
  /** The kinds of household: for each, by category, the chance that a visit is for it. */
  households: Record<string, number>[];
  /** By category: within it, a product's share goes with its price to the power of minus this. */
  sensitivity: Record<string, number>;
  /** The share of a category's gain in appeal that is new demand. The rest is taken from rivals. */
  expansion: number;
  /** A buyer of the first category adds the second with this chance. */
  complements: [lead: string, follower: string, chance: number][];
  /** The chance that a product is on sale in a week. */
  saleChance: number;
  /** The factors on the price that a sale may have. */
  saleFactors?: number[];
  /** The factor on visits in a week of the year, from 0. */
  season?(week: number): number;
  weekdays?: number[];
  /** By category, the chance of each further unit of a line. */
  extraUnits?: Record<string, number>;
}

export interface KnownLine {
  customer: number;
  order: number;
  day: number;
  product: number;
  quantity: number;
  price: number;
}

type Offer = Map<string, { lift: number; totals: number[] }>;

const SALE_FACTORS = [0.9, 0.8, 0.7, 0.6];

export class KnownShop {
  /** By week and product. */
  readonly factors: number[][];
  readonly lines: KnownLine[] = [];
  readonly #members: Map<string, number[]>;
  readonly #weights: number[];

  constructor(readonly rules: Rules) {
    const random = new Random(rules.seed, Purpose.study);
    const { products, weeks, saleChance, saleFactors = SALE_FACTORS } = rules;
    this.#members = Map.groupBy(products.keys(), (product) => products[product].category);
    this.#weights = products.map(() => Math.exp(0.7 * random.normal()));
    this.factors = Array.from(
      { length: weeks },
      () => products.map(() => random.next() < saleChance ? random.pick(saleFactors) : 1),
    );
    const offers = this.factors.map((factors) => this.#offer(factors));
    for (let customer = 0; customer < rules.customers + rules.newcomers * weeks; customer++) {
      const joins = customer < rules.customers ? 0 : (customer - rules.customers) / rules.newcomers * WEEK_DAYS;
      this.#live(customer, joins, offers, new Random(rules.seed, Purpose.study, customer + 1));
    }
    this.lines.sort((a, b) => a.day - b.day);
  }

  /** By category: how much more it sells than at list prices, and the running totals of its products' shares. */
  #offer(factors: number[]): Offer {
    return new Map(Array.from(this.#members, ([category, members]) => {
      let [total, usual] = [0, 0];
      const totals = members.map((product) => {
        usual += this.#weights[product];
        return total += this.#weights[product] * factors[product] ** -this.rules.sensitivity[category];
      });
      return [category, { lift: (total / usual) ** this.rules.expansion, totals }];
    }));
  }

  #live(customer: number, joins: number, offers: Offer[], random: Random): void {
    const { products, households, complements, visits, weeks, lapsing, season, weekdays, extraUnits } = this.rules;
    const household = Object.entries(random.pick(households));
    // A gamma rate of shape 2, which is thinned by the weekday and the season.
    const rate = 2 * visits / WEEK_DAYS * -Math.log(random.next() * random.next()) / 2;
    const first = dayOf(this.rules.firstDate);
    const wait = (): number => -Math.log(random.next()) / rate;
    for (let time = joins + wait(); time < weeks * WEEK_DAYS; time += wait()) {
      const [day, week] = [first + Math.floor(time), Math.floor(time / WEEK_DAYS)];
      const ofYear = Math.floor((day - dayOf(`${dateOf(day).slice(0, 4)}-01-01`)) / WEEK_DAYS);
      if (2 * random.next() >= (weekdays?.[weekdayOf(day)] ?? 1) * (season?.(ofYear) ?? 1)) continue;
      const offer = offers[week];
      const bought = new Set<number>();
      const buy = (category: string, chance: number): number => {
        const times = Math.floor(chance * offer.get(category)!.lift + random.next());
        for (let time = 0; time < times; time++) {
          bought.add(this.#members.get(category)![random.weighted(offer.get(category)!.totals)]);
        }
        return times;
      };
      for (const [category, chance] of household) {
        const times = buy(category, chance);
        for (const [lead, follower, chance] of complements) {
          if (lead === category && times) buy(follower, times * chance);
        }
      }
      const order = this.lines.length;
      for (const product of bought) {
        let quantity = 1;
        while (random.next() < (extraUnits?.[products[product].category] ?? 0)) quantity++;
        this.lines.push({ customer, order, day, product, quantity, price: this.priceOf(product, week) });
      }
      if (bought.size > 0 && random.next() < lapsing) return;
    }
  }

  weekOf({ day }: KnownLine): number {
    return Math.floor((day - dayOf(this.rules.firstDate)) / WEEK_DAYS);
  }

  priceOf(product: number, week: number): number {
    return Math.round(100 * this.rules.products[product].price * this.factors[week][product]) / 100;
  }

  /** By product: the lines that the average visit buys under these price factors. */
  expectedLines(factors: number[]): number[] {
    const { households, complements } = this.rules;
    const offer = this.#offer(factors);
    const own = (category: string): number =>
      households.reduce((sum, chances) => sum + (chances[category] ?? 0), 0) / households.length *
      offer.get(category)!.lift;
    const expected = factors.map(() => 0);
    for (const [category, members] of this.#members) {
      const { lift, totals } = offer.get(category)!;
      const led = complements.reduce(
        (sum, [lead, follower, chance]) => sum + (follower === category ? own(lead) * chance * lift : 0),
        0,
      );
      members.forEach((product, at) =>
        expected[product] = (own(category) + led) * (totals[at] - (totals[at - 1] ?? 0)) / totals.at(-1)!
      );
    }
    return expected;
  }

  /** What the average visit earns the shop on some categories, or on all, with each product's price times a factor. */
  expectedProfit(factorOf: (product: KnownProduct) => number, categories?: string[]): number {
    const { products } = this.rules;
    return this.expectedLines(products.map(factorOf)).reduce((sum, lines, at) => {
      const { price, cost = 0, category } = products[at];
      return categories?.includes(category) === false ? sum : sum + lines * (price * factorOf(products[at]) - cost);
    }, 0);
  }

  productsCsv(): string {
    const rows = this.rules.products.map((
      { id, title, category, price, cost = "" },
    ) => [id, title, category, price, cost]);
    return csv("product_id,title,category,price,cost", rows);
  }

  ordersCsv(lines = this.lines): string {
    const numbers = new Map<number, number>();
    const rows = lines.map(({ customer, order, day, product, quantity, price }) => [
      `c${customer + 1}`,
      numbers.getOrInsert(order, numbers.size + 1),
      dateOf(day),
      this.rules.products[product].id,
      quantity,
      price,
    ]);
    return csv("customer_id,order_id,order_date,product_id,quantity,unit_price", rows);
  }

  /** A row wherever a price changes, and one that ends each sale after the last week. */
  pricesCsv(): string {
    const { products, firstDate, weeks } = this.rules;
    const priceOf = (product: number, week: number): number =>
      week < weeks ? this.priceOf(product, week) : products[product].price;
    const rows = Array.from(
      { length: weeks + 1 },
      (_, week) =>
        products.flatMap(({ id }, product) =>
          week === 0 || priceOf(product, week) !== priceOf(product, week - 1)
            ? [[id, dateOf(dayOf(firstDate) + week * WEEK_DAYS), priceOf(product, week)]]
            : []
        ),
    );
    return csv("product_id,date,price", rows.flat());
  }
}

function csv(header: string, rows: unknown[][]): string {
  return [header, ...rows.map((row) => row.join())].join("\n") + "\n";
}

const GOODS = {
  Coffee: [
    "Espresso beans",
    "House blend coffee",
    "Decaf coffee",
    "Colombian coffee",
    "French roast coffee",
    "Mocha coffee",
  ],
  Filters: ["Paper filters", "Cone filters", "Basket filters", "Cloth filter"],
  Tea: ["Green tea", "Earl Grey tea", "Mint tea", "Chai tea", "Jasmine tea", "Breakfast tea"],
  Pasta: ["Spaghetti", "Penne", "Fusilli", "Lasagne sheets", "Tagliatelle", "Macaroni"],
  Sauce: ["Tomato sauce", "Pesto sauce", "Arrabbiata sauce", "Cheese sauce"],
  Soap: ["Lavender soap", "Lemon soap", "Olive soap", "Rose soap", "Oat soap", "Charcoal soap"],
};

/** A small grocer, in which filters follow coffee and sauce follows pasta. */
export function knownGrocer(changes: Partial<Rules> = {}): KnownShop {
  const products = Object.entries(GOODS).flatMap(([category, titles]) =>
    titles.map((title, at) => ({
      id: `${category.toLowerCase()}-${at + 1}`,
      title,
      category,
      price: 4 + at,
      cost: 2 + at / 2,
    }))
  );
  return new KnownShop({
    products,
    seed: 1,
    firstDate: "2024-01-01",
    weeks: 40,
    customers: 900,
    newcomers: 25,
    visits: 0.7,
    lapsing: 0.04,
    households: [{ Coffee: 0.35, Filters: 0.04, Tea: 0.3, Pasta: 0.35, Sauce: 0.04, Soap: 0.3 }],
    sensitivity: { Coffee: 2.2, Filters: 1.6, Tea: 2, Pasta: 1.8, Sauce: 1.8, Soap: 2.4 },
    expansion: 0.55,
    complements: [["Coffee", "Filters", 0.45], ["Pasta", "Sauce", 0.55]],
    saleChance: 0.2,
    ...changes,
  });
}

/** Writes a shop's files into a sandbox, and returns a scenario that names them. */
export function writeKnownShop(
  box: { write(name: string, text: string): string },
  shop: KnownShop,
  lines = shop.lines,
) {
  return {
    products: box.write("products.csv", shop.productsCsv()),
    orders: box.write("orders.csv", shop.ordersCsv(lines)),
    prices: box.write("prices.csv", shop.pricesCsv()),
  };
}
