// The picture of the model: its modalities, and the marks of a walk.

import { all, numbers, reveal } from "./dom.mjs";

/** @import {Modality} from "./data.mjs" */
/** @import {Configuration} from "./family.mjs" */

/** @type {Modality[]} The most certain comes first. */
const MODALITIES = ["must", "optional", "prohibited"];
const SIGNS = { must: "● ", optional: "○ ", prohibited: "× " };

export class Drawing {
  /** @param {Element} frame */
  constructor(frame) {
    this.frame = frame;
    this.states = all(frame, "[data-state]");
    this.lines = all(frame, "[data-lines]").map((part) => ({ part, ids: numbers(part.dataset.lines) }));
    for (const instances of all(frame, ".instances")) {
      const list = /** @type {HTMLSelectElement} */ (instances.querySelector("select"));
      list.addEventListener("change", () => turnTo(all(instances, ".component")[list.selectedIndex]));
    }
  }

  /**
   * @param {Configuration} configuration
   * @param {Set<number> | null} reachable The places that are not faded, if that is known.
   */
  configure(configuration, reachable) {
    const { guards } = configuration.family;
    for (const part of all(this.frame, "[data-guards]")) {
      const own = numbers(part.dataset.guards).map((guard) => configuration.modality(guards[guard]));
      const modality = MODALITIES.find((it) => own.includes(it)) ?? "prohibited";
      for (const it of MODALITIES) part.classList.toggle(it, it === modality);
      if (part.matches(".label")) for (const sign of all(part, ".sign")) sign.textContent = SIGNS[modality];
    }
    for (const box of this.states) {
      // A run passes through a pseudostate, but is never in it.
      const isReached = !reachable || reachable.has(Number(box.dataset.state)) || box.matches(".pseudo");
      box.classList.toggle("unreachable", !isReached);
    }
  }

  /** Gives the class `name` to just these lines. @param {string} name @param {number[]} ids */
  markLines(name, ids) {
    const wanted = new Set(ids);
    for (const line of this.lines) line.part.classList.toggle(name, line.ids.some((id) => wanted.has(id)));
  }

  /**
   * Shows where a run is, and by which `lines` it came there.
   * @param {number[]} places
   * @param {number[]} lines
   */
  markStep(places, lines) {
    for (const box of this.states) box.classList.toggle("now", places.includes(Number(box.dataset.state)));
    this.markLines("now", lines);
    showLatest(this.frame);
  }
}

/** Brings what is marked as the latest step into view, within `frame`. @param {Element} frame */
export function showLatest(frame) {
  const moved = all(frame, ".component").filter((component) => {
    return component.classList.toggle("moved", component.querySelector("[data-lines]:is(.now, .telling)") !== null);
  });
  for (const instances of all(frame, ".instances")) {
    if (!instances.querySelector(".moved:not([hidden])")) turnTo(instances.querySelector(".moved"));
  }
  const first = moved.find((component) => !component.hasAttribute("hidden")) ?? frame;
  const line = first.querySelector(".listing :is(.now, .telling)");
  const state = first.querySelector(".state.now:not(:has(.composite))");
  if (first !== frame) reveal(frame, first);
  if (state) reveal(state.closest(".picture") ?? frame, state);
  if (first !== frame || frame.querySelectorAll(".component").length === 1) reveal(frame, line ?? state);
}

/** Shows one instance of a component in place of the others. @param {Element | null} wanted */
function turnTo(wanted) {
  const instances = wanted?.closest(".instances");
  if (!instances) return;
  all(instances, ".component").forEach((component, at) => {
    component.toggleAttribute("hidden", component !== wanted);
    if (component === wanted) /** @type {HTMLSelectElement} */ (instances.querySelector("select")).selectedIndex = at;
  });
}
