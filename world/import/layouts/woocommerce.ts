import { headerKey, type Layout } from "../layout.ts";
import { WOOCOMMERCE } from "./names.ts";
import type { ProductField } from "./products.ts";

const ENGLISH = {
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
};

/** WooCommerce writes its headers in the shop's language. A bar separates wordings that have changed. */
const TRANSLATIONS: Partial<Record<keyof typeof ENGLISH, string>>[] = [
  {
    title: "Name",
    published: "Veröffentlicht",
    price: "Regulärer Preis",
    salePrice: "Angebotspreis",
    saleStarts: "Datum, an dem Angebotspreis beginnt",
    saleEnds: "Datum, an dem Angebotspreis endet",
    sku: "Artikelnummer",
    parent: "Übergeordnetes Produkt",
    category: "Kategorien",
    brand: "Marken",
    description: "Beschreibung",
    summary: "Kurzbeschreibung",
    stock: "Bestand|Lager",
    image: "Bilder",
  },
  {
    title: "Nom",
    published: "Publié",
    price: "Tarif régulier",
    salePrice: "Tarif promo",
    saleStarts: "Date de début de promo",
    saleEnds: "Date de fin de promo",
    sku: "UGS",
    brand: "Marques",
    summary: "Description courte",
  },
  {
    title: "Nombre",
    published: "Publicado",
    price: "Precio normal",
    salePrice: "Precio rebajado",
    saleStarts: "Día en que empieza el precio rebajado",
    saleEnds: "Día en que termina el precio rebajado",
    parent: "Superior",
    category: "Categorías",
    brand: "Marcas",
    description: "Descripción",
    summary: "Descripción corta",
    stock: "Inventario",
    image: "Imágenes",
  },
  {
    title: "Nome",
    published: "Pubblicato",
    price: "Prezzo di listino",
    salePrice: "Prezzo in offerta",
    saleStarts: "Data di partenza del prezzo in saldo",
    saleEnds: "Data in cui termina l'offerta|Termine data del prezzo di vendita",
    sku: "COD",
    parent: "Genitore",
    category: "Categorie",
    description: "Descrizione",
    summary: "Breve descrizione",
    stock: "Magazzino",
    image: "Immagine|Immagini",
  },
  {
    title: "Nome",
    published: "Publicado",
    price: "Preço|Preço normal",
    salePrice: "Preço promocional",
    saleStarts: "Data de preço promocional começa em",
    saleEnds: "Data de preço promocional termina em",
    sku: "REF",
    parent: "Ascendente|Pai",
    category: "Categorias",
    description: "Descrição",
    summary: "Descrição curta",
    stock: "Estoque",
    image: "Imagens",
  },
  {
    title: "Naam",
    published: "Gepubliceerd",
    price: "Reguliere prijs|Normale prijs",
    salePrice: "Actieprijs",
    saleStarts: "Startdatum actieprijs",
    saleEnds: "Einddatum actieprijs",
    sku: "Artikelnummer",
    parent: "Hoofd",
    category: "Categorieën",
    description: "Beschrijving",
    summary: "Korte beschrijving|Korte omschrijving",
    stock: "Voorraad",
    image: "Afbeeldingen",
  },
];

const keysOf = (headers = "") => headers.split("|").map(headerKey);

/** WooCommerce's product export, in each language. */
export const WOOCOMMERCE_LAYOUTS: Layout<ProductField>[] = [
  { name: WOOCOMMERCE, marks: ["type", "name", "regularprice"], columns: ENGLISH },
  ...TRANSLATIONS.flatMap((language) => {
    const columns = { ...ENGLISH };
    for (const field of Object.keys(language) as (keyof typeof ENGLISH)[]) {
      columns[field] = [...keysOf(language[field]), ENGLISH[field]].join(" ");
    }
    return keysOf(language.price).map((price) => ({
      name: WOOCOMMERCE,
      marks: [price, ...keysOf(language.title), ...keysOf(language.published)],
      columns,
    }));
  }),
];
