// The matrix of tests by products. One page of it is in the document at a time.

import { all, byId, field, listed, make, matches } from "./dom.mjs";

/** @import {Grid, Standing, Test} from "./data.mjs" */

/** @type {Record<Standing | "none", string>} */
const WORDS = {
  passed: "✓ passed",
  failed: "✗ failed",
  inconclusive: "? inconclusive",
  error: "! error",
  reused: "↳ reused",
  not_run: "○ missing",
  "to-run": "to run",
  "to-reuse": "↳ to reuse",
  none: "–",
};
const SETTLED = ["passed", "reused", "to-reuse"];

/** One page of the tests, or of the products. */
class Pager {
  /**
   * @param {"test" | "product"} noun
   * @param {number} size
   * @param {() => void} turned
   */
  constructor(noun, size, turned) {
    this.noun = noun;
    this.size = size;
    this.start = 0;
    this.count = 0;
    this.label = make("span", {});
    this.buttons = [-size, size].map((move) => {
      const name = `${move < 0 ? "Previous" : "Next"} ${noun}s`;
      const button = make("button", { "aria-label": name }, move < 0 ? "‹" : "›");
      button.addEventListener("click", () => {
        if (this.start + move >= 0 && this.start + move < this.count) this.start += move;
        turned();
      });
      return button;
    });
    byId(`${noun}-pages`).append(this.buttons[0], this.label, this.buttons[1]);
  }

  /** @template T @param {T[]} items */
  page(items) {
    this.count = items.length;
    const end = Math.min(this.start + this.size, this.count);
    this.label.textContent = ` ${this.noun}s ${this.start + 1}–${end} of ${this.count} `;
    this.buttons[0].setAttribute("aria-disabled", String(this.start === 0));
    this.buttons[1].setAttribute("aria-disabled", String(end === this.count));
    byId(`${this.noun}-pages`).hidden = this.count <= this.size;
    return items.slice(this.start, end);
  }
}

export class MatrixView {
  /** @param {Grid} grid */
  constructor(grid) {
    this.grid = grid;
    /** @type {{test: Test, product: number} | null} The cell whose reason is shown. */
    this.chosen = null;
    this.hint = [...byId("why").children];
    this.rows = new Pager("test", 40, () => this.draw());
    this.columns = new Pager("product", 12, () => this.draw());
    for (const id of ["test-filter", "product-filter", "only-open"]) {
      field(id).addEventListener("input", () => {
        this.rows.start = this.columns.start = 0;
        this.draw();
      });
    }
    byId("matrix").addEventListener("keydown", moveInGrid);
    this.draw();
  }

  /** The tests and the products that the filters leave. @private */
  sought() {
    const { grid } = this;
    const tests = grid.tests.filter((test) => matches(`${test.id} ${test.about}`, "test-filter"));
    const products = [...grid.products.keys()].filter((at) => matches(grid.products[at].name, "product-filter"));
    if (!field("only-open").checked) return { tests, products };
    const [wanted, needed] = [new Set(products), new Set()];
    const open = tests.filter((test) => {
      const cells = test.cells.filter(([at, reason]) => wanted.has(at) && !SETTLED.includes(grid.reasons[reason][0]));
      for (const [at] of cells) needed.add(at);
      return cells.length > 0;
    });
    return { tests: open, products: products.filter((at) => needed.has(at)) };
  }

  /** @private */
  draw() {
    const sought = this.sought();
    const [tests, products] = [this.rows.page(sought.tests), this.columns.page(sought.products)];
    const headings = products.map((at) => {
      const { name, features } = this.grid.products[at];
      return make("th", { scope: "col", title: `${name}: ${listed(features, 40)}` }, name);
    });
    const rows = tests.map((test) => {
      const name = [make("code", {}, test.id), make("small", {}, test.about)];
      const heading = make("th", { scope: "row", title: `${test.id}: ${test.about}` }, ...name);
      const reasons = new Map(test.cells);
      return make("tr", {}, heading, ...products.map((at) => this.cell(test, at, reasons.get(at))));
    });
    const corner = make("th", { scope: "col" }, rows.length > 0 && headings.length > 0 ? "Test" : "Nothing fits.");
    byId("matrix").replaceChildren(make("thead", {}, make("tr", {}, corner, ...headings)), make("tbody", {}, ...rows));
    const chosen = byId("matrix").querySelector("[aria-selected=true]");
    (chosen ?? all(byId("matrix"), "td")[0])?.setAttribute("tabindex", "0");
    if (chosen) return;
    this.chosen = null;
    byId("why").replaceChildren(...this.hint);
  }

  /** @private @param {Test} test @param {number} at @param {number | undefined} reason */
  cell(test, at, reason) {
    const absence = test.when === null ? "nothing is recorded" : "the test does not apply to this product";
    const [standing, why] = reason === undefined ? /** @type {const} */ (["none", absence]) : this.grid.reasons[reason];
    const cell = make("td", { class: standing, tabindex: "-1" }, WORDS[standing]);
    if (standing === "none") cell.setAttribute("aria-label", absence);
    cell.setAttribute("aria-selected", String(this.chosen?.test === test && this.chosen.product === at));
    cell.addEventListener("focus", () => {
      this.chosen = { test, product: at };
      uncover(cell);
      for (const other of all(byId("matrix"), "td")) {
        other.tabIndex = other === cell ? 0 : -1;
        other.setAttribute("aria-selected", String(other === cell));
      }
      const { name, features } = this.grid.products[at];
      const facts = [["Test", test.about], ["Applies to", test.when], ["Product", `{${listed(features, 40)}}`]];
      byId("why").replaceChildren(
        make("p", {}, make("b", {}, `${test.id} on ${name}${standing === "none" ? "" : `: ${WORDS[standing]}`}`)),
        ...(why ? [make("pre", {}, why)] : []),
        ...facts.filter((fact) => fact[1]).map((fact) => make("p", { class: "note" }, fact.join(": "))),
      );
    });
    return cell;
  }
}

/** Scrolls a cell out from beneath the names of the tests and products, which stay in place. @param {Element} cell */
function uncover(cell) {
  const corner = all(byId("matrix"), "th")[0].getBoundingClientRect();
  const { left, top } = cell.getBoundingClientRect();
  byId("matrix").parentElement?.scrollBy(Math.min(left - corner.right - 3, 0), Math.min(top - corner.bottom - 3, 0));
}

/** @param {KeyboardEvent} event */
function moveInGrid(event) {
  const cell = /** @type {HTMLTableCellElement} */ (event.target);
  const { rows } = /** @type {HTMLTableElement} */ (event.currentTarget);
  const [row, column] = [/** @type {HTMLTableRowElement} */ (cell.parentElement).rowIndex, cell.cellIndex];
  /** @type {Record<string, [number, number]>} */
  const moves = {
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    Home: [row, 1],
    End: [row, rows[row].cells.length - 1],
    PageUp: [1, column],
    PageDown: [rows.length - 1, column],
  };
  const move = moves[event.key];
  if (!move) return;
  event.preventDefault();
  const next = rows[move[0]]?.cells[move[1]];
  if (next?.tagName === "TD") next.focus();
}
