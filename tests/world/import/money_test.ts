import assert from "node:assert/strict";
import { refuses, shopOf, totalsOf } from "./fixtures.ts";

const SHOPIFY = "Name,Email,Financial Status,Subtotal,Shipping,Taxes,Total,Discount Amount,Refunded Amount," +
  "Lineitem quantity,Lineitem name,Lineitem price,Lineitem discount\n";
const shopify = (order, lineDiscount = 0) =>
  `${SHOPIFY}#1,a@example.com,${order},2,Mug,10,${lineDiscount}\n#1,,,,,,,,,1,Jug,20,0\n`;

/** By what each shows: an order file, and its lines, units and revenue. */
const PAID = {
  "an order's discount is shared among its lines": [shopify("paid,36,5,0,41,4,0"), 2, 3, 36],
  "a line's discount is not taken again with the order's": [shopify("paid,36,0,0,36,4,0", 4), 2, 3, 36],
  "an order's discount counts without a subtotal": [shopify("paid,,,,,4,"), 2, 3, 36],
  "free shipping is no discount on goods": [shopify("paid,40,5,0,40,5,0"), 2, 3, 40],
  "a partial refund comes off": [shopify("partially_refunded,36,0,0,36,4,9"), 2, 3, 27],
  "a refund's added tax was never revenue": [shopify("partially_refunded,40,0,8,48,0,12"), 2, 3, 30],
  "a price that grows with the quantity is a line's": ["order,sku,qty,price\n1,a,1,4\n2,a,3,12\n3,b,2,10", 3, 6, 26],
  "an amount that does not is a unit's": ["order,sku,qty,amount\n1,a,1,4\n2,a,3,4\n3,b,2,10", 3, 6, 36],
  "a bulk price is still a unit's": ["order,sku,qty,price\n1,a,1,4\n2,a,12,3", 2, 13, 40],
  "a total wins over a price that disagrees": ["order,sku,qty,price,sales\n1,a,2,100,280", 1, 2, 280],
  "tax in a total is not revenue": ["order,sku,qty,unit price,Tax 5%,Total\n1,a,2,10,1,21", 1, 2, 20],
  "nor is tax that is given as a rate": ["order,sku,qty,price,vat_rate,total\n1,a,2,10,20,24\n2,b,1,5,0,5", 2, 3, 25],
  "also where a line has no price": ["order,sku,qty,price,vat_rate,total\n1,a,2,10,20,24\n2,b,1,,10,11", 2, 3, 30],
  "or a wrong one": ["order,sku,qty,price,tax,shipping,total\n1,a,2,10,4,3,27\n2,b,1,99,1,3,9", 2, 3, 25],
  "a line with no price keeps its tax if the others do": [
    "order,sku,qty,price,vat_rate,total\n1,a,2,12,20,24\n2,b,1,,10,11",
    2,
    3,
    35,
  ],
  "a rate may have a sign": ["order;sku;qty;price;VAT %;total\n1;a;2;10,00;5,5 %;21,10", 1, 2, 20],
  "or be a fraction": ["order,sku,qty,price,discount_amount,tax_rate,total\n1,a,2,10,5,0.2,18", 1, 2, 15],
  "or have three decimals": ["order,sku,qty,price,tax_rate,total\n1,a,2,100,8.875,217.75", 1, 2, 200],
  "tax that is part of the price stays": ["order,sku,qty,price,vat_rate,total\n1,a,2,12,20,24", 1, 2, 24],
  "an order's total on each line counts once": ["order,sku,qty,price,total\n1,a,2,10,29\n1,b,1,4,29", 2, 3, 24],
  "equal lines do not make a total the order's": ["order,sku,qty,price,total\n1,a,2,10,18\n1,b,2,10,18", 2, 4, 36],
  "an order's total serves where lines have no price": ["order,sku,total\n1,a,14\n1,b,14\n2,a,13\n2,c,13", 4, 4, 27],
  "a total over a price gives the quantity": ["order,sku,price,total\n1,a,2.5,7.5\n2,b,4,4", 2, 4, 11.5],
  "an amount beside a price may be the quantity": ["order,sku,price,amount\n1,a,2.5,3\n2,b,4,1", 2, 4, 11.5],
  "a discount is not taken off a net total": ["Order ID,Product ID,Sales,Quantity,Discount\n1,a,16,2,0.2", 1, 2, 16],
  "a discount comes off a subtotal": ["order,sku,qty,subtotal,discount_amount\n1,a,2,20,3", 1, 2, 17],
  "a header may say that amounts are cents": ["order,sku,qty,price_cents\n1,a,2,1050", 1, 2, 21],
  "a line's number is no total": ["order,sku,price,SalesOrderLineNumber\n1,a,30,1", 1, 1, 30],
  "a translated order report is split too": ['Bestellung #,Produkt(e),Nettoumsatz\n1,"2× Cap, 1× Belt",42', 2, 3, 42],
  "a cart's discount adds to a line's": ["order,sku,price,line_discount,cart_discount\n1,a,20,2.50,5", 1, 1, 12.5],
  "an order earns no more than its total": ["order,sku,price,order_total\n1,a,20,27\n1,b,10,27", 2, 2, 27],
  "a discount may be money": ["order,sku,qty,price,discount\n1,a,2,10,2.50", 1, 2, 17.5],
  "a discount may be negative money": ["order,sku,qty,price,discount_amount\n1,a,2,10,-3", 1, 2, 17],
  "a discount may have a percent sign": ["order,sku,qty,price,discount\n1,a,2,10,10%", 1, 2, 18],
  "a discount's header may say percent": ["order,sku,qty,price,Discount (%)\n1,a,2,10,10", 1, 2, 18],
  "a discount above the price is a percentage": ["order,sku,qty,price,discount\n1,a,1,10,25", 1, 1, 7.5],
  "each discount may have its own sign": ["order,sku,price,discount\n1,a,20,10%\n2,a,20,$5.00", 2, 2, 33],
  "a column may give each discount's type": [
    "order,sku,price,discount_type,discount_value\n1,a,20,percentage,10\n2,a,20,fixed,5",
    2,
    2,
    33,
  ],
  "a percentage's type may head a fraction": ["order,sku,price,discount_type,discount\n1,a,20,percent,0.10", 1, 1, 18],
  "an amount is money whatever its type": ["order,sku,price,discount_type,discount_amount\n1,a,20,percent,2", 1, 1, 18],
  "a header settles a percentage with no sign": ["order,sku,price,discount_pct\n1,a,20,10%\n2,a,20,5", 2, 2, 37],
  "a unit's discount comes off each unit": ["order,sku,qty,price,unit_discount\n1,a,3,10,2.00", 1, 3, 24],
  "a coupon's amount is a discount": ["order,sku,qty,price,coupon_amount\n1,a,2,10,5", 1, 2, 15],
  "a discount may be a line": ["order,item,price\n1,Mug,20\n1,Shipping,4\n1,Coupon SAVE5,-5\n2,Mug,20", 2, 2, 35],
  "a discount's line may have a negative quantity": ["order,item,qty,price\n1,Mug,2,10\n1,Discount,-1,5", 1, 2, 15],
  "a discount's line is not taken again with the total": [
    "order,item,price,order_total\n1,Mug,20,15\n1,Discount,-5,15",
    1,
    1,
    15,
  ],
  "a final price has had its discount": ["order,sku,price,discount,final_price\n1,a,10,20,8", 1, 1, 8],
  "a blank sale price leaves the usual one": ["order,sku,price,sale_price\n1,a,10,8\n2,a,10,", 2, 2, 18],
  "a line's refund comes off it": ["order,sku,price,refund_amount\n1,a,10,4\n1,b,5,0\n2,a,10,10", 2, 2, 11],
  "a refund repeated on an order's lines counts once": ["order,sku,price,refunded\n1,a,10,3.00\n1,b,5,3.00", 2, 2, 12],
  "refunded units come off": ["order,sku,qty,price,qty_refunded\n1,a,3,10,1\n2,a,1,10,1", 1, 2, 20],
  "a guest's return comes off its order": ["order,sku,qty,price\n1,a,3,10\n2,a,1,8\n1,a,-1,10", 2, 3, 28],
  "a credit comes off the purchase": ["customer,sku,price\nc,a,10\nc,b,5\nc,a,-4\nc,b,-5", 1, 1, 6],
  "goods sold by weight keep their amount": ["order,sku,qty,price\n1,a,0.4,10\n2,b,2.5,4", 2, 4, 14],
  "thirds of a cent add up": ["order,sku,qty,line_total\n1,a,3000,10", 1, 3000, 10],
  "several products in a cell are lines": ['order,items,total\n1,"2 x Cap, red, 1 x Belt",42\n2,1 x Belt,20', 3, 4, 62],
};
for (const [behaviour, [orders, ...right]] of Object.entries(PAID)) {
  Deno.test(behaviour, async () => assert.deepEqual(await totalsOf({ orders }), right));
}

Deno.test("the product file shows whether a price is a line's", async () => {
  const products = "id,title,price\na,Cup,4\n";
  assert.deepEqual(await totalsOf({ products, orders: "order,sku,qty,price\n1,a,3,12" }), [1, 3, 12]);
  assert.deepEqual(await totalsOf({ products, orders: "order,sku,qty,price\n1,a,3,4" }), [1, 3, 12]);
});

Deno.test("an order's amount is shared by the prices that other orders show", async () => {
  const orders = 'Order #,Product(s),Items sold,Net sales\n1,1× Cap,1,11\n2,"2× Cap, 1× Belt",3,42\n' +
    '3,"1× Socks, 1× Belt",2,25\n2,1× Cap,-1,-11\n';
  const { products, report } = await shopOf({ orders });
  assert.deepEqual(products.map(({ id, priceCents }) => [id, priceCents]), [["Cap", 1100], ["Belt", 2000], [
    "Socks",
    500,
  ]]);
  assert.deepEqual([report.units, report.revenue], [5, 67]);
});

Deno.test("money that could be read two ways stops with the setting to use", async () => {
  const orders = "order,sku,qty,price,discount\n1,a,2,30,10";
  await refuses(shopOf({ orders }), /"discount".*import\.discountAs=percent/);
  assert.deepEqual(await totalsOf({ orders, discountAs: "percent" }), [1, 2, 54]);
  assert.deepEqual(await totalsOf({ orders, discountAs: "amount" }), [1, 2, 50]);
  const mixed = "order,sku,qty,price\n1,a,1,4\n2,a,2,8\n3,a,3,12\n4,a,2,4";
  await refuses(shopOf({ orders: mixed }), /import\.columns\.paid=price or import\.columns\.total=price/);
  assert.deepEqual(await totalsOf({ orders: mixed, columns: { total: "price" } }), [4, 8, 28]);
});

Deno.test("a column, a header or a sign names the currency", async () => {
  const named = {
    "order,sku,price,currency\n1,a,$4,usd": "USD",
    "order,sku,Price (EUR),currency\n1,a,4,JPY\n2,a,4,USD": "EUR",
    "order,sku,price\n1,a,£4": "£",
    "order,sku,price\n1,a,4.00 CHF": "CHF",
    "order,sku,price,currency,status\n1,a,4,EUR,paid\n2,a,600,JPY,cancelled": "EUR",
    "order,sku,price\n1,a,4": undefined,
  };
  for (const [orders, currency] of Object.entries(named)) assert.equal((await shopOf({ orders })).currency, currency);
});

Deno.test("a mix of currencies is refused, unless one is chosen", async () => {
  for (
    const orders of [
      "order,sku,price,currency\n1,a,10,USD\n2,a,1500,JPY\n2,b,900,",
      "order,sku,price\n1,a,10 USD\n2,a,1500 JPY",
    ]
  ) {
    await refuses(shopOf({ orders }), /USD \(row 2\) and JPY \(row 3\).*import\.currency=USD/);
    assert.deepEqual(await totalsOf({ orders, currency: "usd" }), [1, 1, 10]);
    await refuses(shopOf({ orders, currency: "EUR" }), /none of its amounts is in EUR/);
  }
  const products = "id,title,price\na,Cup,€4\n";
  await refuses(shopOf({ products, orders: "order,sku,price,currency\n1,a,4,USD" }), /is in USD but .* is in €/);
  assert.equal((await shopOf({ products, orders: "order,sku,price,currency\n1,a,4,EUR" })).currency, "EUR");
});

Deno.test("discounts that mix money and percentages unclearly are refused", async () => {
  const orders = "order,sku,price,discount\n1,a,20,10%\n2,a,20,5";
  await refuses(shopOf({ orders }), /whether 5 is money or a percentage/);
  assert.deepEqual(await totalsOf({ orders, discountAs: "amount" }), [2, 2, 33]);
  const split = ["order,sku,price\n1,a,20\n2,a,20", "order,customer,discount\n1,c,10%\n2,c,$5"];
  await refuses(shopOf({ orders: split }), /mixes money and percentages, as in row 3/);
});

Deno.test("a return that no purchase answers is reported", async () => {
  const { report } = await shopOf({ orders: "order,sku,qty,price\n1,a,2,10\n2,a,-1,10" });
  assert.match(report.files[0].remarks.join(), /could not take off returns.*first row 3/);
});

Deno.test("a mix of currencies is refused under other headers too", async () => {
  for (const header of ["ccy", "transaction_currency"]) {
    await refuses(shopOf({ orders: `order,sku,price,${header}\n1,a,10,EUR\n2,a,1500,JPY` }), /EUR.*JPY/);
  }
});

Deno.test("without a unit price, the list price shows whether a total has tax added", async () => {
  const orders = "order,sku,qty,vat_rate,total\n1,a,1,20,14.40\n2,a,2,20,28.80";
  const paid = async (
    price,
  ) => [...(await shopOf({ products: `id,title,price\na,Pot,${price}`, orders })).orders.paidCents];
  assert.deepEqual(await paid(12), [1200, 1200]);
  assert.deepEqual(await paid(14.4), [1440, 1440]);
});
