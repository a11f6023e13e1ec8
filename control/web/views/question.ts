// A what-if question as a form holds it, and the experiment that answers it.
import { describeIntervention, describeTiming } from "../../../world/settings/describe_intervention.ts";
import { interventionSettings } from "../../../world/settings/intervention.ts";
import type { Found, ShopDetails } from "../../http/schemas.ts";
import { get } from "../api.ts";
import { numberIn } from "../controls.tsx";
import { interventionOf, newPlan, type Plan, planOf } from "./moves.ts";
import type { Choice } from "./product_search.tsx";
import type { Settings } from "./start_form.tsx";

/** Each plan is an arm. Numbers are as they were typed. */
export interface Question {
  plans: Plan[];
  /** In weeks, or in rounds where the shop has no dates. */
  length: string;
  title: string;
  agents: string;
  seeds: string;
}

const LONGEST_NAME = 190;

export function newQuestion(): Question {
  return { plans: [newPlan()], length: "4", title: "", agents: "", seeds: "" };
}

export function experimentOf({ plans, length, title, agents, seeds }: Question, shop: ShopDetails): Settings {
  const arms: Settings = {};
  for (const plan of plans) {
    const name = nameOf(plan, shop).slice(0, LONGEST_NAME);
    arms[name in arms ? `${name} (${Object.keys(arms).length + 1})` : name] = { interventions: [interventionOf(plan)] };
  }
  const [first] = Object.keys(arms);
  return {
    title: title || (plans.length > 1 ? `${plans.length} alternatives: ${first}…`.slice(0, LONGEST_NAME) : first),
    base: { [shop.firstDay ? "weeks" : "rounds"]: Number(length), agents: numberIn(agents), mind: "local" },
    seeds: numberIn(seeds),
    arms,
  };
}

function nameOf(plan: Plan, { report, firstDay }: ShopDetails): string {
  const titles = Object.fromEntries(
    plan.targets.flatMap((choice) => "product_id" in choice ? [[choice.product_id, choice.title]] : []),
  );
  const { data: intervention } = interventionSettings.safeParse(interventionOf(plan));
  // The server will say what is wrong with it.
  if (!intervention) return plan.move;
  const words = describeIntervention(intervention, { titles, currency: report.currency ?? undefined });
  const timing = describeTiming({ ...intervention, from: intervention.from ?? firstDay ?? undefined });
  return plan.start || plan.end ? `${words}, ${timing}` : words;
}

/** The question that an experiment's settings ask, if the form can hold all of them. */
export function questionOf(
  { title = "", base = {}, seeds = "", arms = {}, ...others }: Settings,
): Question | undefined {
  const { weeks, rounds, agents = "", mind, ...rest } = base as Settings;
  const plans = Object.values(arms as Record<string, Settings | null>).map((arm) => {
    const { interventions, ...own } = arm ?? {};
    const isOne = Array.isArray(interventions) && interventions.length === 1 && Object.keys(own).length === 0;
    return isOne ? planOf(interventions[0]) : undefined;
  });
  const fits = mind === "local" && Object.keys({ ...others, ...rest }).length === 0 && !Array.isArray(seeds) &&
    (weeks ?? rounds);
  if (!fits || !plans.every((plan) => plan !== undefined)) return undefined;
  // A title that the form made up would be wrong once a plan has changed.
  const isMadeUp = String(title).includes(Object.keys(arms as Settings)[0].slice(0, 100));
  return {
    plans,
    length: String(weeks ?? rounds),
    title: isMadeUp ? "" : String(title),
    agents: String(agents),
    seeds: String(seeds),
  };
}

/** @param path The shop's. */
export async function withTitles(question: Question, path: string): Promise<Question> {
  const named = async (choice: Choice): Promise<Choice> => {
    if (!("product_id" in choice)) return choice;
    const { products } = await get<Found>(`${path}/products?${new URLSearchParams({ search: choice.product_id })}`);
    return products.find(({ product_id }) => product_id === choice.product_id) ?? choice;
  };
  const plans = question.plans.map(async (plan) => ({ ...plan, targets: await Promise.all(plan.targets.map(named)) }));
  return { ...question, plans: await Promise.all(plans) };
}
