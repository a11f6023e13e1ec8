import type { Impression, Memory, Observation } from "../memory/records.ts";
import { Purpose } from "../world/random.ts";
import type { Agent } from "./agent.ts";
import { type Behaviour, perform, type Waiting } from "./behaviour.ts";
import type { Reflection } from "./mind.ts";

/** Passes an observation through sensor and short-term memory, and keeps what that promotes, with an insight. */
export function observe(agent: Agent, observation: Observation): Waiting {
  const impression = agent.mind.perceive(agent, observation);
  if (impression instanceof Promise) return impression.then((settled) => takeIn(agent, observation, settled));
  return takeIn(agent, observation, impression);
}

function takeIn(agent: Agent, observation: Observation, impression: Impression): Waiting {
  const promoted = agent.memory.sense(observation, impression);
  return promoted && perform(conclude(agent, promoted));
}

function* conclude(agent: Agent, memory: Memory): Behaviour {
  const insight: Impression = yield agent.mind.conclude(agent, memory);
  agent.memory.keep(memory, insight, agent.random(Purpose.forget));
}

/** Recent memories yield an insight, which is itself remembered. */
export function* reflect(agent: Agent): Behaviour {
  const reflection: Reflection = yield agent.mind.reflect(agent, agent.memory.recent());
  const { about, insight } = reflection;
  agent.record("reflect", reflection).product(about.product).text(insight.note?.text);
  agent.memory.keep(about, insight, agent.random(Purpose.forget));
}
