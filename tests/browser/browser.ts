import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const OFF_THE_NETWORK = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = names.flatMap((name) => Deno.env.get("PATH").split(delimiter).map((folder) => join(folder, name)));
  return Deno.env.get("CHROMIUM") ?? paths.find((path) => existsSync(path)) ??
    assert.fail("Put chromium on PATH, or set CHROMIUM.");
}

/**
 * Tabs that may load from `origin` alone. `faults` gathers uncaught errors, breaches of the content security policy
 * and requests to anywhere else. With SCREENSHOTS set to a folder, `shoot` saves the view there.
 */
export async function openBrowser(origin) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: OFF_THE_NETWORK });
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 } });
  context.setDefaultTimeout(Number(Deno.env.get("PATIENCE_SECONDS") ?? 180) * 1000);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => {
    if (!request.url().startsWith(origin) && !/^(data|blob):/.test(request.url())) faults.push(request.url());
  });
  const newTab = async () => tabOf(await context.newPage(), origin);
  return { ...await newTab(), newTab, faults, [Symbol.asyncDispose]: () => browser.close() };
}

function tabOf(page, origin) {
  const folder = Deno.env.get("SCREENSHOTS");
  const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
  return {
    page,
    button,
    card: (name) => page.getByRole("region", { name, exact: true }),
    link: (name, scope = page) => scope.getByRole("link", { name, exact: true }),
    field: (name, scope = page) => scope.getByLabel(name),
    open: (path) => page.goto(`${origin}/#${path}`),
    /** The path of what is shown, which is also its route. */
    path: () => new URL(page.url()).hash.slice(1),
    status: (name) => page.locator(`h1 .tag.${name}`).waitFor(),
    tile: (name) => page.locator(".tiles div", { has: page.getByText(name, { exact: true }) }).locator("dd"),
    shoot: (name) => folder && page.screenshot({ path: join(folder, `${name}.png`), fullPage: true }),
    /** Searches for a product or a category, and picks it. */
    async pick(scope, search, name) {
      await scope.getByRole("searchbox").fill(search);
      await button(name, scope).click();
    },
    /** The text of the file that a button saves. */
    async download(button) {
      const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
      return Deno.readTextFileSync(await download.path());
    },
  };
}
