import { spanOfRound } from "../calendar.ts";
import { customerCount, historyOf, NONE, type ShopData } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import type { Intervention } from "../settings/intervention.ts";
import {
  applyIntervention,
  book,
  findProducts,
  type PriceTerms,
  schedule,
  type Scheduled,
  UNRELEASED,
} from "./interventions.ts";
import { Purpose, Random } from "../random.ts";
import type { Scenario } from "../settings/scenario.ts";
import { PriceList } from "./price_list.ts";
import { BOUGHT_WITH_COUNT, type Review, REVIEWS_SHOWN, type ShopView, type Shown } from "./shop_view.ts";

/** The terms of one order line. */
export interface Line {
  /** Tells a buyer's orders of one round apart. In the shop's answer, it tells all orders of the run apart. */
  order: number;
  units: number;
  /** Of a unit. */
  cents: number;
}

/** A line as the shop receives it. */
export interface Ordered {
  from: number;
  product: number;
  line: Line;
}

/** How a run stands to the real shop. */
export interface Trade {
  /** By product, in proportion to what it sells now. */
  usualSales: Float32Array;
  /** By product: the share of its list price that it really sells for, when it is not on sale. */
  usualMarkups: Float32Array;
  /** By product, the price factor of its regular price. */
  regular: Float32Array;
  peoplePerAgent: number;
  /** By product, at the start: the mean of its stars, its count of reviews, and its count of sales. */
  stars: Float32Array;
  reviews: Int32Array;
  sold: Int32Array;
}

/** All that the shop must keep between rounds. Arrays are by product unless they say otherwise. */
export interface ShopState {
  revenueCents: number;
  /** How many it has filled. */
  orders: number;
  /** Lines. */
  sold: Int32Array;
  units: Float64Array;
  clicks: Int32Array;
  /** `units` as it stood at each round in which a stock limit began. */
  unitsBefore: Map<number, Float64Array>;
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
  /** The products with a day on which they go on sale. */
  readonly #dated: number[];
  readonly #priceList: PriceList;
  #stockLeft = new Float64Array();

  constructor(
    private readonly data: ShopData,
    private readonly scenario: Scenario,
    private readonly superstars: Int32Array,
    private readonly trade: Trade,
    state?: ShopState,
  ) {
    const { products, orders } = data;
    if (scenario.shop.stock === "file" && products.every(({ stock }) => stock === null)) {
      throw new InputError('shop.stock is "file", but the products file gives no stock.');
    }
    this.#pastSales = new Int32Array(products.length);
    for (const product of orders.product) this.#pastSales[product]++;
    this.#unreleased = new Set(
      findProducts(products, {
        products: [...scenario.shop.unreleased, ...scenario.drafts?.map(({ id }) => id) ?? []],
      }),
    );
    this.#dated = [...products.keys()].filter((product) => products[product].availableFrom !== undefined);
    this.#priceList = new PriceList(data);
    this.state = state ?? emptyState(products.length, scenario.agents);
    if (!state) this.#learnPastPairs();
    for (const intervention of scenario.interventions) this.add(schedule(intervention, scenario, data, superstars));
    this.#scheduled.forEach((scheduled) => this.#requireWithdrawn(scheduled));
  }

  /** Checks an intervention for a run that is under way, where it is too late to hold a product back. */
  admit(intervention: Intervention): Scheduled {
    const scheduled = schedule(intervention, this.scenario, this.data, this.superstars);
    if (scheduled.launch && scheduled.targets.some((product) => !this.#unreleased.has(product))) {
      throw new InputError("Cannot launch a product that is on sale already: list it in shop.unreleased at the start.");
    }
    this.#requireWithdrawn(scheduled);
    return scheduled;
  }

  #requireWithdrawn({ restore, round, targets }: Scheduled): void {
    if (!restore) return;
    const withdrawn = new Set(
      this.#scheduled.flatMap((each) => each.withdraw && each.round <= round ? each.targets : []),
    );
    if (targets.some((product) => withdrawn.has(product))) return;
    throw new InputError("Cannot put back what has not been withdrawn. An unpublished product needs a `launch`.");
  }

  add(scheduled: Scheduled): void {
    this.#scheduled.push(scheduled);
    if (scheduled.launch) scheduled.targets.forEach((product) => this.#unreleased.add(product));
  }

  open(round: number): ShopView {
    const { state, scenario, data: { products } } = this;
    const active = this.#scheduled.filter((scheduled) => scheduled.round <= round && round <= scheduled.until);
    this.#stockLeft = this.#countStock(round, active);
    const span = spanOfRound(scenario, round);
    const view: ShopView = {
      round,
      recommender: scenario.shop.recommender,
      pageOrder: scenario.shop.pageOrder,
      ...this.#priceList.over(span ?? { first: -Infinity, end: -Infinity }),
      withheld: Uint8Array.from(
        products,
        ({ availableFrom = -Infinity }) => Number(span && availableFrom > span.first),
      ),
      newProducts: new Set([...this.#dated, ...this.#unreleased]),
      popularity: this.#popularity(),
      sales: this.#pastSales.map((past, product) => past + state.sold[product]),
      clicks: state.clicks,
      boughtWith: state.boughtWith,
      ...this.#shown(state),
      latestReviews: state.latestReviews,
      reviews: state.reviews,
      seededReviews: [],
      deals: [],
      promotions: [],
      bookings: new Map(),
    };
    for (const product of this.#unreleased) view.withheld[product] = UNRELEASED;
    const { usualMarkups, regular } = this.trade;
    const termsOf = (at: number): PriceTerms => ({
      cents: products[at].priceCents! * usualMarkups[at],
      regular: regular[at],
    });
    for (const scheduled of active.toSorted((a, b) => a.round - b.round)) applyIntervention(view, scheduled, termsOf);
    for (const scheduled of active) book(view, scheduled, scenario.seed);
    for (const booking of [...view.bookings.values()].flat()) {
      if (booking.kind === "stream") booking.feeCents = this.#societyShare(booking.feeCents);
    }
    this.#stockLeft.forEach((left, product) =>
      view.withheld[product] = Number(view.withheld[product] > 0 || left <= 0)
    );
    return this.#rank(view);
  }

  /** What the pages said before the run. */
  shownAtStart(): Shown {
    return this.#rank(this.#shown(emptyState(this.data.products.length, 0)));
  }

  #shown({ starTotal, reviewCount, sold }: ShopState): Shown {
    const { trade, trade: { peoplePerAgent } } = this;
    // In a society smaller than the shop, one agent's review must not count as several that all agree.
    const weight = Math.min(1, peoplePerAgent);
    const each = (valueOf: (product: number) => number): Float64Array =>
      new Float64Array(sold.length).map((_, at) => valueOf(at));
    return {
      shows: { ...this.scenario.shop.shows },
      starTotal: each((at) => (trade.stars[at] || 0) * trade.reviews[at] + weight * starTotal[at]),
      reviewCount: each((at) => trade.reviews[at] + weight * reviewCount[at]),
      sold: each((at) => trade.sold[at] + peoplePerAgent * sold[at]),
      bestSellers: new Int32Array(),
      badged: new Uint8Array(sold.length),
    };
  }

  /** Ties go by a lot of their own, or a shop without sales would crown the first rows of its file. */
  #rank<View extends Shown & Partial<Pick<ShopView, "withheld">>>(view: View): View {
    const { shows: { badges, ranked }, sold, withheld } = view;
    if (!badges && !ranked) return view;
    const lot = new Random(this.scenario.seed, Purpose.position);
    view.bestSellers = Int32Array.from(sold.keys()).filter((product) => !withheld?.[product])
      .sort((a, b) => sold[b] - sold[a] || lot.at(a) - lot.at(b));
    for (const product of view.bestSellers.subarray(0, badges)) view.badged[product] = 1;
    return view;
  }

  /** Past orders count as a whole, but are shared out as products sell now. The run's sales are at the shop's size. */
  #popularity(): Float32Array {
    const { usualSales, peoplePerAgent } = this.trade;
    const weight = (this.data.orders.product.length + usualSales.length) / usualSales.reduce((sum, own) => sum + own);
    return usualSales.map((usual, product) => usual * weight + this.state.sold[product] * peoplePerAgent);
  }

  /** Of some cents, or of a product's units. Those are rounded by lot, so that a few do not always come to none. */
  #societyShare(amount: number, product?: number): number {
    const { seed, shop: { realSize } } = this.scenario;
    if (!realSize) return amount;
    const rounding = product === undefined ? 0.5 : new Random(seed, Purpose.lot).at(product);
    return Math.floor(amount / this.trade.peoplePerAgent + rounding);
  }

  #countStock(round: number, active: Scheduled[]): Float64Array<ArrayBuffer> {
    const { units: sold, unitsBefore } = this.state;
    const setting = this.scenario.shop.stock;
    const left = new Float64Array(sold.length).fill(Infinity);
    if (setting !== "unlimited") {
      this.data.products.forEach(({ stock }, product) => {
        left[product] = this.#societyShare(setting === "file" ? stock ?? Infinity : setting, product) - sold[product];
      });
    }
    for (const { stock, targets, round: start } of active) {
      if (!stock) continue;
      if (start === round) unitsBefore.set(round, sold.slice());
      const before = unitsBefore.get(start)!;
      for (const product of targets) {
        left[product] = Math.min(
          left[product],
          this.#societyShare(stock.units, product) - (sold[product] - before[product]),
        );
      }
    }
    return left;
  }

  /**
   * Fills lines, which come in the order of their buyers, and writes into each the units given and the order's number.
   * Scarce stock goes by seeded lot, so a low id is no advantage.
   */
  settle(ordered: Ordered[], round: number): void {
    const { state, scenario: { seed } } = this;
    const lot = new Random(seed, Purpose.lot, 0, round);
    const scarce = ordered.filter(({ product }) => this.#stockLeft[product] < Infinity);
    for (const { product, line } of scarce.sort((a, b) => lot.at(a.from) - lot.at(b.from))) {
      line.units = Math.max(0, Math.min(line.units, this.#stockLeft[product]));
      this.#stockLeft[product] -= line.units;
    }
    let [buyer, order, random] = [NONE, 0, lot];
    for (const { from, product, line } of ordered) {
      if (line.units === 0) continue;
      if (from !== buyer || line.order !== order) state.orders++;
      // Each buyer has its own luck, so that one order more in an arm leaves the others' draws alone.
      if (from !== buyer) random = new Random(seed, Purpose.lot, from + 1, round);
      [buyer, order] = [from, line.order];
      line.order = state.orders;
      state.revenueCents += line.units * line.cents;
      state.sold[product]++;
      state.units[product] += line.units;
      this.#learnPair(state.lastBought[from], product, random);
      state.lastBought[from] = product;
    }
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
    orders: 0,
    sold: new Int32Array(products),
    units: new Float64Array(products),
    clicks: new Int32Array(products),
    unitsBefore: new Map(),
    starTotal: new Int32Array(products),
    reviewCount: new Int32Array(products),
    latestReviews: new Int32Array(products * REVIEWS_SHOWN).fill(NONE),
    reviews: [],
    boughtWith: new Int32Array(products * BOUGHT_WITH_COUNT).fill(NONE),
    pairsSeen: new Int32Array(products),
    lastBought: new Int32Array(agents).fill(NONE),
  };
}
