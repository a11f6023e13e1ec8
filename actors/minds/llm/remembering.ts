import { BANK } from "../../../memory/bank.ts";
import type { Impression, Memory, Observation, ObservationKind } from "../../../memory/records.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { Reflection } from "../../mind.ts";
import { describeObservation, describeRecollection } from "./descriptions.ts";
import { choice, type Dialogue, GIST, words } from "./dialogue.ts";

// The model's part in memory. Each function gives null where the bank or the local mind must answer instead.

/** What every shopper goes through again and again, so that the bank's sentence will do. */
const ROUTINE: ObservationKind[] = ["page", "search", "details", "sold_out", "said", "comment"];
/** What has no bearing on the meaning of a memory. */
const ASIDE = ["shop", "habits", "purchases", "date", "deals"];
const INSIGHT = { insight: words(14), importance: GIST.importance };
/** How many of its recent memories, the most important, an agent reflects on. */
const REFLECTED_ON = 4;

/** Sensor memory, in the three modes of fast memory. */
export async function compress(
  dialogue: Dialogue,
  observation: Observation,
  mode: Scenario["memory"]["fast"],
): Promise<Impression | null> {
  const { kind, text = "", impression } = observation;
  if (mode !== "off" && ROUTINE.includes(kind)) return null;
  if (mode === "extended") {
    if (kind === "purchase") return dialogue.impression ?? null;
    // Words that no model wrote, such as a scenario's, are kept as they are.
    return impression ?? await dialogue.impressionOf(text, BANK[kind].importance);
  }
  const slots = { persona: await dialogue.persona(), observation: describeObservation(dialogue.agent, observation) };
  const answer = await dialogue.ask("compress", slots, GIST);
  return answer && await dialogue.impressionOf(answer.gist, answer.importance);
}

export async function drawInsight(
  dialogue: Dialogue,
  memory: Memory,
  mode: Scenario["memory"]["fast"],
): Promise<Impression | null> {
  // That it has browsed yet again is nothing to draw a conclusion from.
  if (mode === "extended" && ROUTINE.includes(memory.kind)) return null;
  const slots = { self: await dialogue.persona(ASIDE), memories: dialogue.describe([memory]) };
  const answer = await dialogue.ask("insight", slots, INSIGHT);
  return answer && await dialogue.impressionOf(answer.insight, answer.importance, true);
}

export async function reflectOn(dialogue: Dialogue, recent: Memory[]): Promise<Reflection | null> {
  const { agent } = dialogue;
  const weightOf = (memory: Memory): number => memory.importance * agent.memory.recency(memory);
  const weightiest = recent.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, REFLECTED_ON);
  const menu = dialogue.menu(weightiest, (memory) => describeRecollection(agent, memory));
  const slots = { self: await dialogue.persona(ASIDE), memories: menu.parts };
  const answer = await dialogue.ask("reflect", slots, { ...INSIGHT, from: choice(menu.labels) });
  if (!answer) return null;
  const insight = await dialogue.impressionOf(answer.insight, answer.importance, true);
  return { mind: "llm", reason: answer.insight, about: menu.itemAt(answer.from)!, insight };
}
