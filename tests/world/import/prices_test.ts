import assert from "node:assert/strict";
import { dateOf } from "../../../world/calendar.ts";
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

Deno.test("a calendar's sale price counts where it has one, and its end dates are said to go unused", async () => {
  const { prices, report } = await shopOf({
    products: "id,price\nmug,10",
    prices: "product_id,date,end_date,price,sale_price\nmug,2024-01-01,2024-01-07,10,7\nmug,2024-01-08,,10,",
  });
  assert.deepEqual([...prices.priceCents], [700, 1000]);
  assert.match(report.files[1].remarks.join(), /did not use "end_date"/);
});
