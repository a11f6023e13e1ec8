import { NONE } from "../../../world/catalogue.ts";
import { Shortlists } from "../../../world/text/neighbours.ts";
import type { Sequences } from "./links.ts";

export const COMPANION_COUNT = 16;

/** Purchases further apart than this in a customer's history are not companions. */
const REACH = 12;
/** What a purchase just before a product counts for, beside one just after it. */
const BACKWARD_WEIGHT = 0.5;
/** Added to each product's sales, so that one chance meeting of two rare products is not a certainty. */
const SALES_PRIOR = 2;

/** For each product, those most often bought soon after or before it. Products × `COMPANION_COUNT`. */
export interface Companions {
  /** Strongest first, padded with `NONE`. */
  companions: Int32Array;
  /** Meetings, discounted by distance, over the geometric mean of the two products' sales. */
  strengths: Float32Array;
}

export function findCompanions({ offsets, product }: Sequences, sales: Float32Array): Companions {
  // Each product's lines are chained together, so that only one product's tallies are held at a time.
  const lastLine = new Int32Array(sales.length).fill(NONE);
  const previousLine = new Int32Array(product.length);
  const buyer = new Int32Array(product.length);
  for (let customer = 0; customer + 1 < offsets.length; customer++) {
    for (let line = offsets[customer]; line < offsets[customer + 1]; line++) {
      buyer[line] = customer;
      previousLine[line] = lastLine[product[line]];
      lastLine[product[line]] = line;
    }
  }

  const shortlists = new Shortlists(sales.length, COMPANION_COUNT);
  const strengths = new Float32Array(shortlists.items.length);
  const tallies = new Float64Array(sales.length);
  for (let owner = 0; owner < sales.length; owner++) {
    const met: number[] = [];
    for (let line = lastLine[owner]; line !== NONE; line = previousLine[line]) {
      const end = Math.min(offsets[buyer[line] + 1], line + REACH + 1);
      for (let near = Math.max(offsets[buyer[line]], line - REACH); near < end; near++) {
        const other = product[near];
        if (other === owner) continue;
        if (tallies[other] === 0) met.push(other);
        tallies[other] += (near > line ? 1 : BACKWARD_WEIGHT) / Math.sqrt(Math.abs(near - line));
      }
    }
    for (const other of met) {
      tallies[other] /= Math.sqrt((sales[owner] + SALES_PRIOR) * (sales[other] + SALES_PRIOR));
      shortlists.offer(owner, other, tallies[other]);
    }
    for (let rank = 0; rank < Math.min(met.length, COMPANION_COUNT); rank++) {
      strengths[owner * COMPANION_COUNT + rank] = tallies[shortlists.items[owner * COMPANION_COUNT + rank]];
    }
    for (const other of met) tallies[other] = 0;
  }
  return { companions: shortlists.items, strengths };
}
