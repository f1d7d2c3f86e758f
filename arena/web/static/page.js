// What every page uses. Text only ever enters a page as text nodes, never as HTML.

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

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const short = (number) => String(Math.round(number * 100) / 100 + 0).replace("-", "−");
export const signed = (number) => (number > 0 ? "+" : "") + short(number);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

export function trouble(message) {
  $("trouble").textContent = message;
}

/** The JSON at `path`. With a `body` it is a POST. A refusal is thrown, with its `status`. */
export async function request(path, body, more = {}) {
  const json = body !== undefined && !(body instanceof Blob);
  const options = body === undefined ? {} : { method: "POST", body: json ? JSON.stringify(body) : body };
  const headers = { "X-Arena": "page", ...(json && { "Content-Type": "application/json" }), ...more };
  let response;
  try {
    response = await fetch(path, { ...options, headers });
  } catch {
    throw new Error("The server does not answer. Check your connection, and try again.");
  }
  const data = await response.json().catch(() => null);
  if (response.ok && data) return data;
  const message = data?.error ?? `The server answered with status ${response.status}. Try again.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** Runs `work`, and shows at the top of the page why it failed, if it did. */
export async function attempt(work) {
  try {
    await work();
    trouble("");
  } catch (error) {
    trouble(error.message);
  }
}

/** Calls `work` now, and then every so many seconds while the page is in view. */
export async function poll(work, seconds) {
  for (;;) {
    await work();
    do await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    while (document.hidden);
  }
}

/** Calls `draw` only when its data have changed, so that a look at the server moves no focus. */
export function onChange(draw) {
  let last;
  return (data) => {
    if (last !== (last = JSON.stringify(data))) draw(data);
  };
}

/** A value that survives a reload of this tab, where the browser allows that. */
export function remembered(key, fallback) {
  try {
    return JSON.parse(sessionStorage.getItem(key)) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The page works without it, until it is reloaded.
  }
}
