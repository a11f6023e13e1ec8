import process from "node:process";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";

/** Users' text must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

export function count(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Lines up cells in columns. A column of figures goes to the right. */
export function columns(rows: string[][], indent = "  ", widest = 60): string {
  const cells = rows.map((row) =>
    row.map(printable).map((cell) => cell.length > widest ? `${cell.slice(0, widest - 1)}…` : cell)
  );
  const layout = (cells[0] ?? []).map((_, column) => ({
    width: cells.reduce((most, row) => Math.max(most, row[column].length), 0),
    figures: cells.slice(Math.min(1, cells.length - 1)).every((row) => /^([-+]?[\d.,]+%?)?$/.test(row[column])),
  }));
  const pad = (cell: string, column: number): string =>
    cell[layout[column].figures ? "padStart" : "padEnd"](layout[column].width);
  return cells.map((row) => (indent + row.map(pad).join("  ")).trimEnd()).join("\n");
}

/** How the user would type a command: as a task in a checkout, or by name once installed. */
export function commandLine(name: string, ...parts: string[]): string {
  const quoted = parts.map((part) => /^[\w./=:-]+$/.test(part) ? part : `'${part.replaceAll("'", `'\\''`)}'`);
  // bin/lmagent.js sets the variable.
  return [process.env.LMAGENT_INSTALLED ? "lmagent" : "deno task", name, ...quoted].join(" ");
}

const BAR_WIDTH = 24;
/** Where standard error is a file, a line is added no more often than this. */
const LOG_EVERY_MS = 2000;

/** A progress bar with the time left, on standard error. */
export function progressBar(): OnProgress {
  let current = { task: "", startedMs: 0, first: 0 };
  let loggedMs = -Infinity;
  return (task, done, total) => {
    const now = performance.now();
    if (task !== current.task) current = { task, startedMs: now, first: done };
    const seconds = (now - current.startedMs) / 1000;
    const time = done >= total
      ? duration(seconds)
      : done > current.first
      ? `${duration(seconds * (total - done) / (done - current.first))} left`
      : "";
    const filled = Math.round(BAR_WIDTH * done / total);
    const line = `${task} ${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${count(done)}/${
      count(total)
    }  ${time}`;
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}${done >= total ? "\n" : ""}`);
    else if (done >= total || now - loggedMs > LOG_EVERY_MS) {
      console.error(line.trimEnd());
      loggedMs = now;
    }
  };
}

/** Tells of something on standard error, in place of a progress bar that is being drawn there. */
export function notice(message: string): void {
  console.error("%s", (process.stderr.isTTY ? "\r\x1b[K" : "") + printable(message));
}

/** The first Ctrl-C asks for a clean stop; a second ends the process at once, which also loses nothing committed. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      // A terminal signals the whole group, and a task runner passes it on again: that is still one Ctrl-C.
      if (controller.signal.aborted && performance.now() - controller.signal.reason.atMs > 500) process.exit(3);
      if (controller.signal.aborted) return;
      console.error("\nStopping. Press Ctrl-C again to quit at once.");
      controller.abort({ atMs: performance.now() });
    });
  }
  return controller.signal;
}

/** Prints a command's result: as one JSON document, or for people. */
export function print<T>(json: boolean | undefined, result: T, describe: (result: T) => string): void {
  console.log("%s", json ? JSON.stringify(result, null, 2) : describe(result));
}
