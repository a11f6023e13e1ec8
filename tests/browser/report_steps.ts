import assert from "node:assert/strict";
import { join } from "node:path";
import { PLURALS } from "../../control/http/kinds.ts";

/** A4 less the report's margins, in CSS pixels. */
const PAPER_WIDTH = 703;
const SMALLEST_TEXT = 9;
const SMALL = { agents: 300, rounds: 3 };
const SALE = { price: { categories: ["Video Games"], factor: 0.8 } };

/** For where no earlier step has made one. */
const REQUESTS = {
  run: { ...SMALL, interventions: [{ round: 2, ...SALE }] },
  experiment: {
    base: SMALL,
    seeds: 3,
    arms: { "a fifth off every video game in the shop": { interventions: [SALE] } },
  },
  forecast: { agents: 300, weeks: 2 },
  // Not of the whole built-in shop, whose scores would be kept in the cache.
  validation: { ...SMALL, from: "2026-06-01" },
  study: { study: "worlds", seeds: 2, purchases: 100, base: { rounds: 4 } },
};

/** Runs in the page. Gives what lies outside the page or its card, is hidden, is too small, or would lose its colour. */
function faultsOfLayout(smallest) {
  const faults = [];
  for (const element of document.querySelectorAll("main *")) {
    const box = element.getBoundingClientRect();
    const text = element.children.length === 0 && element.textContent.trim().slice(0, 40);
    if (element.matches("details:not([open])")) faults.push("closed settings");
    if (element.matches(".legend i") && parseFloat(getComputedStyle(element).borderTopWidth) === 0) {
      faults.push("legend");
    }
    if (!text || box.width === 0) continue;
    const frame = (element.closest(".card") ?? document.documentElement).getBoundingClientRect();
    if (box.left < frame.left - 1 || box.right > Math.min(frame.right, innerWidth) + 1) faults.push(`cut off: ${text}`);
    const svg = element.closest("svg");
    const scale = svg ? svg.getBoundingClientRect().width / svg.viewBox.baseVal.width : 1;
    if (scale * parseFloat(getComputedStyle(element).fontSize) < smallest) faults.push(`small: ${text}`);
  }
  return faults;
}

export async function reportSteps({ newTab, server, step }) {
  const { page, shoot } = await newTab();
  const pictures = Deno.env.get("SCREENSHOTS");
  for (const [kind, plural] of Object.entries(PLURALS)) {
    await step(`the ${kind} report names its shop, and is whole on A4 and at 390 px`, async () => {
      const done = (await server.get(`/${plural}`)).filter(({ status }) => status === "done");
      const isFresh = done.length === 0 || kind === "run" || kind === "study";
      const fresh = isFresh ? [await server.post(`/${plural}?name=Easter`, REQUESTS[kind])] : [];
      for (const [at, { id }] of [...fresh, ...kind === "run" ? [] : done].entries()) {
        const { name, shop } = await server.until(`/${plural}/${id}`, "done");
        await page.setContent(await (await server.send("GET", `/${plural}/${id}/report`)).text());
        assert.equal(await page.locator("h1").textContent(), name);
        assert.match(await page.locator("main > header").textContent(), new RegExp(`on \\d{4}-.*Shop: ${shop}`));
        for (const [media, width] of [["screen", 390], ["print", PAPER_WIDTH]]) {
          await page.emulateMedia({ media });
          await page.setViewportSize({ width, height: 800 });
          if (media === "screen") await shoot(`report_${kind}_${at}`);
          else if (pictures) await page.pdf({ path: join(pictures, `report_${kind}_${at}.pdf`), format: "A4" });
          assert.deepEqual(await page.evaluate(faultsOfLayout, SMALLEST_TEXT), [], `${name} for ${media}`);
        }
      }
    });
  }
  await page.close();
}
