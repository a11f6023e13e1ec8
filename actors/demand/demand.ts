import { spanOf } from "../../world/calendar.ts";
import type { ShopData } from "../../world/catalogue.ts";
import { orderStarts } from "../../world/order_starts.ts";
import { findSegments, type Segments } from "../../world/segments.ts";
import { PriceList } from "../../world/shop/price_list.ts";
import type { Meaning } from "../../world/text/meaning.ts";
import { dot } from "../../world/text/vectors.ts";
import { type Customers, fitCustomers } from "./customers.ts";
import { findKinds, groupCount, type Kinds } from "./kinds.ts";
import { fitMarket, type MarketFit, undatedMarket } from "./market/fit_market.ts";
import { fitLaunches, type Launches } from "./market/launches.ts";
import { sumOf } from "./market/levels.ts";
import { tabulate } from "./market/weeks.ts";
import { findReputation, type Reputation } from "./reputation.ts";
import { repeatShareOf } from "./taste/history.ts";
import { learnProfiles, type ProductProfiles } from "./taste/product_profiles.ts";
import { findRelated } from "./taste/related.ts";
import { productUtilities, Scorer } from "./taste/scorer.ts";
import { fitWeights } from "./taste/weights.ts";
import { undatedLevels } from "./undated.ts";
import { findUsualLines, type UsualLines } from "./usual_lines.ts";
import { groupsOf, type Wants } from "./wants.ts";

/** Which product suits whom. */
export interface Taste extends ProductProfiles {
  /** By feature, in log-odds for each unit of it. */
  weights: Record<string, number>;
  /** The share of lines that are of a product which the buyer bought lately. */
  repeatShare: number;
  /** Products × `RELATED_COUNT`: the others most likely to be bought next, best first, padded with `NONE`. */
  related: Int32Array;
}

/** What makes a society that browses, talks and streams buy what the market's levels say. A calibration finds it. */
export interface Calibration {
  /** By product: its utility to a shopper of whom nothing is known. */
  appeal: Float32Array;
  wants: Wants;
  /** The chance that a look at a product of utility 0 ends in buying it. */
  impulse: number;
  /** How many recommended products the average visit opens. */
  finds: number;
  /** Factors on customers' rates, and on their lines beyond the first, which leave room for unplanned purchases. */
  visits: number;
  basket: number;
}

/** The shopper model of one shop, as plain data. `docs/model.md` has its equations. */
export interface Demand {
  kinds: Kinds;
  market: MarketFit;
  launches: Launches;
  customers: Customers;
  segments: Segments;
  taste: Taste;
  lines: UsualLines;
  reputation: Reputation;
  calibration: Calibration;
}

/**
 * Learns the model from a shop's files, with the same settings for every shop. Its calibration is a first guess.
 * @param embeddings A row for each product. Whole ones show what is foreign to the shop, which its own space leaves out.
 * @param profiles The slow part, for a caller that has learnt it on other threads.
 */
export function fitDemand(
  shop: ShopData,
  meaning: Meaning,
  embeddings = meaning.vectors,
  profiles = { ...learnProfiles(shop.products, shop.orders, meaning), weights: fitWeights(shop, meaning) },
): Demand {
  const { products, orders } = shop;
  const [span, starts] = [spanOf(orders), orderStarts(orders)];
  const kinds = findKinds(products, orders, meaning);
  const past = span && tabulate(shop, span);
  const scorer = new Scorer(profiles, kinds);
  const undated = past ? undefined : undatedLevels(scorer, productUtilities(profiles), orders, profiles.sales);
  const market = past
    ? fitMarket(past, span, kinds, new PriceList(shop))
    : undatedMarket(profiles.sales, undated!.level, sumOf(starts) / starts.length || 1);
  const related = findRelated(scorer, market.level, profiles.companions, meaning.similar);
  const meanLevel = sumOf(market.level) / products.length;
  const appeal = undated?.appeal ?? market.level.map((level) => Math.log(level / meanLevel));
  const { categories, groupOf } = groupsOf(products, orders.product);
  const wants = {
    kinds: new Float32Array(groupCount(kinds.kind)),
    groupOf,
    pairings: new Float32Array((categories.length + 1) ** 2),
  };
  const width = embeddings.length / products.length;
  const launches = fitLaunches({
    products,
    similar: meaning.similar,
    cosine: (a, b) => dot(embeddings, a * width, embeddings, b * width, width),
    sales: profiles.sales,
    level: market.level,
    priceSlopes: market.slopes.price,
  }, past ?? undefined);
  return {
    kinds,
    market,
    launches,
    segments: findSegments(shop),
    customers: fitCustomers(orders, starts, market),
    taste: { ...profiles, repeatShare: repeatShareOf(orders), related },
    lines: findUsualLines(shop, market.slopes, launches, past ?? undefined),
    reputation: findReputation(shop, profiles.sales),
    calibration: { appeal, wants, impulse: 0.005, finds: 0.1, visits: 1, basket: 1 },
  };
}
