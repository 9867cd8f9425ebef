// Making elements. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Part */
/** @typedef {Part | Part[]} Child */
/** @typedef {Record<string, string | number | null | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.flat().flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The page's policy forbids the `style` attribute.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Record<string, string>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/**
 * Replaces an element's children. The keyboard's focus stays on the control of the same name.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  /** @param {Element} control */
  const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;
  const controls = () => [...element.querySelectorAll("button, input, summary")];
  const focused = controls().find((control) => control === document.activeElement);
  const namesakes = () => controls().filter((it) => focused && nameOf(it) === nameOf(focused));
  const position = focused ? namesakes().indexOf(focused) : -1;
  element.replaceChildren();
  build(element, {}, children);
  if (focused) {
    const heir = namesakes()[position] ?? element;
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {Child} label @param {() => void} click @param {Attributes} attributes */
export const button = (label, click, attributes = {}) =>
  h("button", { type: "button", click, ...attributes }, label);

/** @param {Child} label @param {() => void} click */
export const link = (label, click) => button(label, click, { class: "link" });

/** @param {Child[]} children */
export const muted = (...children) => h("span", { class: "muted" }, ...children);

/** @param {string} text */
export const speech = (text) => h("span", { class: "speech", dir: "auto" }, text);

/** @param {string} text @param {string} tone */
export const tag = (text, tone) => h("span", { class: "tag", "data-tone": tone }, text);

/** @param {number} share From 0 to 1. @param {string} tone */
export const bar = (share, tone = "good") =>
  styled(h("span", { class: "bar", "data-tone": tone }), { "--share": `${100 * share}%` });

/** @param {string} title @param {string} help */
export const empty = (title, help) =>
  h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, help));

/** A heading and its parts, or nothing if there are none. @param {string} title @param {Part[]} parts */
export const section = (title, parts) => (parts.length > 0 ? [h("h3", {}, title), ...parts] : []);

/** A table, or nothing if it has no rows. @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows, attributes = {}) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return rows.length > 0
    ? [h("table", attributes, h("thead", {}, head), h("tbody", {}, body))]
    : [];
}

/** @param {[symbol: string, tone: string, label: string][]} entries */
export function legend(entries) {
  const parts = entries.map(([symbol, tone, label]) =>
    h("span", { "data-tone": tone }, h("b", { "aria-hidden": "true" }, symbol), label),
  );
  return h("div", { class: "legend" }, parts);
}
