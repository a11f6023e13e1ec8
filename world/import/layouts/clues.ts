import { parseFlag } from "../cells.ts";
import type { Clue } from "../layout.ts";
import { eventOf, whyUnsold } from "../orders/statuses.ts";
import { clockTime, isDate } from "../read_dates.ts";
import { currencyIn, isAmount } from "../read_numbers.ts";
import type { OrderField } from "./orders.ts";
import type { ProductField } from "./products.ts";

/** A few faulty cells do not hide a column. They are refused when it is read. */
const mostly = (test: (cell: string) => unknown) => (cells: string[]) =>
  cells.filter(test).length >= 0.9 * cells.length;

const anything = () => true;
const amounts = mostly(isAmount);
const counts = mostly((cell) => /^-?\d{1,6}([.,]0+)?$/.test(cell));
const words = mostly((cell) => /\p{L}/u.test(cell) && !isAmount(cell));
const money = (cells: string[]) =>
  amounts(cells) && cells.some((cell) => /\p{Sc}/u.test(currencyIn(cell)) || /^\d+[.,](\d[1-9]|[1-9]0)$/.test(cell)) &&
  !cells.some((cell) => /\.\d{4}/.test(cell));

/** Sold units are mostly 1, and sometimes more. */
function fewUnits(cells: string[]): boolean {
  const tallies = [...Map.groupBy(cells, parseFloat)];
  const ones = tallies.find(([units]) => units === 1)?.[1].length ?? 0;
  return counts(cells) && tallies.length > 1 && tallies.every(([units, alike]) => units >= 1 && alike.length <= ones);
}

/** A pattern from alternatives with spaces between them, in which _ stands for a space. */
const anyOf = (...lists: string[]) => new RegExp(lists.join(" ").replaceAll(" ", "|").replaceAll("_", " "));

/** A header that is one of these nouns, alone or with a word such as "id". */
function idOf(nouns: string): RegExp {
  const before = "((id|n|no|nr|num|numero|code|codigo|ref|reference|sales) ?(de |du )?)?";
  const after = "( unique| pseudo)? ?(id|no|nr|num|number|nummer|ref|reference|key|code|号|编号)?";
  return new RegExp(`^${before}(${anyOf(nouns).source})${after}$`);
}

const ID = /(id|no|nr|num|number|nummer|key|code)$/;
const CUSTOMERS =
  "customer cust client cliente member user buyer shopper visitor household account kunden? klant 用户 客户";
const ORDERS =
  "order invoice receipt basket bill transaction trans txn ticket bestell(ung)? rechnungs? commande pedido 订单";
const GOODS =
  "product prod item article artikel produkt produit producto produto prodotto articulo goods book movie 商品";
const TITLE = "title titel titre titulo titolo name \\bnom\\b nombre nome naam bezeichnung designation libelle " +
  "desc detail$ 名";
const PRICE = "price preis prix precio prezzo preco prijs pris\\b cena \\brate\\b ^each$ ^unit_(amount|value)$ " +
  "цена 价格 单价 単価 価格";
const TOTAL = "total amount \\bamt\\b sales revenue spen[dt] betrag summe umsatz montant importe valor 金额 金額 " +
  "^((line|order|sale|net|item|purchase|transaction)_)?value$ ^(purchase|sum|net|netto)$";
const UNITS = "qty quant units pieces \\bpcs\\b menge anzahl stuck cantidad \\bqte\\b aantal antal 数量 " +
  "^(items?_)?(count|cnt)$ ^(n|nb|num|number|no)_(of_)?items?$ ^(n|nb|q)$";

/** Words that mark a number as something other than what the buyer paid for goods. */
const NOT_MONEY = "cost tax \\bvat ship freight postage deliver \\bfee \\btip discount\\b refund profit margin " +
  "compare \\bold\\b msrp exchange (\\bid|key|number|\\bno|code)$ weight gewicht length width height size volume " +
  "itude rating score \\b(kg|g|cm|lbs?|lat|lng|lon|age)\\b percent \\bpct ratio time";
/** Words that mark small whole numbers as labels or positions. */
const NOT_UNITS =
  "(id|key|number|\\bno|nr|code)$ line item order pos seq index rank store shop branch channel region zone " +
  "type class group segment tier level categor size gender sex status day week month quarter year hour period " +
  "install rating score version method mode via priority \\brow world";
const OTHER_DATE =
  "ship deliver birth \\bdob\\b sign_?up regist join since updat modif expir \\bdue\\b return refund " +
  "cancel release launch first last liefer livraison";

/** How to find an order file's fields under headers that no layout names. */
export const ORDER_CLUES: Clue<OrderField>[] = [
  // "Paid" and "refunded" alone are statuses of purchases, where "refund" is an event of its own.
  {
    field: "event",
    // A visit comes from "search", and a parcel goes by "click and collect".
    not: /source|medium|channel|referr|campaign|deliver|ship|fulfil|categor/,
    holds: (cells) =>
      mostly((cell) => eventOf(cell) ?? /^void/i.test(cell))(cells) &&
      cells.some((cell) => eventOf(cell) === "browse" || /^(refund|return)$/i.test(cell)),
  },
  // A log may call its events anything, or number them.
  {
    field: "event",
    unless: ["order"],
    name: /^(user )?(action|activity|interaction)( (type|name|code))?$/,
    holds: (cells) => new Set(cells).size > 1 && new Set(cells).size < 20,
  },
  // A bare "paid" of ones and zeros is a flag only beside a price, which has taken that field by now.
  { field: "payment", name: /^(is |was )?paid$/, holds: mostly((cell) => parseFlag(cell) !== undefined) },
  { field: "status", name: /^(statut|estado|stato|situacao|bestellstatus|order state)$/, holds: words },
  {
    field: "status",
    not: /ship|deliver|courier|fulfil|review|note|comment|desc|reason|tag/,
    holds: (cells) =>
      new Set(cells).size < 20 &&
      cells.some((cell) => whyUnsold(cell) === "cancelled or refunded" || /^(un|not )paid$/i.test(cell)),
  },
  {
    field: "date",
    name: /dat|time|day|fecha|时间|日期|\b(dt|ts|at|on|when)\b/,
    not: anyOf(OTHER_DATE),
    best: /order|purchas|sale|sold|trans|invoice|creat|bestell|commande/,
    holds: mostly(isDate),
  },
  { field: "date", not: anyOf(OTHER_DATE), holds: mostly((cell) => isDate(cell) && !isAmount(cell)) },
  { field: "time", name: /^((order|transaction|sale) )?time$/, holds: mostly((cell) => clockTime(cell) >= 0) },
  { field: "year", unless: ["date"], name: /^year$/, holds: counts },
  { field: "month", unless: ["date"], name: /^month$/, holds: counts },
  { field: "sequence", unless: ["date"], name: /^(day|time|step|t)( (no|number|index))?$/, holds: counts },
  { field: "customer", unless: ["contact"], name: idOf(CUSTOMERS), best: ID, holds: anything },
  { field: "title", name: /^prod\w+ \w$|^(products|items|basket)$/, holds: mostly((cell) => /^\d+ ?[×x] /.test(cell)) },
  {
    field: "title",
    unless: ["sku"],
    name: new RegExp(`^(${anyOf(GOODS).source}) ?(${anyOf(TITLE).source})`),
    holds: words,
  },
  {
    field: "product",
    unless: ["sku", "title"],
    name: idOf(`${GOODS} upc ean isbn barcode`),
    best: ID,
    holds: anything,
  },
  { field: "title", unless: ["sku", "product"], name: /^(products|items|basket|item purchased)$/, holds: words },
  { field: "order", name: idOf(ORDERS), best: /order/, holds: anything },
  { field: "order", unless: ["customer", "contact"], name: idOf("session visit"), holds: anything },
  // A file that names no products is a list of orders, so its own id is the order's.
  { field: "order", unless: ["product", "sku", "title"], name: /^(entity )?id$/, holds: anything },
  { field: "quantity", name: anyOf(UNITS), not: /stock|hand|return|refund|cancel|ship|per\b|price/, holds: amounts },
  {
    field: "paid",
    unless: ["total"],
    name: anyOf(PRICE),
    not: anyOf(NOT_MONEY, "total list retail conversion"),
    holds: amounts,
  },
  {
    field: "total",
    unless: ["gross"],
    name: anyOf(TOTAL),
    not: anyOf(
      NOT_MONEY,
      "coupon promo voucher items orders purchases count\\b qty quant channel person \\brep\\b lifetime",
    ),
    best: /\b(net|line)\b/,
    holds: amounts,
  },
  { field: "paid", unless: ["total", "gross", "orderTotal"], not: anyOf(NOT_MONEY), holds: money, unsure: true },
  // Whose cost, the buyer's or the shop's?
  {
    field: "paid",
    unless: ["total", "gross", "orderTotal"],
    name: /^(total|item|line) cost$/,
    holds: amounts,
    unsure: true,
  },
  { field: "quantity", onlyWith: "paid", unless: ["total"], not: anyOf(NOT_UNITS), holds: fewUnits, unsure: true },
  {
    field: "discount",
    unless: ["total", "orderDiscount"],
    name: /discount\b|\bdisc\b|rabat|remise|descuento|desconto|sconto|korting|^(coupon|promo(tion)?) (amount|value)$/,
    not: /code|\bid\b|ship|tax/,
    holds: mostly((cell) => isAmount(cell.replace(/\s*%$/, ""))),
  },
  {
    field: "currency",
    name: /^(ccy|curr?|curr?(ency)? (code|id|iso)|\w+ currency|divisa|moeda)$/,
    not: /base|store|shop|settle|payout/,
    holds: mostly((cell) => /^([a-z]{3}|\p{Sc})$/iu.test(cell)),
  },
  { field: "tax", name: /^(tax|vat)$/, holds: amounts },
];

/** The same for a product file. */
export const PRODUCT_CLUES: Clue<ProductField>[] = [
  { field: "id", unless: ["sku"], name: idOf(`${GOODS} upc ean isbn barcode`), best: ID, holds: anything },
  {
    field: "title",
    unless: ["description"],
    name: anyOf(TITLE),
    not: /categor|kategor|brand|group|type|colou?r|department|aisle|section|supplier|vendor|seller|file|option|attrib/,
    best: /tit|nam|nom/,
    holds: words,
  },
  {
    field: "title",
    unless: ["description", "category"],
    holds: (cells) => mostly((cell) => /\p{L} \p{L}/u.test(cell))(cells) && new Set(cells).size > 0.8 * cells.length,
    unsure: true,
  },
  {
    field: "price",
    unless: ["salePrice"],
    name: anyOf(PRICE),
    not: anyOf(NOT_MONEY),
    best: /\b(sale|selling|current|final|discounted)\b/,
    holds: amounts,
  },
  // Beside a sale price, only a plain name is the regular one: another may be a wholesale price.
  {
    field: "price",
    name: /^((base|normal|original|actual|full|standard) price|preis|prix|precio|prezzo|preco|prijs)$/,
    holds: amounts,
  },
  { field: "price", unless: ["salePrice"], not: anyOf(NOT_MONEY), holds: money, unsure: true },
  { field: "category", name: /^(main |product )?(categor|kategor|genre|warengruppe)\w*$/, holds: words },
];
