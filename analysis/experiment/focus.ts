import type { World } from "../../actors/world.ts";
import { COMPLEMENT_COUNT } from "../../actors/demand/kinds.ts";
import { HOST_COUNT } from "../../actors/demand/market/launches.ts";
import { type Intervention, lastRoundOf, targetOf } from "../../world/settings/intervention.ts";
import { findProducts } from "../../world/shop/interventions.ts";
import type { Focus } from "./job.ts";
import type { Source } from "./result.ts";

/** The products that some interventions act on. */
export function targetsOf({ products }: World, interventions: Intervention[]): number[] {
  return [
    ...new Set(
      interventions.flatMap((each) => targetOf(each) ?? []).flatMap((target) => findProducts(products, target)),
    ),
  ];
}

/** Sorts a shop's products by how they stand to those that an arm's own interventions act on. */
export function focusOf(world: World, interventions: Intervention[]): Omit<Focus, "arm" | "control"> {
  const { products, demand: { kinds: { kind, aisle, complements }, launches } } = world;
  const targets = new Set(targetsOf(world, interventions));
  const [kinds, aisles] = [kind, aisle].map((groups) => new Set(targets.values().map((product) => groups[product])));
  const hosts = new Set(
    targets.values().flatMap((product) => launches.hosts.subarray(product * HOST_COUNT, (product + 1) * HOST_COUNT)),
  );
  const groups = Object.groupBy(products.keys(), (product) => {
    if (targets.has(product)) return "targets";
    if (kinds.has(kind[product])) return "substitutes";
    const goesWith = complements.subarray(kind[product] * COMPLEMENT_COUNT, (kind[product] + 1) * COMPLEMENT_COUNT);
    if (goesWith.some((other) => kinds.has(other))) return "complements";
    return aisles.has(aisle[product]) || hosts.has(product) ? "substitutes" : "others";
  });
  const idsOf = (some: number[] = []): string[] => some.map((product) => products[product].id);
  const lastRound = Math.max(...interventions.map(lastRoundOf));
  return {
    targets: idsOf(groups.targets),
    substitutes: idsOf(groups.substitutes),
    complements: idsOf(groups.complements),
    ...Number.isFinite(lastRound) && { lastRound },
  };
}

/** By product, the source that its sales count towards while the arm's interventions last. */
export function sourcesOf({ products }: World, { targets, substitutes, complements }: Focus): Source[] {
  const named = (ids: string[], source: Source): [string, Source][] => ids.map((id) => [id, source]);
  const sources = new Map([
    ...named(targets, "own"),
    ...named(substitutes, "substitutes"),
    ...named(complements, "complements"),
  ]);
  return products.map(({ id }) => sources.get(id) ?? "others");
}
