import type { DuckDBResult, DuckDBValue } from "@duckdb/node-api";

export type Row = Record<string, unknown>;

/** Some of a result's rows, as plain values. */
export interface Batch {
  columns: string[];
  rows: Row[];
  /** About what the rows take in memory. */
  bytes: number;
}

const PLAIN_TYPES = ["INTEGER", "DOUBLE", "VARCHAR", "BOOLEAN"];
const BYTES_PER_VALUE = 16;
const BYTES_PER_BATCH = 500_000;

/** A result in batches that are small however wide its rows are. An empty result is one batch, for its columns. */
export async function* batchesOf(result: DuckDBResult): AsyncGenerator<Batch> {
  const { JSDuckDBValueConverter } = await import("@duckdb/node-api");
  const columns = result.deduplicatedColumnNames();
  const converters = result.columnTypes().map((type): (item: DuckDBValue) => unknown => {
    const convert = (item: DuckDBValue) => plain(JSDuckDBValueConverter(item, type, JSDuckDBValueConverter));
    // As a moment, a day would show as the day before in half the world.
    if (String(type) === "DATE") return (item) => (convert(item) as Date | null)?.toJSON()?.slice(0, 10) ?? null;
    return PLAIN_TYPES.includes(String(type)) ? (item) => item : convert;
  });
  // Rows that are copies of one object share its layout, and are filled faster.
  const blank: Row = Object.fromEntries(columns.map((name) => [name, null]));
  let batch: Batch = { columns, rows: [], bytes: 0 };
  for await (const chunk of result) {
    const vectors = columns.map((_, at) => chunk.getColumnVector(at));
    for (let index = 0, count = chunk.rowCount; index < count; index++) {
      if (batch.bytes > BYTES_PER_BATCH) {
        yield batch;
        batch = { columns, rows: [], bytes: 0 };
      }
      const row = { ...blank };
      for (let at = 0; at < columns.length; at++) {
        batch.bytes += bytesOf(row[columns[at]] = converters[at](vectors[at].getItem(index)));
      }
      batch.rows.push(row);
    }
    // The garbage collector cannot see a chunk's memory, and would be in no hurry to free it.
    chunk.reset();
  }
  yield batch;
}

/** Counts come as big integers, which JSON cannot hold. One too large for a number stays exact, as text. */
function plain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (Array.isArray(value)) return value.map(plain);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

function bytesOf(value: unknown): number {
  if (typeof value === "string" || value instanceof Uint8Array) return BYTES_PER_VALUE + value.length;
  if (typeof value !== "object" || value === null) return BYTES_PER_VALUE;
  return Object.values(value).reduce((sum, item) => sum + bytesOf(item), BYTES_PER_VALUE);
}
