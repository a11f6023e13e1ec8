import { closest } from "fastest-levenshtein";
import type { Product } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import { type Intervention, lastRoundOf, type Target, targetOf } from "../settings/intervention.ts";
import { Purpose, Random } from "../random.ts";
import type { Scenario } from "../settings/scenario.ts";
import type { ShopView } from "./shop_view.ts";

/** An intervention with the products and agents that it names looked up. */
export type Scheduled = Intervention & { until: number; targets: number[]; speakers: number[] };

/** Looks up products by id and category. Throws an `InputError` for a name that the shop does not have. */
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
  for (const id of unseen) throw missing("product", id, products.map((product) => product.id));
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
  products: Product[],
  superstars: Int32Array,
): Scheduled {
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
  return { ...intervention, until: lastRoundOf(intervention), targets, speakers };
}

function streamersOf(streamers: number | number[], superstars: Int32Array): number[] {
  if (typeof streamers !== "number") return [...new Set(streamers)];
  if (streamers <= superstars.length) return [...superstars.subarray(0, streamers)];
  throw new InputError(`Cannot book ${streamers} streamers: this society has ${superstars.length} superstars.`);
}

function drawSpeakers({ seed, agents }: Scenario, share: number): number[] {
  return [...new Random(seed, Purpose.intervention).permutation(agents).subarray(0, Math.ceil(agents * share))];
}

const PITCHES_PER_STREAM = 3;

/** Lays an intervention over the round's view. It changes nothing else, so it ends without a trace in the shop. */
export function applyIntervention(view: ShopView, scheduled: Scheduled, products: Product[], seed: number): void {
  const {
    targets,
    speakers,
    price,
    launch,
    withdraw,
    promote,
    recommender,
    show,
    badge,
    campaign,
    reviews,
    wordOfMouth,
  } = scheduled;
  for (const product of targets) {
    if (price?.factor) view.priceFactor[product] *= price.factor;
    if (price?.to) view.priceFactor[product] = price.to * 100 / products[product].priceCents!;
    if (launch) view.withheld[product] = 0;
    if (withdraw) view.withheld[product] = 1;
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
  Object.assign(view.shows, show);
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
