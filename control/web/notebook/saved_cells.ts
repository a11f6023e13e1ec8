/// <reference lib="dom" />
import type { Notebook } from "../../http/schemas.ts";
import { Refusal, request } from "../api.ts";

export type Cell = Notebook["cells"][number];

/** A cell with an identity that outlasts its edits. */
export interface Keyed {
  key: number;
  cell: Cell;
}

const RETRY_MS = 2000;
const textOf = ({ title, sql, view }: Cell): string => JSON.stringify([title, sql, view]);

/**
 * Two sets of edits to `base`, together. A cell that both have changed stands twice, so nothing typed is ever lost.
 */
export function merge(base: Cell[], mine: Keyed[], theirs: Cell[]): Keyed[] {
  const [before, own, other] = [base, mine.map(({ cell }) => cell), theirs].map((cells) => new Set(cells.map(textOf)));
  const merged = mine.filter(({ cell }) => !before.has(textOf(cell)) || other.has(textOf(cell)));
  theirs.forEach((cell, at) => {
    if (!before.has(textOf(cell)) && !own.has(textOf(cell))) merged.splice(at, 0, { key: Math.random(), cell });
  });
  return merged;
}

/** A notebook's cells, kept in the browser from each keystroke until the server has them. */
export class SavedCells {
  cells: Keyed[] = [];
  state: "unchanged" | "saving" | "saved" = "unchanged";
  /** Why the last try to save failed. */
  fault?: string;
  /** Whether edits that were made elsewhere have come in. */
  hasMerged = false;
  /** What the server had when it was last heard from. */
  #stored = { cells: [] as Cell[], tag: "" };
  #isOpen = true;
  readonly #draftPrefix: string;
  readonly #draftKey: string;

  constructor(private readonly path: string, private readonly first: Cell[], private readonly onChange: () => void) {
    this.#draftPrefix = `lmagent notebook ${path} `;
    this.#draftKey = this.#draftPrefix + Math.random();
  }

  /** Takes up what tabs that were closed meanwhile could not save. */
  async open(): Promise<void> {
    await this.#fetch();
    const drafts = Object.keys(localStorage).filter((key) => key.startsWith(this.#draftPrefix));
    let cells = this.#stored.cells.map((cell) => ({ key: Math.random(), cell }));
    for (const key of drafts) {
      const draft: { base: Cell[]; cells: Keyed[] } = JSON.parse(localStorage.getItem(key)!);
      cells = merge(draft.base, draft.cells, cells.map(({ cell }) => cell));
    }
    this.cells = cells;
    if (drafts.length) this.change(cells);
    for (const key of drafts) localStorage.removeItem(key);
  }

  change(cells: Keyed[]): void {
    this.cells = cells;
    this.#keepDraft();
    if (this.state !== "saving") this.#save();
    this.onChange();
  }

  close(): void {
    this.#isOpen = false;
  }

  async #fetch(): Promise<void> {
    const response = await request(`${this.path}/notebook`);
    const notebook: Notebook | null = await response.json();
    this.#stored = { cells: notebook?.cells ?? this.first, tag: response.headers.get("ETag")! };
  }

  #keepDraft(): void {
    localStorage.setItem(this.#draftKey, JSON.stringify({ base: this.#stored.cells, cells: this.cells }));
  }

  async #save(): Promise<void> {
    this.state = "saving";
    for (let sent: Keyed[] | undefined; sent !== this.cells;) {
      try {
        sent = await this.#send();
        this.fault = undefined;
        this.#keepDraft();
      } catch (error) {
        this.fault = (error as Error).message;
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        if (!this.#isOpen) return;
      }
    }
    localStorage.removeItem(this.#draftKey);
    this.state = "saved";
    this.onChange();
  }

  /** Gives the cells that the server now has, or nothing where it had others, which have then been merged in. */
  async #send(): Promise<Keyed[] | undefined> {
    const [sent, { cells: base, tag }] = [this.cells, this.#stored];
    const cells = sent.map(({ cell }) => cell);
    try {
      const init = { method: "PUT", body: JSON.stringify({ cells }), headers: { "If-Match": tag } };
      this.#stored = { cells, tag: (await request(`${this.path}/notebook`, init)).headers.get("ETag")! };
      return sent;
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 412) throw error;
      await this.#fetch();
      this.cells = merge(base, this.cells, this.#stored.cells);
      this.hasMerged = true;
      this.onChange();
    }
  }
}
