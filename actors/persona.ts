import { WEEK_DAYS } from "../world/calendar.ts";
import { customerCount, historyOf, NONE } from "../world/catalogue.ts";
import { SIMILAR_COUNT } from "../world/text/meaning.ts";
import { Purpose, Random } from "../world/random.ts";
import { type Cohort, cohortAt, cohortNamed } from "../world/settings/cohorts.ts";
import type { Scenario } from "../world/settings/scenario.ts";
import { LEAST_PACE } from "./demand/customers.ts";
import { sumOf } from "./demand/market/levels.ts";
import { type Seat, Seats } from "./demand/seats.ts";
import { GIVEN_NAMES, NEUTRAL_NAMES, OCCUPATIONS, TRAITS } from "./persona_words.ts";
import type { World, WorldPersona } from "./world.ts";

/** How inclined an agent is to each, from 0 to 1. */
export const LEANINGS = ["browse", "search", "criticise", "chat", "post"] as const;
export type Leanings = Record<typeof LEANINGS[number], number>;

export interface Persona extends Leanings {
  name: string;
  /** This and the next three are empty where they are not known. */
  gender: string;
  age?: number;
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
  seat: Seat;
  cohort?: Cohort;
}

interface Past {
  products: Int32Array;
  categories: string[];
  dearestCents: number;
}

const NO_PRODUCTS = new Int32Array();
/** A default budget is so many of the agent's own orders, or rounds of them. Real budgets are in the orders already. */
const BUDGET_IN_ORDERS = 15;
/** How many of its model's products a newcomer is said to like. */
const LIKES = 8;

/** Makes any agent's persona from the seed, so that none has to be stored. */
export class Personas {
  readonly #seats: Seats;
  readonly #meanLineCents: number;
  readonly #cohortLot: number;
  /** By customer, what its purchases say. A large society has many copies of each. */
  readonly #pasts: (Past | undefined)[];

  constructor(private readonly world: World, private readonly scenario: Scenario) {
    this.#seats = new Seats(world.orders, world.demand, scenario.seed);
    this.#meanLineCents = meanLineCents(world);
    this.#pasts = Array(customerCount(world.orders));
    this.#cohortLot = new Random(scenario.seed, Purpose.panel, 0, 1).next();
  }

  /** As its row of the personas file says, or else by the cohorts' shares. */
  cohortOf(agent: number): Cohort | undefined {
    const { cohorts } = this.scenario.mind;
    if (cohorts.length === 0) return;
    const { personas } = this.world;
    const named = personas?.[agent % personas.length].cohort;
    return cohortNamed(cohorts, named) ?? cohortAt(cohorts, agent, this.#cohortLot);
  }

  get segmentNames(): string[] {
    return this.world.demand.segments.names;
  }

  /** Every draw is made whether or not the user gave that field, so that changing one field changes no other. */
  of(agent: number): Persona {
    const { personas, orders, demand, invented } = this.world;
    const given: WorldPersona = personas?.[agent % personas.length] ?? {};
    const random = new Random(this.scenario.seed, Purpose.persona, agent);
    const drawnGender = random.next() < 0.5 ? "female" : "male";
    // A lot would often contradict real purchases, and a model would then play somebody else.
    const invents = this.scenario.mind.inventDemographics || invented ||
      (orders.product.length === 0 && !given.history?.length);
    const gender = given.gender ?? (invents ? drawnGender : "");
    const givenName = random.pick(
      gender === "female" || gender === "male"
        ? GIVEN_NAMES[gender]
        : invents
        ? GIVEN_NAMES[drawnGender]
        : NEUTRAL_NAMES,
    );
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
    const seat = this.#seatOf(agent, given);
    // A personas file may have a column of this name for its own ends, so other names are passed over.
    if (this.segmentNames.includes(given.segment!)) seat.segment = this.segmentNames.indexOf(given.segment!);
    const { products: past, categories, dearestCents } = seat.customer === NONE
      ? this.#pastOf(Int32Array.from(given.history ?? []))
      : this.#pasts[seat.customer] ??= this.#pastOf(historyOf(orders, seat.customer));
    const history = seat.standing === "customer" ? past : NO_PRODUCTS;
    const likes = history.length ? NO_PRODUCTS : past.length ? past.subarray(-LIKES) : this.#likesOf(agent, given);
    return {
      name: given.name ?? name,
      gender,
      age: given.age ?? (invents ? age : undefined),
      occupation: given.occupation ?? (invents ? occupation : ""),
      traits: given.traits ?? (invents ? traits : []),
      interests: given.interests ?? (history.length ? categories : this.#latestCategories(likes)),
      budgetCents: given.budgetCents ?? Math.round(this.#budgetCents(seat, dearestCents, wealth)),
      browse: leaning(given.browse),
      search: leaning(given.search),
      criticise: leaning(given.criticise),
      chat: leaning(given.chat),
      post: leaning(given.post),
      pace: seat.joins < 0 ? Math.max(LEAST_PACE, seat.stays && seat.rate / (demand.customers.meanRate || 1)) : 1,
      history,
      likes,
      seat,
      cohort: this.cohortOf(agent),
    };
  }

  #seatOf(agent: number, { customer, history, likes }: WorldPersona): Seat {
    if (customer !== undefined) {
      return { ...this.#seats.invented(historyOf(this.world.orders, customer).length), customer };
    }
    return history || likes ? this.#seats.invented(history?.length ?? 0) : this.#seats.of(agent);
  }

  #pastOf(products: Int32Array): Past {
    const dearestCents = products.reduce((most, own) => Math.max(most, this.world.products[own].priceCents ?? 0), 0);
    return { products, categories: this.#latestCategories(products), dearestCents };
  }

  #budgetCents({ rate, basket, size }: Seat, dearestCents: number, wealth: number): number {
    const { population: { budget }, daysPerRound } = this.scenario;
    if (budget) return 100 * budget * wealth;
    const orders = BUDGET_IN_ORDERS * Math.max(1, wealth) *
      Math.max(1, rate * (daysPerRound ? Math.max(WEEK_DAYS, daysPerRound) : 1));
    return Math.max(2 * dearestCents, orders * basket * this.#meanLineCents * Math.exp(Math.max(0, size)));
  }

  /** Unless they are given, two interests, the later one stronger: a product drawn at random, then another with one of its neighbours. */
  #likesOf(agent: number, given: WorldPersona): Int32Array {
    if (given.likes) return Int32Array.from(given.likes);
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

/** What the average line costs, among those with a price. */
function meanLineCents({ products, demand: { market: { level }, lines } }: World): number {
  let [totalCents, count] = [0, 0];
  products.forEach(({ priceCents }, product) => {
    if (priceCents === null) return;
    const extras = lines.extraUnits.subarray(lines.offsets[product], lines.offsets[product + 1]);
    totalCents += level[product] * priceCents * (1 + sumOf(extras) / (extras.length || 1));
    count += level[product];
  });
  return count && totalCents / count;
}
