import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import type { Observation } from "../experiment/conclude.ts";
import { differenceText, verdictText } from "../experiment/headline.ts";
import { withEveryoneShopping } from "../experiment/perturb.ts";
import { CONTROL } from "../experiment/settings.ts";
import { compare } from "../experiment/statistics.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory, Trial } from "./laboratory.ts";
import type { Findings } from "./result.ts";

/** Where one voice is enough, everybody is reached in the end, so that race is judged early. */
const CONDITIONS = [
  { name: "one voice is enough", voices: 1, shareOfRounds: 0.25 },
  { name: "several are needed", voices: 2.5, shareOfRounds: 1 },
];
/** An agent acts on a word only when it visits the shop, and talks only when it does not. This leaves half for each. */
const ORDERS_PER_ROUND = 0.3;

/** A ring, a small world and a random network: their shape, and how fast seeded word of mouth spreads on each. */
export async function topology(laboratory: Laboratory): Promise<Findings> {
  const { network, social, daysPerRound = 1 } = laboratory.scenario;
  if (network.file || network.p !== 0) {
    throw new InputError("The topology study draws its own networks: leave out network.file and network.p.");
  }
  const world = withExcellent(withEveryoneShopping(laboratory.world, ORDERS_PER_ROUND / daysPerRound), social.topics);
  const trials = new Map<string, Trial>();
  for (const { name, voices, shareOfRounds } of CONDITIONS) {
    const rounds = Math.ceil(laboratory.scenario.rounds * shareOfRounds);
    const base = { rounds, "assumptions.voices": voices };
    trials.set(`${name}, by round ${rounds}`, await laboratory.run(`voices-${voices}`, { base }, world));
  }
  const [{ arms, runsOf, result: { rounds } }] = trials.values();
  const shown = [...new Set([1, Math.ceil(rounds / 4), Math.ceil(rounds / 2), rounds])];
  const reach = ({ tables }: Observation, round: number): number => tables.spread[round - 1].share as number;
  const adoption = (trial: Trial, arm: string): (number | null)[] =>
    trial.runsOf(arm).map(({ metrics }) => metrics.adopted);
  return {
    findings: [
      ...Array.from(trials, ([name, trial]) => {
        const random = adoption(trial, "random");
        const gain = compare(adoption(trial, "small world").map((share, seed) => [random[seed], share]))!;
        return `Where ${name}, the share of agents who buy on a friend's word, small world against ` +
          `random: ${verdictText(gain.verdict)}, ${differenceText(gain, "share")}.`;
      }),
      "Word of mouth is made far stronger here than among real shoppers, so that it spreads at all.",
    ],
    tables: [{
      title: "Each network's shape, and the share of agents that the word has reached where one voice is enough",
      columns: [
        "network",
        "clustering",
        "path length",
        "rounds to half if all told all",
        ...shown.map((round) => `by round ${round}`),
        "deepest chain",
      ],
      rows: arms.map((arm) => {
        const runs = runsOf(arm);
        return [
          arm === CONTROL ? "ring" : arm,
          meanCell(runs.map(({ metrics }) => metrics.clustering)),
          ...["path_length", "rounds_to_half"].map((name) => meanCell(runs.map(({ tables }) => tables.paths[0][name]))),
          ...shown.map((round) => meanCell(runs.map((run) => reach(run, round)), "share")),
          meanCell(runs.map(({ tables }) => tables.spread.at(-1)!.depth)),
        ];
      }),
    }, {
      title: "The share of agents who buy on a friend's word",
      columns: ["network", ...trials.keys()],
      rows: arms.map((arm) => [
        arm === CONTROL ? "ring" : arm,
        ...Array.from(trials.values(), (trial) => meanCell(adoption(trial, arm), "share")),
      ]),
    }],
  };
}

/** The shop where these products please every buyer, so that no warning gets in the way of the word. */
function withExcellent(world: World, ids: string[] = []): World {
  const { products, demand, demand: { reputation } } = world;
  const isChosen = (product: number): boolean => ids.includes(products[product].id);
  const stars = reputation.stars.map((own, product) => isChosen(product) ? 5 : own);
  const reviews = reputation.reviews.map((own, product) => isChosen(product) ? 0 : own);
  return { ...world, demand: { ...demand, reputation: { ...reputation, stars, reviews } } };
}
