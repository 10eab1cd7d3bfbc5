// What some choices of features leave of a family.

import { Solver } from "./solver.mjs";

/** @import {Family, Modality, Rule} from "./data.mjs" */

/** The products that agree with some choices. Each literal is asked about only once. */
export class Configuration {
  /**
   * @param {Family} family
   * @param {number[]} choices Literals of features.
   */
  constructor(family, choices) {
    this.family = family;
    this.choices = choices;
    const rules = family.rules.flatMap((rule) => rule.clauses);
    this.solver = new Solver(family.variables, [...choices.map((it) => [it]), ...rules, ...family.definitions]);
    /** @type {Map<number, boolean>} */
    this.answers = new Map();
    this.isValid = this.solver.solve();
    /** One of the products, with few features, as a literal for each feature. */
    this.example = family.features.map((_, at) => (at + 1) * this.solver.value(at + 1));
    if (this.isValid) this.remember();
  }

  /** Notes all that the last solution shows to be possible, and steers the next away from it. @private */
  remember() {
    for (let variable = 1; variable <= this.family.variables; variable++) {
      const value = this.solver.value(variable);
      this.answers.set(variable * value, true);
      this.solver.phases[variable] = -value;
    }
  }

  /** Whether some product satisfies the literal. @param {number} literal */
  allows(literal) {
    if (!this.answers.has(literal)) {
      if (this.solver.solve([literal])) this.remember();
      else this.answers.set(literal, false);
    }
    return this.answers.get(literal) === true;
  }

  /** Whether some product satisfies all the literals. @param {number[]} literals */
  allowsAll(literals) {
    if (!literals.every((literal) => this.allows(literal))) return false;
    const open = new Set(literals.filter((literal) => this.allows(-literal)));
    return open.size <= 1 || this.solver.solve([...open]);
  }

  /** @param {number} literal @returns {Modality} */
  modality(literal) {
    if (!this.allows(literal)) return "prohibited";
    return this.allows(-literal) ? "optional" : "must";
  }

  isOneProduct() {
    return this.example.every((literal) => !this.allows(-literal));
  }
}

/**
 * Some choices and rules that together leave no product, of which none can be spared (Junker, 2004).
 * @param {Family} family
 * @param {number[]} choices They must leave no product.
 * @returns {{choices: number[], rules: Rule[]}}
 */
export function conflict(family, choices) {
  const chosen = choices.map((literal) => ({ text: "", place: "", clauses: [[literal]] }));
  /** @param {Rule[]} rules */
  const isVoid = (rules) =>
    !new Solver(family.variables, [...rules.flatMap((rule) => rule.clauses), ...family.definitions]).solve();
  /** @type {(kept: Rule[], hasGrown: boolean, open: Rule[]) => Rule[]} */
  const needed = (kept, hasGrown, open) => {
    if (hasGrown && isVoid(kept)) return [];
    if (open.length <= 1) return open;
    const [first, second] = [open.slice(0, open.length >> 1), open.slice(open.length >> 1)];
    const late = needed([...kept, ...first], true, second);
    return [...needed([...kept, ...late], late.length > 0, first), ...late];
  };
  const core = new Set(needed([], false, [...chosen, ...family.rules]));
  return {
    choices: choices.filter((_, at) => core.has(chosen[at])),
    rules: family.rules.filter((rule) => core.has(rule)),
  };
}
