// How a shopper meets discounts and bundles. It responds to one as to a price cut, if the order that it would then make
// meets the deal's condition. Otherwise it shops as if there were none.
import { NONE } from "../../world/catalogue.ts";
import { Purpose } from "../../world/random.ts";
import type { Deal } from "../../world/shop/shop_view.ts";
import type { Agent } from "../agent.ts";
import { hasCondition, type SegmentDeals } from "./market/deal_pulls.ts";
import type { Pulls } from "./market/pulls.ts";
import type { Shopper, ShoppingList } from "./shopper.ts";
import { drawLine, type LineTerms } from "./usual_lines.ts";

/** The most needs that a shopper adds to reach a minimum order. */
const MOST_TOP_UPS = 3;

/** A line of an order, at the price before any deal. */
export interface Priced {
  product: number;
  units: number;
  cents: number;
}

const NO_DEALS: SegmentDeals = { deals: [], conditional: [] };

function segmentDeals({ shop: { view: { dealPulls } }, state }: Agent): SegmentDeals {
  return dealPulls.size === 0 ? NO_DEALS : dealPulls.get(state.segment) ?? dealPulls.get(NONE)!;
}

/** The deals that are open to an agent's segment. */
export function dealsFor(agent: Agent): Deal[] {
  return segmentDeals(agent).deals.filter(({ off }) => off > 0);
}

/** What moves an agent whatever it orders: the shelf prices, less the discounts for its segment. */
export function pullsOn(agent: Agent): Pulls {
  return segmentDeals(agent).standing ?? agent.shop.view;
}

/** The factor on an agent's visits, were every order to meet the conditions of its deals. */
export function trafficWithDeals(agent: Agent): number {
  return segmentDeals(agent).conditional.reduce((most, { traffic }) => Math.max(most, traffic), pullsOn(agent).traffic);
}

function valueOf(lines: Priced[], counts: (line: Priced) => unknown = () => true): number {
  return lines.reduce((cents, line) => counts(line) ? cents + line.units * line.cents : cents, 0);
}

function meets({ minOrderCents, bundle }: Deal, lines: Priced[]): boolean {
  return valueOf(lines) >= minOrderCents && bundle.every((part) => lines.some(({ product }) => product === part));
}

function savingCents({ covered, off }: Deal, lines: Priced[]): number {
  return off * valueOf(lines, ({ product }) => covered[product]);
}

/** What an order gets: every deal without a condition, and of the others that it meets the one that saves it most. */
export function dealsEarned(agent: Agent, lines: Priced[]): Deal[] {
  const deals = dealsFor(agent);
  const met = deals.filter((deal) => hasCondition(deal) && meets(deal, lines));
  met.sort((a, b) => savingCents(b, lines) - savingCents(a, lines));
  return [...deals.filter((deal) => !hasCondition(deal)), ...met.slice(0, 1)];
}

/** The units and markup of so many usual lines in an agent's nth order of the round. Asking again gives the same. */
export function usualTerms(agent: Agent, order: number, product: number, wanted: number, bulk: number): LineTerms {
  const random = agent.random(Purpose.terms).branch(order).branch(product);
  const draw = (): LineTerms => drawLine(agent.stage.world.demand.lines, product, agent.state.size, bulk, random);
  const terms = draw();
  for (let time = 1; time < wanted; time++) terms.units += draw().units;
  return terms;
}

/** Why a visit is made: it is a first order, a regular one, or one that only a deal with a condition has brought. */
export type Cause = "first" | "regular" | "tempted";

/** What an agent comes for in one visit, and the pulls under which it buys that. */
export function listFor(shopper: Shopper, agent: Agent, visit: number, cause: Cause): [ShoppingList, Pulls] {
  const usual = pullsOn(agent);
  const draw = (pulls: Pulls, traffic: number, topUps = 0): ShoppingList =>
    shopper.attend(agent).drawList(visit, pulls, cause === "first" ? 1 : traffic, topUps);
  const priced = (list: ShoppingList, { bulk }: Pulls): Priced[] =>
    Array.from(list, ([product, wanted]) => {
      const { units, markup } = usualTerms(agent, visit, product, wanted, bulk[product]);
      return { product, units, cents: Math.round((agent.shop.priceCents(product) ?? 0) * markup) };
    });
  const otherwise: ShoppingList = cause === "tempted" ? new Map() : draw(usual, usual.traffic);
  let best: [ShoppingList, Pulls] = [otherwise, usual];
  let bestCents = 0;
  for (const deal of segmentDeals(agent).conditional) {
    // Those who order as a deal asked are the ones who have stocked up on it.
    if (deal.off === 0 && bestCents === 0 && meets(deal, priced(otherwise, usual))) {
      best = [draw(deal, usual.traffic), deal];
    }
    for (let topUps = 0; deal.off > 0 && topUps <= MOST_TOP_UPS; topUps++) {
      const list = draw(deal, trafficWithDeals(agent), topUps);
      const lines = priced(list, deal);
      const [isMet, cents] = [meets(deal, lines), savingCents(deal, lines)];
      if (isMet && cents >= bestCents) [best, bestCents] = [[list, deal], cents];
      // It tops an order up only where what is missing costs no more than the deal saves.
      if (isMet || deal.bundle.length > 0 || deal.minOrderCents - valueOf(lines) > cents) break;
    }
  }
  return best;
}
