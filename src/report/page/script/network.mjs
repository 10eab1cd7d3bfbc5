// The steps of components with data, in one product. `docs/fam.md` has the rules, under "Shared actions".

import { TooHard } from "./solver.mjs";
import { WrongStep, evaluate } from "./term.mjs";
import { Variables } from "./variables.mjs";

/** @import {Holds, Machine, Move} from "./data.mjs" */
/** @import {Term} from "./term.mjs" */
/** @import {Domain, Update, Variable} from "./variables.mjs" */

/**
 * What `src/model/compose/export.rs` writes.
 * @typedef {object} Network
 * @property {Component[]} components
 * @property {Variable[]} variables
 * @property {{name: string, isHidden: boolean, listeners: number[], isOpen: boolean}[]} channels
 * @property {string[]} symbols
 * @property {NetworkRule[]} rules
 * @property {Record<string, boolean>} hidden Whether the user hides an action: with its arguments, or else without.
 */

/**
 * @typedef {object} Component
 * @property {string[]} states
 * @property {{written: number, final: number}[]} locals The written states, and then those before a reply.
 * @property {number} initial
 * @property {number} presence
 */

/**
 * @typedef {object} NetworkRule
 * @property {number} component
 * @property {number} source
 * @property {number} target
 * @property {number} channel
 * @property {"tau" | "!" | "?" | ""} kind
 * @property {number} guard
 * @property {number | null} line
 * @property {[Term, Domain][]} arguments
 * @property {Term} condition
 * @property {Update[]} updates
 */

/** @typedef {bigint[]} NetworkState The variables, and then the local states. */

/** Listeners that each have a choice multiply the steps. Beyond this many, the page gives up. */
const MOST_JOINT_STEPS = 5000;

const listens = (/** @type {NetworkRule} */ rule) => rule.kind === "?" || rule.kind === "";

/** What `compute` gives, or how it goes wrong. @template T @param {() => T} compute */
function attempt(compute) {
  try {
    return compute();
  } catch (error) {
    if (error instanceof WrongStep) return error;
    throw error;
  }
}

/** @implements {Machine<NetworkState>} */
export class NetworkMachine {
  /** @param {Network} network */
  constructor(network) {
    const { components, variables, rules } = network;
    this.network = network;
    this.variables = new Variables(variables, network.symbols);
    this.initial = [...variables, ...components].map((it) => BigInt(it.initial));
    /** By component and local state. */
    this.leaving = components.map(({ locals }) => locals.map(() => /** @type {NetworkRule[]} */ ([])));
    for (const rule of rules) this.leaving[rule.component][rule.source].push(rule);
    let places = 0;
    this.firstPlaces = components.map(({ states }) => (places += states.length) - states.length);
  }

  /** @private @param {NetworkState} state */
  locals(state) {
    return state.slice(this.network.variables.length).map(Number);
  }

  /** @param {NetworkState} state */
  starters(state) {
    const rules = this.locals(state).flatMap((local, component) => this.leaving[component][local]);
    return rules.map((rule) => (/** @type {Holds} */ holds) => this.start(rule, state, holds));
  }

  /**
   * The values of the arguments of `rule`, or null if it does not apply.
   * @private
   * @param {NetworkRule} rule
   * @param {NetworkState} state
   * @param {Holds} holds
   */
  offer(rule, state, holds) {
    return attempt(() => {
      if (evaluate(rule.condition, state, holds) === 0n) return null;
      return rule.arguments.map(([term]) => evaluate(term, state, holds));
    });
  }

  /**
   * The steps that `first` starts. A sender starts a step. On an open channel, the first listener that is present does.
   * @private
   * @param {NetworkRule} first
   * @param {NetworkState} state
   * @param {Holds} holds
   * @returns {Move<NetworkState>[]}
   */
  start(first, state, holds) {
    const { components, channels } = this.network;
    const { listeners, isOpen } = channels[first.channel];
    const values = this.offer(first, state, holds);
    if (values === null || (listens(first) && !isOpen && !(values instanceof WrongStep))) return [];
    if (!holds(components[first.component].presence) || !holds(first.guard)) return [];
    if (values instanceof WrongStep) return [this.move([first], [], values)];

    const locals = this.locals(state);
    let teams = [[first]];
    for (const partner of first.kind === "tau" ? [] : listeners) {
      if (partner === first.component || !holds(components[partner].presence)) continue;
      if (listens(first) && partner < first.component) return [];
      const joining = this.leaving[partner][locals[partner]].filter((rule) => {
        const own = rule.channel === first.channel && listens(rule) && this.offer(rule, state, holds);
        return Array.isArray(own) && own.join() === values.join() && holds(rule.guard);
      });
      if (joining.length === 0) return [];
      teams = teams.flatMap((team) => joining.map((rule) => [...team, rule]));
      if (teams.length > MOST_JOINT_STEPS) throw new TooHard();
    }
    return teams.map((team) => this.move(team, values, attempt(() => this.target(team, state, holds))));
  }

  /**
   * Where the `team` of rules leads. Their updates still see the local states from before the step.
   * @private
   * @param {NetworkRule[]} team
   * @param {NetworkState} state
   * @param {Holds} holds
   */
  target(team, state, holds) {
    const slots = [...state];
    for (const update of team.flatMap((rule) => rule.updates)) this.variables.apply(update, slots, holds);
    for (const rule of team) slots[this.network.variables.length + rule.component] = BigInt(rule.target);
    return slots;
  }

  /**
   * @private
   * @param {NetworkRule[]} team
   * @param {bigint[]} values
   * @param {NetworkState | WrongStep} outcome
   * @returns {Move<NetworkState>}
   */
  move(team, values, outcome) {
    const { channels, hidden } = this.network;
    const { name, isHidden } = channels[team[0].channel];
    const mark = ["!", "?"].find((kind) => team.some((rule) => rule.kind === kind)) ?? "";
    const shown = values.map((value, at) => this.variables.show(value, team[0].arguments[at][1]));
    const action = name === "tau" || shown.length === 0 ? name + mark : `${name}(${shown.join(",")})${mark}`;
    const known = [action, name + mark].find((it) => Object.hasOwn(hidden, it));
    return {
      action,
      isHidden: isHidden || (known !== undefined && hidden[known]),
      lines: team.flatMap((rule) => rule.line ?? []),
      ...(outcome instanceof WrongStep ? { target: null, error: outcome.message } : { target: outcome, error: null }),
    };
  }

  /** @param {NetworkState} state @param {Holds} holds */
  isFinal(state, holds) {
    const { components } = this.network;
    const hasEnded = (/** @type {number} */ local, /** @type {number} */ at) => {
      return holds(components[at].locals[local].final) || !holds(components[at].presence);
    };
    return this.locals(state).every(hasEnded) && components.some((it) => holds(it.presence));
  }

  /** @private @param {number} component @param {number} local */
  place(component, local) {
    return this.firstPlaces[component] + this.network.components[component].locals[local].written;
  }

  /** @param {NetworkState} state */
  places(state) {
    return this.locals(state).map((local, component) => this.place(component, local));
  }

  /** @param {NetworkState} state */
  values(state) {
    const current = this.locals(state);
    const names = this.network.components.map(({ states, locals }, at) => states[locals[current[at]].written]);
    return [...names, ...this.variables.values(state)];
  }

  /** @param {Holds} mayHold */
  reachablePlaces(mayHold) {
    const places = this.network.components.flatMap(({ initial, presence }, component) => {
      const locals = new Set(mayHold(presence) ? [initial] : []);
      for (const local of locals) {
        for (const rule of this.leaving[component][local]) if (mayHold(rule.guard)) locals.add(rule.target);
      }
      return [...locals].map((local) => this.place(component, local));
    });
    return new Set(places);
  }
}
