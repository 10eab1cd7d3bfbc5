// The panel through which the model is walked.

import { all, byId, field, listed, make, matches } from "./dom.mjs";
import { TooHard } from "./solver.mjs";
import { changes, showValues } from "./valuation.mjs";
import { Walk } from "./walk.mjs";

/** @import {Machine, Model, Part} from "./data.mjs" */
/** @import {Drawing} from "./drawing.mjs" */
/** @import {Configuration} from "./family.mjs" */
/** @import {Step} from "./walk.mjs" */

/** With more steps than this there is a field to search them, and at most the second number are shown. */
const FEW_OFFERS = 12;
const MOST_OFFERS = 200;
/** Of a longer walk, the last steps are shown. */
const MOST_TAKEN = 200;

const EDGE =
  "The page ends here, but the model may not: it is too large, so the page lacks the steps from this state. " +
  "That does not mean a deadlock.";
const ENDINGS = {
  all: "The run ends here, in a final state.",
  some: "No step is possible. The state is final for some of these products, and a deadlock for the others.",
  none: "Deadlock: no step is possible, and the state is not final.",
};

/** @template State */
export class Walker {
  /**
   * @param {Model} model
   * @param {Machine<State>} machine
   * @param {Drawing} drawing
   * @param {Configuration} configuration
   */
  constructor(model, machine, drawing, configuration) {
    this.model = model;
    this.drawing = drawing;
    this.walk = new Walk(machine, configuration);
    /** @type {Step<State>[]} */
    this.offered = [];
    /** The guards in words, by their literals. */
    this.texts = new Map(configuration.family.guards.map((literal, at) => [literal, model.guards[at]]));
    byId("back").addEventListener("click", () => this.goBack(this.walk.steps.length - 1));
    byId("restart").addEventListener("click", () => this.startAt(machine.initial));
    field("step-filter").addEventListener("input", () => this.listOffers());
    byId("offers").addEventListener("keydown", (event) => this.press(event));
    this.configure(configuration);
  }

  /** @param {Configuration} configuration */
  configure(configuration) {
    const lost = this.walk.configure(configuration);
    const { features, guards } = configuration.family;
    const mayHold = (/** @type {number} */ guard) => configuration.allows(guards[guard]);
    this.drawing.configure(configuration, features.length > 0 ? this.walk.machine.reachablePlaces(mayHold) : null);
    this.show(lost && `These products cannot take ${lost.action}, so the walk went back to before it.`);
  }

  /** @param {State} state */
  startAt(state) {
    this.walk.start = state;
    this.goBack(0);
  }

  /** Keeps just the first `count` steps. @private @param {number} count */
  goBack(count) {
    this.walk.steps.splice(Math.max(count, 0));
    this.show();
  }

  /** @private @param {KeyboardEvent} event */
  press(event) {
    const buttons = all(byId("offers"), "button");
    const at = buttons.indexOf(/** @type {HTMLElement} */ (event.target));
    if (event.key === "ArrowUp") buttons[at - 1]?.focus();
    else if (event.key === "ArrowDown") buttons[at + 1]?.focus();
    else if (event.key === "Backspace") this.goBack(this.walk.steps.length - 1);
    else return;
    event.preventDefault();
  }

  /** @private @param {string} [news] */
  show(news = "") {
    const { walk } = this;
    const { machine, steps, configuration } = walk;
    const [state, decided] = [walk.state(), walk.decided()];
    const hadFocus = byId("offers").contains(document.activeElement);
    const isAbsent = (/** @type {Part} */ { presence }) => {
      return presence > 0 && !configuration.allowsAll([...decided, configuration.family.guards[presence]]);
    };
    const before = machine.values(walk.state(steps.length - 1));
    showValues(byId("values"), this.model.parts, before, machine.values(state), isAbsent);
    this.drawing.markLines("offered", []);
    this.drawing.markStep(machine.places(state), steps.at(-1)?.lines ?? []);
    this.listTaken();

    const { tone, text } = this.findOffers();
    Object.assign(byId("walk-note"), { className: tone, textContent: [news, text].join(" ").trim() });
    field("step-filter").value = "";
    this.listOffers();
    byId("back").setAttribute("aria-disabled", String(steps.length === 0));
    if (hadFocus) (all(byId("offers"), "button")[0] ?? byId("back")).focus({ preventScroll: true });
  }

  /** Works out what can happen next, and what there is to say about that. @private */
  findOffers() {
    this.offered = [];
    try {
      const offers = this.walk.offers();
      if (!offers) return { tone: "edge", text: EDGE };
      this.offered = offers.steps;
      if (!offers.isComplete) return { tone: "", text: "Not every case is listed. Set switches to get the others." };
      if (offers.steps.length > 0) return { tone: "", text: "" };
      const finality = this.walk.finality();
      return { tone: finality === "all" ? "good" : "bad", text: ENDINGS[finality] };
    } catch (error) {
      if (!(error instanceof TooHard)) throw error;
      return { tone: "edge", text: "The page gives up here: the next steps are too many or too hard to work out." };
    }
  }

  /** The conditions that these literals stand for. @private @param {number[]} literals */
  spell(literals) {
    const spelt = literals.map((literal) => {
      const [own, opposite] = [this.texts.get(literal), this.texts.get(-literal) ?? ""];
      if (own) return own;
      if (/[ ()]/.test(opposite)) return `!(${opposite})`;
      return opposite.startsWith("!") ? opposite.slice(1) : `!${opposite}`;
    });
    return listed([...new Set(spelt)], 6);
  }

  /** @private */
  listOffers() {
    const found = this.offered.filter((step) => matches(step.action, "step-filter"));
    const buttons = found.slice(0, MOST_OFFERS).map((step, at) => this.offer(step, at === 0));
    const rest = found.length - buttons.length;
    const isMissed = found.length === 0 && this.offered.length > 0;
    const note = isMissed ? "No step has that in its name." : rest > 0 && `Search for ${rest} more.`;
    byId("offers").replaceChildren(...buttons, ...(note ? [make("p", { class: "note" }, note)] : []));
    byId("offers").scrollTop = 0;
    field("step-filter").classList.toggle("spare", this.offered.length <= FEW_OFFERS);
  }

  /** @private @param {Step<State>} step @param {boolean} isFirst */
  offer(step, isFirst) {
    const { machine } = this.walk;
    const { target } = step;
    const state = this.walk.state();
    const changed = changes(this.model.parts, machine.values(state), machine.values(target ?? state));
    const others = step.hasOtherCases ? "; one case of many" : "";
    const needs = step.needs.length > 0 ? `if ${this.spell(step.needs)}${others}` : "";
    const button = make(
      "button",
      { tabindex: isFirst ? "0" : "-1", "aria-disabled": String(target === null) },
      make("b", {}, step.action),
      ...(step.isHidden ? [" ", make("em", {}, "hidden")] : []),
      " ",
      make("span", { class: step.error ? "error" : "" }, step.error ? `goes wrong: ${step.error}` : listed(changed, 4)),
      ...(needs ? [" ", make("small", {}, needs)] : []),
    );
    button.addEventListener("click", () => {
      if (target === null) return;
      this.walk.steps.push(step);
      this.show();
    });
    for (const type of ["pointerenter", "focus"]) {
      button.addEventListener(type, () => this.drawing.markLines("offered", step.lines));
    }
    for (const type of ["pointerleave", "blur"]) {
      button.addEventListener(type, () => this.drawing.markLines("offered", []));
    }
    return button;
  }

  /** Lists the steps so far, each as a way back, and what they ask of a product. @private */
  listTaken() {
    const { steps, configuration } = this.walk;
    const first = Math.max(steps.length - MOST_TAKEN, 0);
    const buttons = steps.slice(first).map((step, at) => {
      const kind = step.isHidden ? "chip hidden" : "chip";
      const attributes = { class: kind, title: "Go back to just after this step", tabindex: "-1" };
      const button = make("button", attributes, `${first + at + 1}: ${step.action}`);
      button.addEventListener("click", () => this.goBack(first + at + 1));
      return button;
    });
    const needs = this.walk.decided().filter((literal) => configuration.allows(-literal));
    byId("needs").textContent = needs.length > 0 ? `This walk needs ${this.spell(needs)}.` : "";
    byId("taken").replaceChildren(...(steps.length > 0 ? buttons : [make("span", { class: "note" }, "No step yet.")]));
    byId("taken").scrollTop = byId("taken").scrollHeight;
  }
}

/**
 * Lets a walk start from any state, by its name or by a click on it.
 * @param {Walker<number>} walker
 * @param {string[]} names By state.
 * @param {number[][]} places By state.
 */
export function enableJumps(walker, names, places) {
  field("state").addEventListener("input", () => {
    const state = names.indexOf(field("state").value);
    if (state >= 0) walker.startAt(state);
    const found = names.filter((name) => matches(name, "state"));
    byId("state-names").replaceChildren(...found.slice(0, 50).map((value) => make("option", { value })));
  });
  for (const box of walker.drawing.states) {
    const state = places.findIndex((own) => own[0] === Number(box.dataset.state));
    if (state < 0) continue;
    box.classList.add("clickable");
    box.addEventListener("click", () => walker.startAt(state));
  }
}
