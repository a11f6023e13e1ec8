import type { Layout } from "../layout.ts";
import { ORDER_CLUES } from "./clues.ts";
import * as names from "./names.ts";

/** Amounts of a line. `paid` and `listed` are of one unit; `gross` is before its discount, and `total` after. */
type LineAmount = "paid" | "listed" | "gross" | "total" | "discount" | "tax" | "shipping" | "refund";
/** Amounts of a whole order, stated on one of its lines or on each. */
type OrderAmount = "subtotal" | "orderTotal" | "orderDiscount" | "orderRefund";

export type OrderField =
  | names.SharedField
  | LineAmount
  | OrderAmount
  | ("customer" | "account" | "contact" | "product" | "order" | "quantity" | "returned" | "stars" | "parentLine")
  | ("discountType" | "taxRate" | "segment")
  | ("date" | "time" | "year" | "month" | "sequence")
  | ("event" | "bought" | "status" | "lineStatus" | "payment" | "cancelled" | "test" | "gateway");

/** A bare "name" or a review's "title" is never read from an order file: it may be the buyer's. */
const PLAIN = {
  customer: `${names.CUSTOMER} userid customer customeruser user client buyer visitorid`,
  // These two read a column only where a better one has taken the customer or the order.
  account: "customerid",
  order: `${names.ORDER} order`,
  sequence: "ordersequence orderseq sequence seq ordernumber",
  contact: "email customeremail emailaddress billingemail buyeremail buyerusername customername",
  product: names.PRODUCT_ID,
  sku: names.SKU,
  title: `${names.PRODUCT_TITLE} product item itemdescription description title`,
  date: "orderdate date invoicedate purchasedate transactiondate saledate orderpurchasetimestamp createdat orderedat " +
    "eventtime timestamp datetime",
  quantity: "quantity qty units quantityordered qtyordered orderquantity orderqty itemquantity quantitypurchased",
  paid: "pricepaid finalprice netprice discountedprice sellingprice saleprice unitprice price itemprice priceeach " +
    "priceperunit productprice soldfor paid",
  listed: "unitprice price",
  total: "netsales netamount linetotal lineamount salesvalue salesamount sales revenue itemtotal totalprice " +
    "totalamount totalsales total amount",
  gross: "grosssales linesubtotal",
  discount: "linediscount itemdiscount discountamount discount discounts discountpercent discountpct discountrate",
  discountType: "discounttype discountkind",
  tax: "tax taxes taxamount salestax vat",
  taxRate: "taxrate vatrate taxpercent vatpercent taxpercentage vatpercentage taxpct vatpct gstrate",
  shipping: "shipping shippingcost shippingamount shippingfee shippingandhandling freight freightvalue",
  subtotal: "ordersubtotal",
  orderTotal: "ordertotal ordertotalamount grandtotal invoicetotal",
  orderDiscount: "orderdiscount cartdiscount cartdiscountamount totaldiscounts discounttotal",
  orderRefund: "orderrefundamount orderrefund totalrefunded refundtotal",
  refund: "refundedamount refundamount amountrefunded refund refunds",
  returned: "qtyrefunded quantityrefunded refundedquantity qtyreturned quantityreturned returnedquantity",
  currency: names.CURRENCY,
  event: "eventtype event eventname behaviortype behaviourtype behavior behaviour actiontype interactiontype",
  bought: "purchased ispurchase bought",
  status: "orderstatus status",
  lineStatus: "itemstatus linestatus",
  payment: "financialstatus paymentstatus paymentstate",
  cancelled: "cancelledat canceledat cancelled canceled iscancelled iscanceled refunded returned isreturned",
  test: "test istest testorder istestorder",
  stars: "rating stars overall starrating reviewscore reviewrating",
  category: names.CATEGORY,
  brand: names.BRAND,
  description: "productdescription",
  cost: names.COST,
  image: "productimage imageurl",
};

/** The usual names, with an export's own laid over them. "" leaves a field unread. */
const plainWith = (own: Layout<OrderField>["columns"]) => ({ ...PLAIN, ...own });

const wooOrders = { name: names.WOOCOMMERCE, unsold: /^on hold$/ };

const amazonSeller = {
  name: "Amazon Seller",
  columns: plainWith({
    order: "amazonorderid orderid",
    quantity: "quantitypurchased quantity quantityshipped",
    paid: "",
    gross: "itemprice",
    discount: "itempromotiondiscount",
  }),
};

const magento = {
  name: names.MAGENTO,
  unsold: /^closed$/,
  columns: plainWith({
    order: "incrementid orderincrementid orderid",
    product: "productid",
    title: "name productname",
    total: "",
    gross: "rowtotal",
    parentLine: "parentitemid",
  }),
};

export const ORDER_LAYOUTS: Layout<OrderField>[] = [
  {
    name: names.SHOPIFY,
    marks: ["lineitemname"],
    columns: {
      order: "name id",
      customer: "email",
      contact: "phone",
      date: "createdat paidat",
      title: "lineitemname",
      sku: "lineitemsku",
      brand: "vendor",
      quantity: "lineitemquantity",
      paid: "lineitemprice",
      discount: "lineitemdiscount",
      subtotal: "subtotal",
      orderDiscount: "discountamount",
      shipping: "shipping",
      tax: "taxes",
      orderTotal: "total",
      orderRefund: "refundedamount amountrefunded",
      currency: "currency",
      payment: "financialstatus",
      cancelled: "cancelledat",
      gateway: "paymentmethod",
    },
  },
  {
    name: names.AMAZON,
    marks: ["reviewerid", "asin"],
    columns: { customer: "reviewerid", product: "asin", date: "unixreviewtime", stars: "overall" },
  },
  {
    name: names.AMAZON,
    marks: ["userid", "parentasin"],
    columns: { customer: "userid", product: "parentasin", date: "timestamp sorttimestamp", stars: "rating" },
  },
  { ...amazonSeller, marks: ["amazonorderid", "itemprice"] },
  { ...amazonSeller, marks: ["quantitypurchased", "itemprice", "purchasedate", "sku"] },
  // Analytics > Orders has a row for each order, with all its products in one cell.
  {
    ...wooOrders,
    marks: ["order", "product", "itemssold"],
    columns: plainWith({ quantity: "itemssold", total: "", subtotal: "netsales nrevenue netrevenue" }),
  },
  // The Advanced Order Export plug-in. Its "Item Cost" is a unit's price after discounts.
  {
    ...wooOrders,
    marks: ["ordernumber", "itemname", "itemcost"],
    columns: plainWith({ paid: "itemcost", total: "", discount: "", orderDiscount: "", title: "itemname" }),
  },
  { ...magento, marks: ["qtyordered", "rowtotal"] },
  { ...magento, marks: ["qtyordered", "incrementid"] },
  {
    name: "Etsy",
    marks: ["saledate", "itemname", "buyer"],
    dateOrder: "mdy",
    columns: plainWith({
      contact: "shipname",
      total: "",
      gross: "itemtotal",
      discount: "",
      orderDiscount: "discountamount",
    }),
  },
  // Etsy's list of orders, whose SKU cell may hold several.
  {
    name: "Etsy",
    marks: ["saledate", "numberofitems", "ordervalue"],
    dateOrder: "mdy",
    columns: { order: "orderid", customer: "buyeruserid", contact: "fullname", date: "saledate", status: "status" },
  },
  {
    name: "Square",
    marks: ["item", "pricepointname"],
    // A SKU is a variation's, and often blank.
    copies: { product: "title" },
    columns: plainWith({ time: "time", title: "item" }),
  },
  {
    name: "Ta-Feng",
    marks: ["amount", "asset", "salesprice"],
    columns: plainWith({
      date: "transactiondt transactiondate",
      quantity: "amount",
      total: "salesprice",
      category: "productsubclass",
    }),
  },
  { columns: PLAIN, clues: ORDER_CLUES },
];
