// The page of one match. `goTo` alone decides which moment is on screen.
//
// The server holds all state, so a reload only asks for it again, and shows all since the last answer.

import { $, attempt, request } from "../page.js";
import { begin } from "./begin.js";
import { momentsOf, stays } from "./moments.js";
import { offer, offerOnly } from "./options.js";
import { Screen } from "./screen.js";
import { Seals } from "./seals.js";
import { confirmed, settle } from "./slips.js";

const THROW_MS = 1100;
const SLOW_MS = 600;
const KEPT_ROUNDS = 12;
const GONE = 404;

const key = location.pathname.split("/").pop();
const path = `/api/matches/${key}`;
const seals = new Seals(key);
const curve = [];
let layout, screen, state;
let rounds = [];
let moments = [];
let place; // of the moment on screen
let throwTimer;
let typedEarly; // the option whose key was pressed before the buttons had settled
let busy = false;

function take(next) {
  if (state && next.turn === state.turn && !next.end === !state.end) return;
  state = next;
  curve.splice(next.played - next.curve.length, Infinity, ...next.curve);
  rounds = [...rounds.slice(-KEPT_ROUNDS), ...next.recent];
  moments = momentsOf(state, rounds, layout);
  place = undefined;
  goTo(0);
}

function goTo(newPlace) {
  const [left, moment] = [moments[place], moments[(place = newPlace)]];
  screen.draw(moment, curve);
  seals.follow(moment, state.turn);
  // From one throw to the next the button stays the same, and can be pressed all the while.
  if (!left || stays(left) || stays(moment)) offerButtons(moment);
  timeThrow();
}

function offerButtons({ question, result, end }) {
  if (question) offer(question, layout.kind, choose);
  else if (end) offer(null);
  else offerOnly(result ? `Next ${layout.unit.toLowerCase()}` : "Skip the throws", goOn);
  typedEarly = undefined;
  settle($("controls"), () => typedEarly !== undefined && choose(typedEarly));
}

/** A throw gives way to the next moment by itself, but only while the page is in view. */
function timeThrow() {
  clearTimeout(throwTimer);
  if (moments.length && !stays(moments[place]) && !document.hidden) throwTimer = setTimeout(() => goTo(place + 1), THROW_MS);
}

const settling = () => $("controls").classList.contains("settling");

/** Leaves a result, or passes over throws up to the next moment that stays. */
function goOn() {
  if (!settling()) goTo(stays(moments[place]) ? place + 1 : moments.findIndex((each, at) => at > place && stays(each)));
}

/** A tap that comes too early is a slip, but a key that was `typed` is meant, and waits. */
function choose(option, typed = false) {
  if (settling()) {
    if (typed) typedEarly ??= option;
    return;
  }
  exchange(async () => {
    const next = await request(`${path}/answer`, { turn: state.turn, option, since: curve.length });
    take(next);
    if (!next.accepted && next.question) throw new Error("That was not played, since your earlier choice had already counted. Choose again.");
  });
}

/** One request at a time. An answer names its turn, so the server plays a repeated one only once. */
async function exchange(work) {
  if (busy) return;
  busy = true;
  const slow = setTimeout(() => ($("typed").textContent = "Waiting for the machine…"), SLOW_MS);
  await attempt(() => work().catch(noticeGone));
  clearTimeout(slow);
  $("typed").textContent = "";
  busy = false;
  document.body.dataset.turn = state?.turn;
}

/** The server has been restarted, or has forgotten the match. */
function noticeGone(error) {
  if (error.status !== GONE) throw error;
  moments = [];
  timeThrow();
  offer(null);
  $("round").textContent = "";
  $("match").hidden = true;
  $("gone").hidden = false;
}

async function load() {
  const loaded = await request(`${path}?since=${curve.length}`);
  screen ??= new Screen((layout = loaded.layout));
  take(loaded);
}

async function stop() {
  await request(`${path}/stop`, {});
  await load();
  goTo(moments.length - 1);
}

$("csv").href = `${path}/moves.csv`;
$("stop").onclick = async () => (await confirmed("Stop this match? You cannot go on with it afterwards.", "Stop", "Play on")) && exchange(stop);
$("again").onclick = () => exchange(() => begin(`${path}/again`));
addEventListener("pageshow", (event) => event.persisted && exchange(load));
document.addEventListener("visibilitychange", () => {
  timeThrow();
  if (!document.hidden) exchange(load);
});
exchange(load);
