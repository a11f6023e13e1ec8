import { dayOf, WEEK_DAYS } from "../../world/calendar.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import type { World } from "../world.ts";
import { JOINING_DAYS, peopleOf } from "./customers.ts";
import { elasticityOf } from "./elasticity.ts";
import type { Estimate } from "./estimate.ts";
import type { EffectName } from "./market/effects.ts";
import { sumOf } from "./market/levels.ts";

const SHORT_DAYS = 8 * WEEK_DAYS;
const LONG_GAP_DAYS = 2 * WEEK_DAYS;

/** What the shopper model has learnt of a shop. */
export interface FitSummary {
  /** Of taste, by feature, in log-odds for each unit of it. */
  weights: Record<string, number>;
  /** Null where the files cannot tell, and a published one is used. */
  elasticity: number | null;
  /** The mean `elasticity`, the chance of `lapsing` after an order, and the shop's slope for each effect of an offer. */
  estimates: Record<"elasticity" | EffectName, Estimate> & { lapsing?: Estimate };
  /** Null where the orders have no dates. */
  daysPerRound: number | null;
  /** Lines by the average agent in a round. */
  purchaseRate: number;
  linesPerOrder: number;
  /** Null where the orders have no dates. */
  newCustomersPerWeek: number | null;
  /** The share of lines that are of a product which the buyer bought lately. */
  repeatShare: number;
  /** What the files lack, and what is done about it. */
  lacks: string[];
}

export function summariseFit(
  world: World,
  scenario: Pick<Scenario, "daysPerRound" | "assumptions" | "from">,
): FitSummary {
  const { demand, demand: { market, customers, taste } } = world;
  const elasticity = elasticityOf(demand);
  const daysPerRound = market.span && (scenario.daysPerRound ?? WEEK_DAYS);
  return {
    weights: taste.weights,
    elasticity: elasticity.source === "measured" ? elasticity.value : null,
    estimates: { elasticity, ...market.estimates, ...customers.lapsing && { lapsing: customers.lapsing } },
    daysPerRound,
    purchaseRate: daysPerRound
      ? daysPerRound * sumOf(market.level) / peopleOf(customers)
      : customers.meanRate / market.ordersPerLine,
    linesPerOrder: 1 / market.ordersPerLine,
    newCustomersPerWeek: market.span && customers.newcomers.count * WEEK_DAYS / JOINING_DAYS,
    repeatShare: taste.repeatShare,
    lacks: lacksOf(world, scenario),
  };
}

/** What a shop's files lack, and what the model does about it, in sentences. */
export function lacksOf(
  { products, orders, demand, invented }: World,
  { assumptions, from }: Pick<Scenario, "assumptions" | "from">,
): string[] {
  const { span, seasons } = demand.market;
  const { value, source } = elasticityOf(demand);
  const idleDays = span && from ? dayOf(from) - span.end : 0;
  const unpriced = products.filter(({ priceCents }) => priceCents === null).length;
  return [
    invented && "This is the built-in shop. Its products and orders are invented, and say nothing of a real market.",
    orders.product.length === 0
      ? "There are no orders, so the shoppers are invented, all products sell alike, and a round stands for no set time."
      : !span && "The orders have no dates, so a round stands for no set time, and nobody joins or lapses.",
    span && span.end - span.first < SHORT_DAYS &&
    "The orders cover under eight weeks, so many who count as new customers are old ones seen for the first time.",
    idleDays >= LONG_GAP_DAYS &&
    `The orders end ${idleDays} days before the start. The shop is taken to be as it was then.`,
    span && !seasons && "Seasons are left out: they need over 13 months of orders.",
    assumptions.elasticity !== undefined
      ? `The price elasticity of ${assumptions.elasticity} is your assumption.`
      : source !== "measured" && `The files show too little change of price to measure its effect, so an elasticity ` +
          `of ${value} is borrowed (Bijmolt, van Heerde and Pieters 2005).`,
    unpriced > 0 && `Revenue leaves out the ${unpriced} of ${products.length} products that have no price.`,
  ].filter((sentence) => typeof sentence === "string");
}
