import type { OpenAPIHono } from "@hono/zod-openapi";
import { etag } from "hono/etag";
import { bundlePage, PAGE_FILES } from "../installed_files.ts";

const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
  wasm: "application/wasm",
};

/** The page's own files. They hold nothing of any run, and so need no token. */
export function addPageRoutes(app: OpenAPIHono): void {
  let script: Promise<Uint8Array<ArrayBuffer>> | undefined;
  const files = Object.entries(PAGE_FILES).map(([name, url]) => [name, () => Deno.readFile(url())] as const);
  for (const [name, read] of [...files, ["page.js", () => script ??= bundlePage()] as const]) {
    const headers = { "Content-Type": TYPES[name.split(".").at(-1)!], "Cache-Control": "no-cache" };
    app.get(name === "index.html" ? "/" : `/${name}`, etag(), async () => new Response(await read(), { headers }));
  }
}
