/** A growing table of whole numbers, row after row in one array. */
export class Rows {
  words = new Int32Array(1024);
  count = 0;

  constructor(readonly width: number) {}

  /** Adds a row and returns where it starts. Read `words` afterwards, since it may have moved. */
  add(): number {
    const start = this.count++ * this.width;
    if (start + this.width > this.words.length) {
      const grown = new Int32Array(this.words.length * 2);
      grown.set(this.words);
      this.words = grown;
    }
    return start;
  }

  /** One array for each field, of the rows that begin at `starts`; by default of all, in order. */
  columns(starts: Int32Array = new Int32Array(this.count).map((_, row) => row * this.width)): Int32Array[] {
    const { words } = this;
    return Array.from({ length: this.width }, (_, field) => {
      const values = new Int32Array(starts.length);
      for (let row = 0; row < values.length; row++) values[row] = words[starts[row] + field];
      return values;
    });
  }

  get used(): Int32Array {
    return this.words.subarray(0, this.count * this.width);
  }
}

/** Rows grouped by the agent in their first word. Agent `first + a` has `starts[offsets[a]]` up to `offsets[a + 1]`. */
export interface Grouping {
  offsets: Int32Array;
  starts: Int32Array;
}

/** A stable counting sort: one agent's rows keep their order. */
export function groupByAgent(words: Int32Array, width: number, first: number, end: number): Grouping {
  const offsets = new Int32Array(end - first + 1);
  for (let start = 0; start < words.length; start += width) offsets[words[start] - first + 1]++;
  for (let slot = 1; slot < offsets.length; slot++) offsets[slot] += offsets[slot - 1];
  const next = offsets.slice();
  const starts = new Int32Array(words.length / width);
  for (let start = 0; start < words.length; start += width) starts[next[words[start] - first]++] = start;
  return { offsets, starts };
}
