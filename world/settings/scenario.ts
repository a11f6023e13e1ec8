import { z } from "zod";
import { importSettings } from "../import/settings.ts";
import { assumptionSettings } from "./assumptions.ts";
import { interventionSettings, isAddress, isoDate, productIds, recommenderName, SHOWS } from "./intervention.ts";
import { mindSettings } from "./mind.ts";
import { budgetSettings, modelSettings } from "./model.ts";
import { parseSettings } from "./parse_settings.ts";

export const MAX_AGENTS = 2_000_000;
export const MAX_ROUNDS = 10_000;

const share = z.number().min(0).max(1);
const file = z.string().min(1).optional();

const network = z.strictObject({
  k: z.int().min(0).max(100).multipleOf(2).default(10).describe("Neighbours on the ring; even."),
  p: share.default(0.1).describe("The chance that an edge is rewired: 0 is a ring, 1 a random network."),
  superstars: z.number().min(0).max(0.1).default(0.001).describe("Their share of all agents; at least 2, unless 0."),
  file: file.describe("Your own network: an edge list or GEXF."),
});

const social = z.strictObject({
  enabled: z.boolean().default(true).describe("Agents chat, post and stream."),
  streams: z.boolean().default(true).describe("Superstars stream of their own accord."),
  topics: productIds.optional().describe("A control: the only products that the local mind chats and posts about."),
});

const shop = z.strictObject({
  recommender: recommenderName.default("personalised").describe(
    "`personalised`, `popular`, `co-purchase`, `random`, `learning`, `frozen`, `none`, your own module's path, or a URL.",
  ),
  recommenderTimeoutSeconds: z.number().positive().max(86_400).default(120).describe(
    "How long a recommender at a URL, or an async one, may take over one batch.",
  ),
  impressions: z.boolean().default(false).describe(
    "Keeps the table `impressions`, a row for each product on each page. A recommender at a URL sets this.",
  ),
  pageSize: z.int().min(1).max(20).default(6).describe("Products on a page."),
  pageOrder: z.enum(["ranked", "reversed"]).default("ranked").describe(
    "`reversed` is a control: each page shows the same products, last first.",
  ),
  maxSteps: z.int().min(1).max(20).default(5).describe("Decisions on pages in one visit."),
  stock: z.union([z.enum(["unlimited", "file"]), z.int().min(0)]).default("unlimited").describe(
    "`unlimited`, `file` for the stock column of the products file, or the units of every product.",
  ),
  realSize: z.boolean().optional().describe(
    "Stock and fees are the real shop's, and the society gets its share. `forecast` and `experiment` set this.",
  ),
  shows: z.strictObject({
    ratings: SHOWS.ratings.default(true),
    counts: SHOWS.counts.default(false),
    badges: SHOWS.badges.default(0),
    ranked: SHOWS.ranked.default(false),
  }).prefault({}).describe(
    "What the shop has been showing. That is in its past sales; to change it, use the intervention `show`.",
  ),
  unreleased: productIds.default([]).describe("Products that are not on sale until a `launch`."),
});

const draft = z.strictObject({
  id: z.union([z.string().min(1), z.int()]).transform(String).describe("By which a `launch` names it."),
  title: z.string().min(1).max(500),
  price: z.number().positive(),
  cost: z.number().min(0).optional(),
  category: z.string().max(500).default(""),
  brand: z.string().max(500).default(""),
  description: z.string().max(5000).default(""),
});

const population = z.strictObject({
  budget: z.number().positive().optional().describe(
    "The median budget. By default, enough for what customers really spend.",
  ),
  refill: share.default(0.1).describe("The share of its budget that an agent gets back each round."),
});

const memory = z.strictObject({
  fast: z.enum(["off", "paper", "extended"]).default("extended").describe("How much memory work skips the model."),
  trivia: z.int().min(0).max(10).default(2).describe("Observations this unimportant, of 10, are dropped."),
  shortTerm: z.int().min(1).max(32).default(10).describe("Entries in short-term memory."),
  longTerm: z.int().min(1).max(128).default(32).describe("Entries in long-term memory."),
  similarity: share.default(0.65).describe("The cosine from which a new memory reinforces an entry."),
  reinforcements: z.int().min(1).max(20).default(3).describe("Reinforcements that promote an entry."),
  recall: z.int().min(0).max(20).default(5).describe("Long-term entries that recall returns."),
  decay: z.number().gt(0).max(1).default(0.9).describe("What a round leaves of a memory's recency."),
  reflectAfter: z.int().min(1).default(60).describe("The summed importance that sets off a reflection."),
});

export const scenarioSettings = z.strictObject({
  agents: z.int().min(1).max(MAX_AGENTS).optional().describe(
    "Shoppers: 10,000, or as many as `personas` or `network.file` has.",
  ),
  rounds: z.int().min(1).max(MAX_ROUNDS).default(10).describe("Each agent takes one turn a round."),
  weeks: z.int().min(1).max(520).optional().describe(
    "The length of the run, in place of `rounds`. It needs dated orders.",
  ),
  daysPerRound: z.number().positive().max(366).optional().describe(
    "The days of a round; it needs orders with dates. By default 7, or 1 where prices change within a week.",
  ),
  seed: z.int().min(0).default(1).describe("Keys every random draw."),
  products: file.describe("The products file. Without it and `orders`, the built-in shop."),
  orders: z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(100)]).optional().describe(
    "Past orders, in one file or several. Agents start from these customers.",
  ),
  prices: file.describe("A price calendar. Past rows teach the model, and later ones are the plan."),
  from: isoDate.optional().describe(
    "The first day of the run. Orders from that day on are ignored. By default, the day after the last order.",
  ),
  drafts: z.array(draft).max(1000).optional().describe("New products that are in no file. Each waits for a `launch`."),
  personas: file.describe("Your own personas, one row an agent."),
  import: importSettings.prefault({}),
  population: population.prefault({}),
  network: network.prefault({}),
  social: social.prefault({}),
  shop: shop.prefault({}),
  memory: memory.prefault({}),
  mind: mindSettings.prefault({}),
  assumptions: assumptionSettings.prefault({}).describe(
    "What order files cannot reveal. The local mind rests on these.",
  ),
  model: modelSettings.prefault({}),
  budget: budgetSettings.prefault({}),
  interventions: z.array(interventionSettings).max(1000).default([]),
});

/** A scenario as users write it. */
export type ScenarioInput = z.input<typeof scenarioSettings>;
/** A scenario with its defaults filled in. The number of agents may still depend on the user's files. */
export type Settings = z.output<typeof scenarioSettings>;
/** A scenario that is ready to run. */
export type Scenario = Settings & { agents: number };

export function hasRemoteRecommender({ shop, interventions }: Settings): boolean {
  return [shop, ...interventions].some(({ recommender = "" }) => isAddress(recommender));
}

/** Checks a scenario and fills in its defaults. Throws an `InputError` that names the key at fault. */
export function parseScenario(input: unknown): Settings {
  return parseSettings(scenarioSettings, input, "scenario");
}
