import assert from "node:assert/strict";
import { histories, refuses, shopOf, totalsOf } from "./fixtures.ts";

const LINES =
  "order_id,product_id,price,shipping_limit_date\n1,a,10,2025-03-01\n1,b,30,2025-03-01\n2,a,10,2025-03-01\n3,b,30,2025-03-01";

Deno.test("lines take their customer, date, status and discount from a list of orders, in either order", async () => {
  const list =
    "id,customer_id,status,created_at,discount_amount\n2,c,paid,2025-01-01,0\n1,c,paid,2025-01-05,4\n3,d,canceled,2025-01-09,0";
  for (const orders of [[LINES, list], [list, LINES]]) {
    const shop = await shopOf({ orders });
    assert.deepEqual(histories(shop), [["c", "a", "a", "b"]]);
    assert.deepEqual([[...shop.orders.paidCents], shop.report.dateRange], [[1000, 900, 2700], [
      "2025-01-01",
      "2025-01-05",
    ]]);
  }
});

Deno.test("a third file says which customer ids are one person", async () => {
  const orders = [LINES, "order_id,customer_id\n1,x\n2,y\n3,z", "customer_id,customer_unique_id\nx,P\ny,P\nz,Q\nw,R"];
  assert.deepEqual(histories(await shopOf({ orders })), [["P", "a", "b", "a"], ["Q", "b"]]);
});

Deno.test("files that cannot be joined are refused with the cause", async () => {
  await refuses(shopOf({ orders: [LINES, "order_id,customer_id\n2,c"] }), /only 1 of 4 lines name an order in/);
  await refuses(shopOf({ orders: [LINES, "order_id,customer_id\n1,c\n1,d"] }), /rows 2 and 3 give one order to two/);
  await refuses(shopOf({ orders: [LINES, "customer_id,date\nc,2025-01-01"] }), /no order column/);
  const periods = ["order,sku,closed\n1,a,2025-01-01", "order,sku,date\n2,a,2025-02-01"];
  await refuses(shopOf({ orders: periods, columns: { date: "closed" } }), /no date column.*"closed"/);
  await refuses(shopOf({ orders: ["order_id,customer_id\n1,c"] }), /no product column/);
});

Deno.test("overlapping exports count a line once, as the later one has it, and returns cross files", async () => {
  const header = "order_id,customer_id,date,sku,qty,price,status\n";
  const twice = "2,c,2025-01-30,b,1,5,paid\n".repeat(2);
  const january = `${header}1,c,2025-01-02,a,3,10,paid\n${twice}3,d,2025-01-31,a,1,10,paid`;
  const february = `${header}${twice}3,d,2025-01-31,a,1,10,refunded\n4,c,2025-02-03,a,-1,10,paid`;
  for (const orders of [[january, february], [february, january], [january, february, january]]) {
    assert.deepEqual(await totalsOf({ orders }), [3, 4, 30]);
  }
});

Deno.test("without order ids or dates, only a file that is wholly in another is an overlap", async () => {
  const first = "customer,sku\nc,a\nc,b";
  assert.equal((await shopOf({ orders: [first, first] })).report.purchases, 2);
  const { report } = await shopOf({ orders: [first, "customer,sku\nc,a\nd,a"] });
  assert.equal(report.purchases, 4);
  assert.match(report.files[0].remarks[0], /no order id or date/);
});

Deno.test("a sale keeps the day that is written, whatever its zone", async () => {
  const orders = "customer,sku,date\nc,a,2025-01-31 23:30:00 -0800\nc,b,2025-02-01T00:30:00+09:00";
  assert.deepEqual(histories(await shopOf({ orders, from: "2025-02-01" })), [["c", "a"]]);
});

Deno.test("a first day needs dated orders before it", async () => {
  const from = "2025-01-01";
  await refuses(shopOf({ orders: "customer,sku\nc,a", from }), /no dates, so a run cannot start from 2025-01-01/);
  await refuses(shopOf({ orders: "customer,sku,date\nc,a,2025-01-01", from }), /no order is before 2025-01-01/);
  await refuses(shopOf({ orders: "customer,sku,date,status\nc,a,2024-01-01,void", from }), /none of its rows before/);
});

Deno.test("nothing from the first day on can stop the import or change it", async () => {
  const early = "customer,sku,date,qty,price,currency\nc,a,2024-12-30,2,10,EUR\n";
  const late = "c,a,2025-01-01,-1,10,EUR\nd,a,2025-01-02,1,1500,JPY\nd,b,2025-01-02,some,free,EUR\n";
  const { report: _report, ...whole } = await shopOf({ orders: early });
  for (const orders of [early + late, [early, early.split("\n")[0] + "\n" + late]]) {
    const { report: _report, ...cut } = await shopOf({ orders, from: "2025-01-01" });
    assert.deepEqual(cut, whole);
  }
});

Deno.test("reviews add their stars to the lines, and neither they nor payments change dates or amounts", async () => {
  const { orders, report } = await shopOf({
    orders: [
      LINES,
      "order_id,customer_id,date\n1,c,2025-01-01\n2,c,2025-01-02\n3,c,2025-01-03",
      "order_id,review_score,review_creation_date\n2,4,2025-06-01",
      "order_id,payment_amount\n1,15.50\n1,24.50",
    ],
  });
  assert.deepEqual([[...orders.stars], report.revenue, report.dateRange[1]], [[0, 0, 4, 0], 80, "2025-01-03"]);
});
