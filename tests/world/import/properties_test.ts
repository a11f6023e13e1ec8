import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InputError } from "../../../world/errors.ts";
import { histories, shopOf } from "./fixtures.ts";

const SEEDED = { seed: 4, numRuns: 60 };

const dialects = fc.record({
  separator: fc.constantFrom(",", ";", "\t", "|"),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  start: fc.constantFrom("", "\ufeff", "Spring list\n\n"),
  locale: fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN"),
  style: fc.constantFrom("decimal", "currency"),
});

function write(rows, { separator, lineEnd, start }) {
  const quoted = (cell) => /[",;|\t]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return start + rows.map((row) => row.map((cell) => quoted(String(cell))).join(separator)).join(lineEnd);
}

Deno.test("titles and prices survive any separator, line end and way of writing money", async () => {
  const title = fc.stringMatching(/^[A-Zé][a-z,;|"'=]{0,8} [a-z"]{1,5}$/);
  const products = fc.array(fc.tuple(title, fc.nat(2e9)), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(products, dialects, async (products, dialect) => {
      const { locale, style } = dialect;
      const money = new Intl.NumberFormat(locale, { style, currency: "EUR", minimumFractionDigits: 2 });
      const rows = products.map(([title, cents], at) => [`0${at}`, title, money.format(cents / 100)]);
      const shop = await shopOf({ products: write([["ID", "Title", "Price"], ...rows], dialect) });
      assert.deepEqual(shop.products.map(({ title, priceCents }) => [title, priceCents]), products);
    }),
    SEEDED,
  );
});

Deno.test("every purchase reaches its customer, oldest first", async () => {
  const line = fc.record({ customer: fc.nat(4), product: fc.nat(5), day: fc.nat(20_000) });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 1, size: "medium" }), dialects, async (lines, dialect) => {
      const rows = lines.map(({ customer, product, day }) => [customer, product, new Date(day * 864e5).toISOString()]);
      const shop = await shopOf({ orders: write([["customer_id", "product_id", "date"], ...rows], dialect) });
      const expected = [...Map.groupBy(lines, ({ customer }) => customer)]
        .map(([customer, own]) => [customer, ...own.sort((a, b) => a.day - b.day).map(({ product }) => product)]);
      assert.deepEqual(histories(shop), expected.map((history) => history.map(String)));
    }),
    SEEDED,
  );
});

Deno.test("any jumble of cells is refused as bad input, or loads with rows that add up", async () => {
  const cell = fc.constantFrom(
    "",
    "1",
    "2",
    "-1",
    "0",
    "n/a",
    "Total",
    "cancelled",
    "no",
    "[1]",
    "[null]",
    "{",
    "POSTAGE",
    "1,5",
  );
  const number = fc.constantFrom("", "1", "2", "-1", "0", "0.4", "x");
  const table = (header, cells) =>
    fc.array(fc.tuple(...cells), { minLength: 1 }).map((rows) =>
      write([header, ...rows], { separator: ",", lineEnd: "\n", start: "" })
    );
  const products = table(["id", "title", "parent", "published", "category", "image"], Array(6).fill(cell));
  const orders = table(
    ["order_id", "customer_id", "product_id", "description", "status", "quantity", "price"],
    [...Array(5).fill(cell), number, number],
  );
  let loaded = 0;
  await fc.assert(
    fc.asyncProperty(fc.option(products, { nil: undefined, freq: 2 }), orders, async (products, orders) => {
      try {
        const shop = await shopOf({ products, orders, unreadable: "blank", minMatchRate: 0 });
        assert.ok(shop.orders.product.every((product) => shop.products[product]));
        assert.ok(shop.orders.quantity.every((units) => units >= 1));
        assert.ok(shop.orders.paidCents.every((cents) => Number.isNaN(cents) || (cents >= 0 && cents < Infinity)));
        loaded++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
    { ...SEEDED, numRuns: 200 },
  );
  assert.ok(loaded > 100, `only ${loaded} loaded`);
});
