import type { Clue } from "../layout.ts";
import { eventOf } from "../orders/statuses.ts";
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

/** A header that is one of these nouns, alone or with a word such as "id". */
const idOf = (nouns: string) =>
  new RegExp(
    `^((id|no|nr|num|numero|code|codigo) ?(de |du )?)?(${nouns}) ?(id|no|nr|num|number|nummer|ref|reference|key|code)?$`,
  );

const ID = /(id|no|nr|num|number|nummer|key|code)$/;
const PRICE = /price|preis|prix|precio|prezzo|preco|prijs|pris\b|cena|\brate\b|sold for|цена|价格|单价|単価|価格/;
const TITLE = /title|titel|titre|titulo|titolo|name|\bnom\b|nombre|nome|naam|bezeichnung|designation|libelle|desc/;
const GOODS = "product|prod|item|article|artikel|produkt|produit|producto|produto|prodotto|articulo|goods|book|movie";

/** Words that mark an amount as something other than what the buyer paid for goods. */
const NOT_PAID =
  /cost|tax|vat|ship|freight|postage|deliver|fee|\btip|discount\b|refund|profit|margin|compare|\bold\b|msrp|exchange|\bid\b|\bkey\b/;
const MEASURE =
  /weight|gewicht|length|width|height|size|volume|\b(kg|g|cm|lbs?|lat|lng|lon)\b|itude|rating|score|age\b|percent|\bpct|ratio|time|duration/;
const NOT_MONEY = new RegExp(`${NOT_PAID.source}|${MEASURE.source}`);
const OTHER_DATE =
  /ship|deliver|birth|\bdob\b|sign ?up|regist|join|since|updat|modif|expir|\bdue\b|return|refund|cancel|release|launch|first|last|liefer|livraison/;

/** How to find an order file's fields under headers that no layout names. */
export const ORDER_CLUES: Clue<OrderField>[] = [
  { field: "event", holds: (cells) => mostly(eventOf)(cells) && cells.some((cell) => eventOf(cell) !== "purchase") },
  {
    field: "date",
    name: /dat|time|day|fecha|\b(dt|ts|at|on|when)\b/,
    not: OTHER_DATE,
    best: /order|purchas|sale|sold|trans|invoice|creat|bestell|commande/,
    holds: mostly(isDate),
  },
  { field: "date", not: OTHER_DATE, holds: mostly((cell) => isDate(cell) && !isAmount(cell)) },
  { field: "time", name: /^((order|transaction|sale) )?time$/, holds: mostly((cell) => clockTime(cell) >= 0) },
  { field: "year", unless: ["date"], name: /^year$/, holds: counts },
  { field: "month", unless: ["date"], name: /^month$/, holds: counts },
  { field: "sequence", unless: ["date"], name: /^(day|time|step|t)( (no|number|index))?$/, holds: counts },
  {
    field: "customer",
    unless: ["contact"],
    name: idOf("customer|cust|client|cliente|member|user|buyer|shopper|visitor|household|account|kunden?|klant"),
    best: ID,
    holds: anything,
  },
  { field: "title", unless: ["sku"], name: new RegExp(`^(${GOODS}) ?(${TITLE.source})\\w*$`), holds: words },
  {
    field: "product",
    unless: ["sku", "title"],
    name: idOf(`${GOODS}|upc|ean|isbn|barcode`),
    best: ID,
    holds: anything,
  },
  { field: "title", unless: ["sku", "product"], name: /^(products|items|basket)$|^item purchased$/, holds: words },
  {
    field: "order",
    name: idOf(
      "order|invoice|receipt|basket|bill|transaction|trans|txn|ticket|bestell(ung)?|rechnungs?|commande|pedido",
    ),
    best: /order/,
    holds: anything,
  },
  // A file that names no products is a list of orders, so its own id is the order's.
  { field: "order", unless: ["product", "sku", "title"], name: /^(entity )?id$/, holds: anything },
  {
    field: "quantity",
    name:
      /qty|quant|units|pieces|\bpcs\b|menge|anzahl|stuck|cantidad|\bqte\b|aantal|antal|^count$|^(num|number|no) (of )?items?$|数量/,
    not: /stock|hand|return|refund|cancel|ship|per\b|price/,
    holds: amounts,
  },
  {
    field: "paid",
    unless: ["total"],
    name: PRICE,
    not: new RegExp(`${NOT_MONEY.source}|total|list|retail|conversion`),
    holds: amounts,
  },
  {
    field: "total",
    unless: ["gross"],
    name: /total|amount|\bamt\b|sales|revenue|spen[dt]|betrag|summe|umsatz|montant|importe|valor|金额|金額/,
    not: new RegExp(`${NOT_MONEY.source}|items|orders|purchases|count\\b|qty|quant|channel|person|\\brep\\b|lifetime`),
    best: /\b(net|line)\b/,
    holds: amounts,
  },
  { field: "paid", unless: ["total", "gross", "orderTotal"], not: NOT_MONEY, holds: money, unsure: true },
  {
    field: "discount",
    unless: ["total", "orderDiscount"],
    name: /discount\b|\bdisc\b|rabat|remise|descuento|desconto|sconto|korting/,
    not: /code|\bid\b|ship|tax/,
    holds: mostly((cell) => isAmount(cell.replace(/\s*%$/, ""))),
  },
  { field: "tax", unless: ["orderDiscount"], name: /^(tax|vat)$/, holds: amounts },
];

/** The same for a product file. */
export const PRODUCT_CLUES: Clue<ProductField>[] = [
  { field: "id", unless: ["sku"], name: idOf(`${GOODS}|upc|ean|isbn|barcode`), best: ID, holds: anything },
  {
    field: "title",
    unless: ["description"],
    name: TITLE,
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
    name: PRICE,
    not: NOT_MONEY,
    best: /\b(sale|selling|current|final|discounted)\b/,
    holds: amounts,
  },
  { field: "price", unless: ["salePrice"], not: NOT_MONEY, holds: money, unsure: true },
  { field: "category", name: /^(main |product )?(categor|kategor|genre|warengruppe)\w*$/, holds: words },
];
