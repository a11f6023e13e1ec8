// Impressions as JSON. There are five for each turn, and JSON.stringify or DuckDB's own text would take as long as the
// turns did. So DuckDB gives numbers, and a row is copied together from a few ready pieces.
import { Buffer } from "node:buffer";
import { basename } from "node:path";
import type { DuckDBDataChunk, DuckDBIntegerVector } from "@duckdb/node-api";
import { CHANNELS } from "../pool/impression_log.ts";
import { MERGED_PART } from "../store/layout.ts";
import { committedParts, requireIntact } from "../store/parts.ts";
import { partsSql } from "../store/parts_sql.ts";
import type { StoredRun } from "../store/run_folder.ts";

const BYTES_A_REQUEST = 2_000_000;
/** More than a row takes without its product's id. */
const ROW_BYTES = 200;

const encoder = new TextEncoder();
const piece = (text: string): Uint8Array => encoder.encode(text);

const KEYS = ['{"round":', ',"agent_id":', ',"page":', ',"position":', ',"product_id":'].map(piece);
const ENDING_SQL = `4 * (CASE channel ${
  CHANNELS.map((channel, at) => `WHEN '${channel}' THEN ${at}`).join(" ")
} END) + 2 * viewed::INT + bought::INT`;
const ENDINGS = CHANNELS.flatMap((channel) =>
  [false, true].flatMap((viewed) =>
    [false, true].map((bought) => piece(`,"channel":"${channel}","viewed":${viewed},"bought":${bought}},`))
  )
);

class RowText {
  length = 0;
  #bytes = new Uint8Array();
  /** The products' pieces lie in one array, where they stay in the processor's cache. */
  readonly #products: Uint8Array;
  readonly #starts: Int32Array;
  readonly #longestRow: number;

  constructor(ids: unknown[]) {
    const quoted = ids.map((id) => JSON.stringify(id));
    const lengths = quoted.map((text) => Buffer.byteLength(text));
    let end = 0;
    this.#products = piece(quoted.join(""));
    this.#starts = Int32Array.from([0, ...lengths], (length) => end += length);
    this.#longestRow = ROW_BYTES + lengths.reduce((most, length) => Math.max(most, length), 0);
  }

  add(chunk: DuckDBDataChunk): void {
    const rows = chunk.rowCount;
    const room = BYTES_A_REQUEST + rows * this.#longestRow;
    if (room > this.#bytes.length) {
      const larger = new Uint8Array(room);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    const [round, agent, page, position, product, ending] = Array.from(
      { length: chunk.columnCount },
      (_, at) => chunk.getColumnVector(at) as DuckDBIntegerVector,
    );
    let [pageStart, pageEnd] = [0, 0];
    for (let row = 0; row < rows; row++) {
      const place = position.getItem(row)!;
      if (place === 1 || row === 0) {
        pageStart = this.length;
        this.#put(KEYS[0]).#putNumber(round.getItem(row)!).#put(KEYS[1]).#putNumber(agent.getItem(row)!);
        pageEnd = this.#put(KEYS[2]).#putNumber(page.getItem(row)!).#put(KEYS[3]).length;
      } else {
        this.#bytes.copyWithin(this.length, pageStart, pageEnd);
        this.length += pageEnd - pageStart;
      }
      this.#putNumber(place).#put(KEYS[4]).#putProduct(product.getItem(row)!).#put(ENDINGS[ending.getItem(row)!]);
    }
  }

  /** The rows so far, without the last comma. */
  take(): Uint8Array {
    const text = this.#bytes.slice(0, this.length - 1);
    this.length = 0;
    return text;
  }

  #put(text: Uint8Array): this {
    this.#bytes.set(text, this.length);
    this.length += text.length;
    return this;
  }

  #putProduct(product: number): this {
    const end = this.#starts[product + 1];
    for (let at = this.#starts[product]; at < end; at++) this.#bytes[this.length++] = this.#products[at];
    return this;
  }

  #putNumber(value: number): this {
    if (value > 9) this.#putNumber(value / 10 | 0);
    this.#bytes[this.length++] = 48 + value % 10;
    return this;
  }
}

function lastRoundIn(part: string): number {
  return Number(MERGED_PART.exec(basename(part))?.[1] ?? /\d+/.exec(basename(part))![0]);
}

/** The committed rows of `impressions` from a round on, in order, as JSON between commas: a request's worth at a time. */
export async function* feedbackOf(run: StoredRun, firstRound: number): AsyncGenerator<Uint8Array> {
  const parts = committedParts(run, "impressions").filter((part) => lastRoundIn(part) >= firstRound);
  if (parts.length === 0) return;
  const catalogue = committedParts(run, "products");
  await requireIntact(run, [...catalogue, ...parts]);
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" });
  const connection = await instance.connect();
  try {
    await connection.run(`CREATE TYPE product AS ENUM (SELECT product_id FROM ${partsSql(catalogue)})`);
    const [ids] = (await connection.runAndReadAll("SELECT unnest(enum_range(NULL::product))")).getColumnsJS();
    const text = new RowText(ids);
    const result = await connection.stream(
      `SELECT round, agent_id, page, position, enum_code(product_id::product)::INT, ${ENDING_SQL}
       FROM ${partsSql(parts)} WHERE round >= ${firstRound}`,
    );
    for await (const chunk of result) {
      text.add(chunk);
      chunk.reset();
      if (text.length >= BYTES_A_REQUEST) yield text.take();
    }
    if (text.length > 0) yield text.take();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
