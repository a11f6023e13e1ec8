/** One way of naming a table's columns, such as a shop system's export. All names are written as `headerKey`s. */
export interface Layout<Field extends string> {
  name?: string;
  /** A table has this layout only if it has all of these columns. */
  marks?: string[];
  /** By field, the names that its column goes by, best first, separated by spaces. */
  columns: Partial<Record<Field, string>>;
  /** Fields that are read from another field's column. */
  copies?: Partial<Record<Field, Field>>;
  /** How to find fields whose columns have none of those names, tried in order. */
  clues?: Clue<Field>[];
  /** How this export writes a date such as 01/02/24, where its other dates do not show it. */
  dateOrder?: "dmy" | "mdy";
  /** Statuses that mean no sale in this export, although they may in others. */
  unsold?: RegExp;
}

/** How to know a field's column by its header's words, in lower case with spaces between, and by its first cells. */
export interface Clue<Field extends string> {
  field: Field;
  /** The field is not looked for if the table has one of these. */
  unless?: Field[];
  /** Nor if the table lacks this. */
  onlyWith?: Field;
  name?: RegExp;
  not?: RegExp;
  /** Among several candidates, marks the likelier. */
  best?: RegExp;
  /** Given the cells that are not blank. */
  holds(cells: string[]): boolean;
  /** A column that fits is named to the user, and never taken. */
  unsure?: boolean;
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
  /** With this advice, a file that has none of the fields is refused before its rows are read. */
  unknownAdvice?: string;
}

/** In a mapping, keeps a field from being read although a column has its usual name. */
export const NO_COLUMN = "none";

/**
 * A header without case, accents, spaces, punctuation, a note in brackets or RecBole's type: "Unit Price (USD)" and
 * "unit_price:float" are "unitprice".
 */
export function headerKey(header: string): string {
  const lower = header.normalize("NFKD").toLowerCase().replace(/:(token|float)(_seq)?\s*$/, "");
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
  for (const [field, original] of Object.entries(layout.copies ?? {}) as [Field, Field][]) {
    if (mapping[field] === undefined) claim(field, positions.get(original));
  }
  return { layout, positions };
}
