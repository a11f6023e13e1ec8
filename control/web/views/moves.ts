// The interventions that a form can make, and the way from its fields to their settings.
import type { ACTIONS } from "../../../world/settings/intervention.ts";
import type { Choice, Offer } from "./product_search.tsx";
import type { Settings } from "./start_form.tsx";

export interface Amount {
  key: string;
  label: string;
  /** Without one, the field may stay empty. */
  first?: number;
  min: number;
  max?: number;
  /** The setting is `zero + unit × what is typed`. */
  unit?: number;
  zero?: number;
}

export interface Move {
  action: typeof ACTIONS[number];
  /** Settings that go with it. A text is the action's whole value, and it then names no product. */
  fixed?: Settings | string;
  amounts?: Amount[];
  /** Whether it can be for one segment of customers. */
  segments?: boolean;
  offers?: Offer;
  /** Whether it has no end unless it is given one. */
  stays?: boolean;
  /** What only an experiment can do: search for the best price, or launch a product that is in no file. */
  special?: "search" | "draft";
}

const share = (key: string, label: string, first: number, min = 0.1): Amount => ({
  key,
  label,
  first,
  min,
  max: 100,
  unit: 0.01,
});
const off = { ...share("off", "Percent off", 10), max: 99 };
const talk = (opinion: string): Move => ({
  action: "wordOfMouth",
  fixed: { opinion },
  stays: true,
  amounts: [share("share", "Percent of shoppers", 5)],
});

export const MOVES: Record<string, Move> = {
  "Cut the price": { action: "price", amounts: [{ ...off, key: "factor", unit: -0.01, zero: 1 }] },
  "Raise the price": { action: "price", amounts: [{ ...share("factor", "Percent more", 10), max: 1000, zero: 1 }] },
  "Set the price": {
    action: "price",
    amounts: [{ key: "to", label: "New price", first: 10, min: 0.01 }],
    offers: "products",
  },
  "Find the best price": { action: "price", special: "search" },
  "Offer a discount": {
    action: "discount",
    amounts: [off, { key: "minOrder", label: "On orders of at least", min: 0.01 }],
    segments: true,
  },
  "Offer a bundle": { action: "bundle", amounts: [off], segments: true, offers: "products" },
  "Launch a new product": {
    action: "launch",
    special: "draft",
    stays: true,
    offers: "categories",
    amounts: [{ key: "price", label: "Price", first: 10, min: 0.01 }, { key: "cost", label: "Cost of a unit", min: 0 }],
  },
  "Launch a listed product": { action: "launch", stays: true },
  "Book live streams": {
    action: "campaign",
    amounts: [
      { key: "streamers", label: "Streamers", first: 1, min: 1 },
      { key: "fee", label: "Fee for a stream", first: 0, min: 0 },
      { ...share("discount", "Percent off for viewers", 0, 0), max: 99 },
    ],
  },
  "Promote on pages": { action: "promote", amounts: [share("share", "Percent of pages", 50)] },
  "Add a best-seller badge": { action: "badge" },
  "Start good word of mouth": talk("good"),
  "Start bad word of mouth": talk("bad"),
  "Add ten reviews": {
    action: "reviews",
    stays: true,
    amounts: [{ key: "rating", label: "Stars", first: 5, min: 1, max: 5 }],
  },
  "Limit the stock": { action: "stock", amounts: [{ key: "units", label: "Units left", first: 100, min: 0 }] },
  "Take off sale": { action: "withdraw" },
  "Put back on sale": { action: "restore", stays: true },
  "Recommend best sellers": { action: "recommender", fixed: "popular" },
  "Recommend what is bought together": { action: "recommender", fixed: "co-purchase" },
  "Recommend by personal taste": { action: "recommender", fixed: "personalised" },
  "Recommend by what is clicked": { action: "recommender", fixed: "learning" },
  "Recommend nothing": { action: "recommender", fixed: "none" },
  "Recommend at random": { action: "recommender", fixed: "random" },
};

/** A move as its fields stand. `typed` holds its amounts by their keys, `segment`, and a draft's `title`. */
export interface Plan {
  move: string;
  targets: Choice[];
  typed: Record<string, string>;
  /** Dates, or rounds where the shop has none. */
  start: string;
  end: string;
}

export function newPlan(move = Object.keys(MOVES)[0]): Plan {
  const typed = (MOVES[move].amounts ?? []).map(({ key, first }) => [key, String(first ?? "")]);
  return { move, targets: [], typed: Object.fromEntries(typed), start: "", end: "" };
}

export function isComplete({ move, targets }: Plan): boolean {
  return typeof MOVES[move].fixed === "string" || MOVES[move].special === "draft" || targets.length > 0;
}

/** Without the noise of binary fractions, so that 30% off is the 0.7 that one would type in a file. */
const tidy = (value: number): number => Number(value.toPrecision(12));

export function timingOf({ start, end }: Plan): Settings {
  const when = (text: string, date: string, round: string) =>
    text && (text.includes("-") ? { [date]: text } : { [round]: Number(text) });
  return { ...when(start, "from", "round"), ...when(end, "to", "until") };
}

export function interventionOf(plan: Plan): Settings {
  const { move, targets, typed } = plan;
  const [{ action, fixed, amounts = [], segments }, timing] = [MOVES[move], timingOf(plan)];
  if (typeof fixed === "string") return { ...timing, [action]: fixed };
  const numbers = amounts.filter(({ key }) => typed[key]).map((
    { key, unit = 1, zero = 0 },
  ) => [key, tidy(zero + unit * Number(typed[key]))]);
  const segment = segments && typed.segment && { segment: typed.segment };
  return { ...timing, [action]: { ...targetOf(targets), ...fixed, ...Object.fromEntries(numbers), ...segment } };
}

export function targetOf(targets: Choice[]): Settings {
  const products = targets.flatMap((choice) => "product_id" in choice ? choice.product_id : []);
  const categories = targets.flatMap((choice) => "category" in choice ? choice.category : []);
  return {
    ...products.length && { products },
    ...categories.length && { categories },
    ...targets.some((choice) => "all" in choice) && { all: true },
  };
}
