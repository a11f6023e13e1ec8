import { z } from "zod";

const BUILT_IN_RECOMMENDERS = ["personalised", "popular", "co-purchase", "random"] as const;

export const recommenderName = z.string().refine(
  (name) => (BUILT_IN_RECOMMENDERS as readonly string[]).includes(name) || /\.m?[tj]s$/.test(name),
  `expected ${BUILT_IN_RECOMMENDERS.join(", ")} or the path of a .ts module`,
);

/** YAML reads an unquoted 123 as a number, and many shops number their products. */
export const productIds = z.array(z.union([z.string(), z.int()]).transform(String));

const share = z.number().min(0).max(1);
const text = z.string().min(1).max(500);
const target = {
  products: productIds.default([]).describe("Product ids, as in the products file."),
  categories: z.array(z.string()).default([]).describe("Categories; each includes those below it."),
};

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
    to: z.number().positive().optional().describe("The new price."),
  }).refine(({ factor, to }) => (factor === undefined) !== (to === undefined), "expected either `factor` or `to`"),
  launch: z.strictObject(target).describe("Puts on sale products that nobody could buy before this round."),
  withdraw: z.strictObject(target).describe("Takes products off sale."),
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
  }),
};

export const ACTIONS = Object.keys(actions) as (keyof typeof actions)[];

export const interventionSettings = z.strictObject({
  round: z.int().min(1).describe("The first round that it applies to. Rounds count from 1."),
  until: z.int().min(1).optional().describe(
    "The last round. Without it, word of mouth lasts one round and the rest last to the end.",
  ),
  ...z.object(actions).partial().shape,
}).superRefine((intervention, context) => {
  const chosen = ACTIONS.filter((name) => intervention[name] !== undefined);
  const action = intervention[chosen[0]];
  if (chosen.length !== 1) context.addIssue(`expected exactly one of ${ACTIONS.join(", ")}`);
  else if (
    typeof action === "object" && "products" in action && action.products.length + action.categories.length === 0
  ) {
    context.addIssue(`expected \`products\` or \`categories\` in \`${chosen[0]}\``);
  }
  if ((intervention.until ?? Infinity) < intervention.round) context.addIssue("`until` comes before `round`");
});

export type Intervention = z.output<typeof interventionSettings>;
export type InterventionInput = z.input<typeof interventionSettings>;
