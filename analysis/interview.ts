import type { Agent } from "../actors/agent.ts";
import {
  describeMoney,
  describeRecollection,
  describeTitles,
  nameOf,
  titleOf,
} from "../actors/minds/llm/descriptions.ts";
import { LONGEST_QUESTION, plain, quote } from "../actors/minds/llm/wording.ts";
import type { World } from "../actors/world.ts";
import { InputError, StopError } from "../world/errors.ts";
import { mergeSettings } from "../world/import/load_scenario.ts";
import { parseScenario, type Scenario, type ScenarioInput } from "../world/settings/scenario.ts";
import { beforeSwitchTo } from "../world/settings/model.ts";
import { type ModelOptions, ModelServices } from "../workers/run/model_services.ts";
import { openAgent } from "../workers/run/open_agent.ts";
import { interviewBudget } from "../workers/run/run_spending.ts";
import { openRun } from "./tables/open_run.ts";

export interface InterviewOptions extends ModelOptions {
  /** Another server, model or cap than the run's. The cap is on this interview alone. */
  changes?: Pick<ScenarioInput, "budget" | "model">;
}

export interface Interview {
  agent: number;
  name: string;
  /** The agent is asked as it stood after this round, the run's last checkpoint. */
  round: number;
  question: string;
  answer: string;
  /** `llm` where the model answered; `local` for templates; `fallback` for templates after the model had failed. */
  mind: "llm" | "local" | "fallback";
  /** Says so where the answer is not a language model's. */
  note?: string;
  tokens: number;
}

interface EventRow {
  round: number;
  kind: keyof typeof DEEDS;
  product_id: string | null;
  peer_id: number | null;
  channel: string | null;
  stars: number | null;
  text: string | null;
  reason: string | null;
  mind: string;
}

/** A sentence that could go into an answer, and the words of a question that call for it. */
interface Fact {
  sentence: string;
  topic: RegExp;
}

const BUYING = /\b(buy|bought|purchas|order|shop|spen[dt]|own)/i;
const TALKING = /\b(friend|chat|post|talk|t[eo]l[ld]|sa(y|id)|hear|stream|recommend|influenc)/i;
const DEEDS = {
  purchase: { verb: "bought", topic: BUYING },
  pass: { verb: "decided against", topic: /\b(pass|reject|against|not buy|didn.t)/i },
  review: { verb: "reviewed", topic: /\b(review|rat(e|ing)|like|think|opinion)/i },
  chat: { verb: "chatted about", topic: TALKING },
  post: { verb: "posted about", topic: TALKING },
  stream: { verb: "streamed", topic: TALKING },
  plan: { verb: "chose to", topic: /\b(plan|rest|today|round|doing|did you do)/i },
};
const DEEDS_FOR_MODEL = 12;
const FACTS_IN_ANSWER = 6;
const NOTE = "No language model wrote this: it is put together by templates from the agent's memories and events.";

/** Asks an agent of a saved run a question. Only its cost is noted in the run's folder, and no module is loaded. */
export async function interview(
  folder: string,
  agentId: number,
  question: string,
  options: InterviewOptions = {},
): Promise<Interview> {
  if (!question.trim() || question.length > LONGEST_QUESTION) {
    throw new InputError(
      `Cannot ask a question of ${question.trim().length} characters: expected 1 to ${LONGEST_QUESTION}.`,
    );
  }
  using tables = await openRun(folder);
  tables.requireSociety();
  const agent = await openAgent(tables.run, agentId);
  const { world } = agent.stage;
  const events = await tables.query<EventRow>(
    `FROM events WHERE agent_id = $agent AND round <= $round AND kind IN ('${Object.keys(DEEDS).join("', '")}')
     ORDER BY round DESC, step DESC`,
    { agent: agentId, round: agent.round },
  );
  const indices = new Map(world.products.map(({ id }, index) => [id, index]));
  const deeds = events.map((event) => describeDeed(agent, event, indices.get(event.product_id!)));
  const asked = { agent: agentId, name: agent.persona.name, round: agent.round, question };
  const byTemplates = (mind: Interview["mind"], tokens: number): Interview => {
    const note = mind === "fallback" ? `The model was asked, and gave no valid answer. ${NOTE}` : NOTE;
    return { ...asked, answer: answerByTemplates(agent, question, deeds), mind, note, tokens };
  };
  const { kind, module } = tables.run.scenario.mind;
  // Beside a fitted or a user's own mind, the model answers only for those whom it played.
  const { cohort } = agent.persona;
  const playedByModel = cohort
    ? cohort.kind === "llm"
    : (kind === "llm" && !module) || (kind !== "local" && events.some(({ mind }) => mind === "llm"));
  if (!playedByModel) return byTemplates("local", 0);
  // A run of format 1 may have longer rounds than a scenario now can.
  const { daysPerRound, ...settings } = tables.run.scenario;
  const changes: InterviewOptions["changes"] = mergeSettings({}, options.changes ?? {});
  const changed = mergeSettings(beforeSwitchTo(settings, changes.model?.name), changes);
  const scenario = { ...parseScenario(changed), daysPerRound } as Scenario;
  // A model that is named for the interview answers for a cohort's agent too.
  if (changes.model?.name) agent.persona.cohort = undefined;
  const shown = byRelevance(deeds, question).slice(0, DEEDS_FOR_MODEL).map(({ sentence }) => sentence);
  const sharedBudget = interviewBudget(folder, options.sharedBudget);
  const { answer, tokens } = await askModel(agent, question, shown, { world, scenario }, { ...options, sharedBudget });
  return answer === null ? byTemplates("fallback", tokens) : { ...asked, answer, mind: "llm", tokens };
}

async function askModel(
  agent: Agent,
  question: string,
  deeds: string[],
  { world, scenario }: { world: World; scenario: Scenario },
  options: ModelOptions,
): Promise<{ answer: string | null; tokens: number }> {
  const { LlmMind } = await import("../actors/minds/llm/llm_mind.ts");
  const services = await ModelServices.open(null, scenario, world, options);
  try {
    const answer = await new LlmMind({ world, scenario, services }).interview(agent, question, deeds);
    return { answer, tokens: services.spending().model.tokens };
  } catch (error) {
    throw error instanceof StopError ? new StopError(error.message.replace(/\bresume\b/, "ask again")) : error;
  } finally {
    await services.close();
  }
}

function describeDeed(agent: Agent, event: EventRow, product?: number): Fact {
  const { round, kind, peer_id: peer, channel, stars, text, reason } = event;
  const { verb, topic } = DEEDS[kind];
  const other = peer === null ? "" : nameOf(agent, peer);
  const sentence = [
    `In round ${round} I ${verb}`,
    kind === "plan" ? text : product === undefined ? "life" : titleOf(agent, product),
    kind === "purchase" && `(led by ${other ? `${other}'s` : "the"} ${channel})`,
    kind === "chat" && `with ${other}`,
    stars !== null && product !== undefined && `(${stars}/5)`,
    kind !== "plan" && text ? `and said: ${quote(text, 200)}` : reason && `because: ${quote(reason, 200)}`,
  ].filter(Boolean).join(" ");
  return { sentence, topic };
}

/** A fact counts for being on the question's topic, and more for each of its names that the question uses. */
function relevanceTo(question: string): (fact: Fact) => number {
  const asked = new Set(question.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  return ({ sentence, topic }) => {
    const names = new Set(sentence.split(/because:|said:|: "/)[0].slice(2).match(/\p{Lu}[\p{L}\p{N}]{2,}/gu));
    return Number(topic.test(question)) + 2 * [...names].filter((name) => asked.has(name.toLowerCase())).length;
  };
}

function byRelevance(facts: Fact[], question: string): Fact[] {
  const relevance = relevanceTo(question);
  return facts.toSorted((a, b) => relevance(b) - relevance(a));
}

function answerByTemplates(agent: Agent, question: string, deeds: Fact[]): string {
  const { name, age, occupation, traits, interests, history } = agent.persona;
  const self = `I am ${[name, age, occupation, ...traits].filter(Boolean).join(", ").replace(/\.$/, "")}.` +
    (interests.length ? ` My interests: ${interests.join(", ")}.` : "");
  const memories = agent.recall().filter(({ kind }) => kind !== "purchase").toSorted((a, b) => b.round - a.round);
  const bought = deeds.some(({ topic }) => topic === BUYING);
  const facts: Fact[] = [
    ...bought ? [] : [{ sentence: "I have bought nothing in this run.", topic: BUYING }],
    ...deeds,
    ...memories.map((memory) => ({
      sentence: `I remember that ${describeRecollection(agent, memory).replace(/^You/, "I")}.`,
      topic: new RegExp(`${TALKING.source}|remember|memor`, "i"),
    })),
    ...history.length
      ? [{ sentence: `Before the run I bought ${describeTitles(agent, history)}.`, topic: BUYING }]
      : [],
    { sentence: plain(self, 400), topic: /\b(who are|yourself|name|age|old|job|work|interest|like|taste)/i },
    ...describeMoney(agent)
      ? [{ sentence: `I have ${describeMoney(agent)} left.`, topic: /money|budget|afford|wallet/i }]
      : [],
  ];
  const relevance = relevanceTo(question);
  const fitting = byRelevance(facts, question).filter((fact) => relevance(fact) > 0).map(({ sentence }) => sentence);
  if (fitting.length > 0) return fitting.slice(0, FACTS_IN_ANSWER).join("\n");
  return `${plain(self, 400)}\nI can only tell you what I bought and why, what I said, and what I remember hearing.`;
}
