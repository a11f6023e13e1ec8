import { join } from "node:path";
import { parseArgs } from "node:util";
import { mean, median } from "simple-statistics";
import { sumOf } from "../actors/demand/market/levels.ts";
import { conduct, worldSource } from "../analysis/experiment/experiment.ts";
import { planExperiment } from "../analysis/experiment/plan.ts";
import { parseExperiment } from "../analysis/experiment/settings.ts";
import { columns, percent, progressBar } from "../control/cli/terminal.ts";
import { knownGrocer, type KnownProduct, type KnownShop, writeKnownShop } from "../tests/support/known_shop.ts";
import { Pool } from "../workers/pool/pool.ts";
import { Purpose, Random } from "../world/random.ts";
import { executorOn } from "./coverage.ts";
import { scratchFolder } from "./support/measure.ts";

const WEEKS = { past: 30, asked: 2, counted: 6 };
const TRIED = Array.from({ length: 91 }, (_, at) => 0.6 + at / 100);

/** A grocer with responses, costs and a question of its own. */
function draw(seed: number): { shop: KnownShop; later: KnownShop; asked: KnownProduct[]; factor: number } {
  const random = new Random(seed, Purpose.study, 0, 1);
  const between = (low: number, high: number): number => low + (high - low) * random.next();
  const { products, sensitivity } = knownGrocer({ weeks: 0 }).rules;
  const costShare = between(0.1, 0.4);
  const rules = {
    seed,
    products: products.map((product) => ({ ...product, cost: Math.round(100 * costShare * product.price) / 100 })),
    sensitivity: Object.fromEntries(Object.keys(sensitivity).map((category) => [category, between(1.4, 3.2)])),
    saleFactors: [0.6, 0.7, 0.8, 0.9, 1.15, 1.3, 1.5],
    saleChance: 0.3,
    expansion: between(0.35, 0.8),
  };
  const one = random.pick(rules.products);
  return {
    shop: knownGrocer({ ...rules, weeks: WEEKS.past }),
    later: knownGrocer({ ...rules, weeks: WEEKS.past + WEEKS.counted }),
    asked: rules.products.filter((product) => seed % 2 ? product === one : product.category === one.category),
    factor: random.pick([0.7, 0.85, 1.2]),
  };
}

/** The visits that the shop really has in the weeks that are asked about. */
function visitsOf(later: KnownShop): number {
  const lines = later.lines.filter((line) => later.weekOf(line) >= WEEKS.past).length;
  return WEEKS.asked * lines /
    sumOf(later.factors.slice(WEEKS.past).map((factors) => sumOf(later.expectedLines(factors))));
}

async function trial(seed: number, pool: Pool): Promise<Record<string, number>> {
  using scratch = scratchFolder();
  const { shop, later, asked, factor } = draw(seed);
  const write = (
    name: string,
    text: string,
  ): string => (Deno.writeTextFileSync(join(scratch.path, name), text), join(scratch.path, name));
  const base = { ...writeKnownShop({ write }, shop), agents: 2500, weeks: WEEKS.asked };
  const products = asked.map(({ id }) => id);
  const worldOf = worldSource({});
  const planOf = (question: object) =>
    planExperiment(parseExperiment({ base, seeds: 4, sensitivity: false, keep: "none", ...question }), worldOf, true);
  const plan = await planOf({ arms: { cut: { interventions: [{ price: { products, factor } }] } } });
  const { result } = await conduct(plan, { out: join(scratch.path, "experiment"), executor: executorOn(pool) });
  const { points, best } = (await planOf({ bestPrice: { products } })).curve!;

  const at = (factor: number) => (product: KnownProduct): number => asked.includes(product) ? factor : 1;
  const linesAt = (factor: number): number =>
    sumOf(
      shop.expectedLines(shop.rules.products.map(at(factor))).filter((_, place) =>
        asked.includes(shop.rules.products[place])
      ),
    );
  const truths = {
    profit: shop.expectedProfit(at(factor)) - shop.expectedProfit(at(1)),
    target_purchases: linesAt(factor) - linesAt(1),
  };
  const held = Object.entries(truths).flatMap(([metric, perVisit]) => {
    const { low, high, luck, difference } = result.effects.find((effect) => effect.metric === metric)!;
    const truth = perVisit * visitsOf(later);
    return [
      [metric, Number(low <= truth && truth <= high)],
      [`${metric} luck`, Number(luck!.low <= truth && truth <= luck!.high)],
      [`${metric} ratio`, difference / truth],
    ];
  });
  // What a worse price costs the whole shop, as a share of what the category earns at the true best.
  const top = TRIED.reduce((a, b) => shop.expectedProfit(at(b)) > shop.expectedProfit(at(a)) ? b : a);
  const loss = (shop.expectedProfit(at(top)) - shop.expectedProfit(at(points[best].factor))) /
    shop.expectedProfit(at(top), [asked[0].category]);
  return { ...Object.fromEntries(held), loss, inside: Number(top < 1.495 && top > 0.6) };
}

/** On invented shops with a known truth: do the intervals hold it, and is the best price the true best? */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: { shops: { type: "string", default: "100" }, seed: { type: "string", default: "1" } },
  });
  const [shops, seed] = [values.shops, values.seed].map(Number);
  const [pool, progress, rows] = [new Pool(1), progressBar(), [] as Record<string, number>[]];
  try {
    while (rows.length < shops) progress("Shops", rows.push(await trial(seed + rows.length, pool)), shops);
  } finally {
    pool.close();
  }
  const of = (name: string): number[] => rows.map((row) => row[name]);
  console.log(columns([
    [`${shops} shops`, "95% interval holds the truth", "for luck alone", "median found over true"],
    ...["profit", "target_purchases"].map((
      name,
    ) => [name, `${sumOf(of(name))}`, `${sumOf(of(`${name} luck`))}`, median(of(`${name} ratio`)).toFixed(2)]),
  ]));
  const near = of("loss").filter((loss) => loss <= 0.03).length;
  console.log(
    `The best price earns within 3% of the true best in ${near} shops, and loses ${
      percent(mean(of("loss")))
    } on average.`,
  );
  console.log(`The true best lies between the prices tried, and not at an end, in ${sumOf(of("inside"))}.`);
}
