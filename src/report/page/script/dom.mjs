// Making and finding elements. Strings only ever become text.

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

/** An element that the page is known to have. @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {ParentNode} parent @param {string} selector */
export function all(parent, selector) {
  return /** @type {(HTMLElement | SVGElement)[]} */ ([...parent.querySelectorAll(selector)]);
}

/** The numbers in an attribute. @param {string | undefined} text */
export function numbers(text) {
  return text ? text.split(" ").map(Number) : [];
}

/** Whether `text` has what is typed in a search field. @param {string} text @param {string} id */
export function matches(text, id) {
  return text.toLowerCase().includes(field(id).value.trim().toLowerCase());
}

/** @param {string[]} items @param {number} shown */
export function listed(items, shown) {
  const more = items.length > shown ? ` and ${(items.length - shown).toLocaleString("en")} more` : "";
  return items.slice(0, shown).join(", ") + more;
}

/**
 * Scrolls `frame`, but not the page, as little as it takes to show `part`, or else its start.
 * @param {Element} frame
 * @param {Element | null} part
 */
export function reveal(frame, part) {
  if (!part) return;
  const [outer, inner] = [frame.getBoundingClientRect(), part.getBoundingClientRect()];
  const shift = (/** @type {number} */ start, /** @type {number} */ end) => Math.min(start - 8, Math.max(end + 8, 0));
  frame.scrollBy(
    shift(inner.left - outer.left, inner.right - outer.left - frame.clientWidth),
    shift(inner.top - outer.top, inner.bottom - outer.top - frame.clientHeight),
  );
}
