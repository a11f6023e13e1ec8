import { Buffer } from "node:buffer";
import { fetchLocalDirectly } from "./direct_fetch.ts";
import type { ServerAccess } from "./server_access.ts";

/** Room for 500,000 tokens of thinking. */
const LONGEST_BYTES = 4_000_000;

/** The request reached the server, which may have billed it, and no whole answer came back. */
export class LostAnswer extends Error {}

/** The `fetch` of one model server. It reads each response whole, so that one timeout and one limit cover it all. */
export function fetchFrom(access: ServerAccess): typeof fetch {
  return async (url, init) => {
    // The library adds headers from the environment, which are for OpenAI alone. A redirect is another server.
    const own = { "content-type": "application/json", ...access.key && { authorization: `Bearer ${access.key}` } };
    const chunks: Uint8Array[] = [];
    let sizeBytes = 0;
    try {
      const response = await fetchLocalDirectly(url, {
        ...init,
        headers: access.isOpenAi ? init?.headers : own,
        redirect: "manual",
      });
      for await (const chunk of response.body ?? []) {
        if ((sizeBytes += chunk.length) > LONGEST_BYTES) throw new LostAnswer("its answer did not end");
        chunks.push(chunk);
      }
      const text = Buffer.concat(chunks).toString();
      return new Response((response.ok ? text : asOpenAiError(text)) || null, response);
    } catch (error) {
      if (error instanceof LostAnswer || init?.signal?.aborted) throw error;
      const neverSent = String((error as Error).cause).includes("(Connect)");
      // The library would take a connection that timed out for a call that did.
      throw neverSent ? new Error("no connection") : new LostAnswer("its answer broke off");
    }
  };
}

/** The library reads only `{ error }`. Gemini puts that in a list, and some servers leave out the wrapping. */
function asOpenAiError(text: string): string {
  try {
    const [body] = [JSON.parse(text)].flat();
    return JSON.stringify({ error: body.error ?? body });
  } catch {
    return text;
  }
}
