import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dateOf, dayOf } from "../../../world/calendar.ts";
import { PriceList } from "../../../world/shop/price_list.ts";
import { refuses, shopOf } from "./fixtures.ts";

const products = "id,sku,title,price\n007,CUP-1,Cup,4\n12,POT-1,Pot,9\n";
const HEADER = "product_id,date,price,featured\n";

const rowsOf = ({ products, prices }) =>
  Array.from(
    prices.day,
    (day, row) => [products[prices.product[row]].id, dateOf(day), prices.priceCents[row], prices.featured[row]],
  );

Deno.test("a price calendar is sorted by day, and names products as orders do", async () => {
  const expected = [["007", "2025-01-06", 400, 0], ["12", "2025-01-06", 900, 0], ["007", "2025-01-13", 350, 1]];
  const forms = [
    `${HEADER}007,2025-01-13,3.50,true\n12,2025-01-06,9,\n007,2025-01-06,4,false\n7,2025-01-06,4.00,no`,
    "SKU;Valid from;Price;Featured\npot-1;06.01.2025;9,00 €;0\nCUP-1;06.01.2025;4,00 €;0\nCUP-1;13.01.2025;3,50 €;1",
  ];
  for (const prices of forms) {
    const shop = await shopOf({ products, prices });
    assert.deepEqual([rowsOf(shop), shop.report.files[1].role, shop.report.files[1].kept], [expected, "prices", 3]);
  }
});

Deno.test("prices from the first day on are kept, and products first sold after it do not count as unknown", async () => {
  const shop = await shopOf({
    orders: "customer,sku,date\nc,a,2025-01-01\nc,b,2025-02-01",
    prices: `${HEADER}a,2025-01-01,4,\nb,2025-02-01,5,\na,2025-02-01,3,`,
    from: "2025-02-01",
  });
  assert.deepEqual(rowsOf(shop), [["a", "2025-01-01", 400, 0], ["a", "2025-02-01", 300, 0]]);
});

Deno.test("a faulty price calendar is refused with its row", async () => {
  const faults = {
    "12,2025-01-06,,": /row 2, column "price", is not a price above 0/,
    "12,2025-01-06,0,": /"0" in row 2/,
    "12,2025-01-06,-4,": /"-4" in row 2/,
    "12,,4,": /row 2, column "date"/,
    "12,2025-01-06,4,maybe": /"maybe" in row 2/,
    "12,2025-01-06,4,\nPOT-1,2025-01-06 10:00,5,": /rows 2 and 3 give "12" two prices on 2025-01-06/,
    "12,2025-01-06,4,\n99,2025-01-06,4,": /only 1 of 2 rows.*row 3/,
    "12,2025-01-06,$4,\n12,2025-01-07,€4,": /import\.currency/,
  };
  for (const [rows, pattern] of Object.entries(faults)) {
    await refuses(shopOf({ products, prices: HEADER + rows }), pattern);
  }
  await refuses(shopOf({ products, prices: "product_id,price\n12,4" }), /no date column/);
});

const ENDING = "product_id,date,end_date,price,special_price\n";

/** By what each shows: the rows of a calendar for the pot, and each day of January on which its price is set. */
const ENDS = {
  "an offer ends at the list price": ["12,2025-01-06,2025-01-12,7,", { 6: 700, 13: 900 }],
  "a sale price ends at the price beside it": ["12,2025-01-06,2025-01-12,10,7", { 6: 700, 13: 1000 }],
  "a sale price without an end holds": ["12,2025-01-06,,10,7\n12,2025-01-20,,10,0", { 6: 700, 20: 1000 }],
  "an offer ends at the price before it": ["12,2025-01-01,,8,\n12,2025-01-06,2025-01-06,7,", {
    1: 800,
    6: 700,
    7: 800,
  }],
  "an offer may begin with a longer row": ["12,2025-01-01,2025-01-03,7,\n12,2025-01-01,9999-12-31,8,", {
    1: 700,
    4: 800,
  }],
  "a row may end on the next one's first day": ["12,2025-01-01,2025-01-08,7,\n12,2025-01-08,,8,", { 1: 700, 8: 800 }],
  "an end shows which number is the month": ["12,06/01/2025,19/01/2025,7,", { 6: 700, 20: 900 }],
};
for (const [name, [rows, expected]] of Object.entries(ENDS)) {
  Deno.test(name, async () => {
    const steps = rowsOf(await shopOf({ products, prices: ENDING + rows }));
    assert.deepEqual(
      steps.map(([, date, cents]) => [date, cents]),
      Object.entries(expected).map(([day, cents]) => [`2025-01-${day.padStart(2, "0")}`, cents]),
    );
  });
}

Deno.test("a sale with a start of its own begins on that day, with or without the row's date", async () => {
  const stepsOf = async (prices) => rowsOf(await shopOf({ products, prices })).map(([, date, cents]) => [date, cents]);
  const sale = [["2025-06-03", 700], ["2025-06-10", 1000]];
  const [header, row] = ["price,special_price,special_from_date,special_to_date", "10,7,2025-06-03,2025-06-09"];
  assert.deepEqual(await stepsOf(`product_id,${header}\n12,${row}`), sale);
  assert.deepEqual(await stepsOf(`product_id,date,${header}\n12,2025-01-01,${row}`), [["2025-01-01", 1000], ...sale]);
  const prices = `product_id,date,${header}\n12,2025-01-01,10,7,June,`;
  await refuses(shopOf({ products, prices }), /column "special_from_date"/);
  const unpriced = `product_id,date,${header}\n12,2025-01-01,n/a,7,2025-06-03,`;
  await refuses(shopOf({ products, prices: unpriced }), /column "price"/);
});

Deno.test("a regular price is not taken for what was charged while another price lies beside it", async () => {
  const prices = (name) => `product_id,date,regular_price,${name}\n12,2025-01-01,12,10`;
  assert.equal(rowsOf(await shopOf({ products, prices: prices("current_price") }))[0][2], 1000);
  assert.equal(rowsOf(await shopOf({ products, prices: prices("cost_price") }))[0][2], 1200);
  await refuses(shopOf({ products, prices: prices("web_price") }), /both "regular_price" and "web_price"/);
});

Deno.test("an end that is no date, comes too early or leaves no price is refused", async () => {
  for (const end of ["soon", "2025-01-05"]) {
    await refuses(shopOf({ products, prices: `${ENDING}12,2025-01-06,${end},7,` }), /row 2, column "end_date"/);
  }
  await refuses(shopOf({ products, prices: `${ENDING}12,2025-01-06,,9,7 or so` }), /column "special_price"/);
  const prices = `${ENDING}12,2025-01-06,2025-01-12,7,`;
  await refuses(shopOf({ products: "id,title\n12,Pot", prices }), /"12" without a price from 2025-01-13/);
});

Deno.test("on each day, the price is that of the latest row that covers it", async () => {
  const row = fc.record({ start: fc.nat(20), days: fc.option(fc.nat(10)), price: fc.integer({ min: 1, max: 20 }) });
  const calendars = fc.uniqueArray(row, { minLength: 1, selector: ({ start }) => start });
  const first = dayOf("2025-01-01");
  await fc.assert(
    fc.asyncProperty(calendars, async (rows) => {
      const lines = rows.map(({ start, days, price }) =>
        `12,${dateOf(first + start)},${days === null ? "" : dateOf(first + start + days)},${price},`
      );
      const shop = await shopOf({ products, prices: ENDING + lines.join("\n") });
      const latestFirst = rows.toSorted((a, b) => b.start - a.start);
      for (let day = 0; day < 35; day++) {
        const holding = latestFirst.find(({ start, days }) => start <= day && day <= start + (days ?? Infinity));
        const factor = new PriceList(shop).factorOn(1, first + day) ?? 1;
        assert.equal(Math.round(factor * shop.products[1].priceCents), 100 * (holding?.price ?? 9));
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
