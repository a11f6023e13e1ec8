import { InputError } from "../../world/errors.ts";
import type { Observation } from "../experiment/conclude.ts";
import { differenceText, verdictText } from "../experiment/headline.ts";
import { CONTROL } from "../experiment/settings.ts";
import { compare } from "../experiment/statistics.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

/** A ring, a small world and a random network: their shape, and how fast seeded word of mouth spreads on each. */
export async function topology(laboratory: Laboratory): Promise<Findings> {
  const { rounds, network } = laboratory.scenario;
  if (network.file || network.p !== 0) {
    throw new InputError("The topology study draws its own networks: leave out network.file and network.p.");
  }
  const { arms, runsOf } = await laboratory.run("experiment");
  const shown = [...new Set([1, Math.ceil(rounds / 4), Math.ceil(rounds / 2), rounds])];
  const reach = ({ tables }: Observation, round: number): number => tables.spread[round - 1].share as number;
  const rings = runsOf(CONTROL);
  return {
    findings: arms.slice(1).map((arm) => {
      const gain = compare(runsOf(arm).map((run, index) => [reach(rings[index], rounds), reach(run, rounds)]))!;
      return `The share of agents that the word has reached by round ${rounds}, ${arm} against ring: ` +
        `${verdictText(gain.verdict)}, ${differenceText(gain, "share")}.`;
    }),
    tables: [{
      title: "Each network's shape, and the share of agents that seeded word of mouth has reached",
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
    }],
  };
}
