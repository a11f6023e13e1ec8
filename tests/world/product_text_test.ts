import assert from "node:assert/strict";
import * as fc from "fast-check";
import { embeddedText } from "../../world/text/product_text.ts";

const BLANK = { title: "", brand: "", category: "", description: "" };
const CREAM = { title: "Night Cream (3.4 oz)", brand: "Luna", category: "Skin > Face", description: "Rich, smooth." };

Deno.test("a product's text has its title, brand, category and description, and names the brand once", () => {
  assert.equal(embeddedText(CREAM), "Night Cream 3.4 oz Luna Skin Face Rich smooth");
  assert.equal(embeddedText({ ...CREAM, title: "LUNA Cream", description: "" }), "LUNA Cream Skin Face");
});

Deno.test("marks that mean something stay, and so does every script", () => {
  for (const title of ["Learning C++", "Learning C#", "1/2 inch Pipe", "【新】緑茶", "हिन्दी किताब", "☕"]) {
    assert.equal(embeddedText({ ...BLANK, title }), title);
  }
});

Deno.test("only a description is ever cut, to what fills 200 characters", () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{1,9}$/), { minLength: 1, maxLength: 60, size: "max" });
  fc.assert(
    fc.property(words, words, (title, path) => {
      const product = { title: title.join(" "), brand: "", category: path.join(" > "), description: "x".repeat(500) };
      const [name, embedded] = [[...title, ...path].join(" "), embeddedText(product)];
      assert.ok(embedded.startsWith(name) && embedded.length <= Math.max(200, name.length));
    }),
    { seed: 1 },
  );
});
