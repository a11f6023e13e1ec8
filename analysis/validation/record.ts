import { readFileSync } from "node:fs";
import { join } from "node:path";
import { shopKey } from "../../workers/prepare/prepare_world.ts";
import { cacheFolder } from "../../workers/store/cache.ts";
import { writeJson } from "../../workers/store/files.ts";
import type { ShopData } from "../../world/catalogue.ts";
import type { Settings } from "../../world/settings/scenario.ts";
import type { Backtest } from "./backtest/result.ts";
import { fingerprint, ownCode } from "./fingerprint.ts";
import { isScored, type Validation } from "./result.ts";

/** The headline of a shop's latest validation, with no text or path of the user's. A part without a score is null. */
export interface ValidationRecord {
  date: string;
  /** The WAPE of units by product and week, in percent. */
  wape: number | null;
  /** Average percent of hidden purchases picked, by kind of decoy. */
  prediction: { uniform: number; popular: number } | null;
  /** Simulated against real category PMI. */
  spearman: number | null;
  /** One line for people. */
  headline: string;
}

type MindUnderTest = Pick<Settings, "mind" | "model">;

/** Whether these very products and orders were validated with this mind on this machine. A `World` is a shop too. */
export function findValidation(shop: ShopData, settings: MindUnderTest): ValidationRecord | undefined {
  try {
    return JSON.parse(readFileSync(recordPath(shop, settings), "utf8"));
  } catch {
    return undefined;
  }
}

/** A scorecard without any score validates nothing, and is not recorded. */
export function recordValidation(shop: ShopData, settings: MindUnderTest, validation: Validation): void {
  const { backtest, prediction, copurchase } = validation;
  const mind = isScored(prediction) ? prediction.methods[0] : null;
  const picked = mind && { uniform: mind.uniform.average.percent, popular: mind.popular.average.percent };
  const spearman = isScored(copurchase) ? copurchase.spearman : null;
  const wape = isScored(backtest) ? backtest.methods[0].unitsWape : null;
  const headline = [
    isScored(backtest) && headlineOf(backtest),
    picked && `picks ${picked.uniform.toFixed(1)}% of hidden purchases among uniform decoys and ` +
      `${picked.popular.toFixed(1)}% among popular ones`,
    spearman !== null && `co-purchase rank correlation ${spearman.toFixed(2)}`,
  ].filter(Boolean).join("; ");
  if (!headline) return;
  const record: ValidationRecord = { date: new Date().toISOString(), wape, prediction: picked, spearman, headline };
  writeJson(recordPath(shop, settings), record);
}

function headlineOf({ weeks, methods: [mind, ...baselines] }: Backtest): string {
  const rivals = baselines.map(({ method, unitsWape }) => `${unitsWape.toFixed(1)}% for "${method}"`);
  return `their forecast of the last ${weeks === 1 ? "week" : `${weeks} weeks`} is off by ` +
    `${mind.unitsWape.toFixed(1)}% of units by product and week (WAPE), against ${rivals.join(" and ")}`;
}

function recordPath(shop: ShopData, { mind, model }: MindUnderTest): string {
  const tested = [mind.kind, mind.module, mind.kind === "local" ? null : model.name, ...ownCode({ mind })];
  return join(cacheFolder(), "scores", `${fingerprint(...shopKey(shop), JSON.stringify(tested))}.json`);
}
