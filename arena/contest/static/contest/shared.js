// What the contest's pages have in common.

import { $, html, request } from "../page.js";

export const when = (seconds) =>
  new Date(1000 * seconds).toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
export const whenExactly = (seconds) => new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "long" });
export const score = (value) => value.toFixed(4);
export const rankRange = ({ rank_low: low, rank_high: high }) => (low === high ? `${low}` : `${low}-${high}`);
/** It begins with a real space, so that it is a word of its own when read aloud or copied. */
export const tag = (kind, text = kind) => [" ", html("span", { class: `tag ${kind}` }, text)];

/** Trades the token in the address for a cookie, and takes it out of the address and the history. */
export async function signIn(path) {
  addEventListener("hashchange", () => location.reload());
  $("sign-out").onclick = () => request(`${path}/sign-out`, {}).finally(() => location.reload());
  const token = location.hash.slice(1).replace(/[^\w-]/g, "");
  if (!token) return true;
  history.replaceState(null, "", location.pathname);
  try {
    await request(`${path}/sign-in`, {}, { Authorization: `Bearer ${token}` });
    return true;
  } catch (error) {
    lock(error.message);
    return false;
  }
}

/** With a `message`, it stands in place of the private page. */
export function lock(message) {
  $("locked").textContent = message;
  $("locked").hidden = !message;
  $("sign-out").hidden = document.querySelector("main").hidden = Boolean(message);
}

/** Shows the page's state, or why it cannot. A stale page stays while the server is away. */
export async function look(path, draw, headers) {
  try {
    await draw(await request(path, undefined, headers));
    lock("");
    $("away")?.remove();
  } catch (error) {
    if ([401, 409].includes(error.status)) lock(error.message);
    else if (!$("away")) $("locked").before(html("p", { id: "away", class: "warning", role: "alert" }, error.message));
  }
}
