// Makes elements and words numbers. Text only ever enters a page as text nodes, never as HTML.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** A name for use inside a sentence. One in Arabic or Hebrew would otherwise pull the numbers after it to its left. */
export const isolated = (name) => (RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const percent = (share) => `${Math.round(100 * share)}%`;
const isTiny = (number) => Math.abs(number) < 0.01 && Math.abs(number) > 1e-6; // and yet no rounding error
export const short = (number) => String(isTiny(number) ? Number(number.toPrecision(2)) : Math.round(number * 100) / 100 + 0).replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + short(number);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
