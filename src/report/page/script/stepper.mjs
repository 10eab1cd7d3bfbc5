// Stepping through a counterexample on both of its sides.

import { all, numbers, reveal } from "./dom.mjs";
import { showLatest } from "./drawing.mjs";
import { showValues } from "./valuation.mjs";

/**
 * Where a side is at each step that it can take.
 * @typedef {{parts: import("./data.mjs").Part[], stops: {text: string, values?: string[] | null}[]}} Stops
 */

/** @param {Element} counterexample */
export function enableSteps(counterexample) {
  const buttons = all(counterexample, "[data-step]");
  const sides = all(counterexample, ".side").map((side) => {
    /** @type {Stops} */
    const { parts, stops } = JSON.parse(side.dataset.stops ?? "");
    return { side, parts, stops };
  });
  const marks = all(counterexample, ".sheet :is([data-steps], .telling)").map((part) => ({
    part,
    steps: numbers(part.dataset.steps),
    last: ["end", "telling"].filter((name) => part.classList.contains(name)),
  }));

  /** @param {number} at */
  function show(at) {
    const step = Number(buttons[at].dataset.step);
    buttons.forEach((button, other) => {
      button.setAttribute("aria-current", other === at ? "step" : "false");
      button.tabIndex = other === at ? 0 : -1;
    });
    reveal(all(counterexample, ".stepper")[0], buttons[at]);
    for (const { part, steps, last } of marks) {
      part.classList.toggle("run", steps[0] <= step);
      part.classList.toggle("now", steps.includes(step));
      for (const name of last) part.classList.toggle(name, at === buttons.length - 1);
    }
    for (const { side, parts, stops } of sides) {
      all(side, ".whereabouts")[0].textContent = stops[at]?.text ?? "cannot take this step";
      // A side that cannot take the step stays where it was.
      const values = (stops[at] ?? stops.at(-1))?.values;
      for (const list of all(side, ".values")) {
        if (values) showValues(list, parts, stops[at - 1]?.values ?? values, values);
        else list.replaceChildren();
      }
      showLatest(all(side, ".sheet")[0]);
    }
  }

  buttons.forEach((button, at) => {
    button.addEventListener("click", () => show(at));
    button.addEventListener("keydown", (event) => {
      /** @type {Record<string, number>} */
      const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 };
      const next = moves[/** @type {KeyboardEvent} */ (event).key];
      if (!buttons[next]) return;
      event.preventDefault();
      show(next);
      buttons[next].focus();
    });
  });
  if (buttons.length === 0) return;
  show(buttons.length - 1);
  // Nothing can be scrolled into view while it is folded away.
  counterexample.addEventListener("toggle", () => show(buttons.findIndex((button) => button.tabIndex === 0)));
}
