import type { Product } from "../catalogue.ts";

/** Up to this many products, embedding takes seconds however long their texts are. */
const MOST_IN_FULL = 2000;
const DESCRIPTION_CHARACTERS = 200;
/** In a brief text. A description only fills it up, and so counts where the title says little. */
const WORDS = { ofTitle: 10, filled: 14 };
/** Letters and digits, as in "L'Oréal" and "3.4". */
const WORD = /[\p{L}\p{M}\p{N}]+(?:['’.][\p{L}\p{M}\p{N}]+)*/gu;

/** The texts whose embeddings stand for a shop's products. */
export function productTexts(products: Product[]): string[] {
  return products.map(products.length > MOST_IN_FULL ? briefText : fullText);
}

function fullText({ title, brand, category, description }: Product): string {
  return [title, brand, category, description.slice(0, DESCRIPTION_CHARACTERS)].filter(Boolean).join(". ");
}

/**
 * Each word and each punctuation mark takes time to embed. Purchases are predicted as well without the marks, the
 * repeated words, the upper levels of the category and the ends of long texts.
 */
function briefText({ title, brand, category, description }: Product): string {
  const words = new Map<string, string>();
  const addUpTo = (most: number, text: string): void => {
    for (const word of text.match(WORD) ?? []) if (words.size < most) words.getOrInsert(word.toLowerCase(), word);
  };
  addUpTo(WORDS.ofTitle, title);
  addUpTo(Infinity, `${brand} ${category.split(" > ").at(-1)}`);
  addUpTo(WORDS.filled, description.slice(0, DESCRIPTION_CHARACTERS));
  return [...words.values()].join(" ") || title;
}
