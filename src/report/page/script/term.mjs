// Expressions over data, as `src/model/compose/term.rs` defines them. Every value is an integer of 64 bits.

/**
 * A string is a value, a number is a slot, and a list is an operator with its operands. The slots of a state
 * are its variables, and then the local states of its components.
 * @typedef {string | number | [string, ...any[]]} Term
 */

/** The value of a variable that nothing has been assigned to yet. */
export const UNSET = -(2n ** 63n);

/** A step goes wrong, as one does that takes a variable out of its range. */
export class WrongStep extends Error {}

/** @param {bigint} left @param {bigint} right */
function remainder(left, right) {
  if (right === 0n) throw new WrongStep("division by zero");
  return left % right;
}

/** @param {bigint} left @param {bigint} right */
function modulo(left, right) {
  const rest = remainder(left, right);
  return rest >= 0n ? rest : rest + (right < 0n ? -right : right);
}

/** @type {Record<string, (left: bigint, right: bigint) => bigint | boolean>} */
const OPERATORS = {
  Add: (left, right) => left + right,
  Subtract: (left, right) => left - right,
  Multiply: (left, right) => left * right,
  Divide: (left, right) => (left - modulo(left, right)) / right,
  Modulo: modulo,
  Remainder: remainder,
  Min: (left, right) => (left < right ? left : right),
  Max: (left, right) => (left > right ? left : right),
  Equal: (left, right) => left === right,
  NotEqual: (left, right) => left !== right,
  Less: (left, right) => left < right,
  AtMost: (left, right) => left <= right,
  Greater: (left, right) => left > right,
  AtLeast: (left, right) => left >= right,
};

/**
 * @param {Term} term
 * @param {bigint[]} slots
 * @param {import("./data.mjs").Holds} holds
 * @returns {bigint}
 */
export function evaluate(term, slots, holds) {
  if (typeof term === "string") return BigInt(term);
  if (typeof term === "number") {
    if (slots[term] === UNSET) throw new WrongStep("a variable is read before it has a value");
    return slots[term];
  }
  const operand = (/** @type {number} */ at) => evaluate(term[at], slots, holds);
  if (term[0] === "Guard") return BigInt(holds(term[1]));
  if (term[0] === "Choice") return operand(operand(1) !== 0n ? 2 : 3);
  if (term[0] === "Element") return slots[term[1] + Number(operand(2))];
  if (term[0] === "Index") {
    const [index, length] = [operand(2), operand(3)];
    if (index < 0n || index >= length) throw new WrongStep(`${term[1]} has no item ${index}`);
    return index;
  }
  const value = BigInt(OPERATORS[term[0]](operand(1), operand(2)));
  if (value <= UNSET || value >= -UNSET) throw new WrongStep("a number outgrows 64 bits");
  return value;
}
