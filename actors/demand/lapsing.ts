import { inverse, Matrix } from "ml-matrix";
import { gammaln } from "simple-statistics";
import { type Estimate, estimateOf } from "./estimate.ts";

// The MBG/NBD model (Fader, Hardie and Lee 2005; Batislam, Denizel and Filiztekin 2007). A customer orders at a steady
// rate, and after each order may leave for good. Rates are gamma among customers, and chances of leaving beta.

/** All that the model reads of a customer. Times are days since its first order. */
export interface OrderRecord {
  repeats: number;
  last: number;
  age: number;
}

/** What the orders say of one customer. */
export interface Standing {
  /** Orders a day, while it stays. */
  rate: number;
  /** The chance that it has not left yet. */
  staying: number;
  /** The chance that it leaves after an order. */
  leaving: number;
}

export interface Lapsing {
  /** The mean chance that a customer leaves after an order. */
  leaving: Estimate;
  standingOf(record: OrderRecord): Standing;
}

const MOST_RECORDS = 5000;
const MOST_STEPS = 60;
const STEP = 1e-3;
/** Of the log shape and log mean of rates, and the log odds and log firmness of leaving. Only a tiny shop feels them. */
const PRIOR_DEVIATIONS = [1, 2, 2, 1];

function unpack([shape, rate, odds, firmness]: number[]): { r: number; alpha: number; a: number; b: number } {
  const leaving = 1 / (1 + Math.exp(-odds));
  const [r, size] = [Math.exp(shape), Math.exp(firmness)];
  return { r, alpha: r / Math.exp(rate), a: leaving * size, b: (1 - leaving) * size };
}

/** The log of the odds that a customer has left. */
function logOddsOfGone({ r, alpha, a, b }: ReturnType<typeof unpack>, { repeats, last, age }: OrderRecord): number {
  return Math.log(a / (b + repeats)) + (r + repeats) * Math.log((alpha + age) / (alpha + last));
}

/** Fits the model by the most probable parameters. */
export function fitLapsing(all: OrderRecord[]): Lapsing {
  const stride = Math.ceil(all.length / MOST_RECORDS);
  const records = all.filter((_, at) => at % stride === 0);
  const [repeats, days] = (["repeats", "age"] as const).map((field) => all.reduce((sum, own) => sum + own[field], 1));
  const start = [0, Math.log(repeats / days), -2, 1.5];

  function logPosterior(point: number[]): number {
    const model = unpack(point);
    const { r, alpha, a, b } = model;
    const byRepeats = new Map<number, number>();
    let total = records.length * (r * Math.log(alpha) - gammaln(r) + gammaln(a + b) - gammaln(b));
    for (const record of records) {
      const gone = logOddsOfGone(model, record);
      total += byRepeats.getOrInsertComputed(
        record.repeats,
        (x) => gammaln(r + x) + gammaln(b + x + 1) - gammaln(a + b + x + 1),
      );
      total += Math.max(0, gone) + Math.log1p(Math.exp(-Math.abs(gone))) -
        (r + record.repeats) * Math.log(alpha + record.age);
    }
    return point.reduce((sum, value, at) => sum - ((value - start[at]) / PRIOR_DEVIATIONS[at]) ** 2 / 2, total);
  }

  const { point, curvature } = climb(logPosterior, start);
  const model = unpack(point);
  const { r, alpha, a, b } = model;
  const leaving = a / (a + b);
  const odds = estimateOf(point[2], Math.sqrt(Math.abs(inverse(curvature).get(2, 2))), {
    value: start[2],
    error: PRIOR_DEVIATIONS[2],
    source: "assumed",
  });
  return {
    leaving: { value: leaving, error: odds.error * leaving * (1 - leaving), source: odds.source },
    standingOf: (record) => ({
      rate: (r + record.repeats) / (alpha + record.age),
      staying: 1 / (1 + Math.exp(logOddsOfGone(model, record))),
      leaving: a / (a + b + record.repeats + 1),
    }),
  };
}

/** The top of a smooth function, by Newton's method with numerical slopes, damped wherever a step would go down. */
function climb(height: (point: number[]) => number, start: number[]): { point: number[]; curvature: Matrix } {
  let [point, damping] = [start, 1];
  let curvature = Matrix.eye(start.length);
  for (let step = 0; step < MOST_STEPS; step++) {
    const at = (...moves: [axis: number, size: number][]): number =>
      height(
        point.map((value, axis) => moves.reduce((sum, [moved, size]) => sum + (moved === axis ? size : 0), value)),
      );
    const here = at();
    const [up, down] = [STEP, -STEP].map((size) => point.map((_, axis) => at([axis, size])));
    const gradient = Matrix.columnVector(up.map((value, axis) => (value - down[axis]) / (2 * STEP)));
    curvature = Matrix.diag(up.map((value, axis) => (2 * here - value - down[axis]) / STEP ** 2));
    for (let row = 0; row < point.length; row++) {
      for (let column = 0; column < row; column++) {
        const bend = (up[row] + up[column] - here - at([row, STEP], [column, STEP])) / STEP ** 2;
        curvature.set(row, column, bend).set(column, row, bend);
      }
    }
    let gain = -1;
    for (; !(gain >= 0) && damping < 1e12; damping *= gain >= 0 ? 0.2 : 10) {
      const move = inverse(Matrix.eye(point.length, point.length, damping).add(curvature)).mmul(gradient);
      const next = point.map((value, axis) => value + Math.max(-1, Math.min(1, move.get(axis, 0))));
      gain = height(next) - here;
      if (gain >= 0) point = next;
    }
    if (!(gain > 1e-3)) break;
  }
  return { point, curvature };
}
