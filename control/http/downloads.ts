import { join } from "node:path";
import { tooMany } from "./refusals.ts";

export const DOWNLOADS_AT_ONCE = 4;

type Chunks = AsyncGenerator<Uint8Array>;

/** A download holds a database or a temporary file until it is read, so there are few, and an unread one is dropped. */
export class Downloads {
  #open = 0;

  constructor(private readonly patienceSeconds = 30) {}

  /** A fault before the first chunk is a refusal like any other. */
  async send(name: string, chunks: Chunks): Promise<Response> {
    if (this.#open >= DOWNLOADS_AT_ONCE) {
      throw tooMany(`${DOWNLOADS_AT_ONCE} downloads are under way: try again when one has ended.`);
    }
    this.#open++;
    const { patienceSeconds } = this;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let closed: Promise<unknown> | undefined;
    const close = (): Promise<unknown> => {
      clearTimeout(timer);
      return closed ??= chunks.return(undefined).finally(() => this.#open--);
    };
    const next = (): ReturnType<Chunks["next"]> =>
      chunks.next().catch((error) => close().then(() => Promise.reject(error)));
    let first: Awaited<ReturnType<typeof next>> | undefined = await next();
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        clearTimeout(timer);
        const { done, value } = first ?? await next();
        first = undefined;
        if (closed) return;
        if (done) return void await close().then(() => controller.close());
        controller.enqueue(value);
        const drop = () => close().then(() => controller.error(new Error("The download was not read.")));
        timer = setTimeout(drop, patienceSeconds * 1000);
      },
      cancel: async () => void await close(),
    });
    const type = name.endsWith(".csv") ? "text/csv; charset=utf-8" : "application/octet-stream";
    return new Response(body, {
      headers: { "Content-Disposition": `attachment; filename="${name}"`, "Content-Type": type },
    });
  }
}

export async function* bytesOf(path: string): Chunks {
  yield* (await Deno.open(path)).readable;
}

/** The bytes of a file that is written for the purpose, and gone once they have been read. */
export async function* temporaryFile(write: (path: string) => Promise<unknown>): Chunks {
  const folder = await Deno.makeTempDir({ prefix: "lmagent-" });
  try {
    await write(join(folder, "download"));
    yield* bytesOf(join(folder, "download"));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
