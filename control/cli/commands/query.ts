import process from "node:process";
import { type Command, Option } from "commander";
import { columns, count } from "../terminal.ts";

const ROWS_SHOWN = 200;

export function addQueryCommand(program: Command): void {
  program.command("query")
    .description("Run DuckDB SQL over a run's tables; SHOW TABLES lists them")
    .argument("<run>", "the run's folder")
    .argument("<sql>", 'such as "FROM pmi ORDER BY pmi DESC LIMIT 10"')
    .addOption(new Option("--json", "print an array of row objects").conflicts("csv"))
    .option("--csv", "print a CSV table")
    .action(async (folder: string, sql: string, { json, csv }: { json?: boolean; csv?: boolean }) => {
      const [{ openRun }, { cellText, toCsv }] = await Promise.all([
        import("../../../analysis/tables/open_run.ts"),
        import("../../../analysis/tables/csv.ts"),
      ]);
      using tables = await openRun(folder);
      const { columns: names, rows, cut } = await tables.table(sql, undefined, json || csv ? Infinity : ROWS_SHOWN);
      if (json || csv) return void process.stdout.write(json ? JSON.stringify(rows) + "\n" : toCsv(names, rows));
      const brief = (value: unknown): unknown => typeof value === "number" ? Number(value.toFixed(6)) : value;
      console.log(
        "%s",
        columns([names, ...rows.map((row) => names.map((name) => cellText(brief(row[name]))))], "", 80),
      );
      if (cut) console.log(`The first ${count(rows.length)} rows; --csv or --json prints all.`);
    });
}
