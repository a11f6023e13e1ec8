import { join } from "node:path";
import { mean } from "simple-statistics";
import { parseScenario } from "../../world/settings/scenario.ts";
import { prepareShop } from "../../workers/prepare/prepare_world.ts";
import { differenceText, liftText, verdictText } from "../experiment/headline.ts";
import { CONTROL, layOver } from "../experiment/settings.ts";
import { compare } from "../experiment/statistics.ts";
import { answerCases } from "../validation/answer_cases.ts";
import { hidePurchases } from "../validation/hidden_purchases.ts";
import { isScored, type Unscored } from "../validation/result.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

const METRIC = "tokens_per_turn";
const CUSTOMERS = 30;

/** Fast memory, pictures and self-consistency each off: what a turn costs, and how well hidden purchases are picked. */
export async function ablation(laboratory: Laboratory): Promise<Findings> {
  const { result, arms, runsOf } = await laboratory.run("experiment");
  const accuracy = await accuracyByCustomer(laboratory, arms);
  const rows = arms.map((arm, index) => {
    const tokens = result.effects.find((effect) => effect.arm === arm && effect.metric === METRIC);
    const hits = isScored(accuracy) ? accuracy[index].map((own, at): [number, number] => [accuracy[0][at], own]) : [];
    const change = tokens && compare(hits);
    return [
      arm === CONTROL ? "everything on" : arm,
      meanCell(runsOf(arm).map(({ metrics }) => metrics[METRIC])),
      tokens ? liftText(tokens) || verdictText(tokens.verdict) : "",
      meanCell(hits.map(([, own]) => own), "share"),
      change ? change.verdict === "same" ? verdictText("same") : differenceText(change, "share") : "",
    ];
  });
  return {
    findings: [
      laboratory.hasModel
        ? "Tokens are those of a society's turns. A prediction starts from past orders, with no memories to keep, so " +
          "it cannot show what fast memory does to accuracy over a long run."
        : "These devices belong to a language model, and the local mind uses none: give --mind llm to measure them.",
      isScored(accuracy)
        ? `Accuracy is the share of hidden purchases picked for ${
          accuracy[0].length
        } customers, with intervals over them.`
        : `Accuracy was not measured, for want of orders. ${accuracy.message}`,
    ],
    tables: [{
      title: "Each device off in turn",
      columns: ["arm", "tokens a turn", "change", "accuracy", "change"],
      rows,
    }],
  };
}

/** For each arm, each customer's share of hidden purchases picked. All arms get the same cases. */
async function accuracyByCustomer(laboratory: Laboratory, arms: string[]): Promise<number[][] | Unscored> {
  const { world: { products, orders }, scenario, experiment, options, budget: sharedBudget } = laboratory;
  const hidden = hidePurchases({ products, orders }, CUSTOMERS, scenario.seed);
  if (!isScored(hidden)) return hidden;
  const world = await prepareShop({ products, orders: hidden.training }, options);
  const questions = hidden.cases.map(({ customer, options, count }) => ({ customer, options, count }));
  const asking = { ...options, sharedBudget, journalFolder: join(options.out, "prediction") };
  const accuracy: number[][] = [];
  for (const arm of arms) {
    const settings = parseScenario(layOver(experiment.base, experiment.arms[arm] ?? {}));
    const { picks } = await answerCases(world, settings, questions, asking);
    // As in `validate`, a case with no valid answer scores as its first options, which is chance.
    const hits = hidden.cases.map(({ customer, bought, options, count }, at) => ({
      customer,
      share: (picks[at] ?? options).slice(0, count).filter((product) => bought.includes(product)).length / count,
    }));
    const byCustomer = Map.groupBy(hits, ({ customer }) => customer);
    accuracy.push([...byCustomer.values()].map((own) => mean(own.map(({ share }) => share))));
  }
  return accuracy;
}
