import PQueue from "p-queue";
import type { Agent } from "../../actors/agent.ts";
import { Market } from "../../actors/demand/market/market.ts";
import type { Mind } from "../../actors/mind.ts";
import type { LlmMind } from "../../actors/minds/llm/llm_mind.ts";
import type { World } from "../../actors/world.ts";
import { Host } from "../../workers/pool/host.ts";
import { calendarOf } from "../../workers/prepare/calendar_of.ts";
import { ModelServices } from "../../workers/run/model_services.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { customerCount, NONE } from "../../world/catalogue.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { mindName } from "../../world/settings/mind.ts";
import { buildNetwork } from "../../world/network.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import type { Validation } from "./result.ts";

/** Which `count` of the options does this customer buy next? A customer with no orders is `NONE`. */
export interface Case {
  customer: number;
  options: number[];
  count: number;
}

export interface Answers {
  /** By case; null where a model's answer stayed invalid. */
  picks: (number[] | null)[];
  /** A model's picks when it is shown the products alone, if they were asked for. */
  unaided?: Answers["picks"];
  model: Validation["model"];
}

export interface AnswerOptions extends RunOptions {
  /** Where model answers are journaled, so that none is paid for twice. */
  journalFolder: string;
  withUnaided?: boolean;
}

type Picker = Mind & Partial<Pick<LlmMind, "pickUnaided">>;

export class CannotPick extends InputError {}

const ROUND = 1;

/** Has the scenario's mind answer each case by itself. Throws a `StopError` where the model must not be asked more. */
export async function answerCases(
  world: World,
  settings: Settings,
  cases: Case[],
  options: AnswerOptions,
): Promise<Answers> {
  const { kind } = settings.mind;
  // A hybrid society rests on its model's answers, so those are what is tested.
  const mind = { ...settings.mind, kind: kind === "hybrid" ? "llm" : kind } as const;
  const scenario = { ...settings, ...calendarOf(settings, world), mind, agents: 1, interventions: [] };
  const services = await ModelServices.open(kind === "local" ? null : options.journalFolder, scenario, world, options);
  try {
    const answers = await askAgents(world, scenario, services, cases, options);
    services.gateway?.endRound(ROUND);
    const { calls, tokens, usd, fallbacks, junk } = services.spending().model;
    return { ...answers, model: { calls, tokens, usd, fallbacks, ...junk && { junk } } };
  } finally {
    await services.close();
  }
}

/** What results call the mind that answers cases. A hybrid run's panel is the `llm` mind, and a case has no crowd. */
export function pickerName(settings: Settings): string {
  return mindName(settings).replace("hybrid", "llm");
}

async function askAgents(
  world: World,
  scenario: Scenario,
  services: ModelServices,
  cases: Case[],
  { withUnaided, signal, onProgress }: AnswerOptions,
): Promise<Omit<Answers, "model">> {
  const { agentOf, picker } = await stageCustomers(world, scenario, services);
  const picks: Answers["picks"] = [];
  const unaided = withUnaided && picker.pickUnaided ? [] as Answers["picks"] : undefined;
  const queue = new PQueue({ concurrency: 2 * scenario.model.concurrency });
  let done = 0;
  await queue.addAll(cases.map(({ customer, options, count }, at) => async () => {
    if (signal?.aborted) throw new StopError("It was asked to stop.");
    const agent = agentOf(customer);
    picks[at] = productsOf(await agent.mind.pick!(agent, [...options], count), options, count);
    if (unaided) unaided[at] = (await picker.pickUnaided!(agentOf(customer), options, count))?.products ?? null;
    if (scenario.mind.kind !== "local") onProgress?.("Cases", ++done, cases.length);
  })).finally(() => queue.clear());
  return { picks, unaided };
}

/** Null is a model's answer that stayed invalid. A slip in a user's own mind must not pass for one, or for chance. */
function productsOf(answer: { products: number[] } | null, options: number[], count: number): number[] | null {
  if (answer === null) return null;
  const products = Array.isArray(answer?.products) ? answer.products : [];
  if (products.length === count && new Set(products).intersection(new Set(options)).size === count) return products;
  throw new InputError(`The mind's pick() must return { products }, with ${count} of the products that it is given.`);
}

/** An agent's id is its customer's number, and each case gets a new agent, so no case can affect another. */
async function stageCustomers(world: World, scenario: Scenario, services: ModelServices) {
  const newcomer = customerCount(world.orders);
  const personas = Array.from({ length: newcomer + 1 }, (_, customer) => (
    customer === newcomer ? { history: [], likes: [] } : { customer }
  ));
  const network = buildNetwork(scenario);
  const assignment = { scenario, network, shards: [{ index: 0, first: 0, end: 1 }], ends: [1] };
  const host = await Host.create({ ...world, personas }, assignment, services);
  if (!host.mind.pick) {
    throw new CannotPick(`The mind "${scenario.mind.module}" needs pick(agent, products, count) to answer cases.`);
  }
  await host.open(new Market(world, scenario, network.superstars).open(ROUND));
  const agentOf = (customer: number): Agent => host.afresh(customer === NONE ? newcomer : customer);
  return { agentOf, picker: host.mind as Picker };
}
