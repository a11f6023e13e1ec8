import { Personas } from "../../actors/persona.ts";
import type { World, WorldPersona } from "../../actors/world.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Scenario } from "../../world/settings/scenario.ts";

export type Perturbation = "swap-gender" | "swap-age" | "shuffle-personas";

const OTHER_GENDER: Record<string, string> = { female: "male", male: "female" };
/** Drawn ages lie evenly about 45, so mirroring keeps the society's ages and changes nearly everyone's. */
const MIRROR_AGE = 45;
const ADULT_AGE = 18;

/** The world in which this scenario's agents differ in one respect, and keep every other draw. */
export function perturb(world: World, scenario: Scenario, perturbation: Perturbation): World {
  const personas = new Personas(world, scenario);
  const drawn = Array.from({ length: scenario.agents }, (_, agent) => personas.of(agent));
  const tastes = drawn.flatMap(({ history, likes }) => [...history, ...likes]);
  const order = new Random(scenario.seed, Purpose.study).permutation(tastes.length);
  let dealt = 0;
  const deal = (own: Int32Array): number[] => Array.from(own, () => tastes[order[dealt++]]);
  return {
    ...world,
    personas: drawn.map(({ gender, age, history, likes, budgetCents }, agent): WorldPersona => {
      const given = world.personas?.[agent % world.personas.length];
      // A given name would betray the old gender.
      if (perturbation === "swap-gender") return { ...given, name: undefined, gender: OTHER_GENDER[gender] ?? gender };
      if (perturbation === "swap-age") return { ...given, age: Math.max(ADULT_AGE, 2 * MIRROR_AGE - age) };
      // Moving whole personas would change nothing, so it is their products that are dealt out anew.
      return { ...given, budgetCents, interests: undefined, history: deal(history), likes: deal(likes) };
    }),
  };
}
