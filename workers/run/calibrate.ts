import { SHOP } from "../../actors/messages.ts";
import type { Services } from "../../actors/mind.ts";
import type { Habits } from "../../actors/minds/habits.ts";
import { LocalMind } from "../../actors/minds/local.ts";
import type { World } from "../../actors/world.ts";
import { buildNetwork } from "../../world/network.ts";
import { parseScenario } from "../../world/scenario.ts";
import { Shop } from "../../world/shop.ts";
import { Host } from "../pool/host.ts";
import { Mailboxes } from "../pool/mail.ts";

const PILOT_AGENTS = 5000;
const STEPS = 6;

/**
 * Finds the reservation utility at which a pilot society buys at the shop's rate. The pilot has default settings
 * whatever the scenario says; otherwise it would cancel the very effects that a scenario is meant to show.
 */
export async function calibrate(world: World): Promise<Habits> {
  const scenario = { ...parseScenario({ seed: 0, social: { enabled: false } }), agents: PILOT_AGENTS };
  const network = buildNetwork(scenario);
  const view = new Shop(world, scenario, network.superstars).open(1);
  const assignment = { scenario, network, shards: [{ index: 0, first: 0, end: PILOT_AGENTS }], ends: [PILOT_AGENTS] };
  const habits = { ...world.habits, reservation: 2 };
  const pilot = { ...world, habits };
  for (let step = 0; step < STEPS; step++) {
    const host = new Host(pilot, assignment, new LocalMind({ world: pilot, scenario, services: {} as Services }));
    await host.open(view);
    const orders = new Mailboxes((await host.act()).slice(-1), SHOP, SHOP + 1).of(SHOP).length;
    // In a logit, purchases fall by a factor of e at most for each unit of reservation utility.
    habits.reservation += 1.5 * Math.log((orders + 1) / (habits.purchaseRate * PILOT_AGENTS));
  }
  return habits;
}
