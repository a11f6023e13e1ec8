import assert from "node:assert/strict";
import * as fc from "fast-check";
import { embeddedText } from "../../world/text/product_text.ts";

const CREAM = { title: "Night Cream", brand: "Luna", category: "Skin Care > Face", description: "Rich and smooth." };

Deno.test("a product's text has its title, brand, category and description, and names the brand once", () => {
  assert.equal(embeddedText(CREAM), "Night Cream. Luna. Skin Care > Face. Rich and smooth.");
  assert.equal(embeddedText({ ...CREAM, title: "LUNA Cream", description: "" }), "LUNA Cream. Skin Care > Face");
});

Deno.test("only a description is ever cut, and where the rest is short it fills 200 characters", () => {
  const text = fc.string({ unit: "grapheme", maxLength: 200, size: "max" });
  fc.assert(
    fc.property(text, text, (title, category) => {
      const embedded = embeddedText({ title, brand: "", category, description: "word ".repeat(100) });
      assert.ok(embedded.includes(title) && embedded.includes(category));
      assert.equal(embedded.length, Math.max(200, [title, category].filter(Boolean).join(". ").length));
    }),
    { seed: 1 },
  );
});
