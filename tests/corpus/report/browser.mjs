// The pages that a test wrote into $PAGES, in the browser that $CHROMIUM names.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(new URL("../../../.ci/", import.meta.url))("playwright-core");
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
after(() => browser.close());

/** @param {string} name */
export const address = (name) => pathToFileURL(`${process.env.PAGES}/${name}.html`).href;

/**
 * A test on one page, which must raise no error and load nothing but pages.
 * @param {string} sentence
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export function onPage(sentence, name, use, options = {}) {
  test(sentence, async () => {
    const [page, url] = [await browser.newPage({ offline: true, ...options }), address(name)];
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/**
 * Presses Tab until the element has the focus.
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
export async function tabTo(page, selector) {
  for (let presses = 0; presses < 80; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement?.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

/** @param {import("playwright-core").Page} page @param {string} selector */
export const texts = (page, selector) => page.locator(selector).allTextContents();
/** @param {import("playwright-core").Page} page @param {string} selector */
export const text = async (page, selector) => (await page.locator(selector).first().textContent()) ?? "";
