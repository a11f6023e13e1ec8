import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { columns, count } from "../control/cli/terminal.ts";
import { InputError } from "../world/errors.ts";
import { CHECKOUT, emptyCache, hardware, measureCommand, type Measured, scratchFolder } from "./support/measure.ts";

/**
 * Times `simulate`, at its defaults and with only the embedding model cached, on each `--shop`: a folder with
 * products.csv and orders.csv. `--beside` names another checkout of lmagent. The two take turns; figures are medians.
 */
export async function run(args: string[]): Promise<void> {
  const { shop: shops, beside, repeats } = parseArgs({
    args,
    options: {
      shop: { type: "string", multiple: true },
      beside: { type: "string" },
      repeats: { type: "string", default: "3" },
    },
  }).values;
  if (!shops) throw new InputError("Usage: bench first_run --shop FOLDER [--shop FOLDER] [--beside CHECKOUT]");
  const checkouts = beside ? [resolve(beside), CHECKOUT] : [CHECKOUT];
  // Downloads each checkout's model and dependencies, and compiles its source.
  for (const checkout of checkouts) await firstRun(checkout, ["--agents", "10"]);

  console.log(`${hardware()}; medians of ${repeats}`);
  for (const shop of shops) {
    const flags = ["products", "orders"].flatMap((name) => [`--${name}`, join(shop, `${name}.csv`)]);
    const samples = checkouts.map((): Measured[] => []);
    for (let repeat = 0; repeat < Number(repeats); repeat++) {
      for (const [at, checkout] of checkouts.entries()) samples[at].push(await firstRun(checkout, flags));
    }
    const seconds = samples.map((own) => median(own.map(({ seconds }) => seconds)));
    const rows = checkouts.map((checkout, at) => [
      checkout,
      seconds[at].toFixed(1),
      (seconds[at] / seconds[0]).toFixed(2),
      count(median(samples[at].map(({ peakMegabytes }) => peakMegabytes))),
    ]);
    console.log(`\n${columns([[shop, "seconds", "ratio", "peak MB"], ...rows])}`);
  }
}

async function firstRun(checkout: string, flags: string[]): Promise<Measured> {
  using scratch = scratchFolder();
  const out = join(scratch.path, "run");
  return await measureCommand(["simulate", ...flags, "--out", out], emptyCache(scratch.path), checkout);
}
