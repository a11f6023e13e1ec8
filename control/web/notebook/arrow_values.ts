// Arrow's values as the `query` command gives them. Arrow's own getters misread decimals and intervals.

/** As much of an Arrow vector of one chunk as is read here. */
export interface Column {
  type: { typeId: number; scale?: number; listSize?: number; children?: { name: string }[] };
  data: readonly { values: Int32Array; valueOffsets: Int32Array }[];
  isValid(row: number): boolean;
  get(row: number): unknown;
  getChildAt(index: number): Column | null;
}

const TYPES = { decimal: 7, date: 8, timestamp: 10, interval: 11, list: 12, struct: 13, array: 16, map: 17 };
/** The 32-bit words of a decimal or an interval. */
const WORDS = 4;

export function cellAt(column: Column, row: number): unknown {
  const value = valueAt(column, row);
  // As a moment, a day would show as the day before in half the world.
  return value && column.type.typeId === TYPES.date ? (value as Date).toJSON()?.slice(0, 10) ?? null : value;
}

function valueAt(column: Column, row: number): unknown {
  if (!column.isValid(row)) return null;
  const { type: { typeId, scale, listSize, children }, data: [{ values, valueOffsets }] } = column;
  const items = (first: number, end: number): unknown[] => {
    const child = column.getChildAt(0)!;
    return Array.from({ length: end - first }, (_, at) => valueAt(child, first + at));
  };
  const integer = (first: number, words: number): bigint =>
    BigInt.asIntN(
      32 * words,
      values.subarray(first, first + words).reduceRight((sum, word) => sum << 32n | BigInt(word >>> 0), 0n),
    );
  switch (typeId) {
    case TYPES.decimal:
      return scale ? Number(`${integer(WORDS * row, WORDS)}e-${scale}`) : exact(integer(WORDS * row, WORDS));
    case TYPES.interval:
      return {
        months: values[WORDS * row],
        days: values[WORDS * row + 1],
        micros: exact(integer(WORDS * row + 2, 2) / 1000n),
      };
    case TYPES.date:
    case TYPES.timestamp:
      return new Date(column.get(row) as number);
    case TYPES.list:
    case TYPES.map:
      return items(valueOffsets[row], valueOffsets[row + 1]);
    case TYPES.array:
      return items(row * listSize!, (row + 1) * listSize!);
    case TYPES.struct:
      return Object.fromEntries(children!.map(({ name }, at) => [name, valueAt(column.getChildAt(at)!, row)]));
  }
  const value = column.get(row);
  return typeof value === "bigint" ? exact(value) : value;
}

/** An integer that is too large for a number stays exact, as text. */
function exact(value: bigint): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
