// Interventions in plain words. It imports little, so that the web page can use it.
import { dateOf, spanOfRound, type Timing } from "../calendar.ts";
import { ACTIONS, type Intervention, lastRoundOf, targetOf } from "./intervention.ts";

const LONGEST_LIST = 4;

/** What the words need to know of the shop. Without it, products go by their ids. */
export interface Naming {
  titles?: Record<string, string>;
  currency?: string;
}

interface Terms {
  /** The products. */
  what: string;
  money(amount: number): string;
}

type Actions = { [Name in typeof ACTIONS[number]]: (action: NonNullable<Intervention[Name]>, terms: Terms) => string };

const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
const forSegment = (segment?: string): string => segment === undefined ? "" : ` for ${segment} customers`;
const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

const SHOWN = { ratings: "ratings", counts: "sales counts", badges: "best-seller badges", ranked: "a sales ranking" };

const WORDS: Actions = {
  price({ factor, of, to }, { what, money }): string {
    if (to) return `Set the price of ${what} to ${money(to)}`;
    if (of === "regular") {
      return `Sell ${what} at ${
        factor === 1 ? "" : `${percent(Math.abs(factor! - 1))} ${factor! < 1 ? "off" : "over"} `
      }the regular price`;
    }
    const price = `the price of ${what}`;
    return factor === 1
      ? `Keep ${price}`
      : `${factor! < 1 ? "Cut" : "Raise"} ${price} by ${percent(Math.abs(factor! - 1))}`;
  },
  discount: ({ off, segment, minOrder }, { what, money }) =>
    `Take ${percent(off)} off ${what}${forSegment(segment)}${
      minOrder ? `, on orders of ${money(minOrder)} or more` : ""
    }`,
  bundle: ({ off, segment }, { what }) => `Take ${percent(off)} off ${what} when bought together${forSegment(segment)}`,
  launch: (_, { what }) => `Launch ${what}`,
  withdraw: (_, { what }) => `Withdraw ${what}`,
  restore: (_, { what }) => `Put ${what} back on sale`,
  stock: ({ units }, { what }) => `Limit the stock of ${what} to ${counted(units, "unit")} each`,
  promote: ({ share }, { what }) => `Show ${what} first on ${percent(share)} of recommended pages`,
  recommender: (name) => `Switch to the recommender ${shownPlace(name)}`,
  show: (shows) =>
    Object.entries(shows).map(([key, isOn], at) =>
      `${at ? "" : "Have the shop "}${isOn ? "show" : "hide"} ${SHOWN[key as keyof typeof SHOWN]}`
    ).join(", ") || "Show the same",
  badge: (_, { what }) => `Give ${what} a best-seller badge`,
  campaign: ({ streamers, reach, fee, discount }, { what, money }) =>
    [
      `Have ${counted(typeof streamers === "number" ? streamers : streamers.length, "streamer")} pitch ${what}`,
      reach > 0 && `with ${percent(reach)} of shoppers invited`,
      discount > 0 && `at ${percent(discount)} off`,
      fee > 0 && `for ${money(fee)} a stream`,
    ].filter(Boolean).join(", "),
  reviews: ({ rating, count }, { what }) => `Add ${counted(count, `${rating}-star review`)} to ${what}`,
  wordOfMouth: ({ opinion, agents, share }, { what }) =>
    `Have ${agents ? counted(agents.length, "shopper") : `${percent(share)} of shoppers`} ` +
    `${opinion === "good" ? "praise" : "warn against"} ${what}`,
};

/** Such as "Cut the price of Red Mug by 20%". */
export function describeIntervention(intervention: Intervention, { titles = {}, currency }: Naming = {}): string {
  const name = ACTIONS.find((each) => intervention[each] !== undefined)!;
  const { products = [], categories = [], all } = targetOf(intervention) ?? {};
  const names = [...products.map((id) => Object.hasOwn(titles, id) ? titles[id] : id), ...categories];
  const listed = names.length > LONGEST_LIST
    ? [...names.slice(0, LONGEST_LIST - 1), `${names.length - LONGEST_LIST + 1} more`]
    : names;
  return WORDS[name](intervention[name] as never, {
    what: all ? "everything" : new Intl.ListFormat("en-GB").format(listed),
    money: (amount) => `${amount.toLocaleString("en-US")}${currency ? ` ${currency}` : ""}`,
  });
}

/** Such as "from 2024-03-04 to 2024-03-17", or "from round 3" in a run without dates. */
export function describeTiming(intervention: Intervention, timing: Timing = {}): string {
  const last = lastRoundOf(intervention);
  const [start, finish] = [intervention.round, last].map((round) => spanOfRound(timing, round));
  const from = intervention.from ?? (start ? dateOf(start.first) : `round ${intervention.round}`);
  const to = intervention.to ?? (last === Infinity ? "" : finish ? dateOf(Math.ceil(finish.end) - 1) : `round ${last}`);
  return `from ${from}${to && ` to ${to}`}`;
}

/** A file or an address for a report, which gets passed on: folders often name people, and a query may hold a key. */
export function shownPlace(text: string): string {
  return text.replace(/^(\/|[A-Z]:\\).*[/\\]/, "").replace(/^(https?:\/\/[^?\s]*)\?\S*$/i, "$1");
}
