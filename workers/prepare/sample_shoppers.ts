import { HISTORY_LENGTH } from "../../actors/demand/scorer.ts";
import { repeatShareOf } from "../../actors/demand/habits.ts";
import { searchChance } from "../../actors/minds/local/local_mind.ts";
import { needOf, timingOf } from "../../actors/demand/timing.ts";
import { Personas } from "../../actors/persona.ts";
import type { World } from "../../actors/world.ts";
import { Purpose, Random } from "../../world/random.ts";
import { recent, RECOMMENDERS } from "../../world/shop/recommenders.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { Shop } from "../../world/shop/shop.ts";
import { Storefront } from "../../world/shop/storefront.ts";

/** A shopper without memory, friends or a wallet, which makes it cheap enough to calibrate on. */
export interface SampleShopper {
  history: Int32Array;
  /** The purchases that it should make in a round. */
  need: number;
  random: Random;
  /** The first page of another visit, recommended or searched for, without what it cannot afford. */
  page(): number[];
}

/** Makes the shopper that an agent starts as. */
export function sampleShoppers(world: Omit<World, "habits">, scenario: Scenario): (id: number) => SampleShopper {
  const { products, orders, meaning, fit } = world;
  const view = new Shop(world, scenario, new Int32Array()).open(1);
  const recommender = RECOMMENDERS[view.recommender]({ products, view, related: fit.related, pastSales: fit.sales });
  const shop = new Storefront(products, view, meaning, recommender, scenario.shop.pageSize);
  const [personas, timing, repeatShare] = [new Personas(world, scenario), timingOf(orders), repeatShareOf(orders)];
  return (id) => {
    const { history, likes, pace, search, budgetCents } = personas.of(id);
    const random = new Random(0, Purpose.fit, id, 1);
    return {
      history: history.length ? history.subarray(-HISTORY_LENGTH) : likes,
      need: needOf(pace, timing),
      random,
      page() {
        const listing = random.next() < searchChance(search, repeatShare)
          ? shop.search({ text: "", product: recent(this.history, random) })
          : shop.recommend({ id, history: this.history }, random);
        return listing([]).filter((product) => (products[product].priceCents ?? 0) <= budgetCents);
      },
    };
  };
}
