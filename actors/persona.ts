import { customerCount, historyOf } from "../world/catalogue.ts";
import { SIMILAR_COUNT } from "../world/text/meaning.ts";
import { Purpose, Random } from "../world/random.ts";
import type { Scenario } from "../world/settings/scenario.ts";
import { paceOf } from "./demand/timing.ts";
import { GIVEN_NAMES, OCCUPATIONS, TRAITS } from "./persona_words.ts";
import type { World, WorldPersona } from "./world.ts";

/** How inclined an agent is to each, from 0 to 1. */
export const LEANINGS = ["browse", "search", "criticise", "chat", "post"] as const;
export type Leanings = Record<typeof LEANINGS[number], number>;

export interface Persona extends Leanings {
  name: string;
  gender: string;
  age: number;
  occupation: string;
  traits: string[];
  interests: string[];
  budgetCents: number;
  /** How often it buys, where the average agent has 1. */
  pace: number;
  /** What it bought before the run, oldest first. */
  history: Int32Array;
  /** Products that stand for the taste of an agent with no history. It does not own them. */
  likes: Int32Array;
}

const NO_PRODUCTS = new Int32Array();
const BUDGET_IN_PURCHASES = 10;

/** Makes any agent's persona from the seed, so that none has to be stored. */
export class Personas {
  readonly #customers: Int32Array;
  readonly #medianBudgetCents: number;

  constructor(private readonly world: Omit<World, "habits">, private readonly scenario: Scenario) {
    this.#customers = new Random(scenario.seed, Purpose.customers).permutation(customerCount(world.orders));
    const { budget } = scenario.population;
    this.#medianBudgetCents = budget ? budget * 100 : BUDGET_IN_PURCHASES * meanPriceCents(world);
  }

  /** Every draw is made whether or not the user gave that field, so that changing one field changes no other. */
  of(agent: number): Persona {
    const { products, personas, orders } = this.world;
    const given: WorldPersona = personas?.[agent % personas.length] ?? {};
    const random = new Random(this.scenario.seed, Purpose.persona, agent);
    const drawnGender = random.next() < 0.5 ? "female" : "male";
    const gender = given.gender ?? drawnGender;
    const givenName = random.pick(GIVEN_NAMES[gender === "female" || gender === "male" ? gender : drawnGender]);
    const name = `${givenName} ${String.fromCharCode(65 + random.below(26))}.`;
    const age = drawAge(random);
    const occupation = random.pick(OCCUPATIONS);
    const trait = random.below(TRAITS.length);
    const traits = [TRAITS[trait], TRAITS[(trait + 1 + random.below(TRAITS.length - 1)) % TRAITS.length]];
    const wealth = Math.exp(0.5 * random.normal());
    const leaning = (own?: number): number => {
      const drawn = Math.round(50 * (random.next() + random.next())) / 100;
      return own ?? drawn;
    };
    const history = this.#historyOf(agent, given);
    const likes = history.length ? NO_PRODUCTS : given.likes ? Int32Array.from(given.likes) : this.#drawLikes(agent);
    let dearestCents = 0;
    for (const product of history) dearestCents = Math.max(dearestCents, products[product].priceCents ?? 0);
    return {
      name: given.name ?? name,
      gender,
      age: given.age ?? age,
      occupation: given.occupation ?? occupation,
      traits: given.traits ?? traits,
      interests: given.interests ?? this.#latestCategories(history.length ? history : likes),
      // A real customer could afford what it bought.
      budgetCents: given.budgetCents ??
        Math.round(Math.max(this.#medianBudgetCents * wealth, this.scenario.population.budget ? 0 : dearestCents)),
      browse: leaning(given.browse),
      search: leaning(given.search),
      criticise: leaning(given.criticise),
      chat: leaning(given.chat),
      post: leaning(given.post),
      pace: paceOf(orders, history.length),
      history,
      likes,
    };
  }

  #historyOf(agent: number, given: WorldPersona): Int32Array {
    if (given.history) return Int32Array.from(given.history);
    if (given.likes || this.#customers.length === 0) return NO_PRODUCTS;
    return historyOf(this.world.orders, this.#customers[agent % this.#customers.length]);
  }

  /** Two interests, the later one stronger: a product drawn at random, then another with one of its neighbours. */
  #drawLikes(agent: number): Int32Array {
    const { products, meaning } = this.world;
    const random = new Random(this.scenario.seed, Purpose.customers, agent, 1);
    const [minor, major] = [random.below(products.length), random.below(products.length)];
    const neighbour = meaning.similar[major * SIMILAR_COUNT + random.below(5)];
    return Int32Array.of(minor, major, neighbour < 0 ? major : neighbour);
  }

  #latestCategories(history: Int32Array): string[] {
    const categories: string[] = [];
    for (let line = history.length - 1; line >= 0 && categories.length < 3; line--) {
      const { category } = this.world.products[history[line]];
      if (category && !categories.includes(category)) categories.push(category);
    }
    return categories;
  }
}

/** Normal, 45 ± 15, cut to 20–70. */
function drawAge(random: Random): number {
  while (true) {
    const age = Math.round(45 + 15 * random.normal());
    if (age >= 20 && age <= 70) return age;
  }
}

/** The mean price of a purchase, or of a product where there are no orders. */
function meanPriceCents({ products, fit }: Pick<World, "products" | "fit">): number {
  let totalCents = 0;
  let count = 0;
  products.forEach(({ priceCents }, product) => {
    if (priceCents === null) return;
    totalCents += priceCents * (fit.sales[product] + 1);
    count += fit.sales[product] + 1;
  });
  return count && totalCents / count;
}
