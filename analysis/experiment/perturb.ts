import { Personas } from "../../actors/persona.ts";
import type { World, WorldPersona } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Scenario } from "../../world/settings/scenario.ts";

export type Perturbation = "swap-gender" | "swap-age" | "shuffle-personas" | "no-history";

const OTHER_GENDER: Record<string, string> = { female: "male", male: "female" };
/** Drawn ages lie evenly about 45, so mirroring keeps the society's ages and changes nearly everyone's. */
const MIRROR_AGE = 45;
const ADULT_AGE = 18;

/** The world in which this scenario's agents differ in one respect, and keep every other draw. */
export function perturb(world: World, scenario: Scenario, perturbation: Perturbation): World {
  if (perturbation === "no-history") return withoutHistory(world);
  const personas = new Personas(world, scenario);
  const drawn = Array.from({ length: scenario.agents }, (_, agent) => personas.of(agent));
  if (
    drawn.some(({ gender, age }) =>
      perturbation === "swap-age" ? age === undefined : perturbation === "swap-gender" && !gender
    )
  ) {
    throw new InputError(
      `Cannot use ${perturbation}: orders do not tell a customer's gender or age. Give them in a personas file, or set mind.inventDemographics.`,
    );
  }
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
      if (perturbation === "swap-age") return { ...given, age: Math.max(ADULT_AGE, 2 * MIRROR_AGE - age!) };
      // Moving whole personas would change nothing, so it is their products that are dealt out anew.
      return { ...given, budgetCents, interests: undefined, history: deal(history), likes: deal(likes) };
    }),
  };
}

/**
 * The shop on its opening day. Its products appeal as they do, but nobody knows them: there are no reviews, counts
 * start at the `sold` column or at 0, and each agent is one person.
 */
export function withoutHistory(world: World): World {
  const { products, demand, demand: { reputation: { stars }, customers } } = world;
  const reputation = {
    stars,
    reviews: new Int32Array(products.length),
    sold: Int32Array.from(products, ({ sold = 0 }) => sold),
    familiarity: new Float32Array(products.length),
  };
  return { ...world, demand: { ...demand, reputation, customers: { ...customers, unscaled: true } } };
}

/** The shop with steady prices, where nobody joins or lapses and all order at one rate. */
export function withEveryoneShopping(world: World, rate: number): World {
  const { demand, demand: { customers, customers: { known, guests, newcomers }, market } } = world;
  const each = (value: number): Float32Array => customers.rate.map(() => value);
  return {
    ...world,
    prices: undefined,
    demand: {
      ...demand,
      market: { ...market, seasons: null, aftermath: undefined },
      customers: {
        ...customers,
        known: known.length ? known : guests.models,
        rate: each(rate),
        staying: each(1),
        leaving: each(0),
        newcomers: { ...newcomers, count: 0 },
        guests: { ...guests, count: 0 },
        meanRate: rate,
      },
    },
  };
}
