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
 * A page that may load from `origin` alone. `faults` gathers uncaught errors, breaches of the content security policy
 * and requests to anywhere else. With SCREENSHOTS set to a folder, `shoot` saves the view there.
 */
export async function openBrowser(origin) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: OFF_THE_NETWORK });
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(origin) || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  const folder = Deno.env.get("SCREENSHOTS");
  return {
    page,
    faults,
    card: (name) => page.getByRole("region", { name, exact: true }),
    link: (name) => page.getByRole("link", { name, exact: true }),
    shoot: (name) => folder && page.screenshot({ path: join(folder, `${name}.png`), fullPage: true }),
    /** The text of the file that a button saves. */
    async download(button) {
      const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
      return Deno.readTextFileSync(await download.path());
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
}
