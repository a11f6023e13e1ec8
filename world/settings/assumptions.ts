import { z } from "zod";

const weight = z.number().min(0).max(10);

/** The scenario's `assumptions`. `docs/model.md` gives the source of each default. */
export const assumptionSettings = z.strictObject({
  elasticity: weight.optional().describe(
    "Percent more demand for 1% off. By default it is measured where the files allow, and otherwise 2.62.",
  ),
  friends: weight.default(0.47).describe("Log-odds that a friend's warm word adds to a product."),
  voices: z.number().min(1).max(10).default(1).describe(
    "How many friends it takes to persuade in full. Above 1, a second and third count for more than the first.",
  ),
  talk: weight.default(1).describe("A factor on how often agents chat and post."),
  retelling: weight.default(0.1).describe("How readily hearsay is passed on, where an opinion of one's own has 1."),
  streams: weight.default(1.5).describe("Log-odds that a streamer's pitch adds to a product."),
  reviews: weight.default(0.2).describe("Log-odds that a product gains when it is believed one star better."),
  badge: weight.default(0.15).describe("Log-odds that a best-seller badge adds to a product."),
  counts: weight.default(0.35).describe("Shown sales draw shoppers in proportion to (count + 1) to this power."),
  position: weight.default(0.25).describe("The nth place of a sales ranking draws n to the minus this of the first's."),
  glance: weight.default(0.5).describe("The nth place of a page gets n to the minus this of the first's looks."),
  satisfaction: weight.default(0.1).describe(
    "The share by which a shopper visits more often after finding one more recommended product than usual.",
  ),
  drift: weight.default(0.5).describe("Log-odds that a product gains from being just like what was bought in the run."),
  taste: weight.default(1).describe("A factor on personal taste: 0 makes all shoppers alike."),
});

export type Assumption = keyof z.output<typeof assumptionSettings>;
