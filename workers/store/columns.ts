import { NONE } from "../../world/catalogue.ts";

/** Whole numbers. Where it is `nullable`, NONE is null. */
export interface IntegerColumn {
  integers: Int32Array;
  nullable?: boolean;
  /** They are days since 1970. */
  isDate?: boolean;
}

/** Texts, as indices into a dictionary; NONE is null. With `offsets`, row `r` is a list that ends at `offsets[r + 1]`. */
export interface TextColumn {
  codes: Int32Array;
  dictionary: string[];
  offsets?: Int32Array;
}

/** In `numbers`, NaN is null. */
export type Column = IntegerColumn | TextColumn | { numbers: Float64Array } | { flags: Uint8Array };

/** Columns of equal length, by name. */
export type Table = Record<string, Column>;

/** Gives each distinct text a code. The empty text is null. */
export class Dictionary {
  readonly texts: string[] = [];
  readonly #codes = new Map<string, number>();
  /** Most texts are the same as the one before, and comparing is quicker than looking up. */
  #lastText = "";
  #lastCode = NONE;

  code(text: string): number {
    if (text === "") return NONE;
    if (text === this.#lastText) return this.#lastCode;
    let code = this.#codes.get(text);
    if (code === undefined) this.#codes.set(text, code = this.texts.push(text) - 1);
    this.#lastText = text;
    return this.#lastCode = code;
  }
}

/**
 * A column whose dictionary holds only the texts in use, in order of first use. It then depends on its values alone,
 * and not on how they were coded. `codes` is overwritten.
 */
export function coded(codes: Int32Array, texts: string[], offsets?: Int32Array): TextColumn {
  const dictionary: string[] = [];
  recode(codes, texts, dictionary);
  return { codes, dictionary, offsets };
}

function recode(codes: Int32Array, texts: string[], dictionary: string[]): void {
  // Old and new codes are both held plus one, so that NONE needs no branch of its own. Below zero is "not yet used".
  const recoded = new Int32Array(texts.length + 1).fill(-1, 1);
  for (let row = 0; row < codes.length; row++) {
    const place = codes[row] + 1;
    if (recoded[place] < 0) recoded[place] = dictionary.push(texts[place - 1]);
    codes[row] = recoded[place] - 1;
  }
}

export function textColumn<Row>(rows: Row[], value: (row: Row) => string): TextColumn {
  const dictionary = new Dictionary();
  const { integers } = integerColumn(rows, (row) => dictionary.code(value(row)));
  return { codes: integers, dictionary: dictionary.texts };
}

export function listColumn<Row>(rows: Row[], values: (row: Row) => string[]): TextColumn {
  const offsets = new Int32Array(rows.length + 1);
  const items: string[] = [];
  rows.forEach((row, index) => {
    for (const item of values(row)) if (item) items.push(item);
    offsets[index + 1] = items.length;
  });
  return { ...textColumn(items, (item) => item), offsets };
}

export function integerColumn<Row>(rows: Row[], value: (row: Row, index: number) => number): IntegerColumn {
  return { integers: new Int32Array(rows.length).map((_, index) => value(rows[index], index)) };
}

export function numberColumn<Row>(rows: Row[], value: (row: Row) => number | null): Column {
  return { numbers: new Float64Array(rows.length).map((_, index) => value(rows[index]) ?? NaN) };
}

export function moneyColumn<Row>(rows: Row[], cents: (row: Row) => number | null): Column {
  return numberColumn(rows, (row) => (cents(row) ?? NaN) / 100);
}

export function flagColumn<Row>(rows: Row[], value: (row: Row, index: number) => boolean): Column {
  return { flags: new Uint8Array(rows.length).map((_, index) => Number(value(rows[index], index))) };
}
