/** Rows that share a fate. */
export interface RowGroup {
  reason: string;
  count: number;
  /** The first of their row numbers, as a spreadsheet shows them. */
  rows: number[];
}

const ROW_NUMBERS_KEPT = 1000;

/** Notes the rows of a file that did not become a product or purchase of their own, and why. */
export class Ledger {
  readonly folded: RowGroup[] = [];
  readonly skipped: RowGroup[] = [];
  /** Cells that were taken as missing. Their rows are still used. */
  readonly blanked: RowGroup[] = [];
  /** What was inferred about the file as a whole, such as `took "t_dat" as the date`. */
  readonly remarks: string[] = [];

  remark(remark: string): void {
    this.remarks.push(remark);
  }

  note(fate: "folded" | "skipped" | "blanked", reason: string, row: number): void {
    let group = this[fate].find((other) => other.reason === reason);
    if (!group) this[fate].push(group = { reason, count: 0, rows: [] });
    if (group.count++ < ROW_NUMBERS_KEPT) group.rows.push(row);
  }
}
