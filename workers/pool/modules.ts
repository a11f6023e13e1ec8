import { pathToFileURL } from "node:url";
import type { Answer, Mind, MindContext, MindFactory } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { InputError } from "../../world/errors.ts";
import type { Decision } from "../../world/events.ts";
import type { Cohort } from "../../world/settings/cohorts.ts";
import { isAddress } from "../../world/settings/intervention.ts";
import { type RecommenderFactory, RECOMMENDERS } from "../../world/shop/recommenders.ts";
import { strayErrorsOf, watchModule } from "./stray_errors.ts";

/** The questions whose answers are recorded with a mind and a reason. */
const DECISIONS = ["plan", "browse", "consider", "judge", "speak", "reply", "watch", "reflect"] as const;
const METHODS = [...DECISIONS, "nameFor", "perceive", "conclude"] satisfies (keyof Mind)[];

/** Undefined for a recommender that is built in, or at a URL. */
export async function loadRecommender(name: string): Promise<RecommenderFactory | undefined> {
  if (!Object.hasOwn(RECOMMENDERS, name) && !isAddress(name)) return await importFactory(name, "recommender");
}

export function moduleFailure(role: string, path: string, cause: unknown): InputError {
  return new InputError(`The ${role} "${path}" failed: ${describeThrown(cause)}`, { cause });
}

/** What a user's module threw, and where, in one line. */
function describeThrown(thrown: unknown): string {
  const { message = String(thrown), stack } = Object(thrown) as Error;
  const place = /file:\S+:\d+:\d+/.exec(`${message} ${stack}`)?.[0];
  return message.split("\n")[0] + (place ? ` at ${place}` : "");
}

/** By a cohort's `kind`. */
export type CohortMinds = Partial<Record<Cohort["kind"], Mind>>;

/** The scenario's own mind, and those of its cohorts. */
export async function loadMinds(context: MindContext): Promise<[Mind, CohortMinds]> {
  const { kind, module, cohorts } = context.scenario.mind;
  const builtIn: CohortMinds = {};
  const load = async (kind: Cohort["kind"]): Promise<Mind> =>
    builtIn[kind] ??= kind === "local"
      ? new LocalMind(context)
      : new (await import("../../actors/minds/llm/llm_mind.ts")).LlmMind(context);
  for (const cohort of cohorts) await load(cohort.kind);
  if (!module) return [await load(kind === "local" ? kind : "llm"), builtIn];
  return [checked(await (await importFactory<MindFactory>(module, "mind"))(context), module), builtIn];
}

/** A user's module is not type-checked, and its slips would otherwise show far away, as a table is written. */
function checked(mind: Mind, path: string): Mind {
  const missing = METHODS.find((method) => typeof mind?.[method] !== "function");
  if (missing) {
    throw new InputError(`Cannot load the mind "${path}": it has no ${missing}(); extend LocalMind to inherit it.`);
  }
  const strays = strayErrorsOf(path);
  for (const question of DECISIONS) {
    const ask = mind[question].bind(mind) as (...parameters: unknown[]) => Answer<Decision>;
    const check = (answer: Decision): Decision => {
      if (typeof answer?.mind === "string" && typeof answer.reason === "string") return answer;
      throw new InputError(`The mind "${path}" answered ${question}() without a \`mind\` and a \`reason\` as text.`);
    };
    const askAndCheck: typeof ask = (...parameters) => {
      strays.throwIfAny();
      const answer = ask(...parameters);
      return answer instanceof Promise ? strays.race(answer).then(check) : check(answer);
    };
    Object.assign(mind, { [question]: askAndCheck });
  }
  return mind;
}

/** The default export of a file on this machine; never a URL. */
async function importFactory<Factory>(path: string, role: string): Promise<Factory> {
  watchModule(path, (cause) => moduleFailure(role, path, cause));
  const module = await import(pathToFileURL(path).href).catch((cause: Error) => {
    throw new InputError(`Cannot load the ${role} "${path}": ${describeThrown(cause)}`, { cause });
  });
  if (typeof module.default === "function" && !/^class\b/.test(String(module.default))) return module.default;
  throw new InputError(
    `Cannot load the ${role} "${path}": expected its default export to be a function that returns the ${role}.`,
  );
}
