import { join } from "node:path";
import { parseArgs } from "node:util";
import { experiment } from "../analysis/experiment/experiment.ts";
import type { Executor } from "../analysis/experiment/job.ts";
import { runJob } from "../analysis/experiment/run_job.ts";
import { columns, percent, progressBar } from "../control/cli/terminal.ts";
import { Pool } from "../workers/pool/pool.ts";
import { scratchFolder } from "./support/measure.ts";

const PRICE_CUT = {
  base: { agents: 100, rounds: 6 },
  arms: { sale: { interventions: [{ round: 2, price: { categories: ["Video Games"], factor: 0.7 } }] } },
  sensitivity: false,
  keep: "none",
};

export interface Coverage {
  metric: string;
  /** The effect over the reference seeds. */
  effect: number;
  /** The share of the experiments whose interval holds it. */
  covered: number;
}

/** One worker serves many small experiments, since starting it takes longer than one of them. */
export function executorOn(pool: Pool): Executor {
  return async (jobs, workload) => {
    for (const job of jobs) workload.record(job, await runJob(job, { ...workload, pool }));
  };
}

/** Runs a real experiment many times, each on seeds of its own, and once on `referenceSeeds` others. */
export async function coverage(
  experiments: number,
  seeds: number,
  referenceSeeds: number,
  onProgress?: (done: number) => void,
): Promise<Coverage[]> {
  using scratch = scratchFolder();
  const pool = new Pool(1);
  const executor = executorOn(pool);
  const effectsOf = async (seed: number, seeds: number) => {
    const settings = { ...PRICE_CUT, base: { ...PRICE_CUT.base, seed }, seeds };
    const { effects, folder } = await experiment(settings, { out: join(scratch.path, "experiment"), executor });
    await Deno.remove(folder, { recursive: true });
    return effects;
  };
  try {
    const reference = await effectsOf(1, referenceSeeds);
    const hits = reference.map(() => 0);
    for (let done = 0; done < experiments; done++) {
      (await effectsOf(1 + referenceSeeds + done * seeds, seeds)).forEach((effect, index) => {
        // More seeds remove luck, and no error of an estimate.
        const { low, high } = effect.luck ?? effect;
        hits[index] += Number(low <= reference[index].difference && reference[index].difference <= high);
      });
      onProgress?.(done + 1);
    }
    return reference.map(({ metric, difference }, index) => ({
      metric,
      effect: difference,
      covered: hits[index] / experiments,
    }));
  } finally {
    pool.close();
  }
}

/** How often does the 95% interval for luck cover the effect that 200 other seeds show? */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: { experiments: { type: "string", default: "200" }, seeds: { type: "string", default: "5" } },
  });
  const [experiments, seeds] = [values.experiments, values.seeds].map(Number);
  const progress = progressBar();
  const rows = await coverage(experiments, seeds, 200, (done) => progress("Experiments", done, experiments));
  console.log(`${experiments} experiments of ${seeds} seeds: 30% off video games, 100 agents, 6 rounds`);
  console.log(columns([
    ["metric", "effect over 200 other seeds", "covered"],
    ...rows.map(({ metric, effect, covered }) => [metric, effect.toPrecision(3), percent(covered)]),
  ]));
  console.log(`By luck alone, a share strays up to ${percent(1.96 * Math.sqrt(0.95 * 0.05 / experiments))} from 95%.`);
}
