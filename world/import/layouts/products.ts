import type { Layout } from "../layout.ts";
import { PRODUCT_CLUES } from "./clues.ts";
import * as names from "./names.ts";
import { WOOCOMMERCE_LAYOUTS } from "./woocommerce.ts";

const { AMAZON, MAGENTO, SHOPIFY } = names;

export type ProductField =
  | names.SharedField
  | ("id" | "parent" | "children" | "price" | "salePrice" | "saleStarts" | "saleEnds" | "stock" | "tracked")
  | ("published" | "status" | "visibility" | "broadCategory" | "summary" | "option1" | "option2" | "option3" | "buyer")
  | ("rating" | "reviews" | "sold" | "availableFrom");

/** Columns that a user may add to any export. The day on which a row was created is not `availableFrom`. */
const ADDED = {
  rating: "rating averagerating avgrating ratingaverage productrating starrating stars ratings",
  reviews: "reviews reviewcount reviewscount numreviews numberofreviews totalreviews ratingcount ratingscount " +
    "ratingnumber numratings numberofratings noofratings",
  sold: "sold unitssold quantitysold soldcount salescount",
  availableFrom: "availablefrom availableon availabledate dateavailable onsalefrom launchdate releasedate",
};

const PLAIN = {
  id: `${names.PRODUCT_ID} id parentasin handle code`,
  sku: names.SKU,
  parent: "parentid parentsku itemgroupid parent",
  title: `title ${names.PRODUCT_TITLE} name product item`,
  category: `${names.CATEGORY} type aisle`,
  brand: names.BRAND,
  description: "description productdescription itemdescription longdescription desc detaildesc body details",
  summary: "shortdescription",
  price: "price unitprice sellingprice retailprice productprice regularprice listprice priceusd priceeur pricegbp",
  salePrice: names.SALE_PRICE,
  saleStarts: names.SALE_STARTS,
  saleEnds: names.SALE_ENDS,
  currency: names.CURRENCY,
  cost: names.COST,
  stock: "stock stockquantity inventory inventoryquantity onhand unitsinstock quantity qty",
  image: "image imageurl imagelink imagesrc imagepath images image1 picture photo thumbnail imurl",
  published: "published ispublished active isactive enabled",
  status: "status",
  buyer: `${names.CUSTOMER} customer customername customeremail email ${names.ORDER} amazonorderid ` +
    "lineitemname billingname eventtype",
};

const magentoProducts = {
  sku: "sku",
  children: "configurablevariations",
  title: "name",
  category: "categories",
  brand: names.BRAND,
  description: "description",
  summary: "shortdescription",
  price: "price",
  salePrice: "specialprice",
  saleStarts: "specialpricefromdate",
  saleEnds: "specialpricetodate",
  cost: "cost",
  stock: "qty",
  published: "productonline",
  visibility: "visibility",
};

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

const LAYOUTS: Layout<ProductField>[] = [
  { name: SHOPIFY, marks: ["handle", "variantprice"], columns: shopifyProducts },
  { name: SHOPIFY, marks: ["handle", "option1value"], columns: shopifyProducts },
  { name: SHOPIFY, marks: ["urlhandle"], columns: shopifyProducts },
  ...WOOCOMMERCE_LAYOUTS,
  { name: MAGENTO, marks: ["sku", "configurablevariations"], columns: magentoProducts },
  { name: MAGENTO, marks: ["sku", "productonline"], columns: magentoProducts },
  { name: AMAZON, marks: ["parentasin", "maincategory"], columns: { id: "parentasin", ...amazonProducts } },
  { name: AMAZON, marks: ["parentasin", "userid"], columns: { id: "parentasin", ...amazonProducts } },
  { name: AMAZON, marks: ["asin", "maincat"], columns: { id: "asin", ...amazonProducts } },
  { name: AMAZON, marks: ["asin", "alsobuy"], columns: { id: "asin", ...amazonProducts } },
  // A listing's product-id may be a barcode, which orders do not give.
  { name: "Amazon Seller", marks: ["sellersku", "itemname"], columns: { ...PLAIN, id: "asin1 asin" } },
  { name: "Square", marks: ["itemname", "variationname"], columns: PLAIN, copies: { id: "title" } },
  { columns: PLAIN, clues: PRODUCT_CLUES },
];

/** A column that fills `buyer` shows that the file holds orders. */
export const PRODUCT_LAYOUTS: Layout<ProductField>[] = LAYOUTS
  .map((layout) => ({ ...layout, columns: { ...layout.columns, ...ADDED } }));
