// The feature switches. They take only settings that some valid product has.

import { all, byId, field, listed, make, matches, numbers } from "./dom.mjs";
import { Configuration, conflict } from "./family.mjs";
import { TooHard } from "./solver.mjs";

/** @import {Family} from "./data.mjs" */

const MOST_SWITCHES = 150;
const SETTINGS = /** @type {const} */ ([["off", -1], ["any", 0], ["on", 1]]);

export class Switches {
  /**
   * @param {Family} family
   * @param {(configuration: Configuration) => void} show
   */
  constructor(family, show) {
    this.family = family;
    this.show = show;
    this.configuration = new Configuration(family, []);
    byId("release").addEventListener("click", () => this.choose([]));
    byId("complete").addEventListener("click", () => this.choose(this.configuration.example));
    field("feature-filter").hidden = family.features.length <= 16;
    field("feature-filter").addEventListener("input", () => this.list());
    document.getElementById("listed")?.addEventListener("change", (event) => {
      const list = /** @type {HTMLSelectElement} */ (event.target);
      this.choose(list.selectedIndex > 0 ? this.product(list.value) : [], list.selectedIndex);
    });
    for (const button of all(document, "[data-product]")) {
      button.addEventListener("click", () => {
        this.choose(this.product(button.dataset.product));
        byId("model").scrollIntoView();
        byId("switches").focus({ preventScroll: true });
      });
    }
    // A link within the page starts a new entry of the browser's history.
    window.addEventListener("hashchange", () => this.remember());
    this.list();
    this.summarise(this.configuration);
  }

  /** Keeps the choices in the browser's history, by name, as the page may be written anew. @private */
  remember() {
    const choices = this.configuration.choices.map((it) => [this.family.features[Math.abs(it) - 1].name, it > 0]);
    history.replaceState({ choices }, "");
  }

  /** Takes up the choices with which the reader left the page, if any. */
  restore() {
    /** @type {Map<string, boolean>} */
    const kept = new Map(history.state?.choices);
    const choices = this.family.features.flatMap(({ name }, at) => {
      return kept.has(name) ? [kept.get(name) ? at + 1 : -at - 1] : [];
    });
    if (choices.length > 0) this.choose(choices);
  }

  /** The choices that select just the features at these positions. @private @param {string} [positions] */
  product(positions) {
    const selected = new Set(numbers(positions));
    return this.family.features.map((_, at) => (selected.has(at) ? at + 1 : -at - 1));
  }

  /**
   * Takes the choices, or says why not.
   * @private
   * @param {number[]} choices
   * @param {number} [option] The position in the list of products that they come from.
   */
  choose(choices, option) {
    const before = this.configuration;
    // If the page got shorter while it is scrolled to its end, the switches would move.
    byId("model").style.minHeight = `${byId("model").offsetHeight}px`;
    try {
      const configuration = new Configuration(this.family, choices);
      byId("refusal").textContent = configuration.isValid ? "" : this.refusal(choices);
      if (configuration.isValid) this.display(configuration);
    } catch (error) {
      if (!(error instanceof TooHard)) throw error;
      byId("refusal").textContent = "This setting is too hard for the page to decide. Try `refam features --where`.";
      this.display(before);
    }
    this.mark();
    this.markListed(this.configuration === before ? undefined : option);
    this.remember();
  }

  /** Selects the listed product that the switches are set to, if any. @private @param {number} [option] */
  markListed(option) {
    const list = document.getElementById("listed");
    if (!(list instanceof HTMLSelectElement)) return;
    const { choices } = this.configuration;
    const selection = choices.filter((it) => it > 0).sort((a, b) => a - b).map((it) => it - 1).join(" ");
    const isSet = choices.length === this.family.features.length;
    list.selectedIndex = option ?? Math.max([...list.options].findIndex((it) => isSet && it.value === selection), 0);
  }

  /** @private @param {Configuration} configuration */
  display(configuration) {
    this.summarise(configuration);
    this.show(configuration);
    this.configuration = configuration;
  }

  /** @private @param {number[]} literals */
  spell(literals) {
    const name = (/** @type {number} */ it) => this.family.features[Math.abs(it) - 1].name;
    return listed(literals.map((it) => `${name(it)} ${it > 0 ? "on" : "off"}`), 12);
  }

  /** @private @param {number[]} choices */
  refusal(choices) {
    const core = conflict(this.family, choices);
    const rules = core.rules.map(({ text, place }) => `• ${text}${place && ` (${place})`}`);
    const more = rules.length > 8 ? [`and ${rules.length - 8} more`] : [];
    const heading = `Refused: no product has ${this.spell(core.choices)}, because of`;
    return [heading, ...rules.slice(0, 8), ...more].join("\n");
  }

  /** Says which products are shown, and what the check found for them. @private @param {Configuration} shown */
  summarise(shown) {
    const { features, where, everything, verdict } = this.family;
    const isOne = shown.isOneProduct();
    const conditions = [where ?? "", this.spell(shown.choices)].filter((it) => it !== "");
    let text = conditions.length > 0 ? `The products with ${conditions.join(", and with ")}.` : everything;
    if (isOne) {
      text = `One product: {${listed(features.filter((_, at) => shown.example[at] > 0).map((it) => it.name), 24)}}.`;
    }
    let tone = "";
    if (verdict) {
      const kinds = [
        { literal: verdict.fails, tone: "bad", one: "It fails.", many: "fail" },
        { literal: verdict.unchecked, tone: "", one: "It is not listed, so it was not checked.", many: "were not checked" },
        { literal: verdict.conforms, tone: "good", one: "It conforms.", many: "conform" },
      ].filter((kind) => shown.allows(kind.literal));
      const some = `Some ${kinds.map((kind) => kind.many).join(", some ")}.`;
      text += ` ${isOne ? kinds[0].one : kinds.length > 1 ? some : `All ${kinds[0].many}.`}`;
      tone = kinds.length > 1 && kinds[0].tone === "bad" ? "doubtful" : kinds[0].tone;
    }
    Object.assign(byId("selection"), { textContent: text, className: tone });
  }

  /** Makes a switch for each feature that is sought. Of too many, those that guards name come first. @private */
  list() {
    const { features } = this.family;
    const found = [...features.keys()].filter((at) => matches(features[at].name, "feature-filter"));
    const shown = [...found].sort((a, b) => Number(features[b].guarded) - Number(features[a].guarded));
    const rows = shown.slice(0, MOST_SWITCHES).sort((a, b) => a - b).map((at) => this.row(at));
    const rest = found.length - rows.length;
    const note = found.length === 0 ? "No feature has that in its name." : rest > 0 && `Search for ${rest} more.`;
    byId("features").replaceChildren(...rows, ...(note ? [make("p", { class: "note" }, note)] : []));
    this.mark();
  }

  /** @private @param {number} at */
  row(at) {
    const { features } = this.family;
    const { name } = features[at];
    const settings = SETTINGS.map(([value, sign]) => {
      const input = make("input", { type: "radio", name: `feature-${at}`, value, autocomplete: "off" });
      input.addEventListener("change", () => {
        const others = this.configuration.choices.filter((literal) => Math.abs(literal) !== at + 1);
        this.choose(sign ? [...others, sign * (at + 1)] : others);
        all(byId("features"), `[name=feature-${at}]:checked`)[0].focus({ preventScroll: true });
      });
      return make("label", {}, input, value);
    });
    let depth = 0;
    for (let up = features[at].parent; up !== null && depth < 6; up = features[up].parent) depth++;
    const style = `padding-left:${depth * 12}px`;
    const label = make("span", { style, title: name }, make("b", {}, name), make("small", {}));
    const group = make("div", { class: "settings", role: "radiogroup", "aria-label": name }, ...settings);
    return make("div", { class: "feature", "data-feature": String(at) }, label, group);
  }

  /** Sets every switch to what is chosen, and says which features that forces. @private */
  mark() {
    const chosen = new Set(this.configuration.choices);
    for (const row of all(byId("features"), ".feature")) {
      const variable = Number(row.dataset.feature) + 1;
      const value = { must: "on", optional: "any", prohibited: "off" }[this.configuration.modality(variable)];
      const setting = chosen.has(variable) || chosen.has(-variable) ? value : "any";
      /** @type {HTMLInputElement} */ (all(row, `[value=${setting}]`)[0]).checked = true;
      row.setAttribute("class", `feature ${value}`);
      all(row, "small")[0].textContent = setting === value ? "" : `forced ${value}`;
    }
  }
}
