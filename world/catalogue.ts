/** A product as the shop sells it. What the user's file did not say is empty or null, never guessed. */
export interface Product {
  /** As in the user's file. Everywhere else a product is its index in `ShopData.products`. */
  id: string;
  title: string;
  category: string;
  brand: string;
  description: string;
  priceCents: number | null;
  costCents: number | null;
  /** Units on hand. It limits sales only where the scenario asks. */
  stock: number | null;
  /** An absolute path or an http(s) URL. */
  image: string | null;
  /** The day on which it goes on sale, in days since 1970. */
  availableFrom?: number;
  /** The sales count that its page shows at the start. */
  sold?: number;
  /** The mean of its stars, from 1 to 5. */
  rating?: number;
  /** How many reviews that is the mean of. */
  reviews?: number;
}

/** Order lines, one column a field: grouped by customer, and oldest first within a customer. */
export interface Orders {
  /** Customer `c` has lines `offsets[c]` up to `offsets[c + 1]`. */
  offsets: Int32Array;
  /** By customer: 1 for the single basket of a buyer who cannot be identified. */
  guest: Uint8Array;
  /** By customer, an index into the shop's `segmentNames`. */
  segment?: Uint8Array;
  product: Int32Array;
  /** Days since 1970, with the time as a fraction; NaN where unknown. */
  day: Float64Array;
  quantity: Int32Array;
  /** The unit price paid; NaN where unknown. */
  paidCents: Float64Array;
  /** Lines of one order share a number; -1 where the file has no order ids. */
  basket: Int32Array;
  /** Lines of one size or colour of a product share a number. Left out where no product has two. */
  variant?: Int32Array;
  /** In a file of reviews, from 1 to 5; 0 where unknown. */
  stars?: Uint8Array;
}

/** Prices by date, one column a field, oldest first. A row holds until that product's next. */
export interface PriceCalendar {
  product: Int32Array;
  /** Whole days since 1970. */
  day: Int32Array;
  priceCents: Float64Array;
  /** 1 while the product is advertised, as in a mailer. */
  featured: Uint8Array;
}

/** A shop's products and past orders. It holds nothing that identifies a customer. */
export interface ShopData {
  products: Product[];
  orders: Orders;
  prices?: PriceCalendar;
  /** An ISO code such as EUR, or a sign such as £, where the files name one. */
  currency?: string;
  /** The user's own groups of customers, where the orders name them. */
  segmentNames?: string[];
  /** The built-in shop, whose products and orders are made up. */
  invented?: boolean;
}

/** Stands for no product or no agent in a packed record. */
export const NONE = -1;

export function customerCount(orders: Orders): number {
  return orders.offsets.length - 1;
}

/** The products that a customer bought, oldest first. */
export function historyOf(orders: Orders, customer: number): Int32Array {
  return orders.product.subarray(orders.offsets[customer], orders.offsets[customer + 1]);
}

/** The orders of a shop that has none. */
export function noOrders(): Orders {
  return {
    offsets: new Int32Array(1),
    guest: new Uint8Array(),
    product: new Int32Array(),
    day: new Float64Array(),
    quantity: new Int32Array(),
    paidCents: new Float64Array(),
    basket: new Int32Array(),
  };
}
