import { customerCount, NONE, type Orders } from "../../world/catalogue.ts";
import { Purpose, Random } from "../../world/random.ts";
import { type Customers, JOINING_DAYS, peopleOf, relativeRate } from "./customers.ts";
import type { Demand } from "./demand.ts";
import type { Custom } from "./visits.ts";

/** Spreads the draws of one person's copies evenly from 0 to 1, however many there are. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The real person whom an agent stands for. */
export interface Seat extends Custom {
  /** A `customer` has ordered before the run. A `newcomer` and a `guest` have yet to; a guest orders once. */
  standing: "customer" | "newcomer" | "guest";
  /** The past customer whose taste it has: itself, or the one that it takes after. May be NONE. */
  customer: number;
  /** Its mean lines an order. */
  basket: number;
  /** As in `UsualLines.customerSizes`. */
  size: number;
  /** An index into the names of the segments. */
  segment: number;
}

/** Deals a shop's people out to agents. Where there are more agents than people, each person has several copies. */
export class Seats {
  readonly #order: Int32Array;
  readonly #customers: Customers;

  constructor(private readonly orders: Orders, private readonly demand: Demand, private readonly seed: number) {
    this.#customers = demand.customers;
    this.#order = new Random(seed, Purpose.customers).permutation(peopleOf(demand.customers));
  }

  of(agent: number): Seat {
    const people = this.#order.length;
    if (people === 0) return this.invented(0);
    const { known, newcomers, guests, rate, staying, leaving, basket } = this.#customers;
    const { customerSizes } = this.demand.lines;
    const person = this.#order[agent % people];
    const random = new Random(this.seed, Purpose.customers, agent, 2);
    const even =
      (new Random(this.seed, Purpose.customers, person, 3).next() + Math.floor(agent / people) * GOLDEN_RATIO) % 1;
    const seat = (standing: Seat["standing"], customer: number, rate: number, joins: number, stays: number): Seat => (
      {
        standing,
        customer,
        rate,
        joins,
        stays,
        basket: basket[customer],
        size: customerSizes[customer],
        segment: this.#segment(customer, joins),
      }
    );
    // Lapsing after each order with some chance comes, on average, to lapsing at that share of the rate of orders.
    const lifetime = (rate: number, leaving: number): number => -Math.log(random.next()) / (rate * leaving);
    if (person < known.length) {
      const own = known[person];
      return seat("customer", own, rate[own], -1, even < staying[own] ? lifetime(rate[own], leaving[own]) : 0);
    }
    const place = person - known.length;
    if (place >= newcomers.count) {
      return seat(
        "guest",
        random.pick(guests.models),
        0,
        (place - newcomers.count + even) / guests.count * JOINING_DAYS,
        0,
      );
    }
    const stays = random.next() < newcomers.leaving ? 0 : lifetime(newcomers.rate, newcomers.leaving);
    return seat(
      "newcomer",
      random.pick(newcomers.models),
      newcomers.rate,
      (place + even) / newcomers.count * JOINING_DAYS,
      stays,
    );
  }

  /** Someone who is not in the orders, and has made so many purchases. It never lapses. */
  invented(purchases: number): Seat {
    const { meanRate, meanBasket } = this.#customers;
    const usual = this.orders.product.length / customerCount(this.orders);
    const rate = meanRate * (purchases > 0 && usual > 0 ? relativeRate(purchases, usual) : 1);
    return {
      standing: "customer",
      customer: NONE,
      rate,
      joins: -1,
      stays: Infinity,
      basket: meanBasket,
      size: 0,
      segment: this.#segment(NONE, -1),
    };
  }

  #segment(customer: number, joins: number): number {
    const { ofCustomer, ofNewcomers } = this.demand.segments;
    return joins >= 0 && ofNewcomers !== NONE ? ofNewcomers : ofCustomer[customer] ?? 0;
  }
}
