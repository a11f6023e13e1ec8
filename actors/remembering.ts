import type { Impression, Observation } from "../memory/records.ts";
import { Purpose } from "../world/random.ts";
import type { Agent } from "./agent.ts";
import type { Behaviour } from "./behaviour.ts";
import type { Reflection } from "./mind.ts";

/** Passes an observation through sensor and short-term memory, and keeps what that promotes, with an insight. */
export function* observe(agent: Agent, observation: Observation): Behaviour {
  const impression: Impression = yield agent.mind.perceive(agent, observation);
  const promoted = agent.memory.sense(observation, impression);
  if (!promoted) return;
  const insight: Impression = yield agent.mind.conclude(agent, promoted);
  agent.memory.keep(promoted, insight, agent.random(Purpose.forget));
}

/** Recent memories yield an insight, which is itself remembered. */
export function* reflect(agent: Agent): Behaviour {
  const reflection: Reflection = yield agent.mind.reflect(agent, agent.memory.recent());
  const { about, insight } = reflection;
  agent.record("reflect", reflection, { product: about.product, text: insight.note?.text });
  agent.memory.keep(about, insight, agent.random(Purpose.forget));
}
