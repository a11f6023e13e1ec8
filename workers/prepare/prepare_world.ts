import { FIT_VERSION, fitShop } from "../../actors/demand/fit.ts";
import { timingOf } from "../../actors/demand/timing.ts";
import type { World } from "../../actors/world.ts";
import { BANK_TEXTS } from "../../memory/bank.ts";
import { productText, type ShopData } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { buildMeaning } from "../../world/text/meaning.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import { Embedder } from "../models/embedder.ts";
import { cached } from "../store/cache.ts";
import { calibrate } from "./calibrate.ts";
import { loadSociety, placePersonas } from "./given_society.ts";

/** Keys the cache of prepared shops: raise it when the space of meanings or the calibration changes. */
const PREPARATION_VERSION = 4;
export const DEFAULT_AGENTS = 10_000;

/** Told how far a long task has come. */
export type OnProgress = (task: string, done: number, total: number) => void;

/** Reads the scenario's files and makes them ready to run. It depends on no seed, so many runs can share it. */
export async function prepareWorld(settings: Settings, onProgress?: OnProgress): Promise<World> {
  const shop = await loadShop(settings);
  const { personas, network } = await loadSociety(settings);
  // A length of round that cannot be met is refused before the slow part.
  timingOf(shop.orders, settings.daysPerRound);
  const world = await prepareShop(shop, onProgress);
  return { ...world, personas: personas && await placePersonas(personas, world), network };
}

/** All that a prepared shop depends on. */
export function shopKey({ products, orders }: ShopData): (string | ArrayBufferView)[] {
  return [`${PREPARATION_VERSION} ${FIT_VERSION}`, JSON.stringify([products, BANK_TEXTS]), ...Object.values(orders)];
}

/** Embeds, fits and calibrates a shop, or finds that in the cache. */
export async function prepareShop({ products, orders }: ShopData, onProgress?: OnProgress): Promise<World> {
  const learnt = await cached("shops", shopKey({ products, orders }), async () => {
    const embedder = new Embedder();
    const [embeddings, bank] = await Promise.all([
      embedder.embed(products.map(productText), (done, total) => onProgress?.("Embedding products", done, total)),
      embedder.embed(BANK_TEXTS),
    ]).finally(() => embedder.close());
    onProgress?.("Fitting the local mind", 0, 1);
    const meaning = buildMeaning(embeddings);
    const fit = fitShop({ products, orders }, meaning);
    const habits = await calibrate({ products, orders, meaning, bank, fit });
    onProgress?.("Fitting the local mind", 1, 1);
    return { meaning, bank, fit, habits };
  });
  return { products, orders, ...learnt };
}

/** Settles the number of agents and the length of a round, which the user's files may decide. */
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
  return { ...settings, agents, daysPerRound: timingOf(world.orders, settings.daysPerRound).daysPerRound ?? undefined };
}
