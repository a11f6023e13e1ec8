import { shownPlace } from "../../world/settings/describe_intervention.ts";

/** A copy of settings, or of a result that holds some, for other eyes: the query of an address may hold a key. */
export function withoutKeys<T extends object>(value: T): T {
  const shown = (key: string, item: unknown): unknown =>
    typeof item === "string" && (key === "recommender" || key === "baseUrl") ? shownPlace(item) : item;
  return JSON.parse(JSON.stringify(value, shown));
}
