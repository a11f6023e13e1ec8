import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { summariseFit } from "../../actors/demand/summary.ts";
import type { World } from "../../actors/world.ts";
import { calendarOf } from "../../workers/prepare/calendar_of.ts";
import { prepareShop, shopKey } from "../../workers/prepare/prepare_world.ts";
import { resumeRun, type RunOptions, runScenario } from "../../workers/run/run.ts";
import { writeJson, writeWhole } from "../../workers/store/files.ts";
import { FILES } from "../../workers/store/layout.ts";
import { requireVacant } from "../../workers/store/run_folder.ts";
import { customerCount, type ShopData } from "../../world/catalogue.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings, resolvePaths } from "../../world/import/load_scenario.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import { mindName } from "../../world/settings/mind.ts";
import { parseScenario, type ScenarioInput, type Settings } from "../../world/settings/scenario.ts";
import { openRun } from "../tables/open_run.ts";
import { answerCases, CannotPick, pickerName } from "./answer_cases.ts";
import { pickByBaselines } from "./baselines.ts";
import { compareConcentration, compareCopurchase, halves, historiesOfOrders, historiesOfRun } from "./copurchase.ts";
import { fingerprint, ownCode, serverOf, whatDecidesAnswers } from "./fingerprint.ts";
import { format1Notes, setAsideFormat1 } from "./format_1.ts";
import { hidePurchases, LEAST_CUSTOMERS } from "./hidden_purchases.ts";
import { everyCustomer, keepOrders } from "./hold_out.ts";
import { recordValidation } from "./record.ts";
import { isScored, type Unscored, type Validation, VALIDATION_FILE } from "./result.ts";
import { scorePicks } from "./score_picks.ts";

export interface ValidateOptions extends RunOptions {
  /** A new or empty folder, or that of the same validation, which then goes on. By default one under `runs`. */
  out?: string;
  /** The most customers whose next purchases are predicted: by default 2,000, or 30 where a model is paid. */
  customers?: number;
}

type Spending = Validation["model"];

const DEFAULT_CUSTOMERS = { free: 2000, paid: 30 };
const DEFAULT_ROUNDS = 20;
const RUN_FOLDER = "run";
/** Names the shop and settings, so that a folder's journals are never taken up by another validation. */
const FINGERPRINT_FILE = ".fingerprint";
const NOTHING_SPENT: Spending = { calls: 0, tokens: 0, usd: null, fallbacks: 0 };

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
  const { report: _, ...shop } = await loadShop(settings, options);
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

  const predicted = await testPrediction(shop, settings, customers, folder, options);
  const { model, ...simulated } = await testSociety(shop, settings, predicted.model, folder, options);
  const validation: Validation = {
    folder: resolve(folder),
    ...format1Notes(folder),
    mind: mindName(settings),
    seed: settings.seed,
    shop: { products: products.length, customers: customerCount(orders), purchases: orders.product.length },
    prediction: predicted.prediction,
    ...simulated,
    fit: summariseFit(predicted.world, settings),
    model: addSpending(predicted.model, model),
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
  const world = await prepareShop(isScored(hidden) ? { ...shop, orders: hidden.training } : shop, options.onProgress);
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
  spent: Spending,
  folder: string,
  options: RunOptions,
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
  if (settings.mind.kind !== "local" && settings.agents === undefined) {
    const unpaid: Unscored = { message: "A society that asks a model is played only if you give --agents." };
    return { ...skipped, copurchase: unpaid, concentration: unpaid };
  }

  const world = await prepareShop({ ...shop, orders: seeding }, options.onProgress);
  const { tokens, usd } = settings.budget;
  const budget = { tokens: Math.max(0, tokens - spent.tokens), usd: usd && Math.max(0, usd - (spent.usd ?? 0)) };
  const out = join(folder, RUN_FOLDER);
  const run = existsSync(join(out, FILES.manifest))
    ? await resumeRun(out, { ...options, changes: { budget, model: settings.model } })
    : await runScenario({ ...settings, budget }, { ...options, world, out });
  if (run.status === "stopped") throw new StopError(`In its society, with what was left of the budget: ${run.reason}`);
  using tables = await openRun(out);
  return {
    society: { run: RUN_FOLDER, agents: run.agents, rounds: run.round, purchases: run.purchases },
    // A product bought again would show the real customer's own pairs, and not the mind's.
    copurchase: compareCopurchase(products, await historiesOfRun(tables, products, true), real, reference),
    concentration: compareConcentration(products, await historiesOfRun(tables, products, false), real),
    model: run.model,
  };
}

function addSpending(first: Spending, second: Spending): Spending {
  return {
    calls: first.calls + second.calls,
    tokens: first.tokens + second.tokens,
    usd: first.usd === null && second.usd === null ? null : (first.usd ?? 0) + (second.usd ?? 0),
    fallbacks: first.fallbacks + second.fallbacks,
  };
}
