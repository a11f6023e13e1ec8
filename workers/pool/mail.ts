import {
  type Message,
  MESSAGE_KINDS,
  type MessageKind,
  NO_WORDS,
  SHOP,
  type Statement,
  type Words,
} from "../../actors/messages.ts";
import type { Line } from "../../world/shop/shop.ts";
import { groupByAgent, type Grouping, Rows } from "./rows.ts";

/**
 * All that one worker sends another in a phase. It is copied, not transferred: once any buffer has been given away, V8
 * discards its compiled code, and checks for that at every read of a typed array.
 */
export interface Frame {
  count: number;
  rows: Int32Array;
  words: Words[];
  /** For each order or receipt, its three terms. */
  lines: Int32Array;
}

// A row: recipient, sender, kind, product, stance, and an index into the frame's words or, below zero, its lines.
const WIDTH = 6;
const LINE_WIDTH = 3;
const KIND_CODES = new Map(MESSAGE_KINDS.map((kind, code) => [kind, code]));

interface Draft {
  rows: Rows;
  lines: Rows;
  words: Map<Words, number>;
}

/** Packs a phase's messages into a frame for each worker, and a last one for the shop. */
export class Outbox {
  readonly #drafts: Draft[];

  /** @param ends For each worker, the id after its last agent. */
  constructor(private readonly ends: number[]) {
    this.#drafts = Array.from(
      { length: ends.length + 1 },
      () => ({ rows: new Rows(WIDTH), lines: new Rows(LINE_WIDTH), words: new Map() }),
    );
  }

  send(to: number | ArrayLike<number>, from: number, kind: MessageKind, statement: Statement): void {
    const { product, stance, words, line } = statement;
    const code = KIND_CODES.get(kind)!;
    const count = typeof to === "number" ? 1 : to.length;
    let last: Draft | undefined;
    let index = 0;
    for (let at = 0; at < count; at++) {
      const recipient = typeof to === "number" ? to : to[at];
      const draft = this.#draftFor(recipient);
      if (draft !== last) index = line ? ~addLine(draft.lines, line) : draft.words.getOrInsert(words, draft.words.size);
      last = draft;
      const start = draft.rows.add();
      const row = draft.rows.words;
      row[start] = recipient;
      row[start + 1] = from;
      row[start + 2] = code;
      row[start + 3] = product;
      row[start + 4] = stance;
      row[start + 5] = index;
    }
  }

  #draftFor(recipient: number): Draft {
    let address = recipient === SHOP ? this.ends.length : 0;
    while (recipient !== SHOP && recipient >= this.ends[address]) address++;
    return this.#drafts[address];
  }

  frames(): Frame[] {
    return this.#drafts.map(({ rows, lines, words }) => ({
      count: rows.count,
      rows: rows.used.slice(),
      lines: lines.used.slice(),
      words: [...words.keys()],
    }));
  }
}

/** Returns where it starts. */
function addLine(lines: Rows, { order, units, cents }: Line): number {
  const start = lines.add();
  lines.words[start] = order;
  lines.words[start + 1] = units;
  lines.words[start + 2] = cents;
  return start;
}

/** The mail of the actors from `first` up to `end`. */
export class Mailboxes {
  readonly #rows: Int32Array;
  readonly #lines: Int32Array;
  readonly #words: Words[] = [];
  readonly #grouping: Grouping;

  constructor(frames: Frame[], private readonly first: number, end: number) {
    const rows = this.#rows = new Int32Array(frames.reduce((length, frame) => length + frame.rows.length, 0));
    this.#lines = new Int32Array(frames.reduce((length, frame) => length + frame.lines.length, 0));
    let [start, linesStart] = [0, 0];
    for (const frame of frames) {
      rows.set(frame.rows, start);
      shiftIndices(rows.subarray(start, start += frame.rows.length), this.#words.length, linesStart);
      this.#lines.set(frame.lines, linesStart);
      linesStart += frame.lines.length;
      for (const words of frame.words) this.#words.push(words);
    }
    this.#grouping = groupByAgent(rows, WIDTH, first, end);
  }

  /** Those who have any, in order. */
  recipients(): Int32Array {
    const { offsets } = this.#grouping;
    const actors = new Int32Array(offsets.length);
    let count = 0;
    for (let slot = 0; slot + 1 < offsets.length; slot++) {
      actors[count] = this.first + slot;
      count += Math.min(1, offsets[slot + 1] - offsets[slot]);
    }
    return actors.subarray(0, count);
  }

  /** In canonical order: by sender, and one sender's as they were sent. Timing and workers cannot change it. */
  of(actor: number): Message[] {
    const { offsets, starts } = this.#grouping;
    const rows = this.#rows;
    const lines = this.#lines;
    const messages: Message[] = [];
    let previous = SHOP;
    let ordered = true;
    for (let index = offsets[actor - this.first]; index < offsets[actor - this.first + 1]; index++) {
      const start = starts[index];
      const from = rows[start + 1];
      ordered &&= from >= previous;
      previous = from;
      const kind = MESSAGE_KINDS[rows[start + 2]];
      const place = rows[start + 5];
      messages.push({
        kind,
        from,
        product: rows[start + 3],
        stance: rows[start + 4],
        words: place < 0 ? NO_WORDS : this.#words[place],
        line: place < 0 ? { order: lines[~place], units: lines[~place + 1], cents: lines[~place + 2] } : undefined,
      });
    }
    return ordered ? messages : messages.sort((a, b) => a.from - b.from);
  }
}

/** Points a frame's rows at its words and lines, once those lie behind other frames'. */
function shiftIndices(rows: Int32Array, words: number, lines: number): void {
  for (let at = 5; at < rows.length; at += WIDTH) rows[at] += rows[at] < 0 ? -lines : words;
}
