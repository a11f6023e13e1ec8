/** A ceiling on a society whose size the user left open. */
export interface SizeLimit {
  agents: number;
  /** Agents × rounds. */
  turns: number;
}

export interface Limited {
  limit?: SizeLimit;
}

export function agentsWithin(limit: SizeLimit | undefined, wanted: number, rounds: number): number {
  return limit ? Math.min(wanted, limit.agents, Math.floor(limit.turns / rounds)) : wanted;
}
