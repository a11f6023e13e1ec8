/** What the user's table says about one agent. Whatever it leaves out is as for any other agent. */
export interface GivenPersona {
  /** The label by which a network file names this agent. */
  id?: string;
  name?: string;
  gender?: string;
  age?: number;
  occupation?: string;
  traits?: string[];
  interests?: string[];
  budgetCents?: number;
  /** The name of one of the scenario's `mind.cohorts`. */
  cohort?: string;
  /** The name of one of the shop's segments. */
  segment?: string;
  superstar?: boolean;
  /** How much of the population is like this, relative to the other personas. */
  weight?: number;
  /** Ids of the products bought before the run, oldest first. */
  history?: string[];
  /** This and the next four are leanings, from 0 to 1. */
  browse?: number;
  search?: number;
  criticise?: number;
  chat?: number;
  post?: number;
}

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * A list of `count` personas in which each comes as often as its weight says. Each recurs at even steps, so any first
 * part of the list is in proportion too. Their starts are staggered, or a short list would hold only the heaviest.
 */
export function dealByWeight(personas: GivenPersona[], count: number): GivenPersona[] {
  const total = personas.reduce((sum, { weight = 0 }) => sum + weight, 0);
  const turns = personas.flatMap(({ weight = 0, ...persona }, row) => {
    const start = (0.5 + row * GOLDEN_RATIO) % 1;
    const length = weight && Math.ceil(count * weight / total) + 1;
    return Array.from({ length }, (_, turn) => ({ persona, time: (start + turn) / weight }));
  });
  return turns.sort((a, b) => a.time - b.time).slice(0, count).map(({ persona }) => persona);
}
