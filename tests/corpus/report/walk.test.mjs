// The walk in the page, through its buttons, against the steps that walk.rs got from the explorer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { address, onPage } from "./browser.mjs";

/**
 * A step that goes wrong has no `name` for its target.
 * @typedef {{action: string, target: number, name: string | null}} Step
 * @typedef {{start: number, states: Record<number, {steps: Step[], isFinal: boolean}>}} Explored
 */

/** @type {{model: string, products: Explored[]}[]} */
const cases = JSON.parse(readFileSync(`${process.env.PAGES}/walks.json`, "utf8"));

/**
 * Runs in the page. Tries each button in each explored state, and gives what the page and the explorer have there.
 * @param {Explored & {product: number}} explored
 */
function walkAll({ start, states, product }) {
  const find = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  /** The values in the name of a state. The page shows no absent component, and no reply that is due. */
  const valuesIn = (/** @type {string} */ name) => {
    const values = name.replace(/ \(before [^!]*!\)( #\d+)?|[[\]]/g, "").split(", ");
    return values.map((value) => value.replace(/^.*[.=]/, ""));
  };
  const shownValues = () => {
    const shown = find("#values dd > :last-child").filter((it) => it.textContent !== "unset");
    return shown.flatMap((it) => (it.matches("em") ? [null] : valuesIn(it.textContent ?? "")));
  };
  const [visited, comparisons] = [new Set(), /** @type {{page: string[], explorer: string[]}[]} */ ([])];

  /** @param {number} state */
  function visit(state) {
    if (!states[state] || visited.has(state)) return;
    visited.add(state);
    const { steps, isFinal } = states[state];
    const absent = shownValues().map((value) => value === null);
    const spell = (/** @type {string} */ action, /** @type {(string | null)[] | null} */ values) => {
      return `${action} -> ${values?.filter((_, at) => !absent[at]) ?? "error"}`;
    };
    const explorer = steps.map((step) => spell(step.action, step.name === null ? null : valuesIn(step.name)));
    const page = find("#offers button").map((_, at) => {
      const button = find("#offers button")[at];
      const action = button.querySelector("em") ? "tau" : (button.querySelector("b")?.textContent ?? "");
      if (button.ariaDisabled === "true") return spell(action, null);
      button.click();
      const step = spell(action, shownValues());
      const targets = new Set(steps.filter((_, other) => explorer[other] === step).map((it) => it.target));
      if (targets.size === 1) visit([...targets][0]);
      find("#back")[0].click();
      return step;
    });
    page.push(`ending: ${find("#walk-note")[0].className}`);
    explorer.push(`ending: ${steps.length > 0 ? "" : isFinal ? "good" : "bad"}`);
    comparisons.push({ page: page.sort(), explorer: explorer.sort() });
  }
  // Thousands of clicks are quicker with nothing to lay out.
  document.body.hidden = true;
  for (const list of find("#listed")) Object.assign(list, { selectedIndex: product }).dispatchEvent(new Event("change"));
  visit(start);
  return comparisons;
}

onPage("each state offers the steps that the explorer finds", "0", async (page) => {
  const seen = { states: 0, errors: 0, hidden: 0, good: 0, bad: 0 };
  for (const [number, { model, products }] of cases.entries()) {
    await page.goto(address(String(number)));
    for (const [at, explored] of products.entries()) {
      for (const { page: own, explorer } of await page.evaluate(walkAll, { ...explored, product: at + 1 })) {
        assert.deepEqual(own, explorer, `${model}, which is page ${number}, in product ${at + 1}`);
        seen.states++;
        seen.errors += own.filter((step) => step.endsWith("-> error")).length;
        seen.hidden += own.filter((step) => step.startsWith("tau ")).length;
        for (const ending of /** @type {const} */ (["good", "bad"])) seen[ending] += Number(own.includes(`ending: ${ending}`));
      }
    }
  }
  assert.ok(seen.states > 500 && Object.values(seen).every((count) => count > 0), JSON.stringify(seen));
});
