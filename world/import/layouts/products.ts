import type { Layout } from "./layout.ts";

type Described = "title" | "category" | "brand" | "description" | "cost" | "image" | "sku";

export type ProductField =
  | Described
  | ("id" | "parent" | "price" | "salePrice" | "saleStarts" | "saleEnds" | "stock" | "tracked")
  | ("published" | "status" | "broadCategory" | "summary" | "option1" | "option2" | "option3" | "buyer");

export type OrderField =
  | Described
  | ("customer" | "contact" | "product" | "order" | "date" | "quantity" | "paid" | "total" | "discount")
  | ("status" | "cancelled");

export const SHOPIFY = "Shopify";
export const WOOCOMMERCE = "WooCommerce";
export const AMAZON = "Amazon";

const CATEGORY = "category productcategory categoryname categories categorypath itemcategory producttype department";
const BRAND = "brand brandname productbrand vendor manufacturer";
const COST = "cost unitcost costprice costperitem costperunit cogs";
const IMAGE = "image imageurl imagelink imagesrc imagepath images picture photo thumbnail imurl";
const PRODUCT_ID = "productid itemid stockcode productcode itemcode articleid productno itemno itemnumber asin";
const PRODUCT_TITLE = "producttitle productname itemname itemtitle";
const CUSTOMER = "customeruniqueid customerid clientid buyerid customerno customernumber memberid reviewerid";
const ORDER = "orderid ordernumber orderno invoiceno invoice invoiceid invoicenumber transactionid basketid receiptid";

const shopifyProducts = {
  id: "handle urlhandle",
  title: "title",
  category: "type",
  broadCategory: "productcategory",
  brand: "vendor",
  description: "body bodyhtml description",
  price: "variantprice price",
  cost: "costperitem variantcost",
  stock: "variantinventoryqty inventoryquantity",
  tracked: "variantinventorytracker inventorytracker",
  image: "imagesrc productimageurl",
  sku: "variantsku sku",
  published: "published publishedononlinestore",
  status: "status",
  option1: "option1value",
  option2: "option2value",
  option3: "option3value",
};

const amazonProducts = {
  title: "title",
  category: "categories category",
  broadCategory: "maincategory maincat",
  brand: "brand store",
  description: "description",
  summary: "features feature",
  price: "price",
  image: "images imageurlhighres imageurl image imurl",
  buyer: "userid reviewerid",
};

/** A column that fills `buyer` shows that the file holds orders. */
export const PRODUCT_LAYOUTS: Layout<ProductField>[] = [
  { name: SHOPIFY, marks: ["handle", "variantprice"], columns: shopifyProducts },
  { name: SHOPIFY, marks: ["handle", "option1value"], columns: shopifyProducts },
  { name: SHOPIFY, marks: ["urlhandle"], columns: shopifyProducts },
  {
    name: WOOCOMMERCE,
    marks: ["type", "name", "regularprice"],
    columns: {
      id: "id",
      sku: "sku",
      parent: "parent",
      title: "name",
      category: "categories",
      brand: "brands brand",
      description: "description",
      summary: "shortdescription",
      price: "regularprice",
      salePrice: "saleprice",
      saleStarts: "datesalepricestarts",
      saleEnds: "datesalepriceends",
      cost: "costofgoods cost",
      stock: "stock",
      image: "images",
      published: "published",
    },
  },
  { name: AMAZON, marks: ["parentasin", "maincategory"], columns: { id: "parentasin", ...amazonProducts } },
  { name: AMAZON, marks: ["parentasin", "userid"], columns: { id: "parentasin", ...amazonProducts } },
  { name: AMAZON, marks: ["asin", "maincat"], columns: { id: "asin", ...amazonProducts } },
  { name: AMAZON, marks: ["asin", "alsobuy"], columns: { id: "asin", ...amazonProducts } },
  {
    columns: {
      id: `${PRODUCT_ID} id parentasin handle code`,
      sku: "sku productsku variantsku",
      parent: "parentid parentsku itemgroupid parent",
      title: `title ${PRODUCT_TITLE} name product item`,
      category: `${CATEGORY} type`,
      brand: BRAND,
      description: "description productdescription longdescription desc body details",
      summary: "shortdescription",
      price: "price unitprice sellingprice retailprice productprice regularprice listprice priceusd priceeur pricegbp",
      salePrice: "saleprice",
      cost: COST,
      stock: "stock stockquantity inventory inventoryquantity onhand unitsinstock quantity qty",
      image: IMAGE,
      published: "published ispublished active isactive enabled",
      status: "status",
      buyer: `${CUSTOMER} customer customername customeremail email ${ORDER} lineitemname billingname`,
    },
  },
];

/** A bare "name" or a review's "title" is never read from an order file: it may be the buyer's. */
export const ORDER_LAYOUTS: Layout<OrderField>[] = [
  {
    name: SHOPIFY,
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
      status: "financialstatus",
      cancelled: "cancelledat",
    },
  },
  {
    name: AMAZON,
    marks: ["reviewerid", "asin"],
    columns: { customer: "reviewerid", product: "asin", date: "unixreviewtime" },
  },
  {
    name: AMAZON,
    marks: ["userid", "parentasin"],
    columns: { customer: "userid", product: "parentasin", date: "timestamp sorttimestamp" },
  },
  {
    columns: {
      customer: `${CUSTOMER} userid customer customeruser user client buyer`,
      contact: "email customeremail emailaddress billingemail buyeremail customername",
      product: PRODUCT_ID,
      sku: "sku productsku itemsku variantsku",
      title: `${PRODUCT_TITLE} product item description title`,
      order: `${ORDER} order`,
      date: "date orderdate invoicedate purchasedate transactiondate createdat orderedat timestamp datetime day time",
      quantity: "quantity qty units quantityordered orderquantity itemquantity",
      paid: "unitprice pricepaid price itemprice priceeach priceperunit productprice paid",
      total: "linetotal lineamount itemtotal sales revenue",
      status: "orderstatus status financialstatus",
      cancelled: "cancelledat canceledat cancelled canceled iscancelled refunded returned",
      category: CATEGORY,
      brand: BRAND,
      description: "productdescription",
      cost: COST,
      image: "productimage imageurl",
    },
  },
];
