// An arm may need its control to differ from the base: to lack what it launches, to have its dates or rounds of a day, or to hold prices still. Such an arm
// gets a control of its own, so that no arm's figures depend on which other arms there are.
import { isDeepStrictEqual } from "node:util";
import { completeScenario } from "../../workers/prepare/prepare_world.ts";
import type { World } from "../../actors/world.ts";
import { WEEK_DAYS } from "../../world/calendar.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import { inDays, inRounds } from "../../world/settings/timing.ts";
import { findProducts } from "../../world/shop/interventions.ts";
import type { WorldSource } from "./plan.ts";

/** A scenario, with the key of its world. */
export interface Staged {
  scenario: Scenario;
  world: string;
}

/** An arm, and the control that it is compared with. */
export async function stagePair(
  given: Settings,
  base: Settings,
  worldOf: WorldSource,
  forShop: boolean,
): Promise<[Staged, Staged]> {
  const { key, world } = await worldOf(given);
  const added = given.interventions.slice(base.interventions.length);
  const shared = [...base.interventions, ...forShop ? regularPrices(added, base.interventions, world) : []];
  const own = { ...given, interventions: [...shared, ...added] };
  const launched = launchedBy(added, world);
  const drafted = { ...base, weeks: own.weeks, interventions: shared, ...own.drafts && { drafts: own.drafts } };
  const ofControl = await worldOf(holdingBack(drafted, launched));
  // An arm with a products file of its own may launch what the base's does not have.
  const known = new Set(launched.length ? ofControl.world.products.map(({ id }) => id) : []);
  const control = holdingBack(drafted, launched.filter((id) => known.has(id)));
  const pair = [[holdingBack(own, launched), world], [control, ofControl.world]] as const;
  const apart = pair.map(([settings, world]) => completeScenario(settings, world));
  // Dates or a price plan that split a week need rounds of a day, on both sides and over the same dates.
  const isMixed = pair.every(([{ daysPerRound }]) => !daysPerRound) &&
    apart[0].daysPerRound !== apart[1].daysPerRound &&
    apart[1].daysPerRound === WEEK_DAYS;
  const [scenario, ofBase] = isMixed ? pair.map(([settings, world]) => dayByDay(settings, world)) : apart;
  return [{ scenario, world: key }, { scenario: ofBase, world: ofControl.key }];
}

/**
 * Without a calendar, a product is taken to go on with its occasional sales. Whoever changes its price means its regular
 * one, so both sides hold it there.
 */
function regularPrices(added: Intervention[], base: Intervention[], { products, demand }: World): Intervention[] {
  const pricedBy = (some: Intervention[]): Set<number> =>
    new Set(some.flatMap(({ price }) => price ? findProducts(products, price) : []));
  const own = [...pricedBy(added).difference(pricedBy(base))].sort((a, b) => a - b);
  const ids = own.filter((at) => Math.abs(demand.market.regular[at] - 1) > 0.002).map((at) => products[at].id);
  return ids.length ? [{ round: 1, price: { products: ids, categories: [], factor: 1, of: "regular" } }] : [];
}

function dayByDay(settings: Settings, world: World): Scenario {
  const weekly = completeScenario({ ...settings, daysPerRound: WEEK_DAYS, interventions: [] }, world);
  const daily = inDays({ ...weekly, interventions: settings.interventions });
  return { ...daily, interventions: daily.interventions.map((each) => inRounds(each, daily)) };
}

export function launchedBy(interventions: Settings["interventions"], { products }: World): string[] {
  return interventions.flatMap(({ launch }) => launch ? findProducts(products, launch) : []).map((at) =>
    products[at].id
  );
}

export function holdingBack<Some extends Settings>(settings: Some, ids: string[]): Some {
  const { shop } = settings;
  return { ...settings, shop: { ...shop, unreleased: [...new Set([...shop.unreleased, ...ids])] } };
}

export function isSameRun(a: Staged, b: Staged): boolean {
  return a.world === b.world && isDeepStrictEqual(a.scenario, b.scenario);
}
