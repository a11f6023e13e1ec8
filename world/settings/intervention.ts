import { z } from "zod";

const BUILT_IN_RECOMMENDERS = ["personalised", "popular", "co-purchase", "random", "learning", "frozen", "none"];

export function isAddress(recommender: string): boolean {
  return /^https?:\/\//i.test(recommender);
}

/** A query may hold short options, such as `?model=b`, but nothing that is named like a key or is as long as one. */
function holdsKey(address: string): boolean {
  return [...URL.parse(address)?.searchParams ?? []].some(([name, value]) =>
    /key|token|secret|pass|pwd|auth|credential|jwt|^sig|^code$/i.test(name) || Math.max(name.length, value.length) >= 20
  );
}

export const recommenderName = z.string().refine(
  (name) =>
    isAddress(name)
      ? URL.parse(name)?.username === "" && new URL(name).password === ""
      : BUILT_IN_RECOMMENDERS.includes(name) || /\.m?[tj]s$/.test(name),
  `expected ${BUILT_IN_RECOMMENDERS.join(", ")}, the path of a .ts module, or an http(s) URL with no user name`,
).refine(
  (name) => !isAddress(name) || !holdsKey(name),
  "the URL is stored with the run, and its query seems to hold a key; a key belongs in LMAGENT_RECOMMENDER_KEYS",
);

/** YAML reads an unquoted 123 as a number, and many shops number their products. */
export const productIds = z.array(z.union([z.string(), z.int()]).transform(String));

const share = z.number().min(0).max(1);
const text = z.string().min(1).max(500);
export const target = {
  products: productIds.default([]).describe("Product ids or titles, as in the products file."),
  categories: z.array(z.string()).default([]).describe("Categories; each includes those below it."),
  all: z.boolean().optional().describe("The whole shop."),
};
const off = z.number().gt(0).lt(1).describe("The share of the price that is taken off: 0.1 is 10%.");
const every = z.int().min(1).optional().describe("It happens in one round of so many; by default in each.");
const segment = z.coerce.string().optional().describe(
  "Only for these customers: `new`, `regular`, `lapsed`, `high-spending`, or a value of your `segment` column.",
);

export const isoDate = z.iso.date("expected a date such as 2024-01-31");

/** What a shop can show beside its products. */
export const SHOWS = {
  ratings: z.boolean().describe("Stars and reviews."),
  counts: z.boolean().describe("How often each product has sold."),
  badges: z.int().min(0).describe("How many of the best sellers carry a badge."),
  ranked: z.boolean().describe("Lists and recommended pages go by sales, best seller first."),
};

const actions = {
  price: z.strictObject({
    ...target,
    factor: z.number().positive().max(100).optional().describe("Multiplies the price: 0.8 is 20% off."),
    of: z.enum(["calendar", "regular"]).optional().describe(
      "The price that `factor` multiplies: by default that of the calendar, with any sale that it plans.",
    ),
    to: z.number().positive().optional().describe("The new price."),
  }).refine(({ factor, to }) => (factor === undefined) !== (to === undefined), "expected either `factor` or `to`"),
  discount: z.strictObject({
    ...target,
    off,
    segment,
    minOrder: z.number().positive().optional().describe("Only on orders of this value or more, before the discount."),
  }).describe("A discount for some customers or some orders."),
  bundle: z.strictObject({ products: productIds.min(2).max(10), off, segment }).describe(
    "A discount on some products, for orders that hold them all.",
  ),
  launch: z.strictObject(target).describe("Puts on sale products that nobody could buy before this round."),
  withdraw: z.strictObject(target).describe("Takes products off sale."),
  restore: z.strictObject(target).describe("Puts withdrawn products back on sale."),
  stock: z.strictObject({ ...target, units: z.int().min(0).describe("Units of each product left to sell.") }),
  promote: z.strictObject({
    ...target,
    share: share.default(0.5).describe("The share of recommended pages that open with one of these products."),
  }),
  recommender: recommenderName.describe("Swaps the recommender."),
  show: z.strictObject(SHOWS).partial().describe("Changes what the shop shows."),
  badge: z.strictObject(target).describe("Marks products as best sellers."),
  campaign: z.strictObject({
    ...target,
    streamers: z.union([z.int().min(1), z.array(z.int().min(0)).min(1)]).default(1).describe(
      "How many of the best-followed superstars stream each round, or their agent ids.",
    ),
    every,
    reach: share.default(0).describe("The share of all agents invited besides the streamers' fans."),
    fee: z.number().min(0).default(0).describe("What one stream costs the shop."),
    discount: z.number().min(0).lt(1).default(0).describe("Off the price, for viewers who buy in the stream."),
  }),
  reviews: z.strictObject({
    ...target,
    rating: z.int().min(1).max(5).describe("Stars."),
    count: z.int().min(1).max(1_000_000).default(10).describe("Reviews for each product."),
    text: text.optional().describe("What they say."),
  }),
  wordOfMouth: z.strictObject({
    ...target,
    opinion: z.enum(["good", "bad"]).describe("What the chosen agents think of the products."),
    agents: z.array(z.int().min(0)).min(1).optional().describe("Who posts it, by agent id."),
    share: share.default(0.05).describe("Without `agents`: the share of all agents, drawn by lot."),
    text: text.optional().describe("What they post."),
    every,
  }),
};

export const ACTIONS = Object.keys(actions) as (keyof typeof actions)[];

export const interventionSettings = z.strictObject({
  round: z.int().min(1).default(1).describe("The first round that it applies to. Rounds count from 1."),
  until: z.int().min(1).optional().describe(
    "The last round. Without it, word of mouth lasts one round and the rest last to the end.",
  ),
  from: isoDate.optional().describe("The first day, in place of `round`."),
  to: isoDate.optional().describe("The last day, in place of `until`."),
  ...z.object(actions).partial().shape,
}).superRefine((intervention, context) => {
  const chosen = ACTIONS.filter((name) => intervention[name] !== undefined);
  const target = targetOf(intervention);
  if (chosen.length !== 1) context.addIssue(`expected exactly one of ${ACTIONS.join(", ")}`);
  else if (target && !target.all && !target.products.length && !target.categories?.length) {
    context.addIssue(`expected \`products\`, \`categories\` or \`all: true\` in \`${chosen[0]}\``);
  }
  const { round, until, from, to } = intervention;
  if (from && round > 1) context.addIssue("expected either `round` or `from`");
  if (to && until) context.addIssue("expected either `until` or `to`");
  if ((until ?? Infinity) < round) context.addIssue("`until` comes before `round`");
  if (from && to && to < from) context.addIssue("`to` comes before `from`");
});

export type Intervention = z.output<typeof interventionSettings>;

/** Some of a shop's products, as users name them. */
export interface Target {
  products: string[];
  categories?: string[];
  all?: boolean;
}

/** The products that an intervention acts on, if it acts on any. */
export function targetOf(intervention: Partial<Record<typeof ACTIONS[number], unknown>>): Target | undefined {
  return ACTIONS.map((name) => intervention[name])
    .find((action): action is Target => action instanceof Object && "products" in action);
}

export function lastRoundOf({ round, until, wordOfMouth }: Intervention): number {
  return until ?? (wordOfMouth ? round : Infinity);
}
