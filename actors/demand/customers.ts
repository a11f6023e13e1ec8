import { type Span, WEEK_DAYS, YEAR_WEEKS } from "../../world/calendar.ts";
import { customerCount, type Orders } from "../../world/catalogue.ts";
import type { Estimate } from "./estimate.ts";
import { fitLapsing, type OrderRecord } from "./lapsing.ts";
import type { MarketFit } from "./market/fit_market.ts";
import { sumOf } from "./market/levels.ts";
import { tradeOn } from "./market/seasons.ts";

/** Without dates, the orders that the average agent makes in a round. */
export const UNDATED_RATE = 0.2;
/** Even a customer who has lapsed may be won back: it has this share of the average one's need. */
export const LEAST_PACE = 0.25;
/** The society holds those who will join within this many days. After that they stand for new people again. */
export const JOINING_DAYS = YEAR_WEEKS * WEEK_DAYS;

/** The shop's mean basket counts as this many of a customer's own orders. */
const BASKET_PRIOR_ORDERS = 1;
/** People are counted over the last so many days, or longer if that is needed to count so many. */
const RECENT = { days: 28, people: 10 };
/** Newcomers take after those who joined last: at least so many, or all who joined in so many days. */
const MODELS = { days: 91, people: 300 };

/** After so many days, the shop has as many orders as at the start, or fewer. */
const STEADY_DAYS = 84;
const STEP_DAYS = 28;

/** People who have yet to place their first order. */
export interface Arrivals {
  /** How many come in `JOINING_DAYS`. */
  count: number;
  /** The past customers whom they take after. */
  models: Int32Array;
}

/** Who comes to a shop, and how often. Rates are orders a day or, without dates, a round. */
export interface Customers {
  /** Those who may order again. */
  known: Int32Array;
  /** This and the next three are by customer. */
  rate: Float32Array;
  /** The chance that it has not lapsed yet. */
  staying: Float32Array;
  /** The chance that it lapses after an order. */
  leaving: Float32Array;
  /** Its mean lines an order. */
  basket: Float32Array;
  newcomers: Arrivals & { rate: number; leaving: number };
  /** For each `STEP_DAYS` of a run, the share of newcomers' later orders that those who lapsed have left room for. */
  room?: number[];
  /** Buyers who cannot be identified. Each orders once. */
  guests: Arrivals;
  /** The mean rate of the known customers, counting those who have lapsed. */
  meanRate: number;
  meanBasket: number;
  /** The mean chance of lapsing after an order; null without dates. */
  lapsing: Estimate | null;
  /** A study may make a society a shop of its own, in which each agent is one person. */
  unscaled?: boolean;
}

/** How many real people a society stands for. */
export function peopleOf({ known, newcomers, guests }: Customers): number {
  return known.length + newcomers.count + guests.count;
}

/** How many real people each agent stands for; 1 in a shop without orders. */
export function peoplePerAgent(customers: Customers, agents: number): number {
  return customers.unscaled ? 1 : peopleOf(customers) / agents || 1;
}

/** The factor on newcomers' later orders at some time of a run. */
export function roomAt({ room }: Customers, time: number): number {
  return room?.[Math.min(room.length - 1, Math.floor(time / STEP_DAYS))] ?? 1;
}

/** Someone's rate over the usual, from its count of purchases alone. A high count is as much a long stay as a fast pace. */
export function relativeRate(count: number, meanCount: number): number {
  return Math.sqrt(count / meanCount);
}

/** @param starts By line, 1 where an order begins. */
export function fitCustomers(orders: Orders, starts: Uint8Array, market: MarketFit): Customers {
  const everyone = Int32Array.from({ length: customerCount(orders) }, (_, customer) => customer);
  const counts = Float32Array.from(
    everyone,
    (at) => sumOf(starts.subarray(orders.offsets[at], orders.offsets[at + 1])),
  );
  const meanBasket = starts.length / sumOf(counts) || 1;
  const basket = counts.map((count, customer) => {
    const lines = orders.offsets[customer + 1] - orders.offsets[customer];
    return orders.guest[customer]
      ? lines / count
      : (lines + BASKET_PRIOR_ORDERS * meanBasket) / (count + BASKET_PRIOR_ORDERS);
  });
  if (market.span) return { basket, meanBasket, ...fitInTime(orders, starts, market, market.span) };
  const nobody = { count: 0, models: new Int32Array() };
  const rates = counts.map((count) => relativeRate(count, 1));
  const usual = sumOf(rates) / rates.length;
  return {
    known: everyone,
    rate: rates.map((rate) => UNDATED_RATE * rate / usual),
    staying: counts.map(() => 1),
    leaving: counts.map(() => 0),
    basket,
    newcomers: { ...nobody, rate: 0, leaving: 0 },
    guests: nobody,
    meanRate: UNDATED_RATE,
    meanBasket,
    lapsing: null,
  };
}

function fitInTime(
  orders: Orders,
  starts: Uint8Array,
  market: MarketFit,
  span: Span,
): Omit<Customers, "basket" | "meanBasket"> {
  // Days are counted by how much trade they usually bring, so that a quiet season is not taken for lapsing.
  const ages = new Float64Array(span.end - span.first + 1);
  for (let at = ages.length - 2; at >= 0; at--) ages[at] = ages[at + 1] + tradeOn(market, span.first + at);
  const records = Array.from(orders.guest, (_, customer): OrderRecord => {
    const [first, end] = [orders.offsets[customer], orders.offsets[customer + 1]];
    const days = orders.day.subarray(first, end).filter((day, at) => starts[first + at] && !Number.isNaN(day));
    const [age, since] = [days[0], days.at(-1)].map((day = span.first) => {
      const at = Math.floor(day) - span.first;
      return (ages[at] + ages[at + 1]) / 2;
    });
    return { repeats: Math.max(0, days.length - 1), last: age - since, age };
  });
  const latestFirst = Int32Array.from(records.keys()).sort((a, b) => records[a].age - records[b].age);
  const [known, guests] = [0, 1].map((guest) => latestFirst.filter((customer) => orders.guest[customer] === guest));
  const lapsing = fitLapsing(Array.from(known, (customer) => records[customer]));
  const standings = records.map(lapsing.standingOf);
  const [rate, staying, leaving] = (["rate", "staying", "leaving"] as const)
    .map((field) => Float32Array.from(standings, (standing) => standing[field]));

  // Early in a file everybody is new, so only its later half shows who really arrives.
  const [newcomers, strangers] = [known, guests].map((people) => arrivalsOf(people, records, ages[0] / 2));
  const ordersPerDay = sumOf(market.level) * market.ordersPerLine;
  const firstOrdersPerDay = (newcomers.count + strangers.count) / JOINING_DAYS;
  const ofFirstOrders = Math.min(1, ordersPerDay / firstOrdersPerDay);
  for (const arrivals of [newcomers, strangers]) arrivals.count = Math.round(arrivals.count * ofFirstOrders);
  // The model says who is likely to order, and the latest weeks how many orders there are.
  const expected = known.reduce((sum, customer) => sum + rate[customer] * staying[customer], 0);
  const scale = expected && Math.max(0, ordersPerDay - firstOrdersPerDay) / expected;
  const late = Array.from(known, (customer) => records[customer]).filter(({ age }) => age < ages[0] / 2);
  // The levels have no trend, so newcomers' later orders can only make up for those who lapse. In a short file, most
  // who seem new are old customers seen for the first time, and would otherwise make the shop seem to grow.
  const lostPerNewcomer = (days: number): number =>
    known.reduce((sum, at) => {
      const own = scale * rate[at];
      return sum - own * staying[at] * Math.expm1(-own * leaving[at] * days);
    }, 0) / (newcomers.count / JOINING_DAYS);
  const { value: chance } = lapsing.leaving;
  const repeatRate = Math.min(
    repeatRateOf(late.map(({ age }) => age), sumOf(late.map(({ repeats }) => repeats)), chance),
    repeatRateOf([STEADY_DAYS], lostPerNewcomer(STEADY_DAYS), chance),
  );
  // Lapsing slows down, as the fickle go first, while newcomers keep coming.
  const room = Array.from({ length: JOINING_DAYS / STEP_DAYS }, (_, step) => {
    const days = (step + 0.5) * STEP_DAYS;
    const repeats = repeatsBy(days, repeatRate, chance);
    return days > STEADY_DAYS && repeats > 0 ? Math.min(1, lostPerNewcomer(days) / repeats) : 1;
  });
  return {
    known: known.toSorted(),
    rate: rate.map((own) => own * scale),
    staying,
    leaving,
    newcomers: { ...newcomers, rate: repeatRate, leaving: chance },
    room,
    guests: strangers,
    meanRate: ordersPerDay / (known.length || strangers.count || 1),
    lapsing: known.length ? lapsing.leaving : null,
  };
}

/** @param latestFirst Some customers, by their first order. */
function arrivalsOf(latestFirst: Int32Array, records: OrderRecord[], longestDays: number): Arrivals {
  const lastOf = ({ days, people }: typeof RECENT): { days: number; members: Int32Array } => {
    const window = Math.min(longestDays, Math.max(days, records[latestFirst[people]]?.age ?? Infinity));
    return { days: window, members: latestFirst.filter((customer) => records[customer].age < window) };
  };
  const recent = lastOf(RECENT);
  return { count: recent.members.length / recent.days * JOINING_DAYS, models: lastOf(MODELS).members };
}

/** The repeat orders that a customer is expected to make in so many days from its first. */
function repeatsBy(days: number, rate: number, leaving: number): number {
  return (1 - leaving) * -Math.expm1(-rate * leaving * days) / leaving;
}

/** The rate at which customers of these ages, who leave with this chance, would have made so many repeat orders. */
function repeatRateOf(ages: number[], repeats: number, leaving: number): number {
  let [low, high] = [0, 2];
  for (let step = 0; step < 30 && repeats > 0; step++) {
    const rate = (low + high) / 2;
    const expected = sumOf(ages.map((age) => repeatsBy(age, rate, leaving)));
    if (expected < repeats) low = rate;
    else high = rate;
  }
  return low;
}
