import type { Product } from "../catalogue.ts";

// Embedding takes time for each word and each punctuation mark.

/** A description only fills a text up to this length. */
const FILLED_CHARACTERS = 200;
/** Marks that only part words, unlike those in "3.4", "1/2" and "C++". */
const SEPARATORS = /(?:[\s,()|:;"[\]>&!-]|[./](?!\d))+/g;

/** The text whose embedding stands for a product. It has every word of the title and of the category. */
export function embeddedText({ title, brand, category, description }: Product): string {
  const maker = title.toLowerCase().includes(brand.toLowerCase()) ? "" : brand;
  const name = `${title} ${maker} ${category}`;
  const text = `${name} ${description}`.slice(0, Math.max(name.length, FILLED_CHARACTERS));
  return text.replace(SEPARATORS, " ").trim();
}
