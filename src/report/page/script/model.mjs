// The picture of the model, and a table through which all of it can be walked.

import { all, byId, field, make, matches, numbers } from "./dom.mjs";

/** @import {Modality, Model} from "./data.mjs" */
/** @import {Configuration} from "./family.mjs" */

/** @type {Modality[]} The most certain comes first. */
const MODALITIES = ["must", "optional", "prohibited"];
const SIGNS = { must: "● ", optional: "○ ", prohibited: "× " };
const MOST_OUTGOING = 200;

export class ModelView {
  /**
   * @param {Model | null} model
   * @param {Configuration} configuration
   */
  constructor(model, configuration) {
    this.model = model;
    this.configuration = configuration;
    this.state = model?.initial ?? 0;
    /** @type {Set<number>} */
    this.reached = new Set();
    if (model) {
      field("state").addEventListener("input", () => this.search(model));
      for (const box of all(byId("drawing"), "[data-state]")) {
        box.addEventListener("click", () => this.visit(model, Number(box.dataset.state)));
      }
    }
    this.show(configuration);
  }

  /** @private @param {number} guard */
  modality(guard) {
    return this.configuration.modality(this.configuration.family.guards[guard]);
  }

  /** @param {Configuration} configuration */
  show(configuration) {
    this.configuration = configuration;
    for (const part of all(byId("drawing"), "[data-guards]")) {
      const own = numbers(part.dataset.guards).map((guard) => this.modality(guard));
      const modality = MODALITIES.find((it) => own.includes(it)) ?? "prohibited";
      for (const it of MODALITIES) part.classList.toggle(it, it === modality);
      for (const sign of all(part, ".sign")) sign.textContent = SIGNS[modality];
    }
    if (!this.model) return;
    this.reached = new Set([this.model.initial]);
    for (const state of this.reached) {
      for (const [, guard, target] of this.model.outgoing[state]) {
        if (this.modality(guard) !== "prohibited") this.reached.add(target);
      }
    }
    for (const box of all(byId("drawing"), "[data-state]")) {
      box.classList.toggle("unreachable", !this.reached.has(Number(box.dataset.state)));
    }
    this.visit(this.model, this.state);
  }

  /** @private @param {Model} model */
  search(model) {
    const state = model.states.indexOf(field("state").value);
    if (state >= 0) this.visit(model, state);
    const names = model.states.filter((name) => matches(name, "state"));
    byId("state-names").replaceChildren(...names.slice(0, 50).map((value) => make("option", { value })));
    if (names.length === 0) byId("outgoing-note").textContent = "No state has that in its name.";
  }

  /** Lists the transitions from a state. @private @param {Model} model @param {number} state */
  visit(model, state) {
    this.state = state;
    field("state").value = model.states[state];
    for (const box of all(byId("drawing"), "[data-state]")) {
      box.classList.toggle("chosen", Number(box.dataset.state) === state);
    }
    const steps = model.outgoing[state];
    const rows = steps.slice(0, MOST_OUTGOING).map(([action, guard, target], at) => {
      const modality = this.modality(guard);
      const button = make("button", { class: "chip", tabindex: at === 0 ? "0" : "-1" }, model.states[target]);
      button.addEventListener("click", () => {
        this.visit(model, target);
        (all(byId("outgoing"), "button")[0] ?? field("state")).focus();
      });
      button.addEventListener("keydown", (event) => {
        const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
        if (!move) return;
        event.preventDefault();
        all(byId("outgoing"), "button")[at + move]?.focus();
      });
      const cells = [SIGNS[modality] + modality, model.actions[action], make("code", {}, model.guards[guard]), button];
      return make("tr", { class: modality }, ...cells.map((cell) => make("td", {}, cell)));
    });
    byId("outgoing").replaceChildren(...rows);
    const notes = [
      !this.reached.has(state) && "None of these products reaches this state.",
      steps.length === 0 && "It has no transitions.",
      steps.length > rows.length && `These are the first ${rows.length} of ${steps.length}.`,
    ];
    byId("outgoing-note").textContent = notes.filter(Boolean).join(" ");
  }
}
