// The variables of a network, and what a step does to them, as `src/model/compose/update.rs` defines it.

import { UNSET, WrongStep, evaluate } from "./term.mjs";

/** @import {Term} from "./term.mjs" */

/**
 * An array is a run of scalars. A queue is its length, and then its items.
 * @typedef {{kind: "bool"} | {kind: "range", low: string, high: string} | {kind: "symbols", members: number[]}} Domain
 * @typedef {"scalar" | "length" | "item"} Role
 * @typedef {"Assign" | "Push" | "Pop" | "Clear"} Operation
 * @typedef {{name: string, role: Role, domain: Domain, initial: string, saturates: boolean}} Variable
 * @typedef {{operation: Operation, start: number, offset: Term, width: number, value: Term}} Update
 */

/** @param {bigint} value @param {Domain} domain */
function isWithin(value, domain) {
  if (domain.kind === "symbols") return domain.members.includes(Number(value));
  if (domain.kind === "bool") return value === 0n || value === 1n;
  return BigInt(domain.low) <= value && value <= BigInt(domain.high);
}

export class Variables {
  /**
   * @param {Variable[]} list
   * @param {string[]} symbols The names of the values of all enumerations.
   */
  constructor(list, symbols) {
    this.list = list;
    this.symbols = symbols;
  }

  /** @param {bigint} value @param {Domain} domain */
  show(value, domain) {
    if (value === UNSET) return "unset";
    if (domain.kind === "bool") return String(value !== 0n);
    return domain.kind === "range" ? String(value) : this.symbols[Number(value)];
  }

  /** Each scalar and each queue as text. @param {bigint[]} slots */
  values(slots) {
    const shown = this.list.map(({ domain }, at) => this.show(slots[at], domain));
    return this.list.flatMap(({ role }, at) => {
      if (role === "length") return `[${shown.slice(at + 1, at + 1 + Number(slots[at])).join(", ")}]`;
      return role === "scalar" ? shown[at] : [];
    });
  }

  /** What the variable at a position holds if it is given `value`. @private @param {number} at @param {bigint} value */
  checked(at, value) {
    const { name, domain, saturates } = this.list[at];
    if (saturates && domain.kind === "range" && value > BigInt(domain.high)) return BigInt(domain.high);
    if (isWithin(value, domain)) return value;
    throw new WrongStep(`${name} would become ${this.show(value, domain)}, outside its range`);
  }

  /**
   * Runs `update` on `slots`.
   * @param {Update} update
   * @param {bigint[]} slots
   * @param {import("./data.mjs").Holds} holds
   */
  apply(update, slots, holds) {
    const first = update.start + Number(evaluate(update.offset, slots, holds));
    const [end, value] = [first + update.width, evaluate(update.value, slots, holds)];
    if (update.operation === "Assign") {
      slots.fill(this.checked(first, value), first, end);
      return;
    }
    const items = update.operation === "Clear" ? [] : slots.slice(first + 1, first + 1 + Number(slots[first]));
    if (update.operation === "Push") {
      if (first + 1 + items.length === end) throw new WrongStep(`the queue ${this.list[first].name} is full`);
      items.push(this.checked(first + 1 + items.length, value));
    } else if (update.operation === "Pop" && items.shift() === undefined) {
      throw new WrongStep(`the queue ${this.list[first].name} is empty`);
    }
    slots.fill(BigInt(this.list[first + 1].initial), first + 1, end);
    slots.splice(first, 1 + items.length, BigInt(items.length), ...items);
  }
}
