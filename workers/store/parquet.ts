import { Buffer } from "node:buffer";
import { constants, zstdCompressSync } from "node:zlib";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { NONE } from "../../world/catalogue.ts";
import type { Column, Table, TextColumn } from "./columns.ts";

// The library's own entry point takes arrays of values and builds dictionaries, which costs more than the turns that
// made the events. Our columns are coded already, so we lay out the pages and leave it the headers and the footer.

type Metadata = Parameters<typeof writeMetadata>[1];
type Chunk = Metadata["row_groups"][number]["columns"][number];
type Element = Metadata["schema"][number];

interface Layout {
  schema: Element[];
  rows: number;
  /** Rows, or for lists their items and the empty lists. */
  values: number;
  page: Uint8Array[];
  dictionary?: string[];
}

const MAGIC = Buffer.from("PAR1");
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

/** A Parquet file of one row group. */
export function encodeParquet(table: Table): Uint8Array {
  const writer = new ByteWriter();
  writer.appendBytes(MAGIC);
  const layouts = Object.entries(table).map(([name, column]) => layOut(name, column));
  const rows = BigInt(layouts[0].rows);
  const columns = rows ? layouts.map((layout) => writeChunk(writer, layout)) : [];
  writeMetadata(writer, {
    version: 1,
    created_by: "lmagent",
    schema: [{ name: "root", num_children: layouts.length }, ...layouts.flatMap(({ schema }) => schema)],
    num_rows: rows,
    row_groups: rows ? [{ columns, num_rows: rows, total_byte_size: BigInt(writer.offset) }] : [],
    metadata_length: 0,
  });
  writer.appendBytes(MAGIC);
  return writer.getBytes();
}

function layOut(name: string, column: Column): Layout {
  const flat = (element: Partial<Element>, rows: number, page: Uint8Array[]): Layout => ({
    schema: [{ name, repetition_type: page.length > 1 ? "OPTIONAL" : "REQUIRED", ...element }],
    rows,
    values: rows,
    page,
  });
  if ("flags" in column) return flat({ type: "BOOLEAN" }, column.flags.length, [packBits(column.flags)]);
  if ("numbers" in column) {
    const { numbers } = column;
    const present = new Uint8Array(numbers.length).map((_, row) => Number(!Number.isNaN(numbers[row])));
    return flat({ type: "DOUBLE" }, numbers.length, [
      levels(present),
      bytesOf(numbers.filter((_, row) => present[row])),
    ]);
  }
  if ("integers" in column) {
    const { integers, nullable, isDate } = column;
    const type = { type: "INT32", converted_type: isDate ? "DATE" : undefined } as const;
    if (!nullable) return flat(type, integers.length, [bytesOf(integers)]);
    const { present, values } = dropNulls(integers);
    return flat(type, integers.length, [present, bytesOf(values)]);
  }
  const text = { type: "BYTE_ARRAY", converted_type: "UTF8" } as const;
  if (column.offsets) return layOutLists(name, text, column, column.offsets);
  const { codes, dictionary } = column;
  const { present, values } = dropNulls(codes);
  return { ...flat(text, codes.length, [present, ...indices(values, dictionary)]), dictionary };
}

function layOutLists(
  name: string,
  item: Partial<Element>,
  { codes, dictionary }: TextColumn,
  offsets: Int32Array,
): Layout {
  const rows = offsets.length - 1;
  const continues = new Uint8Array(codes.length + rows).fill(1);
  const present = continues.slice();
  let values = 0;
  for (let row = 0; row < rows; row++) {
    const length = offsets[row + 1] - offsets[row];
    continues[values] = 0;
    present[values] = Number(length > 0);
    values += Math.max(length, 1);
  }
  const schema: Element[] = [
    { name, repetition_type: "REQUIRED", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", repetition_type: "REQUIRED", ...item },
  ];
  const page = [
    levels(continues.subarray(0, values)),
    levels(present.subarray(0, values)),
    ...indices(codes, dictionary),
  ];
  return { schema, rows, values, page, dictionary };
}

function writeChunk(writer: ByteWriter, { schema, values, page, dictionary }: Layout): Chunk {
  const start = writer.offset;
  let savedBytes = 0;
  const writePage = (header: Omit<Parameters<typeof writePageHeader>[1], `${string}_size`>, body: Uint8Array): void => {
    const compressed = zstdCompressSync(body, FAST);
    writePageHeader(writer, {
      ...header,
      uncompressed_page_size: body.length,
      compressed_page_size: compressed.length,
    });
    writer.appendBytes(compressed);
    savedBytes += body.length - compressed.length;
  };
  if (dictionary) {
    const header = { num_values: dictionary.length, encoding: "PLAIN" } as const;
    writePage({ type: "DICTIONARY_PAGE", dictionary_page_header: header }, plainTexts(dictionary));
  }
  const dataStart = writer.offset;
  const encoding = dictionary ? "RLE_DICTIONARY" : "PLAIN";
  const levelEncodings = { definition_level_encoding: "RLE", repetition_level_encoding: "RLE" } as const;
  writePage(
    { type: "DATA_PAGE", data_page_header: { num_values: values, encoding, ...levelEncodings } },
    Buffer.concat(page),
  );
  return {
    file_offset: BigInt(start),
    meta_data: {
      type: schema.at(-1)!.type!,
      encodings: dictionary ? ["PLAIN", "RLE", encoding] : ["PLAIN", "RLE"],
      path_in_schema: schema.map(({ name }) => name),
      codec: "ZSTD",
      num_values: BigInt(values),
      total_compressed_size: BigInt(writer.offset - start),
      total_uncompressed_size: BigInt(writer.offset - start + savedBytes),
      data_page_offset: BigInt(dataStart),
      dictionary_page_offset: dictionary && BigInt(start),
    },
  };
}

/** The levels that say which values are there, and those values. */
function dropNulls(all: Int32Array): { present: Uint8Array; values: Int32Array } {
  const bits = new Uint8Array(all.length + 7 >> 3);
  if (!all.includes(NONE)) return { present: bitRun(bits.fill(255), all.length), values: all };
  const values = new Int32Array(all.length);
  const count = keepPresent(all, bits, values);
  return { present: bitRun(bits, all.length), values: values.subarray(0, count) };
}

function keepPresent(all: Int32Array, bits: Uint8Array, values: Int32Array): number {
  let count = 0;
  for (let row = 0; row < all.length; row++) {
    const value = all[row];
    // 0 for NONE alone, without a branch that could not be foreseen.
    const isPresent = 1 - (Math.clz32(~value) >> 5);
    bits[row >> 3] |= isPresent << (row & 7);
    values[count] = value;
    count += isPresent;
  }
  return count;
}

function packBits(bits: Uint8Array): Uint8Array {
  const packed = new Uint8Array(bits.length + 7 >> 3);
  for (let index = 0; index < bits.length; index++) packed[index >> 3] |= bits[index] << (index & 7);
  return packed;
}

/** The header of one bit-packed run of `count` values, which come in groups of eight. */
function runHeader(count: number): Uint8Array {
  const writer = new ByteWriter(8);
  writer.appendVarInt((count + 7 >> 3) * 2 + 1);
  return writer.getBytes();
}

function levels(bits: Uint8Array): Uint8Array {
  return bitRun(packBits(bits), bits.length);
}

function bitRun(packed: Uint8Array, count: number): Uint8Array {
  const run = [runHeader(count), packed];
  return Buffer.concat([bytesOf(Int32Array.of(run[0].length + run[1].length)), ...run]);
}

/** At a width of whole bytes, bit-packing is a plain typed array. Compression wins back the spare bits. */
function indices(codes: Int32Array, { length }: string[]): Uint8Array[] {
  const Packed = length <= 2 ** 8 ? Uint8Array : length <= 2 ** 16 ? Uint16Array : Int32Array;
  const packed = new Packed(codes.length + 7 & ~7);
  packed.set(codes);
  return [Uint8Array.of(8 * Packed.BYTES_PER_ELEMENT), runHeader(codes.length), bytesOf(packed)];
}

function plainTexts(texts: string[]): Uint8Array {
  const bytes = Buffer.allocUnsafe(texts.reduce((most, text) => most + 4 + 3 * text.length, 0));
  return bytes.subarray(0, writeTexts(texts, bytes));
}

function writeTexts(texts: string[], bytes: Buffer): number {
  let end = 0;
  for (let at = 0; at < texts.length; at++) {
    const text = texts[at];
    // Most are short and ASCII, and copying those here costs less than the call that encodes any text.
    let length = 0;
    for (let code; length < text.length && (code = text.charCodeAt(length)) < 128; length++) {
      bytes[end + 4 + length] = code;
    }
    if (length < text.length) length = bytes.write(text, end + 4);
    end = bytes.writeInt32LE(length, end) + length;
  }
  return end;
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
