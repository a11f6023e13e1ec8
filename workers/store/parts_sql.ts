export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A DuckDB table function over some Parquet parts. `options` are those of `read_parquet`. */
export function partsSql(paths: string[], ...options: string[]): string {
  // DuckDB reads every path as a pattern, and a folder named like key=value as a column.
  const patterns = paths.map((path) => quoteText(path.replace(/[[*?]/g, "[$&]")));
  return `read_parquet([${patterns.join(", ")}], ${["hive_partitioning = false", ...options].join(", ")})`;
}
