// The types of the data in the page. A literal is a variable's number, negative if it is negated.
// Variables count from 1, and the features come first.

/**
 * @typedef {number[]} Clause
 * @typedef {{text: string, place: string, clauses: Clause[]}} Rule
 * @typedef {{name: string, parent: number | null, guarded: boolean}} Feature
 * @typedef {"must" | "optional" | "prohibited"} Modality
 */

/**
 * @typedef {object} Family
 * @property {Feature[]} features
 * @property {number} variables
 * @property {Rule[]} rules What a valid product satisfies.
 * @property {Clause[]} definitions What the literals below mean. They exclude no product.
 * @property {number[]} guards
 * @property {string | null} where The condition that narrows the page. It is one of the rules.
 * @property {string} everything What is shown if there is no such condition, and no switch is set.
 * @property {{fails: number, conforms: number, unchecked: number} | null} verdict
 */

/**
 * A component or a variable. Its `presence` is a guard, and a guard is a position in `Family.guards`. The first
 * guard always holds.
 * @typedef {{name: string, isVariable: boolean, presence: number}} Part
 * @typedef {{listed: ListedStates} | {network: import("./network.mjs").Network}} Behaviour
 * @typedef {{parts: Part[], guards: string[]} & Behaviour} Model
 */

/**
 * The states near the start, of which the first is the initial one. All but `actions` are by state.
 * @typedef {object} ListedStates
 * @property {{action: string, isHidden: boolean}[]} actions
 * @property {string[][]} values
 * @property {number[][]} places
 * @property {number[]} finals The guard of the products in which it is final.
 * @property {[action: number, guard: number, target: number, ...lines: number[]][][]} outgoing
 *   Missing or null for the states at the edge of what the page knows.
 */

/**
 * Whether a guard holds in the product that is being walked.
 * @typedef {(guard: number) => boolean} Holds
 */

/**
 * A step from some state, with the written `lines` that take part. One that goes wrong has no target.
 * @template State
 * @typedef {{action: string, isHidden: boolean, lines: number[], target: State | null, error: string | null}} Move
 */

/**
 * What a walk needs of a model.
 * @template State
 * @typedef {object} Machine
 * @property {State} initial
 * @property {(state: State) => ((holds: Holds) => Move<State>[])[] | null} starters For each transition that may
 *   start a step, the steps that it starts in a product. Null if the page does not know them.
 * @property {(state: State, holds: Holds) => boolean} isFinal
 * @property {(state: State) => number[]} places The boxes of the picture that it is in.
 * @property {(state: State) => string[]} values By part.
 * @property {(mayHold: Holds) => Set<number> | null} reachablePlaces Those to which lines with such guards lead.
 */

/**
 * @typedef {"passed" | "failed" | "inconclusive" | "error" | "reused" | "not_run" | "to-run" | "to-reuse"} Standing
 * @typedef {{id: string, about: string, when: string | null, cells: [product: number, reason: number][]}} Test
 * @typedef {{tests: Test[], products: {name: string, features: string[]}[], reasons: [Standing, string][]}} Grid
 * @typedef {{family: Family, model: Model, grid: Grid}} Data
 */

export {};
