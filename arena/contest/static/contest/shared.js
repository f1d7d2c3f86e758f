// What the contest's pages have in common.

import { $, html, request as send, trouble } from "../page.js";

export const when = (seconds) =>
  new Date(1000 * seconds).toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
export const whenExactly = (seconds) => new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "long" });
export const score = (value) => value.toFixed(4);
export const rankRange = ({ rank_low: low, rank_high: high }) => (low === high ? `${low}` : `${low}-${high}`);
/** It begins with a real space, so that it is a word of its own when read aloud or copied. */
export const tag = (kind, text = kind) => [" ", html("span", { class: `tag ${kind}` }, text)];

/** The tag of an agent that is no student's, or nothing. */
export const whose = (agent, { house, teachers = [] }) => (house.includes(agent) ? tag("house") : teachers.includes(agent) && tag("house", "organiser's"));

/** A name may hold a comma, as "Abel, Ann" does. */
export const names = (all) => all.join(all.some((name) => name.includes(",")) ? "; " : ", ");

/** The server writes times in UTC, as moments.py says. */
export const inLocalTime = (message) =>
  message.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC/g, (_, day, time) => whenExactly(Date.parse(`${day}T${time}Z`) / 1000));

const NO_ANSWER = "The server did not answer just then. Unless the page shows the change, try again.";
const RETRY_S = 2;

/** Asks the server. A change that got no answer is worded so that it stays true when the server is back. */
export const request = (path, body, headers) =>
  send(path, body, headers).catch((error) => {
    error.message = body !== undefined && !error.status ? NO_ANSWER : inLocalTime(error.message);
    throw error;
  });

/** When the final run is due. The contest `closes` at the `deadline` just named, or when the last extension ends. */
export function finalRun(closes, hasFinal, deadline) {
  if (!closes) return "";
  if (1000 * closes < Date.now()) return hasFinal ? "" : "The final run is due, and its result will show here.";
  if (hasFinal) return `An extension lasts until ${whenExactly(closes)}, so the result may yet change.`;
  return `The final run starts ${closes === deadline ? "then" : `when the last extension ends, ${whenExactly(closes)}`}.`;
}

/** Says above the page why the server cannot be reached. Without a `message`, it is back. */
export function away(message) {
  if ($("away").textContent !== message) $("away").textContent = message;
  if (!message && $("trouble").textContent === NO_ANSWER) trouble("");
}

/** Trades the token in the address for a cookie. It leaves the address only once the server has judged it. */
export async function signIn(path) {
  addEventListener("hashchange", () => location.reload());
  $("sign-out").onclick = () => request(`${path}/sign-out`, {}).then(() => location.reload(), (error) => (error.status === 401 ? location.reload() : trouble(error.message)));
  const token = location.hash.slice(1).replace(/[^\w-]/g, "");
  if (!token) return true;
  for (;;) {
    const error = await send(`${path}/sign-in`, {}, { Authorization: `Bearer ${token}` }).then(() => null, (error) => error);
    if (!error || error.status === 401) {
      history.replaceState(null, "", location.pathname);
      away("");
      if (error) lock(error.message);
      return !error;
    }
    away(`You are not signed in yet, and this page keeps trying. ${error.message}`);
    await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_S));
  }
}

/** With a `message`, it stands in place of the private page. */
function lock(message) {
  $("locked").textContent = message;
  $("locked").hidden = !message;
  $("sign-out").hidden = $("private").hidden = Boolean(message);
}

/** Shows the page's state, or why it cannot. A stale page stays while the server is away. */
export async function look(path, draw, headers) {
  try {
    await draw(await request(path, undefined, headers));
    lock("");
    away("");
  } catch (error) {
    const refused = [401, 409].includes(error.status);
    if (refused) lock(error.message);
    away(refused ? "" : error.message);
  }
}
