import { hash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;

export function isLoopback(hostname: string): boolean {
  return LOOPBACK.test(hostname);
}

/** Refuses what another site's page sends, also where that site has pointed its own name at this machine. */
export function sameOrigin(listensOnLoopback: boolean): MiddlewareHandler {
  return (context, next) => {
    const { host, hostname } = new URL(context.req.url);
    const origin = context.req.header("Origin");
    if (origin !== undefined && URL.parse(origin)?.host !== host || listensOnLoopback && !isLoopback(hostname)) {
      throw new HTTPException(403, { message: "Requests from another site are refused." });
    }
    return next();
  };
}

/** The token is never taken from a cookie, which a browser would also send to every other port of this machine. */
export function requireToken(token: string): MiddlewareHandler {
  const digestOf = (text: string): Uint8Array => hash("sha256", text, "buffer");
  return (context, next) => {
    const given = /^Bearer +(.+)$/i.exec(context.req.header("Authorization") ?? "")?.[1] ?? "";
    if (timingSafeEqual(digestOf(given), digestOf(token))) return next();
    context.header("WWW-Authenticate", "Bearer");
    throw new HTTPException(401, { message: "Send the server's token as `Authorization: Bearer TOKEN`." });
  };
}
