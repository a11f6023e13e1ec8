import type { Calibration } from "../../actors/demand/demand.ts";
import { learnProfiles } from "../../actors/demand/taste/product_profiles.ts";
import { fitWeights } from "../../actors/demand/taste/weights.ts";
import type { World } from "../../actors/world.ts";
import { type Bought, playPilot } from "./pilot.ts";

/** The parts of a fit that can go side by side. */
export class Fitter {
  readonly learnProfiles = learnProfiles;
  readonly fitWeights = fitWeights;
  #world!: World;

  /** The shop in which later pilots play. */
  load(world: World): void {
    this.#world = world;
  }

  pilot(calibration: Calibration, agents: number, seed: number): Promise<Bought> {
    return playPilot({ ...this.#world, demand: { ...this.#world.demand, calibration } }, agents, seed);
  }
}
