import PQueue from "p-queue";
import { Agent } from "../../actors/agent.ts";
import { pickPurchases } from "../../actors/demand/picks.ts";
import { Scorer } from "../../actors/demand/scorer.ts";
import type { LlmMind } from "../../actors/minds/llm/llm_mind.ts";
import { StateStore } from "../../actors/state.ts";
import type { World } from "../../actors/world.ts";
import { MemoryStore } from "../../memory/store.ts";
import { Host } from "../../workers/pool/host.ts";
import { ModelServices } from "../../workers/run/model_services.ts";
import type { RunOptions } from "../../workers/run/run.ts";
import { customerCount, historyOf, NONE } from "../../world/catalogue.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { mindName } from "../../world/settings/mind.ts";
import { buildNetwork } from "../../world/network.ts";
import type { Scenario, Settings } from "../../world/settings/scenario.ts";
import { Shop } from "../../world/shop/shop.ts";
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

/** A mind of the user's own can be tested if it has `pick`. */
type Picker = Pick<LlmMind, "pick"> & Partial<Pick<LlmMind, "pickUnaided">>;

export class CannotPick extends InputError {}

const ROUND = 1;

/** Has the scenario's mind answer each case by itself. Throws a `StopError` where the model must not be asked more. */
export async function answerCases(
  world: World,
  settings: Settings,
  cases: Case[],
  options: AnswerOptions,
): Promise<Answers> {
  const { kind, module } = settings.mind;
  if (kind === "local" && !module) {
    return { picks: pickLocally(world, cases), model: { calls: 0, tokens: 0, usd: null, fallbacks: 0 } };
  }
  // A hybrid society rests on its model's answers, so those are what is tested.
  const mind = { ...settings.mind, kind: kind === "hybrid" ? "llm" : kind } as const;
  const scenario = { ...settings, mind, agents: 1, interventions: [] };
  const services = await ModelServices.open(kind === "local" ? null : options.journalFolder, scenario, world, options);
  try {
    const answers = await askAgents(world, scenario, services, cases, options);
    services.gateway?.endRound(ROUND);
    const { calls, tokens, usd, fallbacks } = services.spending().model;
    return { ...answers, model: { calls, tokens, usd, fallbacks } };
  } finally {
    await services.close();
  }
}

/** What results call the mind that answers cases. A hybrid run's panel is the `llm` mind, and a case has no crowd. */
export function pickerName(settings: Settings): string {
  return mindName(settings).replace("hybrid", "llm");
}

export function pickLocally({ fit, orders }: World, cases: Case[]): number[][] {
  const scorer = new Scorer(fit);
  return cases.map(({ customer, options, count }) => {
    const history = customer === NONE ? new Int32Array() : historyOf(orders, customer);
    scorer.attend(history, history.length);
    return pickPurchases(scorer, options, count);
  });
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
    picks[at] = productsOf(await picker.pick(agentOf(customer), [...options], count), options, count);
    if (unaided) unaided[at] = (await picker.pickUnaided!(agentOf(customer), options, count))?.products ?? null;
    onProgress?.("Cases", ++done, cases.length);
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
    customer === newcomer ? { history: [], likes: [] } : { history: [...historyOf(world.orders, customer)] }
  ));
  const network = buildNetwork(scenario);
  const assignment = { scenario, network, shards: [{ index: 0, first: 0, end: 1 }], ends: [1] };
  const host = await Host.create({ ...world, personas }, assignment, services);
  if (!("pick" in host.mind)) {
    throw new CannotPick(`The mind "${scenario.mind.module}" needs pick(agent, products, count) to answer cases.`);
  }
  await host.open(new Shop(world, scenario, network.superstars).open(ROUND));
  const agentOf = (customer: number): Agent => {
    const firstAgent = customer === NONE ? newcomer : customer;
    const [states, memories] = [new StateStore(1), new MemoryStore(1, scenario.memory, host.memories.space)];
    states.initialise(0, host.personas.of(firstAgent));
    return new Agent(firstAgent, Object.assign(Object.create(host), { firstAgent, states, memories }));
  };
  return { agentOf, picker: host.mind as unknown as Picker };
}
