// The steps of a model whose states are listed in the page.

/** @import {Holds, ListedStates, Machine, Move} from "./data.mjs" */

/** @implements {Machine<number>} */
export class ListedMachine {
  /** @param {ListedStates} data */
  constructor(data) {
    this.data = data;
    this.initial = 0;
  }

  /** @param {number} state */
  starters(state) {
    const starter = (/** @type {number[]} */ [action, guard, target, ...lines]) => {
      /** @type {Move<number>} */
      const move = { ...this.data.actions[action], lines, target, error: null };
      return (/** @type {Holds} */ holds) => (holds(guard) ? [move] : []);
    };
    return this.data.outgoing[state]?.map(starter) ?? null;
  }

  /** @param {number} state @param {Holds} holds */
  isFinal(state, holds) {
    return holds(this.data.finals[state]);
  }

  /** @param {number} state */
  places(state) {
    return this.data.places[state];
  }

  /** @param {number} state */
  values(state) {
    return this.data.values[state];
  }

  /** @param {Holds} mayHold */
  reachablePlaces(mayHold) {
    const states = new Set([this.initial]);
    for (const state of states) {
      const steps = this.data.outgoing[state];
      if (!steps) return null;
      for (const [, guard, target] of steps) if (mayHold(guard)) states.add(target);
    }
    return new Set([...states].flatMap((state) => this.places(state)));
  }
}
