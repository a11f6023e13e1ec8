import assert from "node:assert/strict";
import { dayOf } from "../../../world/calendar.ts";
import { refuses, shopOf } from "./fixtures.ts";

const summaries = async (products) =>
  (await shopOf({ products })).products.map(({ id, title, category, priceCents }) => [id, title, category, priceCents]);

const WOOCOMMERCE = {
  German: "ID,Typ,Artikelnummer,Name,Veröffentlicht,Angebotspreis,Regulärer Preis,Kategorien,Übergeordnetes Produkt",
  French: "ID,Type,UGS,Nom,Publié,Tarif promo,Tarif régulier,Catégories,Parent",
  Spanish: "ID,Tipo,SKU,Nombre,Publicado,Precio rebajado,Precio normal,Categorías,Superior",
  Italian: "ID,Tipo,COD,Nome,Pubblicato,Prezzo in offerta,Prezzo di listino,Categorie,Genitore",
  Portuguese: "ID,Tipo,SKU,Nome,Publicado,Preço promocional,Preço,Categorias,Ascendente",
  Dutch: "ID,Type,Artikelnummer,Naam,Gepubliceerd,Actieprijs,Reguliere prijs,Categorieën,Hoofd",
};
for (const [language, header] of Object.entries(WOOCOMMERCE)) {
  Deno.test(`WooCommerce in ${language} keeps its prices, folds variations and leaves out drafts`, async () => {
    const rows = '1,variable,t,Tee,1,,,Tops,\n2,variation,t-s,Tee - S,1,"7,5",9,,t\n3,simple,c,Cap,-1,,4,Hats,';
    assert.deepEqual(await summaries(`${header}\n${rows}`), [["1", "Tee", "Tops", 750]]);
  });
}

Deno.test("Magento's variants fold, and disabled or hidden rows are left out", async () => {
  const products =
    `sku,store_view_code,categories,name,product_online,visibility,price,special_price,configurable_variations
T-S,,,Tee-S,1,Not Visible Individually,9,7,
T,,"Default Category/Men,Default Category/Men/Tops,Default Category/Sale",Tee,1,"Catalog, Search",,,"sku=T-S,size=S"
T,de,,Hemd,,,,,
X,,,Part,1,Not Visible Individually,1,,
C,,,Cap,2,"Catalog, Search",4,,`;
  assert.deepEqual(await summaries(products), [["T", "Tee", "Men > Tops", 700]]);
});

Deno.test("a sale price counts under any usual name, and one that has dates is said not to", async () => {
  for (const header of ["price,special_price,special_to_date", "Original Price,Sale Price,Sale End"]) {
    const { products, report } = await shopOf({ products: `id,${header}\na,9,7,\nb,9,,\nc,9,7,2020-01-31` });
    assert.deepEqual(products.map(({ priceCents }) => priceCents), [700, 900, 900]);
    assert.match(report.files[0].remarks.join(), /sale has dates, as in row 4/);
  }
});

Deno.test("Square's variations, H&M's articles and RecBole's lists are read", async () => {
  const square =
    "Token,Item Name,Variation Name,SKU,Category,Price\nA,Tea,Large,1,Drinks,4\nB,Tea,Small,2,Drinks,3\nC,Tea,Pot,,Drinks,variable";
  assert.deepEqual(await summaries(square), [["Tea", "Tea", "Drinks", 300]]);
  const articles = "article_id,product_code,prod_name,product_type_name\n011,1,Strap top,Vest";
  assert.deepEqual(await summaries(articles), [["011", "Strap top", "Vest", null]]);
  const atomic = `item_id:token\tmovie_title:token_seq\tcategories:token_seq\n1\tUp\t'Home', "Kid's, small"`;
  assert.deepEqual(await summaries(atomic), [["1", "Up", "Home > Kid's, small", null]]);
});

Deno.test("missing titles are named as the cause where orders need them", async () => {
  const orders = "Name,Lineitem name\n#1,Mug";
  await refuses(shopOf({ products: "Handle,Body (HTML),Variant Price\nm1,Big,4", orders }), /no title column.*"Title"/);
  await refuses(shopOf({ products: "id,price\nm1,4", orders }), /product file has no title column/);
});

Deno.test("a product's rating, reviews, sales and launch are read, and its creation is no launch", async () => {
  const standing = async (products) => {
    const { id: _id, title: _title, ...rest } = (await shopOf({ products })).products[0];
    return Object.fromEntries(Object.entries(rest).filter(([, value]) => value));
  };
  assert.deepEqual(
    await standing('title,rating,reviews,sold,available_from\nCup,4.5,"1,204",30,2025-03-01'),
    { rating: 4.5, reviews: 1204, sold: 30, availableFrom: dayOf("2025-03-01") },
  );
  const amazon =
    '{"parent_asin": "P", "main_category": null, "title": "Cup", "average_rating": 4.2, "rating_number": 7}';
  assert.deepEqual(await standing(amazon), { rating: 4.2, reviews: 7 });
  assert.deepEqual(await standing("title,rating,created_at\nCup,0,2025-03-01"), {});
  await refuses(standing("title,available_from\nCup,soon"), /"soon" in row 2.*not a date/);
});
