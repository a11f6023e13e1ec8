import { mean, sampleRankCorrelation } from "simple-statistics";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { smoothedShares } from "../../actors/demand/undated.ts";
import type { World } from "../../actors/world.ts";
import { calibrate } from "../../workers/prepare/calibrate.ts";
import { InputError } from "../../world/errors.ts";
import type { Observation } from "../experiment/conclude.ts";
import { figure, levelText } from "../experiment/headline.ts";
import { withEveryoneShopping, withoutHistory } from "../experiment/perturb.ts";
import { CONTROL } from "../experiment/settings.ts";
import { agentsWithin } from "../forecast/size_limit.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings, WorldScores } from "./result.ts";

const DEFAULT_PURCHASES = 1000;
/** A world is played for this many times its purchases, so that luck does not leave it short. */
const SPARE = 1.5;
/** A model's agents buy at a pace of their own: about this many purchases in a world. */
const MODEL_PURCHASES = 8;
const PRODUCTS_DRAWN = 100;

/** How unequal and how unpredictable success becomes once shoppers see what others chose. */
export async function worlds(laboratory: Laboratory): Promise<Findings> {
  const { settings: { purchases = DEFAULT_PURCHASES, base }, scenario: { rounds, daysPerRound = 1, mind } } =
    laboratory;
  if (laboratory.world.products.length < 2) throw new InputError("Parallel worlds need at least two products.");
  const { experiment: { seeds, arms: shown }, options: { limit } } = laboratory;
  const runs = (Array.isArray(seeds) ? seeds.length : seeds) * (Object.keys(shown).length + 1);
  const wanted = Math.ceil(mind.kind === "local" ? SPARE * purchases : purchases / MODEL_PURCHASES);
  const agents = base.agents as number | undefined ?? agentsWithin(limit, wanted, rounds * runs);
  const { ordersPerLine } = laboratory.world.demand.market;
  const appealing = await withAppealOfOrders(laboratory.world);
  const world = withEveryoneShopping(
    withoutHistory(appealing),
    SPARE * purchases * ordersPerLine / agents / rounds / daysPerRound,
  );
  const sales = `SELECT product_id, count(*) AS lines FROM (
    FROM purchases ORDER BY round, hash(round, agent_id, product_id) LIMIT ${purchases}) GROUP BY 1 ORDER BY 1`;
  // Whatever the shop shows today, the control shows nothing.
  const shop = { shows: { counts: false, ranked: false, badges: 0 } };
  const { arms, runsOf } = await laboratory.run("experiment", { base: { agents, shop }, tables: { sales } }, world);

  const { products, demand: { market: { level }, taste } } = world;
  const appeal = Array.from(world.demand.market.span ? level : taste.sales);
  const linesOf = ({ tables }: Observation): number[] => {
    const lines = new Map(tables.sales.map(({ product_id, lines }) => [product_id, lines as number]));
    return products.map(({ id }) => lines.get(id) ?? 0);
  };
  const least = Math.min(...arms.flatMap(runsOf).map((run) => sumOf(linesOf(run))));
  if (least === 0) throw new InputError("A world ended with no purchase: give more --agents or --rounds.");
  const displays = arms.map((arm) => {
    const shares = runsOf(arm).map(linesOf).map(asShares);
    const display = (arm === CONTROL ? "none" : arm) as WorldScores["display"];
    const correlations = shares.map((own) => sampleRankCorrelation(own, appeal));
    return {
      display,
      shares,
      ginis: shares.map(gini),
      tops: shares.map((own) => own.reduce((a, b) => Math.max(a, b))),
      correlations,
    };
  });
  const scores = displays.map(({ display, shares, ginis, tops, correlations }): WorldScores => ({
    display,
    gini: mean(ginis),
    top: mean(tops),
    unpredictability: unpredictability(shares),
    appealCorrelation: Number.isNaN(mean(correlations)) ? null : mean(correlations),
  }));
  const appealShares = asShares(Array.from(level));
  const drawn = [...products.keys()].sort((a, b) => level[b] - level[a]).slice(0, PRODUCTS_DRAWN);
  const [none, counts, ranked] = scores;
  return {
    worlds: scores,
    shares: displays.flatMap(({ display, shares }) =>
      drawn.map((at) => ({
        display,
        title: products[at].title,
        appeal: appealShares[at],
        shares: shares.map((own) => own[at]),
      }))
    ),
    findings: [
      `In worlds of ${figure(purchases)} purchases, the top product takes ${
        levelText(none.top, "share")
      } where nobody ` +
      `sees what others chose, ${levelText(counts.top, "share")} with sales counts, and ${
        levelText(ranked.top, "share")
      } ` +
      "with a list ranked by them.",
      `With the list, a product's share differs between two worlds ${
        figure(ranked.unpredictability / none.unpredictability)
      } ` +
      "times as much as by luck alone.",
      ...mind.kind === "local"
        ? ["The weights of counts and position were fitted on Music Lab's experiments 1 and 2."]
        : [],
      ...products.some(({ sold }) => sold) ? ["The counts started from the products' `sold` column."] : [],
      ...least < purchases ? [`One world had only ${figure(least)} purchases: give more --agents.`] : [],
    ],
    tables: [{
      title: "Means over the worlds",
      columns: ["display", "Gini", "top product", "unpredictability", "correlation with appeal"],
      rows: displays.map(({ display, ginis, tops, correlations }, at) => [
        display,
        meanCell(ginis),
        meanCell(tops, "share"),
        figure(scores[at].unpredictability),
        meanCell(correlations),
      ]),
    }],
  };
}

/** Orders without dates are here a measure of lasting appeal, and not a history whose end matters most. */
async function withAppealOfOrders(world: World): Promise<World> {
  const { market, taste, calibration } = world.demand;
  if (market.span) return world;
  const level = smoothedShares(taste.sales);
  const appeal = level.map((share) => Math.log(share * level.length));
  const demand = { ...world.demand, market: { ...market, level }, calibration: { ...calibration, appeal } };
  return { ...world, demand: { ...demand, calibration: await calibrate({ ...world, demand }, { byProduct: true }) } };
}

function asShares(values: number[]): number[] {
  const total = sumOf(values);
  return values.map((value) => value / total);
}

/** 0 where all products sell alike, and near 1 where one sells everything. */
export function gini(shares: number[]): number {
  return sumOf(shares.toSorted((a, b) => a - b).map((share, rank) => share * (2 * rank + 1 - shares.length))) /
    shares.length;
}

/** The mean absolute difference in a product's share between two worlds. */
export function unpredictability(worlds: number[][]): number {
  return mean(
    worlds.flatMap((own, at) =>
      worlds.slice(at + 1).map((other) => mean(own.map((share, product) => Math.abs(share - other[product]))))
    ),
  );
}
