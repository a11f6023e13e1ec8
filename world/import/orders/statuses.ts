/** The words by which files say what became of a row. Each is matched in lower case, with spaces between words. */

const CANCELLED = new RegExp(
  "^(order )?(cancell?ed|cancell?ation|refund(ed)?|fully refunded|return(ed)?|void(ed)?|failed|expired|declined|" +
    "rejected|denied|reversed|chargeback|fraud|unavailable|(auto |checkout )?draft|trash|deleted|storniert|" +
    "(ruck)?erstattet|fehlgeschlagen|annulee?|remboursee?|echouee?|cancelad[oa]|reembolsad[oa]|fallido|annullato|" +
    "rimborsato|geannuleerd|terugbetaald)$|returned to (seller|sender)|^cancell?ed\\b|" +
    "^(customer|buyer|seller|admin|auto) cancell?ed$|^refund(ed)? (in )?full$|^full refund$|" +
    "^payment (failed|declined|expired|error|rejected|refunded|reversed|voided|cancell?ed)",
);
const UNPAID = new RegExp(
  "^(pending|unpaid|not paid|(pending|awaiting|waiting for) payment|payment (pending|review)|abandoned|(in )?cart|quote|" +
    "incomplete|not completed|zahlung ausstehend|(en )?attente (de )?paiement|pendiente de pago)$",
);

const EVENTS = {
  purchase: new RegExp(
    "^((complete |in app |ecommerce )?purchased?|buy|bought|transaction|order(ed)?|" +
      "(order|checkout) (completed?|placed)|(place|placed|completed) order|sales?|sold|payment|paid|conversion)$",
  ),
  refund: /^(refund(ed)?|return(ed)?|credit( note)?)$/,
  browse: new RegExp(
    "view|cart|basket|click|wish|search|impression|browse|visit|session|scroll|log ?(in|out)|checkout|" +
      "^(pv|fav|favou?rite|like|detail|collect|remove|add|select item|add (payment|shipping) info)$",
  ),
};

function wordsOf(cell: string): string {
  return cell.slice(0, 60).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[-_\s]+/g, " ");
}

/** Why a row with this status is no sale, if it is not. `unsold` adds the export's own words for unpaid or undone. */
export function whyUnsold(
  status: string,
  unsold?: RegExp,
): "cancelled or refunded" | "unpaid" | "test order" | undefined {
  const words = wordsOf(status).replace(/^wc /, "");
  if (CANCELLED.test(words)) return "cancelled or refunded";
  // WooCommerce's on-hold awaits a payment. In other shops, an order "on hold" may have been paid.
  if (UNPAID.test(words) || unsold?.test(words) || /^(wc-)?on-hold$/.test(status)) return "unpaid";
  if (/^test( order)?$/.test(words)) return "test order";
}

/** The kind of event that a log's word names, if it is a usual word. */
export function eventOf(cell: string): keyof typeof EVENTS | undefined {
  const words = wordsOf(cell);
  // A page's address or a product's title may hold such a word too.
  if (!/^[a-z]+( [a-z]+){0,3}$/.test(words)) return;
  return (Object.keys(EVENTS) as (keyof typeof EVENTS)[]).find((kind) => EVENTS[kind].test(words));
}
