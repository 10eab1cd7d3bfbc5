// Where each component is, and what each variable holds.

import { make, reveal } from "./dom.mjs";

/** @import {Part} from "./data.mjs" */

/**
 * Such as `Door → ajar` and `uses = 1`.
 * @param {Part[]} parts
 * @param {string[]} before
 * @param {string[]} after
 */
export function changes(parts, before, after) {
  const changed = [...parts.keys()].filter((at) => before[at] !== after[at]);
  const isOnly = parts.filter((part) => !part.isVariable).length === 1;
  return changed.map((at) => {
    const { name, isVariable } = parts[at];
    return isVariable ? `${name} = ${after[at]}` : `${isOnly ? "" : `${name} `}→ ${after[at]}`;
  });
}

/**
 * Fills `list` with the `values`, and marks those that were different `before`.
 * @param {Element} list
 * @param {Part[]} parts
 * @param {string[]} before
 * @param {string[]} values
 * @param {(part: Part) => boolean} isAbsent
 */
export function showValues(list, parts, before, values, isAbsent = () => false) {
  const rows = parts.map((part, at) => {
    const hasChanged = before[at] !== values[at];
    const old = hasChanged ? [make("del", {}, before[at]), " "] : [];
    const value = isAbsent(part) ? make("em", {}, "absent") : make(hasChanged ? "ins" : "span", {}, values[at]);
    const kind = `${part.isVariable ? "variable" : "place"}${hasChanged ? " changed" : ""}`;
    return make("div", { class: kind }, make("dt", {}, part.name), make("dd", {}, ...old, value));
  });
  list.replaceChildren(...rows);
  reveal(list, list.querySelector(".changed"));
}
