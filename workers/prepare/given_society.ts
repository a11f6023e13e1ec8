import type { World, WorldPersona } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { dealByWeight, type GivenPersona } from "../../world/given_persona.ts";
import { looseKey } from "../../world/import/cells.ts";
import { loadNetwork } from "../../world/import/load_network.ts";
import { loadPersonas } from "../../world/import/load_personas.ts";
import { EMBEDDING_DIMENSIONS, nearest, project } from "../../world/text/meaning.ts";
import type { GivenNetwork } from "../../world/network.ts";
import { Purpose, Random } from "../../world/random.ts";
import { cohortNamed } from "../../world/settings/cohorts.ts";
import { MAX_AGENTS, type Settings } from "../../world/settings/scenario.ts";
import { requireAllPrices } from "../models/budget.ts";
import { Embedder } from "../models/embedder.ts";

/** The personas and network of the user's own, where the scenario names any. */
export interface GivenSociety {
  personas?: GivenPersona[];
  network?: GivenNetwork;
}

/** An interest stands for one of this many products nearest to it, so that those who share it are not all alike. */
const PRODUCTS_PER_INTEREST = 8;

/** Weighted personas are dealt into a list at least this long, which repeats like any other. */
const WEIGHTED_PERSONAS = 10_000;

export async function loadSociety(settings: Settings): Promise<GivenSociety> {
  const rows = settings.personas ? await loadPersonas(settings.personas, settings.import) : undefined;
  checkCohorts(settings, rows);
  const { file } = settings.network;
  const weighted = rows?.some(({ weight }) => weight !== rows[0].weight);
  if (weighted && file) {
    throw new InputError(
      "Cannot use personas' weights with a network file, in which each persona is one agent: leave out either.",
    );
  }
  const personas = weighted ? dealByWeight(rows!, Math.max(WEIGHTED_PERSONAS, rows!.length)) : rows;
  const network: GivenNetwork = file ? await loadNetworkOf(personas ?? [], file, settings) : {};
  const size = network.agents ?? personas?.length ?? 0;
  if (size > MAX_AGENTS) {
    throw new InputError(`Cannot run the ${size} agents in your files: the limit is ${MAX_AGENTS}.`);
  }
  // A file that names no fans leaves them to be drawn, like all else that is not given.
  if (network.fans?.length === 0) network.fans = undefined;
  if (personas?.some(({ superstar }) => superstar !== undefined)) {
    network.superstars = Int32Array.from(personas.keys()).filter((agent) => personas[agent].superstar);
    // The dealt list does not depend on the number of agents, and may be longer.
    if (weighted) network.superstars = network.superstars.filter((agent) => agent < (settings.agents ?? Infinity));
  }
  return { personas, network };
}

/** Without cohorts in the scenario, a column of that name means something else, such as a year of birth. */
function checkCohorts(settings: Settings, personas: GivenPersona[] = []): void {
  const { cohorts } = settings.mind;
  if (cohorts.length === 0) return;
  requireAllPrices(settings);
  const names = cohorts.map(({ name }) => name);
  const stray = personas.findIndex(({ cohort }) => cohort !== undefined && !cohortNamed(cohorts, cohort));
  if (stray >= 0) {
    const name = JSON.stringify(personas[stray].cohort!.slice(0, 60));
    throw new InputError(`Persona ${stray + 1} has the cohort ${name}: expected ${names.join(", ")} or a blank.`);
  }
  const empty = cohorts.find((cohort) =>
    cohort.share === undefined && !personas.some((own) => cohortNamed([cohort], own.cohort))
  );
  if (empty) {
    throw new InputError(
      `Nobody is in the cohort "${empty.name}": give it a share, or name it in the personas file's cohort column.`,
    );
  }
}

/** Refuses a pair of files that would put a persona in another's place, or leave one out. */
async function loadNetworkOf(personas: GivenPersona[], file: string, settings: Settings): Promise<GivenNetwork> {
  const [ids, names] = (["id", "name"] as const).map((field) =>
    personas.length && personas.every((persona) => persona[field]) ? personas.map((each) => each[field]!) : undefined
  );
  if (!ids && personas.some(({ id }) => id)) {
    const first = personas.findIndex(({ id }) => !id) + 1;
    throw new InputError(`Persona ${first} has no id: with a network, expected one for every persona or for none.`);
  }
  const network = await loadNetwork(file, ids, settings.import, names);
  if (network.agents >= personas.length) return network;
  throw new InputError(
    `The network has ${network.agents} agents for ${personas.length} personas: give each persona an agent_id.`,
  );
}

/** Looks each persona's history up in the shop and, where it has none, finds products for its interests. */
export async function placePersonas(personas: GivenPersona[], world: World): Promise<WorldPersona[]> {
  const indexOf = new Map([
    ...world.products.map(({ id }, product) => [looseKey(id), product] as const),
    ...world.products.map(({ id }, product) => [id, product] as const),
  ]);
  const near = await productsNear(personas.flatMap(({ history, interests }) => history ? [] : interests ?? []), world);
  return personas.map(({ history, ...persona }, agent) => {
    const random = new Random(0, Purpose.persona, agent, 1);
    // The first interest is the strongest, and a taste weighs its last product most.
    const likes = history ? undefined : persona.interests?.map((text) => random.pick(near.get(text)!)).reverse();
    const bought = history?.map((id) => {
      const product = indexOf.get(id) ?? indexOf.get(looseKey(id));
      if (product !== undefined) return product;
      throw new InputError(
        `Persona ${agent + 1} has ${
          JSON.stringify(id.slice(0, 60))
        } in its history: expected a product id of this shop.`,
      );
    });
    return { ...persona, history: bought?.length ? bought : undefined, likes: likes?.length ? likes : undefined };
  });
}

async function productsNear(interests: string[], { meaning }: World): Promise<Map<string, number[]>> {
  const texts = [...new Set(interests)];
  if (texts.length === 0) return new Map();
  const embedder = new Embedder();
  const embeddings = await embedder.embed(texts).finally(() => embedder.close());
  return new Map(texts.map((text, row) => {
    const embedding = embeddings.subarray(row * EMBEDDING_DIMENSIONS, (row + 1) * EMBEDDING_DIMENSIONS);
    return [text, nearest(meaning, project(meaning, embedding), PRODUCTS_PER_INTEREST)];
  }));
}
