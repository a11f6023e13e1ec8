import { pathToFileURL } from "node:url";
import type { Mind, MindContext, MindFactory } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local.ts";
import { InputError } from "../../world/errors.ts";
import { type RecommenderFactory, RECOMMENDERS } from "../../world/recommenders.ts";

export async function loadRecommender(name: string): Promise<RecommenderFactory> {
  return Object.hasOwn(RECOMMENDERS, name) ? RECOMMENDERS[name] : await importFactory(name, "recommender");
}

export async function loadMind(context: MindContext): Promise<Mind> {
  const { kind, module } = context.scenario.mind;
  if (module) return (await importFactory<MindFactory>(module, "mind"))(context);
  if (kind === "local") return new LocalMind(context);
  const { LlmMind } = await import("../../actors/minds/llm/llm_mind.ts");
  return new LlmMind(context);
}

/** The default export of a file on this machine; never a URL. */
async function importFactory<Factory>(path: string, role: string): Promise<Factory> {
  const module = await import(pathToFileURL(path).href).catch((cause: Error) => {
    throw new InputError(`Cannot load the ${role} "${path}": ${cause.message.split("\n")[0]}`, { cause });
  });
  if (typeof module.default === "function") return module.default;
  throw new InputError(`Cannot load the ${role} "${path}": expected a function as its default export.`);
}
