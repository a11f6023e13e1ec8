import { readFile, stat } from "node:fs/promises";
import Papa from "papaparse";
import type { InputError } from "../errors.ts";
import { matchHeaders, type Wanted } from "./layout.ts";
import { readDelimited } from "./read_delimited.ts";
import type { RowSource } from "./read_table.ts";
import { MAX_TEXT_BYTES } from "./read_text.ts";

type Refuse = (problem: string) => InputError;

/** Opens the sheet of an .xlsx file that has the most of the wanted columns. */
export async function readWorkbook<Field extends string>(
  path: string,
  wanted: Wanted<Field>,
  refuse: Refuse,
): Promise<RowSource> {
  // As text, a sheet gets the same care for titles, totals and empty rows as a CSV file.
  const sheets = (await readSheets(path, refuse)).filter(({ data }) => data.length).map(({ sheet, data }) => {
    const source = readDelimited(Papa.unparse(data, { newline: "\n" }), wanted, refuse);
    const { positions } = matchHeaders(source.headers, wanted);
    const known = wanted.foreign && positions.has(wanted.foreign) ? 0.5 : positions.size;
    return { name: JSON.stringify(sheet), source, known };
  });
  const [best, second] = sheets.sort((a, b) => b.known - a.known);
  if (!best) throw refuse("the workbook is empty");
  if (second?.known === best.known) {
    throw refuse(`its sheets ${best.name} and ${second.name} fit equally well; save each one that you need as a file`);
  }
  const note = second && `read only the sheet ${best.name} of ${sheets.length}`;
  return { ...best.source, format: "Excel", typed: true, note };
}

async function readSheets(path: string, refuse: Refuse) {
  const [{ unzipSync }, { default: readExcelFile }] = await Promise.all([
    import("fflate"),
    import("read-excel-file/node"),
  ]);
  const tooLarge = refuse(`it unpacks to over ${MAX_TEXT_BYTES / 1e6} MB, the limit; save it as CSV`);
  if ((await stat(path)).size > MAX_TEXT_BYTES) throw tooLarge;
  const bytes = await readFile(path);
  try {
    let unpacked = 0;
    // The filter sees each part's size, and has none unpacked.
    unzipSync(bytes, {
      filter({ originalSize }) {
        if ((unpacked += originalSize) > MAX_TEXT_BYTES) throw tooLarge;
        return false;
      },
    });
    return await readExcelFile(bytes);
  } catch (error) {
    if (error === tooLarge) throw error;
    throw refuse("it is a zip archive or a damaged workbook; unpack it, or save it as .xlsx or CSV");
  }
}
