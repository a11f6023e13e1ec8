import { closest } from "fastest-levenshtein";
import type { Product, ShopData } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import { type Intervention, lastRoundOf, type Target, targetOf } from "../settings/intervention.ts";
import { describeIntervention } from "../settings/describe_intervention.ts";
import { findSegment } from "../segments.ts";
import { Purpose, Random } from "../random.ts";
import type { Scenario } from "../settings/scenario.ts";
import type { Deal, ShopView } from "./shop_view.ts";

/** An intervention with the products and agents that it names looked up. */
export type Scheduled = Intervention & { until: number; targets: number[]; speakers: number[]; deal?: Deal };

/** While a round is laid out, why a product is off sale. */
export const UNRELEASED = 1;
const WITHDRAWN = 2;

/** Looks up products by id or title, and by category. Throws an `InputError` for a name that the shop does not have. */
export function findProducts(products: Product[], { categories = [], ...target }: Target): number[] {
  const within = (product: Product, category: string): boolean =>
    product.category === category || product.category.startsWith(`${category} >`);
  const missing = (kind: string, name: string, known: string[]): InputError =>
    new InputError(
      `The shop has no ${kind} ${JSON.stringify(name)}; the nearest is ${JSON.stringify(closest(name, known))}.`,
    );
  const unseen = new Set(target.products);
  const found: number[] = [];
  products.forEach((product, index) => {
    if (unseen.delete(product.id) || target.all || categories.some((name) => within(product, name))) found.push(index);
  });
  for (const name of unseen) {
    const titled = [...products.keys()].filter((at) => products[at].title.toLowerCase() === name.toLowerCase());
    if (titled.length === 0) throw missing("product", name, products.flatMap(({ id, title }) => [id, title]));
    if (titled.length > 1) {
      throw new InputError(`${titled.length} products are called ${JSON.stringify(name)}: give an id.`);
    }
    if (!found.includes(titled[0])) found.push(titled[0]);
  }
  for (const name of categories) {
    if (found.some((index) => within(products[index], name))) continue;
    throw missing("category", name, [...new Set(products.map(({ category }) => category))]);
  }
  return found;
}

/** Checks an intervention against this shop and society. */
export function schedule(
  intervention: Intervention,
  scenario: Scenario,
  shop: ShopData,
  superstars: Int32Array,
): Scheduled {
  const { products } = shop;
  const { price, campaign, wordOfMouth } = intervention;
  const target = targetOf(intervention);
  const targets = target ? findProducts(products, target) : [];
  const unpriced = price?.to && targets.find((product) => !products[product].priceCents);
  if (unpriced !== undefined) {
    throw new InputError(
      `Cannot reprice ${JSON.stringify(products[unpriced].id)}: it has no price; give a \`factor\`.`,
    );
  }
  if ((campaign || wordOfMouth) && !scenario.social.enabled) {
    throw new InputError("A campaign or word of mouth needs social contact, but social.enabled is false.");
  }
  const speakers = campaign
    ? streamersOf(campaign.streamers, superstars)
    : wordOfMouth
    ? [...new Set(wordOfMouth.agents ?? drawSpeakers(scenario, wordOfMouth.share))]
    : [];
  const stranger = speakers.find((agent) => agent >= scenario.agents);
  if (stranger !== undefined) throw new InputError(`There is no agent ${stranger}: ids end at ${scenario.agents - 1}.`);
  return {
    ...intervention,
    until: lastRoundOf(intervention),
    targets,
    speakers,
    deal: dealOf(intervention, targets, scenario, shop),
  };
}

function dealOf(intervention: Intervention, targets: number[], { mind }: Scenario, shop: ShopData): Deal | undefined {
  const { discount, bundle } = intervention;
  const terms = discount ?? bundle;
  if (!terms) return;
  if (mind.kind === "hybrid") {
    throw new InputError("A hybrid crowd cannot learn a discount or a bundle: use the local or the llm mind.");
  }
  if (bundle && targets.length < 2) throw new InputError("A bundle needs two different products.");
  const covered = new Uint8Array(shop.products.length);
  for (const product of targets) covered[product] = 1;
  const titles = Object.fromEntries(
    targets.map((product) => [shop.products[product].id, shop.products[product].title]),
  );
  return {
    covered,
    off: terms.off,
    segment: terms.segment === undefined ? undefined : findSegment(shop, terms.segment),
    minOrderCents: Math.round(100 * (discount?.minOrder ?? 0)),
    bundle: bundle ? targets : [],
    words: describeIntervention(intervention, { titles, currency: shop.currency }),
  };
}

function streamersOf(streamers: number | number[], superstars: Int32Array): number[] {
  if (typeof streamers !== "number") return [...new Set(streamers)];
  if (streamers <= superstars.length) return [...superstars.subarray(0, streamers)];
  throw new InputError(`Cannot book ${streamers} streamers: this society has ${superstars.length} superstars.`);
}

function drawSpeakers({ seed, agents }: Scenario, share: number): number[] {
  return [...new Random(seed, Purpose.intervention).permutation(agents).subarray(0, Math.ceil(agents * share))];
}

/** Of a product: what buyers pay at a price factor of 1, and the factor of its regular price. */
export interface PriceTerms {
  cents: number;
  regular: number;
}

/** A product's price factor after a change. */
function repriced(before: number, { factor, of, to }: NonNullable<Intervention["price"]>, terms: PriceTerms): number {
  return to ? 100 * to / terms.cents : factor! * (of === "regular" ? terms.regular : before);
}

const PITCHES_PER_STREAM = 3;

/** Lays an intervention over the round's view. It changes nothing else, so it ends without a trace in the shop. */
export function applyIntervention(
  view: ShopView,
  scheduled: Scheduled,
  termsOf: (product: number) => PriceTerms,
): void {
  const { targets, price, launch, withdraw, restore, promote, recommender, show, badge, reviews, deal } = scheduled;
  for (const product of targets) {
    if (price) view.priceFactor[product] = repriced(view.priceFactor[product], price, termsOf(product));
    if (launch) view.withheld[product] &= ~UNRELEASED;
    if (withdraw) view.withheld[product] |= WITHDRAWN;
    if (restore) view.withheld[product] &= ~WITHDRAWN;
    if (badge) view.badged[product] = 1;
    if (reviews) {
      view.starTotal[product] += reviews.rating * reviews.count;
      view.reviewCount[product] += reviews.count;
    }
  }
  if (reviews) {
    const text = reviews.text ??
      (reviews.rating >= 4
        ? "Excellent. I would buy it again."
        : reviews.rating === 3
        ? "It is all right."
        : "Poor quality. I regret buying it.");
    view.seededReviews.push({
      products: new Set(targets),
      count: reviews.count,
      review: { stars: reviews.rating, text },
    });
  }
  if (promote) view.promotions.push({ products: targets, share: promote.share });
  if (recommender) view.recommender = recommender;
  if (deal) view.deals.push(deal);
  Object.assign(view.shows, show);
}

/** Books the round's streams and posts, once it is known what has been launched. */
export function book(view: ShopView, scheduled: Scheduled, seed: number): void {
  const { round, speakers, campaign, wordOfMouth } = scheduled;
  if (speakers.length === 0) return;
  const released = scheduled.targets.filter((product) => !(view.withheld[product] & UNRELEASED));
  const targets = released.length > 0 ? released : scheduled.targets;
  if ((view.round - round) % ((campaign ?? wordOfMouth)?.every ?? 1) !== 0) return;
  for (const agent of speakers) {
    const random = new Random(seed, Purpose.intervention, agent, view.round);
    const bookings = view.bookings.getOrInsert(agent, []);
    if (campaign) {
      const pitched = Array.from(
        random.permutation(targets.length).subarray(0, PITCHES_PER_STREAM),
        (at) => targets[at],
      );
      const { discount, reach, fee } = campaign;
      bookings.push({
        kind: "stream",
        products: pitched,
        discount,
        // Each streamer invites by its own lot, and together they must reach the share that was booked.
        reach: 1 - (1 - reach) ** (1 / speakers.length),
        feeCents: Math.round(fee * 100),
      });
    } else if (wordOfMouth) {
      const good = wordOfMouth.opinion === "good";
      const text = wordOfMouth.text ??
        (good ? "I tried this and I love it. Get one." : "I tried this and it is awful. Stay away.");
      bookings.push({ kind: "post", product: random.pick(targets), stance: good ? 2 : -2, text });
    }
  }
}
