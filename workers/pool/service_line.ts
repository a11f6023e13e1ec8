import type { Services } from "../../actors/mind.ts";
import { InputError, StopError } from "../../world/errors.ts";

/** Carries a worker's call of a service to the main thread, where the one gateway and the one embedder are. */
export type ServiceLine = (service: keyof Services, parameters: unknown[]) => Promise<unknown>;

export function servicesOver(line: ServiceLine): Services {
  return {
    ask: (request) => line("ask", [request]) as ReturnType<Services["ask"]>,
    embed: (text, round) => line("embed", [text, round]) as ReturnType<Services["embed"]>,
  };
}

/** An error keeps its name between threads, but not its class. */
export function revive(error: unknown): unknown {
  const { name, message } = error as Error;
  return name === "InputError" ? new InputError(message) : name === "StopError" ? new StopError(message) : error;
}
