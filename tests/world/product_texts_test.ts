import assert from "node:assert/strict";
import { productTexts } from "../../world/text/product_texts.ts";

const BLANK = { title: "", brand: "", category: "", description: "" };
const textIn = (size, product) => productTexts(Array(size).fill({ ...BLANK, ...product }))[0];

const CREAM = {
  title: "L'Oréal Night Cream, 3.4 oz (Pack of 2) - Rose & Night Jasmine, Limited Edition",
  brand: "l'oréal",
  category: "Skin Care > Face",
  description: "A cream. Rich, smooth and slow to dry.",
};

Deno.test("a small shop's products are embedded with all that is said of them", () => {
  assert.equal(textIn(2000, CREAM), Object.values(CREAM).join(". "));
});

Deno.test("a large shop's text has each word once, its kind, and as much description as fills it", () => {
  assert.equal(textIn(2001, CREAM), "L'Oréal Night Cream 3.4 oz Pack of 2 Rose Jasmine Face A Rich smooth");
  assert.equal(textIn(2001, { title: "Luna", description: "A linen dress." }), "Luna A linen dress");
});

Deno.test("a brief text keeps a title in any script, or of signs alone", () => {
  for (const title of ["हिन्दी किताब", "緑茶 ティーバッグ", "☕ & 🍰"]) assert.equal(textIn(2001, { title }), title);
});
