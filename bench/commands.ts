import { join } from "node:path";
import { parseArgs } from "node:util";
import { columns, count } from "../control/cli/terminal.ts";
import { modelFolder } from "../workers/store/cache.ts";
import { hardware, measureCommand, scratchFolder } from "./support/measure.ts";
import { writeSyntheticShop } from "./support/synthetic_shop.ts";

/** The wall time and peak memory of each command, from a cold cache on. Each `--case` is PRODUCTSxAGENTS. */
export async function run(args: string[]): Promise<void> {
  const cases = ["200x100", "200x1000000", "100000x100", "100000x1000000"];
  const { values } = parseArgs({ args, options: { case: { type: "string", multiple: true, default: cases } } });
  using scratch = scratchFolder();
  const cache = join(scratch.path, "cache");
  const env = { LMAGENT_CACHE: cache, LMAGENT_MODELS: modelFolder() };
  const shops = new Map<number, string[]>();
  console.log(hardware());

  for (const name of values.case) {
    const [products, agents] = name.split("x").map(Number);
    using out = scratchFolder();
    const run = join(out.path, "run");
    const rows = [[`${count(products)} products, ${count(agents)} agents`, "seconds", "peak MB"]];
    const time = async (label: string, ...command: (string | number)[]): Promise<void> => {
      const { seconds, peakMegabytes } = await measureCommand(command, env);
      rows.push([label, seconds.toFixed(2), count(peakMegabytes)]);
    };
    const isCold = !shops.has(products);
    if (isCold) shops.set(products, await writeSyntheticShop(scratch.path, products));
    const shop = shops.get(products)!;

    if (isCold) {
      const briefly = (
        folder: string,
      ) => ["simulate", ...shop, "--agents", 1, "--rounds", 1, "--out", join(out.path, folder)];
      await time("start-up (--help)", "--help");
      await time("import (inspect)", "inspect", ...shop);
      await time("first run: embed and fit", ...briefly("cold"));
      Deno.removeSync(join(cache, "shops"), { recursive: true });
      await time("first run after new orders: fit", ...briefly("refit"));
    }
    await time("simulate, 10 rounds", "simulate", ...shop, "--agents", agents, "--out", run);
    await time("resume, 1 more round", "resume", run, "--rounds", 11);
    await time("query pmi", "query", run, "FROM pmi");
    await time("query events", "query", run, "SELECT kind, count(*) FROM events GROUP BY 1");
    await time("interview", "interview", run, "--agent", 7, "What did you buy?");
    await time("report", "report", run, "--out", join(out.path, "report.html"));
    const experiment = join(out.path, "experiment.json");
    const sale = { interventions: [{ round: 2, price: { categories: ["Video Games"], factor: 0.8 } }] };
    Deno.writeTextFileSync(experiment, JSON.stringify({ base: { agents, rounds: 2 }, seeds: 2, arms: { sale } }));
    await time("experiment, 2 seeds of 2 rounds", "experiment", experiment, ...shop, "--out", join(out.path, "arms"));
    console.log(`\n${columns(rows)}`);
  }
}
