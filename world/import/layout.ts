/** One way of naming a table's columns, such as a shop system's export. All names are written as `headerKey`s. */
export interface Layout<Field extends string> {
  name?: string;
  /** A table has this layout only if it has all of these columns. */
  marks?: string[];
  /** By field, the names that its column goes by, best first, separated by spaces. */
  columns: Partial<Record<Field, string>>;
}

/** What a reader wants from a table. */
export interface Wanted<Field extends string> {
  /** What the file holds, for messages: "products". */
  what: string;
  /** The first that fits is used. */
  layouts: Layout<Field>[];
  /** The user's own column names, by field. They come before the layout's. */
  mapping?: Partial<Record<Field, string>>;
  /** The fields, in order, of a file that may come with no header. */
  headless?: Field[];
  /** A field whose column shows that the file is of another kind. Its rows are then left unread. */
  foreign?: NoInfer<Field>;
  /** The file may hold personal data, so no message quotes its text. */
  personal?: boolean;
}

/** In a mapping, keeps a field from being read although a column has its usual name. */
export const NO_COLUMN = "none";

/** A header without case, spaces, punctuation or a note in brackets: "Unit Price (USD)" is "unitprice". */
export function headerKey(header: string): string {
  const lower = header.normalize("NFKC").toLowerCase();
  return (lower.replace(/\([^()]*\)|\[[^[\]]*\]/g, "").trim() || lower).replace(/[^\p{L}\p{N}]/gu, "");
}

/** The layout that fits these headers, and the position of each field that they have. */
export function matchHeaders<Field extends string>(
  headers: string[],
  { layouts, mapping = {} }: Wanted<Field>,
): { layout: Layout<Field>; positions: Map<Field, number> } {
  const keys = headers.map(headerKey);
  const layout = layouts.find(({ marks = [] }) => marks.every((mark) => keys.includes(mark)))!;
  const positions = new Map<Field, number>();
  const claimed = new Set<number>();
  const claim = (field: Field, position: number | undefined) => {
    if (position === undefined || position < 0) return;
    positions.set(field, position);
    claimed.add(position);
  };
  for (const [field, header] of Object.entries(mapping) as [Field, string | undefined][]) {
    if (header === undefined || header === NO_COLUMN) continue;
    const exact = headers.findIndex((other) => other.trim() === header.trim());
    claim(field, exact >= 0 ? exact : keys.indexOf(headerKey(header)));
  }
  for (const [field, names] of Object.entries(layout.columns) as [Field, string][]) {
    if (mapping[field] !== undefined) continue;
    claim(field, names.split(" ").map((name) => keys.indexOf(name)).find((at) => at >= 0 && !claimed.has(at)));
  }
  return { layout, positions };
}
