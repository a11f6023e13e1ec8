import { customerCount, historyOf, NONE, type ShopData } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import type { Intervention } from "../settings/intervention.ts";
import { applyIntervention, findProducts, schedule, type Scheduled } from "./interventions.ts";
import { Purpose, Random } from "../random.ts";
import type { Scenario } from "../settings/scenario.ts";
import { BOUGHT_WITH_COUNT, priceTodayCents, type Review, REVIEWS_SHOWN, type ShopView } from "./shop_view.ts";

export interface Order {
  agent: number;
  product: number;
  discount: number;
}

/** All that the shop must keep between rounds. Arrays are by product unless they say otherwise. */
export interface ShopState {
  revenueCents: number;
  sold: Int32Array;
  /** `sold` as it stood at each round in which a stock limit began. */
  soldBefore: Map<number, Int32Array>;
  starTotal: Int32Array;
  reviewCount: Int32Array;
  latestReviews: Int32Array;
  reviews: Review[];
  boughtWith: Int32Array;
  pairsSeen: Int32Array;
  /** By agent. */
  lastBought: Int32Array;
}

/** The shop is an actor too: it shows a frozen view for a round, then settles the orders and reviews sent to it. */
export class Shop {
  readonly state: ShopState;
  readonly #scheduled: Scheduled[] = [];
  readonly #pastSales: Int32Array;
  readonly #unreleased: Set<number>;
  #stockLeft = new Float64Array();

  constructor(
    private readonly data: ShopData,
    private readonly scenario: Scenario,
    private readonly superstars: Int32Array,
    state?: ShopState,
  ) {
    const { products, orders } = data;
    if (scenario.shop.stock === "file" && products.every(({ stock }) => stock === null)) {
      throw new InputError('shop.stock is "file", but the products file gives no stock.');
    }
    this.#pastSales = new Int32Array(products.length);
    for (const product of orders.product) this.#pastSales[product]++;
    this.#unreleased = new Set(findProducts(products, { products: scenario.shop.unreleased, categories: [] }));
    this.state = state ?? emptyState(products.length, scenario.agents);
    if (!state) this.#learnPastPairs();
    for (const intervention of scenario.interventions) this.add(schedule(intervention, scenario, products, superstars));
  }

  /** Checks an intervention for a run that is under way, where it is too late to hold a product back. */
  admit(intervention: Intervention): Scheduled {
    const scheduled = schedule(intervention, this.scenario, this.data.products, this.superstars);
    if (scheduled.launch && scheduled.targets.some((product) => !this.#unreleased.has(product))) {
      throw new InputError("Cannot launch a product that is on sale already: list it in shop.unreleased at the start.");
    }
    return scheduled;
  }

  add(scheduled: Scheduled): void {
    this.#scheduled.push(scheduled);
    if (scheduled.launch) scheduled.targets.forEach((product) => this.#unreleased.add(product));
  }

  open(round: number): ShopView {
    const { state, scenario, data: { products } } = this;
    const active = this.#scheduled.filter((scheduled) => scheduled.round <= round && round <= scheduled.until);
    this.#stockLeft = this.#countStock(round, active);
    const view: ShopView = {
      round,
      recommender: scenario.shop.recommender,
      pageOrder: scenario.shop.pageOrder,
      priceFactor: new Float64Array(products.length).fill(1),
      withheld: new Uint8Array(products.length),
      sales: this.#pastSales.map((past, product) => past + state.sold[product]),
      boughtWith: state.boughtWith,
      starTotal: state.starTotal.slice(),
      reviewCount: state.reviewCount.slice(),
      latestReviews: state.latestReviews,
      reviews: state.reviews,
      seededReviews: [],
      promotions: [],
      bookings: new Map(),
    };
    for (const product of this.#unreleased) view.withheld[product] = 1;
    // Launches go first, so that a withdrawal holds whichever of the two began earlier.
    const launches = active.filter(({ launch }) => launch);
    const others = active.filter(({ launch }) => !launch).sort((a, b) => a.round - b.round);
    for (const scheduled of [...launches, ...others]) applyIntervention(view, scheduled, products, scenario.seed);
    this.#stockLeft.forEach((left, product) => view.withheld[product] ||= Number(left <= 0));
    return view;
  }

  #countStock(round: number, active: Scheduled[]): Float64Array<ArrayBuffer> {
    const { sold, soldBefore } = this.state;
    const setting = this.scenario.shop.stock;
    const left = new Float64Array(sold.length).fill(Infinity);
    if (setting !== "unlimited") {
      this.data.products.forEach(({ stock }, product) => {
        left[product] = (setting === "file" ? stock ?? Infinity : setting) - sold[product];
      });
    }
    for (const { stock, targets, round: start } of active) {
      if (!stock) continue;
      if (start === round) soldBefore.set(round, sold.slice());
      const before = soldBefore.get(start)!;
      for (const product of targets) {
        left[product] = Math.min(left[product], stock.units - (sold[product] - before[product]));
      }
    }
    return left;
  }

  /** Returns the orders that could not be filled. Scarce stock goes by seeded lot, so a low id is no advantage. */
  settle(orders: Order[], view: ShopView): Set<Order> {
    const { state, scenario: { seed } } = this;
    const lot = new Random(seed, Purpose.lot, 0, view.round);
    const scarce = orders.filter(({ product }) => this.#stockLeft[product] < Infinity);
    scarce.sort((a, b) => lot.at(a.agent) - lot.at(b.agent));
    const refused = new Set(scarce.filter(({ product }) => this.#stockLeft[product]-- <= 0));
    for (const order of orders) {
      if (refused.has(order)) continue;
      const { agent, product, discount } = order;
      const listCents = this.data.products[product].priceCents;
      state.revenueCents += priceTodayCents(listCents, view.priceFactor[product], discount) ?? 0;
      state.sold[product]++;
      // Each order has its own luck, so that one order more in an arm leaves the others' draws alone.
      this.#learnPair(state.lastBought[agent], product, new Random(seed, Purpose.lot, agent + 1, view.round));
      state.lastBought[agent] = product;
    }
    return refused;
  }

  publish(written: (Review & { product: number })[]): void {
    const { starTotal, reviewCount, latestReviews, reviews } = this.state;
    for (const { product, stars, text } of written) {
      starTotal[product] += stars;
      reviewCount[product]++;
      const first = product * REVIEWS_SHOWN;
      latestReviews.copyWithin(first + 1, first, first + REVIEWS_SHOWN - 1);
      latestReviews[first] = reviews.push({ stars, text }) - 1;
    }
    // Every worker is sent these each round, so only those still shown stay, and equal ones stay once.
    const kept: Review[] = [];
    const byText = new Map<string, number[]>();
    latestReviews.forEach((index, slot) => {
      if (index === NONE) return;
      const { stars, text } = reviews[index];
      if (!byText.has(text)) byText.set(text, []);
      latestReviews[slot] = byText.get(text)![stars] ??= kept.push(reviews[index]) - 1;
    });
    this.state.reviews = kept;
  }

  #learnPastPairs(): void {
    const { orders } = this.data;
    const random = new Random(0, Purpose.lot);
    for (let customer = 0; customer < customerCount(orders); customer++) {
      const history = historyOf(orders, customer);
      for (let line = 1; line < history.length; line++) this.#learnPair(history[line - 1], history[line], random);
    }
  }

  #learnPair(earlier: number, later: number, random: Random): void {
    if (earlier === NONE || earlier === later) return;
    this.#sample(earlier, later, random);
    this.#sample(later, earlier, random);
  }

  /** Reservoir sampling: a product's list is a fair sample of all that was ever bought with it. */
  #sample(product: number, other: number, random: Random): void {
    const seen = this.state.pairsSeen[product]++;
    const slot = seen < BOUGHT_WITH_COUNT ? seen : random.below(seen + 1);
    if (slot < BOUGHT_WITH_COUNT) this.state.boughtWith[product * BOUGHT_WITH_COUNT + slot] = other;
  }
}

function emptyState(products: number, agents: number): ShopState {
  return {
    revenueCents: 0,
    sold: new Int32Array(products),
    soldBefore: new Map(),
    starTotal: new Int32Array(products),
    reviewCount: new Int32Array(products),
    latestReviews: new Int32Array(products * REVIEWS_SHOWN).fill(NONE),
    reviews: [],
    boughtWith: new Int32Array(products * BOUGHT_WITH_COUNT).fill(NONE),
    pairsSeen: new Int32Array(products),
    lastBought: new Int32Array(agents).fill(NONE),
  };
}
