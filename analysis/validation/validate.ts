import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { summariseFit } from "../../actors/demand/summary.ts";
import type { World } from "../../actors/world.ts";
import { allOf, NOTHING, plus, type Spending } from "../../workers/models/budget.ts";
import { StoredBudget } from "../../workers/models/stored_budget.ts";
import { calendarOf } from "../../workers/prepare/calendar_of.ts";
import { DEFAULT_AGENTS, prepareShop, shopKey } from "../../workers/prepare/prepare_world.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { spendingOf } from "../../workers/run/run_spending.ts";
import { writeJson, writeWhole } from "../../workers/store/files.ts";
import { lockFolder } from "../../workers/store/lock.ts";
import { requireVacant } from "../../workers/store/run_folder.ts";
import { spanOf, WEEK_DAYS } from "../../world/calendar.ts";
import { customerCount, type ShopData } from "../../world/catalogue.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings, resolvePaths } from "../../world/import/load_scenario.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { mindName } from "../../world/settings/mind.ts";
import { parseScenario, type ScenarioInput, type Settings } from "../../world/settings/scenario.ts";
import { shopFiles } from "../../world/settings/shop_name.ts";
import { runOrResume } from "../forecast/run_or_resume.ts";
import { agentsWithin, type Limited } from "../forecast/size_limit.ts";
import { openRun } from "../tables/open_run.ts";
import { answerCases, CannotPick, pickerName } from "./answer_cases.ts";
import { testForecast } from "./backtest/backtest.ts";
import { pickByBaselines } from "./baselines.ts";
import { compareConcentration, compareCopurchase, halves, historiesOfOrders, historiesOfRun } from "./copurchase.ts";
import { fingerprint, ownCode, serverOf, whatDecidesAnswers } from "./fingerprint.ts";
import { format1Notes, setAsideFormat1 } from "./format_1.ts";
import { hidePurchases, LEAST_CUSTOMERS } from "./hidden_purchases.ts";
import { everyCustomer, keepOrders } from "./hold_out.ts";
import { forgetOldCache } from "./old_cache.ts";
import { recordValidation } from "./record.ts";
import { FINGERPRINT_FILE, isScored, type Unscored, type Validation, VALIDATION_FILE } from "./result.ts";
import { scorePicks } from "./score_picks.ts";
import { NOTHING_SPENT, sumSpending, whyUnplayed } from "./spending.ts";

export interface ValidateOptions extends RunOptions, Limited {
  /** A new or empty folder, or that of the same validation, which then goes on. By default one under `runs`. */
  out?: string;
  /** The most customers whose next purchases are predicted: by default 2,000, or 30 where a model is paid. */
  customers?: number;
}

const DEFAULT_CUSTOMERS = { free: 2000, paid: 30 };
const DEFAULT_ROUNDS = 20;
/** The default society grows until it makes so many purchases, within a limit. */
const SOCIETY = { purchases: 20_000, mostAgents: 50_000 };
const RUN_FOLDER = "run";
const BACKTEST_FOLDER = "backtest";

/**
 * Scores a mind against purchases that it has not seen, and writes the scorecard. After a `StopError`, the same call
 * goes on from its journals.
 */
export async function validate(scenario: ScenarioInput | Draft, options: ValidateOptions = {}): Promise<Validation> {
  const given = parseScenario(mergeSettings({ rounds: DEFAULT_ROUNDS }, resolvePaths(scenario, ".")));
  // The user's own personas could hold the hidden purchases, and the real customers met no intervention.
  const settings = { ...given, personas: undefined, network: { ...given.network, file: undefined }, interventions: [] };
  const customers = options.customers ?? DEFAULT_CUSTOMERS[settings.mind.kind === "local" ? "free" : "paid"];
  if (!Number.isInteger(customers) || customers < LEAST_CUSTOMERS) {
    throw new InputError(`Cannot test ${customers} customers: expected a whole number, at least ${LEAST_CUSTOMERS}.`);
  }
  const shop = await loadShop(settings, options);
  const { products, orders } = shop;
  if (orders.product.length === 0) {
    throw new InputError("Cannot validate without past orders: give them with --orders.");
  }
  // A calendar that cannot be met is refused before anything is paid.
  calendarOf(settings, shop);
  // A module's own imports may have changed unseen, so its results are taken up again only where they were paid for.
  const afresh = settings.mind.kind === "local" && ownCode(settings).length > 0 ? [crypto.randomUUID()] : [];
  const name = fingerprint(...shopKey(shop), JSON.stringify([whatDecidesAnswers(settings), customers]), ...afresh);
  const folder = options.out ?? join("runs", `validation-${fingerprint(name, serverOf(settings) ?? "").slice(0, 8)}`);
  claimFolder(folder, name, settings);
  using _lock = lockFolder(folder);
  const budget = StoredBudget.open(settings.budget, folder);
  const paying = { ...options, sharedBudget: allOf(options.sharedBudget, budget) };

  forgetOldCache();
  // `weeks` is the length of the backtest alone.
  const unheld = { ...settings, weeks: undefined };
  const predicted = await testPrediction(shop, unheld, customers, folder, paying);
  // Each part has its own count too, which in format 1 was the only one.
  const runs = [RUN_FOLDER, BACKTEST_FOLDER].map((name) => spendingOf(join(folder, name)));
  budget.raiseTo(
    [predicted.model, ...runs].reduce<Spending>((sum, part) => plus(sum, { ...part, usd: part.usd ?? 0 }), NOTHING),
  );
  const { model, ...simulated } = await testSociety(shop, unheld, folder, paying);
  const forecast = await testForecast(shop, settings, join(folder, BACKTEST_FOLDER), paying);
  const validation: Validation = {
    folder: resolve(folder),
    started: new Date().toISOString(),
    files: shopFiles(settings),
    ...format1Notes(folder),
    mind: mindName(settings),
    seed: settings.seed,
    shop: { products: products.length, customers: customerCount(orders), purchases: orders.product.length },
    backtest: forecast.backtest,
    prediction: predicted.prediction,
    ...simulated,
    fit: summariseFit(predicted.world, settings),
    model: sumSpending([predicted.model, model, forecast.model]),
  };
  writeJson(join(folder, VALIDATION_FILE), validation);
  recordValidation(shop, settings, validation);
  return validation;
}

function claimFolder(folder: string, name: string, settings: Settings): void {
  const path = join(folder, FINGERPRINT_FILE);
  const claim = `format 2: ${name}`;
  const stored = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (stored === claim) return;
  // Format 1 wrote the name alone.
  if (/^[\da-f]{24}$/.test(stored)) setAsideFormat1(folder, settings);
  else requireVacant(folder);
  writeWhole(path, claim);
}

/** The purchase prediction alone, with its journal in `folder`. `world` is the shop without the hidden purchases. */
export async function testPrediction(
  shop: ShopData,
  settings: Settings,
  customers: number,
  folder: string,
  options: RunOptions,
): Promise<Pick<Validation, "prediction" | "model"> & { world: World }> {
  const hidden = hidePurchases(shop, customers, settings.seed);
  const world = await prepareShop(isScored(hidden) ? { ...shop, orders: hidden.training } : shop, options);
  if (!isScored(hidden)) return { prediction: hidden, model: NOTHING_SPENT, world };
  const { cases } = hidden;
  // What was bought stays here: a mind is handed the question alone.
  const questions = cases.map(({ customer, options, count }) => ({ customer, options, count }));
  const asking = { ...options, journalFolder: folder, withUnaided: true };
  const answers = await answerCases(world, settings, questions, asking).catch((error: Error): Unscored => {
    if (error instanceof CannotPick) return { message: error.message };
    throw error;
  });
  if (!isScored(answers)) return { prediction: answers, model: NOTHING_SPENT, world };
  const { picks, unaided, model } = answers;
  const mind = `${pickerName(settings)} mind`;
  const rivals = { ...unaided && { "the model, products alone": unaided }, ...pickByBaselines(world, questions) };
  const methods = [
    { method: mind, role: "mind" as const, ...scorePicks(cases, picks) },
    ...Object.entries(rivals).map(([method, own]) => ({
      method,
      role: "baseline" as const,
      ...scorePicks(cases, own),
    })),
  ];
  const tested = new Set(cases.map(({ customer }) => customer)).size;
  return { prediction: { customers: tested, cases: cases.length, methods }, model, world };
}

/** Seeds a society from half of the customers, and compares what it buys with what the other half bought. */
async function testSociety(
  shop: ShopData,
  settings: Settings,
  folder: string,
  options: RunOptions & Limited,
): Promise<Pick<Validation, "society" | "copurchase" | "concentration" | "model">> {
  const { products, orders } = shop;
  const [seeding, heldOut] = halves(everyCustomer(orders), settings.seed).map((half) => keepOrders(orders, half));
  const [reference, real] = [seeding, heldOut].map(historiesOfOrders);
  // Where real customers in its place would get no score, the society is not worth playing.
  const unplayed: Pick<Validation, "copurchase" | "concentration"> = {
    copurchase: compareCopurchase(products, real, real, reference),
    concentration: compareConcentration(products, reference, real),
  };
  const skipped = { society: null, model: NOTHING_SPENT };
  if (!isScored(unplayed.copurchase) && !isScored(unplayed.concentration)) return { ...skipped, ...unplayed };
  const unpaid = whyUnplayed(settings);
  if (unpaid) return { ...skipped, copurchase: unpaid, concentration: unpaid };

  const world = await prepareShop({ ...shop, orders: seeding }, options);
  // A price that changes in midweek would make each round a day, and the run too short for customers to come back.
  const daysPerRound = settings.daysPerRound ?? (spanOf(seeding) ? WEEK_DAYS : undefined);
  const agents = settings.agents ?? agentsWithin(options.limit, societySize(world, settings), settings.rounds);
  const out = join(folder, RUN_FOLDER);
  const run = await runOrResume({ ...settings, agents, daysPerRound }, out, { ...options, world });
  if (run.status === "stopped") throw new StopError(`In its society: ${run.reason}`);
  using tables = await openRun(out);
  return {
    society: { run: RUN_FOLDER, agents: run.agents, rounds: run.round, purchases: run.purchases },
    // A product bought again would show the real customer's own pairs, and not the mind's.
    copurchase: compareCopurchase(products, await historiesOfRun(tables, products, true), real, reference),
    concentration: compareConcentration(products, await historiesOfRun(tables, products, false), real),
    model: run.model,
  };
}

/** Where most customers have lapsed or are still to join, most agents buy nothing, and PMI would be largely luck. */
function societySize(world: World, settings: Settings): number {
  const needed = SOCIETY.purchases / (summariseFit(world, settings).purchaseRate * settings.rounds);
  return Math.min(SOCIETY.mostAgents, Math.max(DEFAULT_AGENTS, Math.ceil(needed)));
}
