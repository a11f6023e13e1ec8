// Products that the shop does not sell yet, and that a scenario launches.
import type { Product } from "../catalogue.ts";
import { InputError } from "../errors.ts";
import type { Settings } from "../settings/scenario.ts";
import { toCents } from "./read_numbers.ts";

export type Launching = Partial<Pick<Settings, "drafts" | "interventions">> & { shop?: { unreleased: string[] } };

/** The ids of the products that are held back for a launch. These are read even if their file calls them drafts. */
export function awaitedIds({ shop, interventions = [] }: Launching): Set<string> {
  return new Set([...shop?.unreleased ?? [], ...interventions.flatMap(({ launch }) => launch?.products ?? [])]);
}

/** Adds a scenario's drafts to the shop's products. */
export function addDrafts(products: Product[], { drafts = [] }: Launching): void {
  const taken = new Set(drafts.length ? products.map(({ id }) => id) : []);
  for (const { id, title, category, brand, description, price, cost } of drafts) {
    if (taken.size === taken.add(id).size) {
      throw new InputError(`Cannot add the draft ${JSON.stringify(id)}: another product has that id.`);
    }
    const costCents = cost === undefined ? null : toCents(cost);
    products.push(
      { id, title, category, brand, description, priceCents: toCents(price), costCents, stock: null, image: null },
    );
  }
}
