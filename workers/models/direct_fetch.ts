const LOOPBACK = "localhost,127.0.0.0/8,::1,0.0.0.0";
const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

let client: Deno.HttpClient | undefined;

/**
 * `fetch`, except that a server on this machine is never reached through a proxy. The proxy could not reach it, and
 * would see customers' purchases and any key.
 */
export function fetchLocalDirectly(url: string | URL | Request, init: RequestInit): Promise<Response> {
  if (!PROXY_VARIABLES.some((name) => Deno.env.get(name))) return fetch(url, init);
  return fetch(url, { ...init, client: client ??= clientSparingLoopback() });
}

/** A client reads its exceptions from the environment when it is made, and has no option for them. */
function clientSparingLoopback(): Deno.HttpClient {
  const own = Deno.env.get("NO_PROXY");
  const listed = own ?? Deno.env.get("no_proxy");
  Deno.env.set("NO_PROXY", listed?.trim() === "*" ? listed : [listed, LOOPBACK].filter(Boolean).join());
  try {
    return Deno.createHttpClient({});
  } finally {
    if (own === undefined) Deno.env.delete("NO_PROXY");
    else Deno.env.set("NO_PROXY", own);
  }
}
