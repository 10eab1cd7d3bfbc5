// What a reader can do with the report.

import assert from "node:assert/strict";

import { address, browser, onPage, tabTo, text, texts } from "./browser.mjs";

/** @import {Page} from "playwright-core" */

/** @param {Page} page @param {string} modality */
const actions = async (page, modality) => (await texts(page, `#drawing .label.${modality} .action`)).sort();
/** @param {Page} page */
const offers = (page) => texts(page, "#offers b");
/** Takes the first step that has `words` on its button. @param {Page} page @param {string} words */
const take = (page, words) => page.locator("#offers button", { hasText: words }).first().click();
/** @param {Page} page @param {string} feature @param {string} setting */
const switchOf = (page, feature, setting) => page.locator(`[aria-label=${feature}] [value=${setting}]`);
const NARROW = { viewport: { width: 400, height: 800 } };

onPage("the whole page works by keyboard", "vending", async (page) => {
  const places = () => page.locator(".counterexample[open] .whereabouts").allTextContents();
  await tabTo(page, "[data-step]");
  assert.deepEqual(await places(), ["is in “releasing”", "is in “cancelled”"]);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await places(), ["is in “reserved”", "is in “paid”"]);
  assert.deepEqual(await page.locator("[open] .state.now .name").allTextContents(), ["reserved", "paid"]);

  await tabTo(page, "[aria-label=Cancel] input");
  await page.keyboard.press("ArrowRight");
  assert.equal(await text(page, "#selection"), "The products with Cancel on. Some fail, some were not checked.");
  assert.deepEqual(await actions(page, "prohibited"), ["start"]);
  assert.deepEqual(await actions(page, "must"), ["cancel", "refund", "steep", "take"]);

  await tabTo(page, "[aria-label=Free] input");
  await page.keyboard.press("ArrowRight");
  assert.match(await text(page, "#refusal"), /no product has Cancel on, Free on.*\n• Cancel => !Free \(.*vending.fam:5\)$/);
  assert.ok(await page.locator("[aria-label=Free] [value=any]:focus").isChecked());
  assert.deepEqual(await actions(page, "prohibited"), ["start"]);

  await tabTo(page, "#offers button");
  await page.keyboard.press("ArrowDown");
  assert.equal(await text(page, "#offers :focus"), "card → paid if Card");
  await page.keyboard.press("Enter");
  assert.equal(await text(page, "#values ins"), "paid");
  await page.keyboard.press("Backspace");
  assert.equal(await text(page, "#values dd"), "idle");

  await tabTo(page, "#matrix td");
  await page.keyboard.press("End");
  assert.match(await text(page, "#why"), /soda on office: ↳ reused.*it passed on kiosk.*footprint: +Coin, Soda/s);
  await page.keyboard.press("ArrowDown");
  assert.match(await text(page, "#why"), /tea on office: ○ missing.*this build has no result/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await text(page, "#why"), /does not apply.*Applies to: Tea & Card/s);
});

onPage("any product can be shown, and one that was not checked is not said to conform", "vending", async (page) => {
  await page.locator("#verdict [data-product]").click();
  assert.equal(await text(page, "#selection"), "One product: {Soda, Tea, Card, Cancel}. It fails.");
  assert.deepEqual(await actions(page, "optional"), []);
  await page.locator("[aria-label=Tea] [value=off]").check();
  assert.match(await text(page, "#selection"), /{Soda, Card, Cancel}. It is not listed, so it was not checked/);
  assert.deepEqual(await page.locator("#drawing .unreachable .name").allTextContents(), ["brewing"]);
  await page.locator("#listed").selectOption({ label: "kiosk" });
  assert.equal(await text(page, "#selection"), "One product: {Soda, Coin}. It conforms.");
  await page.locator("#release").click();
  await page.locator("#complete").click();
  assert.match(await text(page, "#selection"), /^One product/);
  await page.locator("#only-open").check();
  assert.deepEqual(await page.locator("#matrix thead th").allTextContents(), ["Test", "office"]);
});

onPage("a run that breaks a property can be stepped through, and shows its product", "minepump", async (page) => {
  const run = page.locator("#properties .counterexample[open]");
  assert.equal(await run.locator(".state.end").count(), 2);
  await run.locator("[data-step='0']").click();
  assert.deepEqual((await run.locator(".state.now .name").allTextContents()).sort(), ["clean", "off"]);
  await run.locator("[data-product]").click();
  assert.match(await text(page, "#selection"), /^One product: {GasSensor, Manual}/);
});

onPage("markup in names stays text", "markup", async (page) => {
  await page.locator("#matrix td").first().click();
  await page.locator("[value=off]").first().click();
  for (const selector of ["h1", "#drawing", "#offers", "#features", "#refusal", ".stepper", "#why"]) {
    assert.match(await text(page, selector), /<\/script><i>/, selector);
  }
  assert.equal(await page.locator("i").count(), 0);
});

onPage("a model without features has no switches", "plain", async (page) => {
  assert.equal(await page.locator("#switches").count(), 0);
  assert.equal(await page.locator("#offers button").count(), 2);
});

onPage("the largest family opens, pages through its tests and completes a product", "largest", async (page) => {
  assert.match(await text(page, "#model"), /of 11,236 transitions/);
  await page.locator("#complete").click();
  assert.match(await text(page, "#selection"), /^One product.*It conforms/);
  await page.getByLabel("Next tests").click();
  assert.match(await text(page, "#test-pages"), /tests 41–80 of/);
});

onPage("a walk shows each component and variable, marks what changed, and steps back", "car", async (page) => {
  const names = ["Window", "Locking", "left", "right", "Alarm", "Sensor", "Led", "NoFalseAlarm"];
  assert.deepEqual(await texts(page, "#drawing figcaption b"), names);
  await switchOf(page, "ManualWindow", "on").click();
  await switchOf(page, "CentralLocking", "off").click();
  assert.deepEqual(await offers(page), ["button(down)?"]);
  assert.equal(await text(page, "#values div:has-text('Locking') dd"), "absent");
  await take(page, "button(down)?");
  await take(page, "motor(down)!");
  assert.deepEqual(await texts(page, "#values .changed"), ["Windowopening still", "Window.gap0 1"]);
  assert.equal(await text(page, "#drawing .state.now .name"), "still");
  assert.match(await text(page, "#drawing .listing .now"), /motor\(down\)! \[ManualWindow\] do gap = gap \+ 1/);
  await page.locator("#back").click();
  assert.deepEqual(await texts(page, "#values .changed"), ["Windowstill opening"]);
  await page.locator("#restart").click();
  assert.deepEqual(await texts(page, "#values .changed, #taken button"), []);
});

onPage("with open switches, a walk keeps to steps that one product can take", "vending", async (page) => {
  assert.deepEqual(await texts(page, "#offers small"), ["if Coin", "if Card", "if Free"]);
  await take(page, "start");
  assert.deepEqual(await offers(page), ["soda", "tea"]);
  await take(page, "soda");
  await take(page, "take");
  assert.deepEqual(await offers(page), ["start"]);
  await switchOf(page, "Soda", "off").click();
  assert.match(await text(page, "#walk-note"), /cannot take soda/);
  assert.deepEqual([await texts(page, "#taken button"), await offers(page)], [["1: start"], ["tea"]]);
});

onPage("fifty optional instances share a figure and a step", "units", async (page) => {
  assert.deepEqual([await offers(page), await texts(page, "#drawing figure:not([hidden]) b")], [["ignition?"], ["Unit(1)"]]);
  assert.match(await text(page, "#offers small"), /one case of many/);
  await take(page, "ignition?");
  assert.equal(await page.locator("#values .changed").count(), 50);
  await take(page, "fault37?");
  assert.deepEqual(await texts(page, "#drawing figure:not([hidden]) b"), ["Unit(37)"]);
  await take(page, "fault37?");
  assert.match(await text(page, "#offers [aria-disabled=true]"), /fault37.*goes wrong: .*faults would become 3/);
});

onPage("the edge of the page is told from a deadlock, and from a final state", "chain", async (page) => {
  await take(page, "stop");
  assert.match(await text(page, "#walk-note"), /ends here, in a final state/);
  await page.locator("#back").click();
  await take(page, "hang");
  assert.match(await text(page, "#walk-note"), /^Deadlock/);
  await page.locator("#restart").click();
  await take(page, "wide");
  await page.locator("#step-filter").fill("last");
  await take(page, "last");
  assert.match(await text(page, "#walk-note"), /^The page ends here, but the model may not/);
});

onPage("a counterexample has its hidden steps, their changes, and the line that forbids the last", "car", async (page) => {
  assert.match(await text(page, "[open] .side + .side .label.telling"), /siren\?.*when disturbed/);
  assert.equal(await text(page, "[open] .side .values div:has-text('Led') dd"), "(absent)");
  await page.locator("[open] [data-step].hidden").click();
  assert.match(await text(page, "[open] [aria-current=step]"), /motion! \(hidden\)/);
  assert.deepEqual(await texts(page, "[open] .side:first-child .changed"), ["Alarmarmed tripped", "Sensornoticed watching"]);
  assert.deepEqual((await texts(page, "[open] .side:first-child .label.now .action")).sort(), ["motion!", "motion?"]);
});

onPage("tables can be read on a narrow screen", "vending", async (page) => {
  const { widths, isTooWide } = await page.evaluate(() => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
    const widths = [...document.querySelectorAll("details td:not(:empty)")].map((cell) => cell.clientWidth);
    return { widths, isTooWide: document.documentElement.scrollWidth > window.innerWidth };
  });
  assert.ok(widths.length > 20 && Math.min(...widths) > 300 && !isTooWide, `${widths} ${isTooWide}`);
}, NARROW);

onPage("after Back, the switches, the verdict and the matrix agree", "vending", async (page) => {
  const shown = async () => [
    await page.locator("#features :checked, #listed").evaluateAll((all) => all.map((it) => /** @type {HTMLInputElement} */ (it).value)),
    await text(page, "#selection"),
    await actions(page, "prohibited"),
  ];
  await page.locator("#listed").selectOption({ label: "lobby" });
  await page.locator("#test-filter").fill("tea");
  await page.locator("nav a").first().click();
  const before = await shown();
  assert.match(String(before[1]), /It fails/);
  await page.goto(address("plain"));
  await page.goBack();
  // A browser restores its fields only after the page has loaded.
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  assert.deepEqual(await shown(), before);
  assert.equal(await page.locator("#matrix tbody tr").count(), (await page.locator("#test-filter").inputValue()) ? 1 : 2);
});

for (const [screen, options] of Object.entries({ wide: {}, narrow: NARROW })) {
  onPage(`a refusal leaves the switches in place on a ${screen} screen`, "vending", async (page) => {
    await switchOf(page, "Cancel", "on").click();
    const free = switchOf(page, "Free", "on");
    await free.scrollIntoViewIfNeeded();
    const place = await free.boundingBox();
    await free.click();
    assert.match(await text(page, "#refusal"), /^Refused/);
    assert.deepEqual(await free.boundingBox(), place);
    await switchOf(page, "Free", "off").click();
    assert.deepEqual([await text(page, "#refusal"), await free.boundingBox()], ["", place]);
  }, options);
}

onPage("the names of tests stay in view, and cover no chosen cell", "largest", async (page) => {
  const box = async (/** @type {string} */ selector) => (await page.locator(selector).first().boundingBox()) ?? assert.fail(selector);
  await page.locator("#matrix td").first().click();
  const name = await box("#matrix tbody th");
  await page.keyboard.press("End");
  assert.ok(await page.locator("#matrix").evaluate((matrix) => matrix.parentElement?.scrollLeft));
  assert.ok(Math.abs((await box("#matrix tbody th")).x - name.x) <= 3);
  await page.keyboard.press("Home");
  assert.ok((await box("#matrix td:focus")).x >= name.x + name.width);
}, NARROW);

onPage("the reason beside the matrix is that of a cell in it", "vending", async (page) => {
  await page.locator("#matrix td").first().click();
  await page.locator("#test-filter").fill("soda");
  assert.match(await text(page, "#why"), /^soda on kiosk/);
  assert.equal(await page.locator("#matrix [aria-selected=true]").count(), 1);
  await page.locator("#product-filter").fill("office");
  assert.match(await text(page, "#why"), /^Choose a cell/);
});

/** How far apart the darkest and the lightest pixel of a picture are, from 0 to 255. @param {Buffer} png */
async function contrast(png) {
  const page = await browser.newPage();
  const range = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(image.width, image.height).getContext("2d"));
    canvas.drawImage(image, 0, 0);
    const greens = canvas.getImageData(0, 0, image.width, image.height).data.filter((_, at) => at % 4 === 1);
    return Math.max(...greens) - Math.min(...greens);
  }, [...png]);
  await page.close();
  return range;
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  onPage(`arrows stand out in the ${colorScheme} scheme, also if the browser darkens pages by itself`, "vending", async (page) => {
    const [arrow, session] = [page.locator("#drawing .arrow.must .head").first(), await page.context().newCDPSession(page)];
    for (const enabled of [false, true]) {
      await session.send("Emulation.setAutoDarkModeOverride", { enabled });
      await arrow.scrollIntoViewIfNeeded();
      const { x, y } = (await arrow.boundingBox()) ?? assert.fail();
      assert.ok((await contrast(await page.screenshot({ clip: { x: x - 4, y: y - 4, width: 16, height: 8 } }))) > 128);
    }
  }, { colorScheme });
}
