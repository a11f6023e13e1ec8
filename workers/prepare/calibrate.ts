import type { Services } from "../../actors/mind.ts";
import { matchShares, type Pages } from "../../actors/demand/match_shares.ts";
import { Scorer } from "../../actors/demand/scorer.ts";
import { CONVERSION, type Habits, repeatShareOf } from "../../actors/demand/habits.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { needOf, timingOf } from "../../actors/demand/timing.ts";
import type { World } from "../../actors/world.ts";
import { customerCount, historyOf } from "../../world/catalogue.ts";
import { groupByCategory } from "../../world/category_pairs.ts";
import { MEANING_DIMENSIONS } from "../../world/text/meaning.ts";
import { buildNetwork } from "../../world/network.ts";
import { parseScenario, type Scenario } from "../../world/settings/scenario.ts";
import { Shop } from "../../world/shop/shop.ts";
import { dot } from "../../world/text/vectors.ts";
import { Host } from "../pool/host.ts";
import { type Hosts, playPhases } from "../pool/round.ts";
import { matchChains } from "./match_chains.ts";
import { type SampleShopper, sampleShoppers } from "./sample_shoppers.ts";

type Uncalibrated = Omit<World, "habits">;

const PILOT = { agents: 3000, rounds: 10, runs: 2 };
const SAMPLE = { pagesPerProduct: 6, leastPages: 12_000, mostPages: 150_000, pagesPerShopper: 3 };
const PAIRED_CATEGORIES = 16;
/** About how many pages a visit has. The pilot makes up for the error. */
const PAGES_PER_VISIT = 1.5;
/** A shop without orders is taken to have had this many purchases, each this like the one before. */
const ASSUMED = { purchases: 20, likeness: 0.2 };

/**
 * Finds the habits under which a society buys what the shop's customers bought, as often as they did. It uses default
 * settings whatever the scenario says; otherwise it would cancel the very effects that a scenario is meant to show.
 */
export async function calibrate(world: Uncalibrated): Promise<Habits> {
  const scenario = { ...parseScenario({ seed: 0 }), agents: PILOT.agents };
  const shopperOf = sampleShoppers(world, scenario);
  const groups = groupByCategory(world.products, world.orders.product, PAIRED_CATEGORIES);
  const habits = {
    ...matchShares(samplePages(world, shopperOf), {
      sales: world.fit.sales,
      conversion: CONVERSION / PAGES_PER_VISIT,
      repeatShare: repeatShareOf(world.orders),
      likeness: likenessInOrders(world),
    }),
    groupOf: groups.groupOf,
    pairings: new Float32Array((groups.categories.length + 1) ** 2),
  };
  matchChains({ ...world, habits }, groups, shopperOf);
  for (let run = 0; run < PILOT.runs; run++) {
    // The cap is for a shop so small that no reservation makes agents buy enough.
    habits.reservation += Math.max(-1, Math.log(await playPilot({ ...world, habits }, scenario)) / habits.response);
  }
  return habits;
}

function likeness({ meaning: { vectors } }: Uncalibrated, product: number, other: number): number {
  return dot(vectors, product * MEANING_DIMENSIONS, vectors, other * MEANING_DIMENSIONS, MEANING_DIMENSIONS);
}

/** The mean cosine between a purchase and the one before it. */
function likenessInOrders(world: Uncalibrated): number {
  let [purchases, total] = [ASSUMED.purchases, ASSUMED.purchases * ASSUMED.likeness];
  for (let customer = 0; customer < customerCount(world.orders); customer++) {
    const history = historyOf(world.orders, customer);
    for (let line = 1; line < history.length; line++, purchases++) {
      total += likeness(world, history[line], history[line - 1]);
    }
  }
  return total / purchases;
}

function samplePages(world: Uncalibrated, shopperOf: (id: number) => SampleShopper): Pages {
  const scorer = new Scorer(world.fit);
  const { pagesPerProduct, leastPages, mostPages, pagesPerShopper } = SAMPLE;
  const count = Math.min(mostPages, Math.max(leastPages, pagesPerProduct * world.products.length));
  const pages: Pages = { offsets: [0], weight: [], product: [], affinity: [], likeness: [], owned: [] };
  for (let id = 0; pages.weight.length < count; id++) {
    const shopper = shopperOf(id);
    const { history } = shopper;
    scorer.attend(history, history.length);
    for (let visit = 0; visit < pagesPerShopper; visit++) {
      for (const product of shopper.page()) {
        pages.product.push(product);
        pages.affinity.push(scorer.affinity(product));
        pages.likeness.push(likeness(world, product, history.at(-1)!));
        pages.owned.push(history.includes(product));
      }
      pages.offsets.push(pages.product.length);
      pages.weight.push(shopper.need);
    }
  }
  return pages;
}

/** Plays a small society on this thread. Returns its purchases over those that its agents' paces call for. */
async function playPilot(world: World, scenario: Scenario): Promise<number> {
  const { agents } = scenario;
  const network = buildNetwork(scenario);
  const shop = new Shop(world, scenario, network.superstars);
  const assignment = { scenario, network, shards: [{ index: 0, first: 0, end: agents }], ends: [agents] };
  const host = new Host(world, assignment, new LocalMind({ world, scenario, services: {} as Services }));
  const hosts: Hosts = {
    ends: [agents],
    act: (view) => host.open(view).then(async () => [await host.act()]),
    deliver: async (sent) => [await host.deliver(sent.map(([frame]) => frame))],
  };
  let purchases = 0;
  for (let round = 1; round <= PILOT.rounds; round++) purchases += (await playPhases(hosts, shop, round)).unitsSold;
  const timing = timingOf(world.orders);
  let wanted = 0;
  for (let id = 0; id < agents; id++) wanted += needOf(host.personas.of(id).pace, timing);
  return purchases / (wanted * PILOT.rounds);
}
