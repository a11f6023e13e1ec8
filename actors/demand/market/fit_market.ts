import { median } from "simple-statistics";
import { type Span, WEEK_DAYS } from "../../../world/calendar.ts";
import type { PriceList } from "../../../world/shop/price_list.ts";
import type { Kinds } from "../kinds.ts";
import { EFFECTS, factorsOf } from "./effects.ts";
import { fitLevels, type Levels } from "./levels.ts";
import { type Aftermath, Offers } from "./offers.ts";
import { fitResponse, priorResponse, type Response } from "./response.ts";
import { findSeasons, type Seasons, weekOfYear } from "./seasons.ts";
import type { Past } from "./weeks.ts";

/** How much of each product a shop sells, and what moves that. Without dates, `level` is a share of all lines. */
export interface MarketFit extends Levels, Response {
  /** The days of the orders; null where they have no dates. */
  span: Span | null;
  /** From Monday: orders on that day over those on an average day. */
  weekdays: number[];
  seasons: Seasons | null;
  /** Of the last offers before the run. */
  aftermath?: Aftermath;
  /** By product: the lowest and highest price that the shop has tried, over the list price. */
  tried: { lowest: Float32Array; highest: Float32Array };
  /**
   * By product: its price when it is not on sale, as a price factor. Without a calendar, a factor of 1 stands for a
   * product's mix of prices, and so lies below this.
   */
  regular: Float32Array;
}

/** A product's regular price is its middle one of so many weeks. */
const REGULAR_WEEKS = 26;

export function fitMarket(past: Past, span: Span, kinds: Kinds, list: PriceList): MarketFit {
  const { weeks, weekdays, firstWeek } = past;
  const response = fitResponse(past, kinds);
  const sold = new Float32Array(firstWeek.length).fill(0.5);
  const tried = { lowest: sold.map(() => 1), highest: sold.map(() => 1) };
  weeks.forEach(({ lines, logPrice }, week) => {
    lines.forEach((count, product) => {
      if (week < firstWeek[product]) return;
      sold[product] += count;
      tried.lowest[product] = Math.min(tried.lowest[product], Math.exp(logPrice[product]));
      tried.highest[product] = Math.max(tried.highest[product], Math.exp(logPrice[product]));
    });
  });
  const offers = new Offers(kinds, sold, response.slopes);
  const pulls = weeks.map((week) => factorsOf(EFFECTS, response.slopes, offers.next(week, WEEK_DAYS)));
  const seasons = findSeasons(past, kinds.kind, pulls);
  const seasoned = pulls.map((pull, week) => {
    if (!seasons) return pull;
    const at = weekOfYear(seasons, weeks[week].firstDay);
    return pull.map((factor, product) => factor * seasons.shop[at] * seasons.kinds[kinds.kind[product]][at]);
  });
  const levels = fitLevels(
    past,
    kinds.kind,
    seasoned,
    weeks.map(({ firstDay }) => seasons?.shop[weekOfYear(seasons, firstDay)] ?? 1),
  );
  const regular = sold.map((_, product) => {
    const own = weeks.slice(firstWeek[product]).slice(-REGULAR_WEEKS).map(({ logPrice }) => logPrice[product]);
    return list.firstDay[product] === Infinity && own.length > 0 ? Math.exp(median(own)) : 1;
  });
  return { ...response, ...levels, regular, span, weekdays, seasons, aftermath: offers.aftermath, tried };
}

export function undatedMarket(sales: Float32Array, level: Float32Array, ordersPerLine: number): MarketFit {
  const ones = sales.map(() => 1);
  return {
    ...priorResponse(sales.length),
    level,
    levelVariance: sales.map((count) => 1 / (count + 1)),
    drift: 0,
    ordersPerLine,
    span: null,
    weekdays: Array(WEEK_DAYS).fill(1),
    seasons: null,
    regular: ones,
    tried: { lowest: ones, highest: ones },
  };
}
