/** Shop systems whose exports need more than their column names. */
export const SHOPIFY = "Shopify";
export const WOOCOMMERCE = "WooCommerce";
export const MAGENTO = "Magento";
export const AMAZON = "Amazon";

/** Fields and column names that product files, order files and price calendars share. */
export type SharedField = "title" | "category" | "brand" | "description" | "cost" | "image" | "sku" | "currency";

export const CATEGORY = "category productcategory productcategoryname categoryname categories categorypath " +
  "categorycode itemcategory producttype producttypename productline department";
export const BRAND = "brand brandname productbrand vendor manufacturer";
export const COST = "cost unitcost costprice costperitem costperunit cogs";
export const CURRENCY = "currency currencycode ordercurrency ordercurrencycode wahrung devise moneda valuta";
export const SKU = "sku productsku itemsku variantsku sellersku";
export const PRODUCT_ID = "productid itemid stockcode articleid productcode itemcode productno itemno itemnumber " +
  "listingid asin";
export const SALE_PRICE = "saleprice specialprice promoprice promotionalprice";
export const SALE_STARTS = "salestart salestarts salestartdate salefrom salepricestartdate salepriceeffectivedate " +
  "specialfromdate specialpricefromdate specialpricefrom promostart promostartdate";
export const SALE_ENDS = "saleend saleends saleenddate saleuntil salepriceenddate specialtodate specialpricetodate " +
  "specialpriceto promoend promoenddate";
export const PRODUCT_TITLE = "producttitle productname itemname itemtitle prodname";
export const CUSTOMER = "customeruniqueid customerid clientid buyerid customerno customernumber memberid " +
  "membernumber householdid householdkey reviewerid";
export const ORDER = "orderid ordernumber orderno invoiceno invoice invoiceid invoicenumber transactionid basketid " +
  "receiptid";
