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
    return Array.from({ length: this.width }, (_, field) => gather(this.words, starts, field));
  }

  get used(): Int32Array {
    return this.words.subarray(0, this.count * this.width);
  }
}

function gather(words: Int32Array, starts: Int32Array, field: number): Int32Array {
  const values = new Int32Array(starts.length);
  for (let row = 0; row < values.length; row++) values[row] = words[starts[row] + field];
  return values;
}

/** Rows grouped by the agent in their first word. Agent `first + a` has `starts[offsets[a]]` up to `offsets[a + 1]`. */
export interface Grouping {
  offsets: Int32Array;
  starts: Int32Array;
}

/** A stable counting sort: one agent's rows keep their order. */
export function groupByAgent(words: Int32Array, width: number, first: number, end: number): Grouping {
  const offsets = runningTotals(countByAgent(words, width, first, end));
  return { offsets, starts: placeRows(words, width, first, offsets.slice()) };
}

// Each loop has a function of its own. V8 compiles a long loop while it runs, and knows nothing yet of what follows it.

function countByAgent(words: Int32Array, width: number, first: number, end: number): Int32Array {
  const counts = new Int32Array(end - first + 1);
  for (let start = 0; start < words.length; start += width) counts[words[start] - first + 1]++;
  return counts;
}

function runningTotals(counts: Int32Array): Int32Array {
  for (let slot = 1; slot < counts.length; slot++) counts[slot] += counts[slot - 1];
  return counts;
}

function placeRows(words: Int32Array, width: number, first: number, next: Int32Array): Int32Array {
  const starts = new Int32Array(words.length / width);
  for (let start = 0; start < words.length; start += width) starts[next[words[start] - first]++] = start;
  return starts;
}
