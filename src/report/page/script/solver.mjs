// A small SAT solver that learns from conflicts (Marques-Silva and Sakallah, 1999).

/** @import {Clause} from "./data.mjs" */

/** One question may take this many conflicts, so that the page never hangs. */
const MOST_CONFLICTS = 50_000;

export class TooHard extends Error {}

export class Solver {
  /**
   * @param {number} variables
   * @param {Clause[]} clauses
   */
  constructor(variables, clauses) {
    this.variables = variables;
    /** By variable: 1, -1, or 0 while it has no value. */
    this.values = new Int8Array(variables + 1);
    /** By variable, the value to try first. */
    this.phases = new Int8Array(variables + 1).fill(-1);
    this.levels = new Int32Array(variables + 1);
    /** @type {(Clause | null)[]} */
    this.reasons = Array(variables + 1).fill(null);
    /** @type {Clause[][]} At `variables` plus a literal, the clauses that have it first or second. */
    this.watchers = Array.from({ length: 2 * variables + 1 }, () => []);
    /** @type {number[]} */
    this.trail = [];
    /** @type {number[]} Where in the trail each decision stands. */
    this.decisions = [];
    /** @type {number[]} The variables of recent conflicts, which are decided first. */
    this.recent = [];
    this.propagated = 0;
    this.unvisited = 1;
    this.isVoid = false;
    for (const clause of clauses) {
      const literals = clause.length === 2 && clause[0] !== clause[1] ? [...clause] : [...new Set(clause)];
      if (literals.length > 1) this.watch(literals);
      else if (literals.length === 0 || this.value(literals[0]) < 0) this.isVoid = true;
      else if (this.value(literals[0]) === 0) this.assign(literals[0], null);
    }
  }

  /**
   * 1 if the literal holds, -1 if its negation does, else 0. After a success, none is 0.
   * @param {number} literal
   */
  value(literal) {
    return literal > 0 ? this.values[literal] : -this.values[-literal];
  }

  /**
   * Whether the clauses can be satisfied, together with these literals.
   * @param {number[]} assumed
   */
  solve(assumed = []) {
    this.backtrack(0);
    let conflicts = 0;
    while (!this.isVoid) {
      const conflict = this.propagate();
      if (conflict) {
        if (++conflicts > MOST_CONFLICTS) throw new TooHard();
        if (this.decisions.length === 0) this.isVoid = true;
        else this.learn(conflict);
        continue;
      }
      const literal = assumed.find((it) => this.value(it) <= 0) ?? this.choose();
      if (literal && this.value(literal) < 0) return false;
      if (!literal) return true;
      this.decisions.push(this.trail.length);
      this.assign(literal, null);
    }
    return false;
  }

  /** @private @param {Clause} clause */
  watch(clause) {
    this.watchers[this.variables + clause[0]].push(clause);
    this.watchers[this.variables + clause[1]].push(clause);
  }

  /** @private @param {number} literal @param {Clause | null} reason */
  assign(literal, reason) {
    const variable = Math.abs(literal);
    this.values[variable] = Math.sign(literal);
    this.levels[variable] = this.decisions.length;
    this.reasons[variable] = reason;
    this.trail.push(literal);
  }

  /** @private @param {number} level */
  backtrack(level) {
    if (level >= this.decisions.length) return;
    for (const literal of this.trail.splice(this.decisions[level])) this.values[Math.abs(literal)] = 0;
    this.decisions.length = level;
    this.propagated = this.trail.length;
    this.unvisited = 1;
  }

  /** The next decision, or 0 if every variable has a value. @private */
  choose() {
    for (let variable = this.recent.pop(); variable; variable = this.recent.pop()) {
      if (!this.values[variable]) return variable * this.phases[variable];
    }
    while (this.values[this.unvisited]) this.unvisited++;
    return this.unvisited > this.variables ? 0 : this.unvisited * this.phases[this.unvisited];
  }

  /** Assigns what the clauses force, and returns one that fails if there is one. @private */
  propagate() {
    while (this.propagated < this.trail.length) {
      const lost = -this.trail[this.propagated++];
      const watchers = this.watchers[this.variables + lost];
      for (let at = watchers.length - 1; at >= 0; at--) {
        const clause = watchers[at];
        if (clause[0] === lost) [clause[0], clause[1]] = [clause[1], lost];
        if (this.value(clause[0]) > 0) continue;
        let other = 2;
        while (other < clause.length && this.value(clause[other]) < 0) other++;
        if (other < clause.length) {
          [clause[1], clause[other]] = [clause[other], lost];
          this.watchers[this.variables + clause[1]].push(clause);
          watchers[at] = watchers[watchers.length - 1];
          watchers.pop();
        } else if (this.value(clause[0]) < 0) return clause;
        else this.assign(clause[0], clause);
      }
    }
    return null;
  }

  /** Adds the clause at the conflict's first unique implication point. @private @param {Clause} conflict */
  learn(conflict) {
    const [seen, earlier] = [new Set(), /** @type {number[]} */ ([])];
    let [clause, open, at] = [conflict, 0, this.trail.length];
    do {
      for (const literal of clause) {
        const variable = Math.abs(literal);
        if (seen.has(variable) || this.levels[variable] === 0) continue;
        seen.add(variable);
        this.recent.push(variable);
        if (this.levels[variable] === this.decisions.length) open++;
        else earlier.push(literal);
      }
      do at--;
      while (!seen.has(Math.abs(this.trail[at])));
      clause = this.reasons[Math.abs(this.trail[at])] ?? [];
    } while (--open > 0);
    earlier.sort((a, b) => this.levels[Math.abs(b)] - this.levels[Math.abs(a)]);
    const learnt = [-this.trail[at], ...earlier];
    this.backtrack(earlier.length > 0 ? this.levels[Math.abs(earlier[0])] : 0);
    if (earlier.length > 0) this.watch(learnt);
    this.assign(learnt[0], learnt);
  }
}
