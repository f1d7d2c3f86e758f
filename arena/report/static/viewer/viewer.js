// The one viewer of matches. It fills in templates/viewer.html, with the game's own scenes.

import { $, html, isolated, short } from "../elements.js";
import { sceneFor } from "../scene/scenes.js";
import { drawRace, seatColour } from "./race.js";
import { WatchedMatch } from "./reel.js";
import { mixesAndPrints, plainTables, roundStory, scoreNotes, scoreText, throwList, unitOf } from "./story.js";

const STAY_MS = { plain: 1200, signs: 1200, stones: 2200, dice: 2200 };
const THROW_MS = 950;

let reel, match, scene, round, moveCursor;
let thrown = null; // the throw on the table, or null once the round is over
let timer = null;

/** The name of a match in the list. It gives the scores, beginning with that of `first`. */
function matchLabel({ seating, scores, title, forfeits }, first) {
  const seats = seating.map((_, seat) => seat).sort((a, b) => (seating[b] === first) - (seating[a] === first));
  const forfeited = (seat) => ((forfeits?.[seat] ?? false) === false ? "" : ", forfeited");
  const part = (seat) => isolated(reel.names[seating[seat]]) + (scores ? ` (${scoreText(scores[seat])}${forfeited(seat)})` : "");
  return (title ? `${title}: ` : "") + seats.map(part).join(" v ");
}

/** Offers some `places` of a reel, by default all, and shows the one that is `chosen`. */
export function showReel(given, { places = given.matches.map((_, place) => place), chosen = places[0], entrant, onShow } = {}) {
  reel = given;
  const first = reel.names.indexOf(entrant);
  const list = $("match");
  list.replaceChildren(...places.map((place) => new Option(matchLabel(reel.matches[place], first), place)));
  list.value = chosen;
  list.hidden = reel.matches.length === 1 && !reel.matches[0].title;
  list.onchange = () => {
    showMatch(Number(list.value), entrant);
    onShow?.(match);
  };
  list.onchange();
}

function showMatch(place, entrant) {
  match = new WatchedMatch(reel, place);
  const { layout } = reel, unit = unitOf(layout);
  scene = sceneFor($("table"), { ...layout, names: match.names, seat: null, followed: match.seating.indexOf(reel.names.indexOf(entrant)) });
  scene.seats.forEach(({ root }, seat) => root.style.setProperty("--seat", seatColour(seat)));
  moveCursor = drawRace($("race"), match);
  $("jump").max = match.rounds;
  $("jump").ariaLabel = `Jump to a ${unit}`;
  $("in-short").textContent = layout.payoffs ? "" : layout.rules.join(" ");
  $("score-notes").replaceChildren(...scoreNotes(match).map((line) => html("p", {}, line)));
  const button = (seat) => {
    const forfeit = match.forfeitRound(seat);
    const shown = forfeit !== null && forfeit < match.rounds;
    return shown && html("button", { class: "to-forfeit", onclick: () => goTo(forfeit) }, `✕ forfeit in ${unit} ${forfeit + 1}`);
  };
  const row = (name, seat) =>
    html("tr", {},
      html("th", { scope: "row" }, html("span", { class: "swatched", style: { "--seat": seatColour(seat) } }, name), button(seat)),
      html("td", { class: "so-far" }),
      html("td", {}, match.scores ? scoreText(match.scores[seat]) : "–"));
  $("standing").replaceChildren(...match.names.map(row));
  goTo(0, false);
}

function enterRound(number) {
  round = match.round(number);
  const unit = unitOf(reel.layout);
  $("position").textContent = $("jump").ariaValueText = `${unit[0].toUpperCase()}${unit.slice(1)} ${number + 1} of ${match.of ?? match.rounds}`;
  $("jump").value = number + 1;
  // Unlike a disabled button, these keep the focus, and so the keys go on working.
  $("previous").ariaDisabled = number === 0;
  $("next").ariaDisabled = number === match.rounds - 1;
  moveCursor(number);
  scene.markStandIns(round.standIns);
  $("throws").replaceChildren(...throwList(match, round, (place) => (pause(), draw(place, true))));
  $("fields").replaceChildren(...(reel.layout.kind === "plain" ? plainTables(match, round) : []));
  $("notes").replaceChildren(...(match.notes.length ? mixesAndPrints(match, round) : []));
}

/** Marks a throw in the list, and scrolls the list if that throw is out of sight. */
function markThrow(place) {
  const list = $("throws"), current = list.children[place];
  for (const button of list.children) button.ariaCurrent = button === current ? "step" : null;
  if (!current) return;
  const lowest = current.offsetTop + current.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(current.offsetTop, Math.max(list.scrollTop, lowest));
}

/** Draws one throw of the round, or with null its end. */
function draw(place, animated) {
  const last = round.events.length - 1;
  thrown = place === last ? null : place;
  const over = thrown === null;
  if (place !== null) scene.event(round.events.slice(0, place + 1));
  if (over) scene.reveal(round);
  if (!animated) for (const animation of $("table").getAnimations({ subtree: true })) animation.finish();
  $("story").replaceChildren(...(over ? roundStory(match, round) : []));
  markThrow(thrown ?? last);
  const totals = match.totals[round.number + over];
  $("standing").querySelectorAll(".so-far").forEach((cell, seat) => (cell.textContent = short(totals[seat])));
}

function goTo(number, animated = true) {
  pause();
  if (number < 0 || number >= match.rounds) return;
  enterRound(number);
  draw(null, animated);
}

function advance(number = round.number + 1) {
  if (thrown !== null) draw(thrown + 1, true);
  else {
    enterRound(number);
    draw(round.events.length ? 0 : null, true);
  }
  if (thrown === null && round.number === match.rounds - 1) pause();
  else timer = setTimeout(advance, thrown === null ? STAY_MS[reel.layout.kind] : THROW_MS);
}

function setPlaying(playing) {
  $("play").classList.toggle("playing", playing);
  $("play").lastChild.textContent = playing ? "Pause" : "Play";
  $("story").ariaLive = playing ? "off" : "polite";
}

function pause() {
  clearTimeout(timer);
  timer = null;
  setPlaying(false);
}

function playOrPause() {
  if (timer !== null) return pause();
  setPlaying(true);
  const unseen = round.number === 0 && round.events.length > 0; // a match opens on the end of its first game
  advance(unseen ? 0 : (round.number + 1) % match.rounds);
}

const STEP_KEYS = { ArrowLeft: () => goTo(round.number - 1), ArrowRight: () => goTo(round.number + 1) };
const KEYS = { ...STEP_KEYS, Home: () => goTo(0), End: () => goTo(match.rounds - 1), " ": playOrPause };

/** The arrows work anywhere on the page. The other keys scroll a long page, unless it is in the viewer. */
function onKey(event) {
  const { key, target } = event;
  if (!match || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.matches(key === " " ? "select, button" : "select, input, pre, #fields")) return;
  const inside = $("viewer").contains(target) || target.matches("body.one-match");
  const action = (inside ? KEYS : target === document.body ? STEP_KEYS : {})[key];
  if (!action) return;
  event.preventDefault();
  action();
}

$("previous").onclick = STEP_KEYS.ArrowLeft;
$("next").onclick = STEP_KEYS.ArrowRight;
$("play").onclick = playOrPause;
$("jump").oninput = () => goTo($("jump").value - 1, false);
document.addEventListener("keydown", onKey);
