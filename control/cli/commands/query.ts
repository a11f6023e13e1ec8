import { type Command, Option } from "commander";
import type { Batch } from "../../../analysis/tables/read_result.ts";
import { columns, count, printable } from "../terminal.ts";

const ROWS_SHOWN = 200;

export function addQueryCommand(program: Command): void {
  program.command("query")
    .description("Run DuckDB SQL over a run's tables; SHOW TABLES lists them")
    .argument("<run>", "the run's folder")
    .argument("<sql>", 'such as "FROM pmi ORDER BY pmi DESC LIMIT 10"')
    .addOption(new Option("--json", "print an array of row objects").conflicts("csv"))
    .option("--csv", "print a CSV table")
    .action(async (folder: string, sql: string, { json, csv }: { json?: boolean; csv?: boolean }) => {
      const [{ openRun }, { cellText, streamCsv }] = await Promise.all([
        import("../../../analysis/tables/open_run.ts"),
        import("../../../analysis/tables/csv.ts"),
      ]);
      using tables = await openRun(folder);
      if (json || csv) return await printPieces((json ? streamJson : streamCsv)(tables.stream(sql)));
      const { columns: names, rows, cut } = await tables.table(sql, undefined, ROWS_SHOWN);
      const brief = (value: unknown): unknown => typeof value === "number" ? Number(value.toFixed(6)) : value;
      const lines = columns([names, ...rows.map((row) => names.map((name) => cellText(brief(row[name]))))], "", 80);
      await printPieces([
        `${lines}\n`,
        cut ? `The first ${count(rows.length)} rows; --csv or --json prints all.\n` : "",
      ]);
    });
}

async function* streamJson(batches: AsyncIterable<Batch>): AsyncGenerator<string> {
  let before = "[";
  for await (const { rows } of batches) {
    yield before + JSON.stringify(rows).slice(1, -1);
    before = ",";
  }
  yield "]\n";
}

/** Writes at the reader's pace. A file or a pipe gets the text exactly, and a terminal gets no control characters. */
async function printPieces(pieces: AsyncIterable<string> | string[]): Promise<void> {
  const { writeFailure } = await import("../../../workers/store/files.ts");
  const encoder = new TextEncoder();
  const output = Deno.stdout.writable.getWriter();
  try {
    for await (const piece of pieces) {
      await output.write(encoder.encode(Deno.stdout.isTerminal() ? piece.replace(/[^\n]+/g, printable) : piece));
    }
  } catch (error) {
    // A reader such as `head` may close the pipe early, which is no fault.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw writeFailure("standard output", error);
  }
}
