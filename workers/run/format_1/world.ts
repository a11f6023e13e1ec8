import type { Demand } from "../../../actors/demand/demand.ts";
import type { World, WorldPersona } from "../../../actors/world.ts";
import { customerCount } from "../../../world/catalogue.ts";
import { Purpose, Random } from "../../../world/random.ts";
import { readWorld, type StoredRun } from "../../store/run_folder.ts";
import type { PartReader } from "./tables.ts";

type Learn = (shop: Omit<World, "demand">) => Demand | Promise<Demand>;

/** The world of a format 1 run, with today's model of its shop and its own agents. */
export async function upgradeWorld(run: StoredRun, parts: PartReader, learn: Learn): Promise<World> {
  const stored = readWorld(run.folder);
  // An upgrade that was cut short has replaced it already.
  if (stored.demand) return stored;
  const { products, orders, meaning, bank, network } = stored;
  const personas = await personasOf(run, stored, parts);
  const shop = { products, orders, meaning, bank };
  return { ...shop, demand: await learn(shop), personas, network };
}

/**
 * Today's model would seat other customers, and give them other budgets, so both are set down for each agent. The
 * rest of a persona is drawn from the seed as it was.
 */
async function personasOf({ scenario }: StoredRun, world: World, parts: PartReader): Promise<WorldPersona[]> {
  const customers = new Random(scenario.seed, Purpose.customers).permutation(customerCount(world.orders));
  const rows = await parts.rows<{ budget: number }>("agents", 0, "budget");
  return rows.map(({ budget }, agent) => {
    const given = world.personas?.[agent % world.personas.length] ?? {};
    const isCustomer = customers.length > 0 && !given.history && !given.likes;
    const seat = isCustomer && { customer: customers[agent % customers.length] };
    return { ...given, ...seat, budgetCents: Math.round(100 * budget) };
  });
}
