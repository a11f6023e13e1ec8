import type { Product } from "../catalogue.ts";

/** Embedding takes time for each word, so a description only fills a text up to this length. */
const FILLED_CHARACTERS = 200;

/** The text whose embedding stands for a product. Its title and category are always whole. */
export function embeddedText({ title, brand, category, description }: Product): string {
  const maker = title.toLowerCase().includes(brand.toLowerCase()) ? "" : brand;
  const name = [title, maker, category].filter(Boolean).join(". ");
  return description ? `${name}. ${description}`.slice(0, Math.max(name.length, FILLED_CHARACTERS)) : name;
}
