import { join } from "node:path";
import { prepareShop, shopKey } from "../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { writeWhole } from "../../workers/store/files.ts";
import { NONE } from "../../world/catalogue.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { parseScenario, type ScenarioInput } from "../../world/settings/scenario.ts";
import { toCsv } from "../tables/csv.ts";
import { requireReplaceable } from "../tables/output_file.ts";
import { answerCases, pickerName } from "./answer_cases.ts";
import { fingerprint, serverOf, whatDecidesAnswers } from "./fingerprint.ts";
import { forgetOldCache } from "./old_cache.ts";
import { readCases } from "./read_cases.ts";
import type { Validation } from "./result.ts";

export interface PredictOptions extends RunOptions {
  /** A table of `case_id`, `customer_id`, `picks` and `product_id`, with a row for each product of a case. */
  cases: string;
  /** Gets `case_id` and `product_id`, best pick first. Only an earlier file of picks is overwritten. */
  out: string;
}

export interface Predicted {
  cases: number;
  /** Cases whose customer is not in the orders. They are answered as for a customer who has bought nothing. */
  unknownCustomers: number;
  mind: string;
  out: string;
  /** The folder beside `out` that keeps a model's answers; null where none was asked. */
  journal: string | null;
  /** `fallbacks` counts invalid answers. The local mind picks in a case that the model left unanswered. */
  model: Validation["model"];
}

const COLUMNS = ["case_id", "product_id"];

/** Which of these would each customer buy? Model answers are journaled beside `out`, so asking again pays for none. */
export async function predict(scenario: ScenarioInput | Draft, options: PredictOptions): Promise<Predicted> {
  const settings = parseScenario(resolvePaths(scenario, "."));
  const { out } = options;
  requireReplaceable(out, `${COLUMNS.join()}\n`);
  const shop = await loadShop(settings, options);
  const cases = await readCases(options.cases, shop, settings.import);
  const world = await prepareShop(shop, options);
  const name = fingerprint(...shopKey(shop), JSON.stringify([cases, whatDecidesAnswers(settings), serverOf(settings)]));
  forgetOldCache();
  const journal = `${out}.journal`;
  const journalFolder = join(journal, name);
  const { picks, model } = await answerCases(world, settings, cases, { ...options, journalFolder });
  const fallback = picks.includes(null)
    ? (await answerCases(world, { ...settings, mind: parseScenario({}).mind }, cases, { journalFolder })).picks
    : [];
  const rows = cases.flatMap(({ id }, at) =>
    (picks[at] ?? fallback[at]!).map((product) => ({ case_id: id, product_id: shop.products[product].id }))
  );
  writeWhole(out, toCsv(COLUMNS, rows));
  const unknownCustomers = cases.filter(({ customer }) => customer === NONE).length;
  const kept = settings.mind.kind === "local" ? null : journal;
  return { cases: cases.length, unknownCustomers, mind: pickerName(settings), out, journal: kept, model };
}
