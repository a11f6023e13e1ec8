import assert from "node:assert/strict";
import { describeImport, loadShop } from "../../../world/import/load_shop.ts";
import { histories, refuses, shopOf, skippedRows, totalsOf } from "./fixtures.ts";

/** In each, only the product "sold" was sold, once. */
const ONE_SALE = {
  "views and carts": "visitorid,event,itemid\n1,view,a\n1,addtocart,b\n1,transaction,sold",
  "events under an unknown header": "user_id,item_id,kind\n1,a,pv\n1,b,fav\n1,sold,buy",
  "refund events": "user_id,item_id,type\n1,a,sale\n1,sold,sale\n1,a,refund",
  "rows flagged as not purchased": "user_id,item_id,purchased\n1,a,0\n1,sold,1",
  "unpaid orders": "order,sku,status\n1,a,Pending payment\n2,b,wc-on-hold\n3,sold,processing\n4,c,Storniert",
  "unpaid orders, by their own column": "order,sku,status,payment_status\n1,a,shipped,unpaid\n2,sold,pending,paid",
  "cancelled orders under an unknown header": "order,sku,outcome\n1,a,Cancelled\n2,sold,Done",
  "delivery lines": "order,item\n1,sold\n1,Next Day Carriage\n1,Standard delivery",
  "refunded orders under an unknown header": "customer,sku,outcome\nc,sold,paid\nc,sold,refunded",
  "orders undone in other words": "order,sku,status\n1,a,Customer Cancelled\n2,a,Cancelled: fraud\n3,sold,Done\n" +
    "4,a,Refunded - full\n5,a,Payment Expired\n6,a,Returned to sender\n7,a,Not completed",
  "orders flagged as not paid": "order,sku,price,paid\n1,a,5,no\n2,sold,5,yes",
  "unpaid orders under an unknown header": "order,sku,state\n1,a,unpaid\n2,sold,paid",
  "voided rows among sales and returns": "customer,sku,type\nc,a,SALE\nc,sold,SALE\nc,a,RETURN\nc,b,VOID",
  "actions in a log's own words": "user_id,item_id,action\n1,a,shared\n1,b,added\n1,sold,bought",
  "rows marked as returned in words": "order,sku,returned\n1,a,Returned\n2,sold,Not Returned",
  "rows with a real date of cancellation": "order,sku,cancelled_at\n1,a,2024-01-05\n2,sold,0000-00-00 00:00:00",
  "units counted as returned": "order,sku,qty,returned\n1,a,1,1\n2,sold,3,2",
  "test orders": "order,sku,is_test\n1,a,true\n1,b,\n2,sold,false",
  "Shopify's test and pending orders": "Name,Financial Status,Payment Method,Lineitem name\n" +
    "#1,paid,(for testing) Bogus Gateway,a\n#1,,,b\n#2,pending,Bank,c\n#2,,,d\n#3,authorized,Card,sold",
  "a refunded order and its refund":
    "order,customer,sku,qty,status\n1,c,sold,1,paid\n2,c,sold,1,refunded\n2,c,sold,-1,refunded",
  "Magento's rows for variants":
    "order_id,item_id,parent_item_id,sku,qty_ordered,row_total\n1,8,,sold,1,5\n1,9,8,sold,1,0",
};
for (const [what, orders] of Object.entries(ONE_SALE)) {
  Deno.test(`${what} are not sales`, async () => {
    const { products, report } = await shopOf({ orders });
    assert.deepEqual([products.map(({ id }) => id), report.units], [["sold"], 1]);
  });
}

Deno.test("an event log whose purchases cannot be told is refused until they are named", async () => {
  const orders = "user_id,item_id,behavior_type\n1,a,1\n1,b,4\n";
  await refuses(shopOf({ orders }), /"behavior_type".*import\.purchaseEvent/);
  assert.deepEqual(histories(await shopOf({ orders, purchaseEvent: 4 })), [["1", "b"]]);
  await refuses(shopOf({ orders: "user_id,item_id,action\n1,a,view\n" }), /none is known to be a purchase/);
});

Deno.test("with a product file too, postage and recounts are no sales and make no customers", async () => {
  const shop = await shopOf({
    products: "id,title,category\nA,Lamp,\nPOST,Postage,\nB,Full Charge,Drinks\n",
    orders:
      "order,customer,product_id,description,price\n1,c,A,Lamp,4\n2,,A,damaged,0\n3,d,POST,Postage,9\n4,c,B,Full Charge,2",
  });
  assert.deepEqual(histories(shop), [["c", "A", "B"]]);
  assert.deepEqual(skippedRows(shop), { "no customer and nothing paid": [3], "postage, fee or other charge": [4] });
});

Deno.test("a field is taken from the one unused column that plainly holds it, and the report says so", async () => {
  const { report } = await shopOf({
    orders:
      "Kunden-Nr;Artikelnummer;Bestelldatum;Lieferdatum;Menge;Einzelpreis;Gewicht\n7;a;13.01.2025;15.01.2025;2;4,50;0,25",
  });
  assert.deepEqual([report.units, report.revenue, report.dateRange[0]], [2, 9, "2025-01-13"]);
  assert.match(describeImport(report), /Note: took "Bestelldatum" as the date column/);
  const parts = await shopOf({ orders: "customer,sku,year,month,day\nc,a,2025,1,13" });
  assert.equal(parts.report.dateRange[0], "2025-01-13");
});

Deno.test("a day's number or a time of day puts purchases in order", async () => {
  const numbered =
    "household_key,BASKET_ID,DAY,PRODUCT_ID,QUANTITY,SALES_VALUE,RETAIL_DISC\n1,9,12,b,2,3,-1\n1,8,2,a,1,1,0";
  assert.deepEqual(histories(await shopOf({ orders: numbered })), [["1", "a", "b"]]);
  assert.deepEqual(await totalsOf({ orders: numbered }), [2, 3, 4]);
  const timed = "customer,sku,date,time\n1,b,2025-01-13,1:00 PM\n1,a,2025-01-13,09:30";
  assert.deepEqual(histories(await shopOf({ orders: timed })), [["1", "a", "b"]]);
});

Deno.test("where several columns might hold a field, the import stops and names them", async () => {
  const orders = "customer,sku,opened,closed\nc,a,2025-01-13,2025-01-14";
  await refuses(shopOf({ orders }), /"opened" or "closed".*import\.columns\.date=NAME/);
  assert.equal((await shopOf({ orders, columns: { date: "closed" } })).report.dateRange[0], "2025-01-14");
  assert.equal((await shopOf({ orders, columns: { date: "none" } })).report.dateRange, null);
  await refuses(shopOf({ orders: "customer,sku,hinta\nc,a,4.95" }), /"hinta".*import\.columns\.paid/);
  await refuses(shopOf({ orders: "customer,sku,kpl,price\nc,a,1,4\nc,b,2,5" }), /"kpl".*import\.columns\.quantity/);
  await refuses(shopOf({ orders: "customer,sku,cost\nc,a,4" }), /"cost".*import\.columns\.paid/);
  await refuses(shopOf({ orders: "customer,sku,price,bonus_amount\nc,a,4,1" }), /"price" and "bonus_amount" disagree/);
  await refuses(shopOf({ products: "id,title,price_a,price_b\n1,Cup,4,5" }), /"price_a" or "price_b"/);
});

Deno.test("several products in a cell without their counts are refused", async () => {
  for (const orders of ['order_id,products\n1,"cap, belt"', `order_id,product\n1,"['cap', 'belt']"`]) {
    await refuses(shopOf({ orders }), /row 2.*lists several products/);
  }
});

Deno.test("one line tells what could not be used, and a clean shop has none", async () => {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  await loadShop({}, { warn });
  await shopOf({
    orders: "customer,sku,date,qty,price,country\nc,a,2025-01-13,1,4,NZ\n\nc,a,2026-01-13,1,4,NZ",
    from: "2026-01-01",
    warn,
  });
  assert.deepEqual(warnings, []);
  await shopOf({
    orders: "email,sku,t_dat,status,channel\nsecret@example.com,a,2025-01-13,paid,2\nd,a,2025-01-13,void,2",
    warn,
  });
  assert.equal(warnings.length, 1);
  assert.match(
    warnings[0],
    /^In .*took "t_dat".*skipped 1 row \(cancelled or refunded\).*no prices or quantities.*"channel".*$/,
  );
  assert.doesNotMatch(warnings[0], /secret/);
});

Deno.test("stars are read from reviews, and left out where a file has none or another scale", async () => {
  const stars = async (orders) => (await shopOf({ orders })).orders.stars;
  assert.deepEqual([...await stars("user_id,item_id,rating\n1,a,4.0\n1,b,\n1,c,2 out of 5 stars")], [4, 0, 2]);
  assert.deepEqual([...await stars('{"reviewerID": "A", "asin": "B", "overall": 3.0}')], [3]);
  assert.equal(await stars("user_id,item_id,rating\n1,a,4\n1,b,9"), undefined);
  assert.ok(!("stars" in (await shopOf({ orders: "user_id,item_id\n1,a" })).orders));
});

Deno.test("a field that is switched off is read from no other column", async () => {
  assert.deepEqual(await totalsOf({ orders: "order,sku,price\n1,a,4", columns: { paid: "none" } }), [1, 1, null]);
  const orders = "Name,Financial Status,Lineitem name\n#1,pending,Mug";
  assert.deepEqual(await totalsOf({ orders, columns: { status: "none" } }), [1, 1, null]);
});

Deno.test("a log of numbered actions is refused until its purchase is named", async () => {
  await refuses(shopOf({ orders: "user_id,item_id,action\n1,a,1\n1,b,4\n" }), /"action".*import\.purchaseEvent/);
});

Deno.test("a column of traffic sources is no log of events", async () => {
  assert.deepEqual(await totalsOf({ orders: "order,sku,price,source\n1,a,10,paid\n2,a,10,search" }), [2, 2, 20]);
});

Deno.test("a file with no sale left says what became of its rows", async () => {
  await refuses(shopOf({ orders: "order,sku,status\n1,a,unpaid\n2,a,unpaid" }), /skipped 2: unpaid/);
});

Deno.test("orders with no header are not quoted when given as products or prices", async () => {
  const records = "Jane Doe,jane@example.com,mug,2\nBob Roe,bob@example.com,cup,1\n";
  for (const files of [{ products: records }, { products: "id\nmug", prices: records }]) {
    await refuses(shopOf(files), /^(?!.*jane).*add a row of column names/i);
  }
});
