// A run of the model that the reader chooses step by step.
//
// Where the switches leave a guard open, a step splits into cases. Taking one commits the walk to the products
// of that case, so at least one product can always take the whole walk.

/** @import {Holds, Machine, Move} from "./data.mjs" */
/** @import {Configuration} from "./family.mjs" */

/** Of a step that has more cases than this, only the first is offered. */
const MOST_CASES = 4;
/** The cases of one step that are tried, so that the page never hangs. */
const MOST_TRIED = 300;

/**
 * Some of the products. `decided` has a literal for each guard that was asked about, and `needs` for those of them
 * that were open.
 * @typedef {{decided: number[], needs: number[]}} Case
 */

/**
 * @template State
 * @typedef {Move<State> & Case & {hasOtherCases: boolean}} Step
 */

/** @template State */
export class Walk {
  /**
   * @param {Machine<State>} machine
   * @param {Configuration} configuration
   */
  constructor(machine, configuration) {
    this.machine = machine;
    this.configuration = configuration;
    this.start = machine.initial;
    /** @type {Step<State>[]} */
    this.steps = [];
  }

  /** The state after the first `count` steps. */
  state(count = this.steps.length) {
    return this.steps[count - 1]?.target ?? this.start;
  }

  /** What a product satisfies if it can take the walk. */
  decided() {
    return [...new Set(this.steps.flatMap((step) => step.decided))];
  }

  /**
   * Goes on with other products, from the last step that one of them can come to.
   * @param {Configuration} configuration
   * @returns {Step<State> | undefined} The earliest step that is taken back, if any.
   */
  configure(configuration) {
    this.configuration = configuration;
    let lost;
    while (!configuration.allowsAll(this.decided())) lost = this.steps.pop();
    return lost;
  }

  /**
   * Runs `compute` for each way in which the products that satisfy `assumed` can answer its questions. The case in
   * which all open guards hold comes first.
   * @private
   * @template Result
   * @param {number[]} assumed
   * @param {(holds: Holds) => Result} compute
   * @returns {Generator<Case & {result: Result}>}
   */
  *cases(assumed, compute) {
    /** @type {number[][]} */
    const pending = [[]];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [needs, decided] = [next, new Set(next)];
      const isPossible = (/** @type {number} */ literal) => {
        return this.configuration.allowsAll([...assumed, ...needs, literal]);
      };
      const result = compute((guard) => {
        const literal = this.configuration.family.guards[guard];
        if (decided.has(literal) || decided.has(-literal)) return decided.has(literal);
        const holds = isPossible(literal);
        if (holds && isPossible(-literal)) {
          pending.push([...needs, -literal]);
          needs.push(literal);
        }
        decided.add(holds ? literal : -literal);
        return holds;
      });
      yield { result, needs, decided: [...decided] };
    }
  }

  /**
   * What can happen next, or null if the page does not know. For one product, the list is always complete.
   * @returns {{steps: Step<State>[], isComplete: boolean} | null}
   */
  offers() {
    const [starters, assumed] = [this.machine.starters(this.state()), this.decided()];
    if (!starters) return null;
    /** @type {Step<State>[]} */
    const steps = [];
    /** @type {Map<string, number[]>} For each action that has too many cases, the one that is offered. */
    const firstCases = new Map();
    let isComplete = true;
    for (const starter of starters) {
      let [found, tried] = [0, 0];
      const first = steps.length;
      for (const { result, ...products } of this.cases(assumed, starter)) {
        steps.push(...result.map((move) => ({ ...move, ...products, hasOtherCases: false })));
        found += Number(result.length > 0);
        const isCrowded = found > MOST_CASES || result.some((move) => firstCases.has(move.action));
        if (isCrowded && !firstCases.has(steps[first].action)) firstCases.set(steps[first].action, steps[first].needs);
        if (isCrowded || ++tried > MOST_TRIED) {
          isComplete = false;
          break;
        }
      }
    }
    const isOffered = (/** @type {Step<State>} */ step) => {
      const firstCase = firstCases.get(step.action);
      step.hasOtherCases = firstCase !== undefined;
      return !firstCase || this.configuration.allowsAll([...assumed, ...firstCase, ...step.needs]);
    };
    return { steps: steps.filter(isOffered), isComplete };
  }

  /** In how many of the products a run may end where the walk is. */
  finality() {
    const answers = new Set();
    for (const { result } of this.cases(this.decided(), (holds) => this.machine.isFinal(this.state(), holds))) {
      if (answers.add(result).size > 1) return "some";
    }
    return answers.has(true) ? "all" : "none";
  }
}
