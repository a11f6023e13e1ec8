import { globSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fitDemand } from "../../actors/demand/demand.ts";
import type { World } from "../../actors/world.ts";
import { BANK_TEXTS } from "../../memory/bank.ts";
import { spanOf } from "../../world/calendar.ts";
import type { ShopData } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { buildMeaning } from "../../world/text/meaning.ts";
import { embeddedText } from "../../world/text/product_text.ts";
import { hasRemoteRecommender, type Scenario, type Settings } from "../../world/settings/scenario.ts";
import { inDays, inRounds, splitsRound } from "../../world/settings/timing.ts";
import { Embedder, EMBEDDER_NAME } from "../models/embedder.ts";
import { cached } from "../store/cache.ts";
import { calendarOf } from "./calendar_of.ts";
import { calibrate } from "./calibrate.ts";
import { Crew, isLarge } from "./crew.ts";
import { loadSociety, placePersonas } from "./given_society.ts";

export const DEFAULT_AGENTS = 10_000;

/** Told how far a long task has come. */
export type OnProgress = (task: string, done: number, total: number) => void;

export interface Reporting {
  onProgress?: OnProgress;
  /** Told what the files hold that could not be used. */
  warn?: (message: string) => void;
  /** Stops the embedding or the fit, with a `StopError`. */
  signal?: AbortSignal;
  /** By default one for each core. The result does not depend on it. */
  workers?: number;
}

/** Reads the scenario's files and makes them ready to run. It depends on no seed, so many runs can share it. */
export async function prepareWorld(settings: Settings, reporting: Reporting = {}): Promise<World> {
  const shop = await loadShop(settings, { warn: reporting.warn });
  const { personas, network } = await loadSociety(settings);
  // A calendar that cannot be met is refused before the slow part.
  calendarOf(settings, shop);
  const world = await prepareShop(shop, reporting);
  return { ...world, personas: personas && await placePersonas(personas, world), network };
}

/** All of a shop that its fit depends on. Of the price plan, that is only which products have one. */
export function shopKey({ products, orders, prices, segmentNames }: ShopData): (string | ArrayBufferView)[] {
  const end = spanOf(orders)?.end ?? -Infinity;
  const past = Object.values(prices ?? {}).map((column) =>
    column.filter((_: number, row: number) => prices!.day[row] < end)
  );
  const planned = prices ? [Int32Array.from(new Set(prices.product)).sort()] : [];
  return [JSON.stringify([products, segmentNames, BANK_TEXTS]), ...Object.values(orders), ...past, ...planned];
}

/** The code that fits and calibrates. Any edit to it makes a cached fit stale. */
function methodText(): string {
  const root = join(import.meta.dirname!, "../..");
  const patterns = ["{memory,actors,workers/prepare,workers/pool}/**/*.ts", "world/{,shop/,text/,settings/}*.ts"];
  return globSync(patterns, { cwd: root }).sort().map((path) => readFileSync(join(root, path), "utf8")).join();
}

/** Embeds, fits and calibrates a shop, or finds that in the cache. */
export async function prepareShop(
  { products, orders, prices, currency, segmentNames, invented }: ShopData,
  { onProgress, signal, workers = availableParallelism() }: Reporting = {},
): Promise<World> {
  const shop = { products, orders, prices, currency, segmentNames, invented };
  const learnt = await cached("shops", [methodText(), EMBEDDER_NAME, ...shopKey(shop)], async () => {
    const embedder = new Embedder({ signal });
    const [embeddings, bank] = await Promise.all([
      embedder.embed(products.map(embeddedText), (done, total) => onProgress?.("Embedding products", done, total)),
      embedder.embed(BANK_TEXTS),
    ]).finally(() => embedder.close());
    // Its workers load while the products' neighbours are found.
    using crew = new Crew(isLarge(shop) ? workers : 1, signal);
    return await learnShop({ ...shop, meaning: buildMeaning(embeddings), bank }, { onProgress, crew }, embeddings);
  });
  return { ...shop, ...learnt };
}

/** Fits and calibrates a shop whose products are embedded already. */
export async function learnShop(
  shop: Omit<World, "demand">,
  { onProgress, crew = new Crew() }: { onProgress?: OnProgress; crew?: Crew } = {},
  embeddings?: Float32Array,
): Promise<Pick<World, "meaning" | "bank" | "demand">> {
  const { meaning, bank } = shop;
  onProgress?.("Fitting the shopper model", 0, 1);
  const [profiles, weights] = await crew.both(
    (fitter) => fitter.learnProfiles(shop.products, shop.orders, meaning),
    (fitter) => fitter.fitWeights(shop, meaning),
  );
  const demand = fitDemand(shop, meaning, embeddings, { ...profiles, weights });
  onProgress?.("Fitting the shopper model", 1, 1);
  const calibration = await calibrate({ ...shop, demand }, {
    // Where orders have no dates, a product's level is itself a guess from taste, and holding it would only add noise.
    byProduct: demand.market.span !== null || shop.orders.product.length === 0,
    onProgress: (done, total) => onProgress?.("Calibrating", done, total),
    crew,
  });
  return { meaning, bank, demand: { ...demand, calibration } };
}

/** Settles the number of agents and the calendar, which the user's files may decide. */
export function completeScenario(settings: Settings, world: World): Scenario {
  const networked = world.network?.agents;
  const agents = settings.agents ?? networked ?? world.personas?.length ?? DEFAULT_AGENTS;
  if (networked !== undefined && agents !== networked) {
    throw new InputError(`The network has ${networked} agents, not ${agents}: leave out the number of agents.`);
  }
  const absent = world.network?.superstars?.find((superstar) => superstar >= agents);
  if (absent !== undefined) {
    throw new InputError(`Persona ${absent + 1} is a superstar, but there are only ${agents} agents: ask for more.`);
  }
  // What a recommender at a URL is fed comes from the run's impressions.
  const impressions = settings.shop.impressions || hasRemoteRecommender(settings);
  const laidOut = {
    ...settings,
    agents,
    shop: { ...settings.shop, impressions },
    ...calendarOf(settings, world),
  };
  const needsDays = !settings.daysPerRound && laidOut.interventions.some((each) => splitsRound(each, laidOut));
  const scenario = needsDays ? inDays(laidOut) : laidOut;
  return { ...scenario, interventions: scenario.interventions.map((each) => inRounds(each, scenario)) };
}
