import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { peopleOf, peoplePerAgent } from "../../actors/demand/customers.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import { Seats } from "../../actors/demand/seats.ts";
import { lacksOf } from "../../actors/demand/summary.ts";
import type { World } from "../../actors/world.ts";
import { completeScenario, DEFAULT_AGENTS } from "../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { dateOf, dayOf, WEEK_DAYS } from "../../world/calendar.ts";
import { StopError } from "../../world/errors.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import { PriceList } from "../../world/shop/price_list.ts";
import { openRun, type RunTables } from "../tables/open_run.ts";
import { intervalOf } from "./intervals.ts";
import { runOrResume } from "./run_or_resume.ts";
import { agentsWithin, type Limited } from "./size_limit.ts";

/** One product in one week, at the real shop's size. */
export interface ForecastRow {
  product_id: string;
  /** The week's first day. */
  date: string;
  lines: number;
  units: number;
  /** Null where the product has no price. */
  revenue: number | null;
  /** A 90% interval of the units. */
  low: number;
  high: number;
}

/** A guest's order counts among the `buyers`, and not among the `newCustomers`. */
export type Totals = Record<"orders" | "lines" | "units" | "revenue" | "buyers" | "newCustomers", number>;

export interface Forecast {
  /** The first and the last day. */
  period: { from: string; to: string };
  weeks: number;
  /** The society that was played, and how many real people each of its agents stands for. */
  agents: number;
  peoplePerAgent: number;
  totals: Totals;
  rows: ForecastRow[];
  /** What the files lack, and what was done about it. */
  notes: string[];
}

/**
 * The society's own luck adds one part in so many copies to the variance of a real week's. It has as many copies of
 * each person as these limits allow.
 */
const MOST = { copies: 100, lines: 3_000_000, turns: 4_000_000, agents: 500_000 };

/**
 * Plays a society through `settings.weeks`, and scales what it buys to the real shop.
 * @param options.keep A folder in which the run stays, or goes on if it is there. Without it, the run is not kept.
 * @param inspect Is handed the run before it goes.
 */
export async function playForecast(
  world: World,
  settings: Settings & { weeks: number },
  { keep, limit, ...options }: RunOptions & Limited & { keep?: string },
  inspect?: (tables: RunTables) => Promise<void>,
): Promise<Forecast> {
  const completed = completeScenario(settings, world);
  const wanted = world.network?.agents ?? world.personas?.length ?? agentsFor(world, completed);
  const agents = settings.agents ?? agentsWithin(limit, wanted, completed.rounds);
  const scale = peoplePerAgent(world.demand.customers, agents);
  const scenario = { ...completed, agents, shop: { ...completed.shop, realSize: true } };
  const out = keep ?? mkdtempSync(join(tmpdir(), "lmagent-forecast-"));
  try {
    const { status, reason } = await runOrResume(scenario, out, { ...options, world, disposable: !keep, bare: !keep });
    if (status !== "done") throw new StopError(`The forecast stopped: ${reason!.replace(/\bresume\b/, "try again")}`);
    using tables = await openRun(out);
    const first = dayOf(scenario.from!);
    const period = { from: dateOf(first), to: dateOf(first + settings.weeks * WEEK_DAYS - 1) };
    await inspect?.(tables);
    return {
      period,
      weeks: settings.weeks,
      agents,
      peoplePerAgent: scale,
      totals: await totalsOf(tables, world, period.to, scale),
      rows: await rowsOf(tables, world, first, settings.weeks, scale),
      notes: lacksOf(world, scenario),
    };
  } finally {
    if (!keep) rmSync(out, { recursive: true, force: true });
  }
}

function agentsFor({ demand: { customers, market } }: World, { rounds, daysPerRound, mind }: Scenario): number {
  if (mind.kind !== "local") return DEFAULT_AGENTS;
  const people = peopleOf(customers);
  const lines = sumOf(market.level) * rounds * daysPerRound!;
  const copies = Math.min(MOST.copies, MOST.lines / lines, MOST.turns / rounds / people, MOST.agents / people);
  return Math.ceil(people * (Math.floor(copies) || copies));
}

async function totalsOf(tables: RunTables, world: World, to: string, scale: number): Promise<Totals> {
  const [totals] = await tables.query<Omit<Totals, "newCustomers"> & { agents: number[] | null }>(
    `SELECT count(DISTINCT order_id) AS orders, count(*) AS lines, coalesce(sum(quantity), 0) AS units,
       coalesce(sum(round(100 * amount)), 0) / 100 AS revenue, count(DISTINCT agent_id) AS buyers,
       list(DISTINCT agent_id) AS agents
     FROM purchases WHERE date <= $to::DATE`,
    { to },
  );
  const { agents, ...sums } = totals;
  const seats = new Seats(world.orders, world.demand, tables.run.scenario.seed);
  const newCustomers = (agents ?? []).filter((agent) => seats.of(agent).standing === "newcomer").length;
  const scaled = Object.entries({ ...sums, newCustomers }).map(([name, value]) => [name, rounded(value * scale, 2)]);
  return Object.fromEntries(scaled);
}

interface Sold {
  product_id: string;
  week: number;
  lines: number;
  units: number;
  squares: number;
  cents: number;
}

async function rowsOf(
  tables: RunTables,
  world: World,
  first: number,
  weeks: number,
  scale: number,
): Promise<ForecastRow[]> {
  const sold = await tables.query<Sold>(
    `SELECT product_id, (date - $from::DATE) // ${WEEK_DAYS} AS week, count(*) AS lines, sum(quantity) AS units,
       sum(quantity::DOUBLE ** 2) AS squares, sum(round(100 * amount)) AS cents
     FROM purchases GROUP BY ALL`,
    { from: dateOf(first) },
  );
  const byProduct = Map.groupBy(sold, ({ product_id }) => product_id);
  const { levelVariance, drift, dispersion, errors, span } = world.demand.market;
  const weeksIdle = (first - span!.end) / WEEK_DAYS;
  const list = new PriceList(world);
  const offers = Array.from({ length: weeks }, (_, week) => {
    return list.over({ first: first + week * WEEK_DAYS, end: first + (week + 1) * WEEK_DAYS });
  });
  return world.products.flatMap(({ id, priceCents }, product) =>
    offers.map(({ priceFactor }, week): ForecastRow => {
      const own = byProduct.get(id)?.find((each) => each.week === week);
      const units = (own?.units ?? 0) * scale;
      // Luck, and then what is not known: the level, how it drifts, the week's own noise and the response to price.
      const doubt = levelVariance[product] + (weeksIdle + week + 1) * drift + dispersion;
      const variance = (own?.squares ?? 0) * scale * (1 + scale) + units ** 2 * Math.min(MOST_DOUBT, doubt);
      const [low, high] = intervalOf(units, variance, errors.price[product] * Math.log(priceFactor[product]));
      return {
        product_id: id,
        date: dateOf(first + week * WEEK_DAYS),
        lines: rounded((own?.lines ?? 0) * scale, 3),
        units: rounded(units, 3),
        revenue: priceCents === null ? null : rounded((own?.cents ?? 0) * scale / 100, 2),
        low,
        high,
      };
    })
  );
}

/** Of a product that has hardly sold, next to nothing is known. More doubt would only push its interval to zero. */
const MOST_DOUBT = 2;

function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}
