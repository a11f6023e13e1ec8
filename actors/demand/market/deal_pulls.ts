import type { Span } from "../../../world/calendar.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Deal } from "../../../world/shop/shop_view.ts";
import type { Aftermath } from "./offers.ts";
import type { Offered, Pulling, Pulls } from "./pulls.ts";

/** The deals of one segment, with their pulls. One that has ended, and left stock at home, has `off` 0. */
export interface SegmentDeals {
  deals: Deal[];
  /** Of all those that have no condition, if there are any. */
  standing?: Pulls;
  /** Each of the others, with its pulls on top of those. */
  conditional: (Deal & Pulls)[];
}

/** Every deal so far by its terms, and what each mix of them has left behind among those who took it. */
export interface DealHistory {
  deals: Map<string, Deal>;
  aftermaths: Map<string, Aftermath>;
}

export function hasCondition({ minOrderCents, bundle }: Deal): boolean {
  return minOrderCents > 0 || bundle.length > 0;
}

/** The deepest of some deals on a product. Deals do not add up. */
export function deepestOff(deals: Deal[], product: number): number {
  return deals.reduce((most, { covered, off }) => Math.max(most, off * covered[product]), 0);
}

export function withDeals(priceFactor: Float64Array, deals: Deal[]): Float64Array {
  return deals.length ? priceFactor.map((factor, product) => factor * (1 - deepestOff(deals, product))) : priceFactor;
}

/**
 * To those who take it, a deal is a price cut. By segment, or NONE for all that no deal names. It adds to `history`.
 * @param pullingFrom Starts from what earlier prices have left behind; by default, the shelf prices.
 */
export function dealPullsOf(
  offered: Offered & { deals: Deal[] },
  span: Span | null,
  { deals: known, aftermaths }: DealHistory,
  pullingFrom: (aftermath?: Aftermath) => Pulling,
): Map<number, SegmentDeals> {
  for (const [terms, deal] of known) known.set(terms, { ...deal, off: 0 });
  for (const deal of offered.deals) {
    const terms = JSON.stringify([deal.covered.join(""), deal.segment, deal.minOrderCents, deal.bundle]);
    if (deal.off > (known.get(terms)?.off ?? 0)) known.set(terms, deal);
  }
  const all = [...known.values()];
  const before = new Map(aftermaths);
  const segments = new Set(all.length ? [NONE, ...all.flatMap(({ segment }) => segment ?? [])] : []);
  return new Map(
    segments.values().map((segment) => {
      const deals = all.filter((deal) => (deal.segment ?? segment) === segment);
      const standing = deals.filter((deal) => !hasCondition(deal));
      const pullsWith = (deal?: Deal): Pulls => {
        const place = deal ? all.indexOf(deal) : "";
        const [key, ...wider] = [`${segment} ${place}`, `${NONE} ${place}`, `${segment} `, `${NONE} `];
        const pulling = pullingFrom([key, ...wider].map((each) => before.get(each)).find(Boolean));
        const priceFactor = withDeals(offered.priceFactor, deal ? [...standing, deal] : standing);
        const pulls = pulling.next({ ...offered, priceFactor }, span);
        aftermaths.set(key, pulling.aftermath);
        return pulls;
      };
      const conditional = deals.filter(hasCondition).map((deal) => ({ ...deal, ...pullsWith(deal) }));
      return [segment, { deals, standing: standing.length ? pullsWith() : undefined, conditional }];
    }),
  );
}
