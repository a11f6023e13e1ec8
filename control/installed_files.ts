// Where the server and the report find the files that are not modules. A packaged build has only this to change.
import { findPackageJSON } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";

const own = (path: string): URL => new URL(path, import.meta.url);

export const PLAYER_WORKER: URL = own("http/player_worker.ts");
export const BUILT_IN_SHOP: string = fileURLToPath(own("../world/import/built_in"));

/** By the name under which each is served. */
export const PAGE_FILES: Record<string, () => URL> = {
  "index.html": () => own("web/index.html"),
  "icon.svg": () => own("web/icon.svg"),
  "base.css": () => own("web/base.css"),
  "panels.css": () => own("web/panels.css"),
  "page.css": () => own("web/page.css"),
  "duckdb.wasm": () => new URL(import.meta.resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm")),
  "duckdb.js": () => new URL(import.meta.resolve("@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js")),
};

/** Deno keeps packages in its cache, not in node_modules, so it has to tell esbuild where each one is. */
const denoPackages: Plugin = {
  name: "deno-packages",
  setup(build) {
    build.onResolve({ filter: /^[\w@]/ }, async ({ path, importer, kind, pluginData }) => {
      if (pluginData || kind === "entry-point") return undefined;
      const name = /^(@[^/]+\/)?[^/]+/.exec(path)![0];
      // The bare name of the package `events` would mean the built-in module.
      const options = {
        kind,
        resolveDir: dirname(findPackageJSON(`${name}/package.json`, importer)!),
        pluginData: true,
      };
      // A package with `exports` knows itself by name; any other is a plain folder.
      const byName = await build.resolve(path, options);
      return byName.errors.length ? build.resolve(`./${path.slice(name.length + 1)}`, options) : byName;
    });
  },
};

/** The page's script, built from its sources. */
export async function bundlePage(): Promise<Uint8Array<ArrayBuffer>> {
  const esbuild = await import("esbuild");
  const { outputFiles } = await esbuild.build({
    entryPoints: [fileURLToPath(own("web/main.tsx"))],
    bundle: true,
    write: false,
    logLevel: "silent",
    minify: true,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    plugins: [denoPackages],
  }).finally(() => esbuild.stop());
  return new Uint8Array(outputFiles[0].contents);
}
