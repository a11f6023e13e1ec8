// A what-if question as a form holds it, and the experiment that answers it.
import { describeIntervention, describeTiming } from "../../../world/settings/describe_intervention.ts";
import { interventionSettings } from "../../../world/settings/intervention.ts";
import { DEFAULT_WEEKS, type Frame, frameOf } from "../../api/question_frame.ts";
import type { ShopDetails } from "../../http/schemas.ts";
import { numberIn } from "../controls.tsx";
import { interventionOf, MOVES, newPlan, type Plan, targetOf, timingOf } from "./moves.ts";
import type { Settings } from "./start_form.tsx";

/** Each plan is an alternative. Numbers are as they were typed. */
export interface Question {
  plans: Plan[];
  /** For how long the change holds. */
  weeks: string;
  title: string;
  agents: string;
  seeds: string;
}

export const MOST_WEEKS = 104;
const LONGEST_NAME = 180;

export function newQuestion(): Question {
  return { plans: [newPlan()], weeks: String(DEFAULT_WEEKS), title: "", agents: "", seeds: "" };
}

export function frameOfQuestion({ weeks }: Question, { firstDay }: ShopDetails): Frame {
  return frameOf(Math.min(MOST_WEEKS, Math.max(1, Number(weeks))), firstDay);
}

export function experimentOf(question: Question, shop: ShopDetails): Settings {
  const { plans, title, agents, seeds } = question;
  const { length, ending } = frameOfQuestion(question, shop);
  const endingOf = (plan: Plan): object => plan.end || MOVES[plan.move].stays ? {} : ending;
  const search = plans.find(({ move }) => MOVES[move].special === "search");
  const arms: Settings = {};
  for (const [at, plan] of plans.entries()) {
    if (plan === search) continue;
    const draft = MOVES[plan.move].special === "draft" ? draftOf(plan, `new-product-${at + 1}`) : undefined;
    const acting = draft
      ? { ...plan, targets: [{ product_id: draft.id, title: `${draft.title} at ${draft.price}` }] }
      : plan;
    const intervention = draft ? { ...timingOf(plan), launch: { products: [draft.id] } } : interventionOf(plan);
    const name = nameOf(acting, intervention, shop).slice(0, LONGEST_NAME);
    arms[name in arms ? `${name} (${at + 1})` : name] = {
      drafts: draft && [draft],
      interventions: [{ ...endingOf(plan), ...intervention }],
    };
  }
  const [first] = [
    ...search ? [`The best price of ${search.targets.map(({ title }) => title).join(", ")}`] : [],
    ...Object.keys(arms),
  ];
  return {
    title: title || first.slice(0, LONGEST_NAME) + (plans.length > 1 ? `, or ${plans.length - 1} more` : ""),
    base: { ...length, agents: numberIn(agents), mind: "local" },
    seeds: numberIn(seeds),
    // As with `price`: the interval covers the elasticity's error already.
    sensitivity: plans.every(({ move }) => MOVES[move].action === "price") ? false : undefined,
    bestPrice: search && { ...targetOf(search.targets), ...endingOf(search), ...timingOf(search) },
    arms,
  };
}

function draftOf({ typed: { title, price, cost }, targets }: Plan, id: string) {
  return { id, title, price: numberIn(price), cost: numberIn(cost), category: targets.at(-1)?.title };
}

function nameOf(plan: Plan, settings: Settings, { report, firstDay }: ShopDetails): string {
  const titles = Object.fromEntries(
    plan.targets.flatMap((choice) => "product_id" in choice ? [[choice.product_id, choice.title]] : []),
  );
  const { data: intervention } = interventionSettings.safeParse(settings);
  // The server will say what is wrong with it.
  if (!intervention) return plan.move;
  const words = describeIntervention(intervention, { titles, currency: report.currency ?? undefined });
  const timing = describeTiming({ ...intervention, from: intervention.from ?? firstDay ?? undefined });
  return plan.start || plan.end ? `${words}, ${timing}` : words;
}
