// What every page of a server uses.

import { $ } from "./elements.js";

export * from "./elements.js";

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
