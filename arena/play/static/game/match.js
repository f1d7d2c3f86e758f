// The page of one match. The server holds all state, so a reload only asks for it again.

import { $, attempt, counted, html, percent, remembered, request, short } from "../page.js";
import { luckChart } from "./chart.js";
import { offer } from "./options.js";
import { calm } from "../scene/pieces.js";
import { sceneFor } from "../scene/scenes.js";
import { Seals } from "./seals.js";

const EVENT_MS = 950;
const PASSED_ROUND_MS = 1500; // for one that is followed by another without a decision
const SLOW_MS = 600;
const LOGGED_ROUNDS = 12;

const key = location.pathname.split("/").pop();
const path = `/api/matches/${key}`;
const seals = new Seals(key);
const curve = [];
let layout, scene, state;
let busy = false;
let playback = 0; // a newer one cuts an older one short

function setUp() {
  document.title = `${layout.title} · Arena`;
  $("title").textContent = layout.title;
  $("rules").replaceChildren(...(layout.rules.length ? layout.rules.map((line) => html("p", {}, line)) : [html("pre", {}, `${layout.rules_in_full}\nYou have seat ${layout.seat}.`)]));
  if (layout.payoffs) {
    const cells = (tag, texts) => texts.map((text) => html(tag, {}, text));
    const [head, ...rows] = layout.payoffs;
    $("rules").append(html("table", {}, html("tr", {}, cells("th", head)), rows.map(([move, ...points]) => html("tr", {}, html("th", {}, move), cells("td", points)))));
  }
  $("rules-in-full").textContent = layout.rules_in_full;
  $("rules-in-full").parentNode.hidden = !layout.rules.length;
  $("expected-card").hidden = layout.kind === "dice";
  $("csv").href = `${path}/moves.csv`;
  scene = sceneFor($("table"), layout);
  document.querySelector("main").hidden = false;
}

/** Everything but the table changes at once. The table then catches up, unless the player is quicker. */
function show(next) {
  const before = state;
  if (before && next.turn === before.turn && !next.end === !before.end) return;
  state = next;
  curve.splice(next.played - next.curve.length, Infinity, ...next.curve);
  const { question, recent, end } = state;
  for (const round of recent) {
    seals.check(round.seals, round.revealed);
    $("log").prepend(html("li", { value: round.number + 1 }, [...round.events.map((event) => event.text), ...round.lines].join(" · ")));
  }
  [...$("log").children].slice(LOGGED_ROUNDS).forEach((line) => line.remove());
  const own = recent.findLast((round) => !round.sat_out);
  if (own) showExpected(own);
  const unit = layout.kind === "dice" ? "Game" : "Round";
  $("round").textContent = `${unit} ${question ? question.round + 1 : state.played} of ${layout.rounds}`;
  $("chart").replaceChildren(luckChart(curve, layout));
  $("notes").replaceChildren(...state.notes.map((note) => html("p", { class: "warning" }, note)));
  $("ask").hidden = $("stop").hidden = Boolean(end);
  offer(question, layout.kind, choose);
  if (question) showQuestion(question);
  else showEnd(end);
  const unheard = (events, place) => events.slice(place ? 0 : (before?.events.length ?? 0)).map((event) => event.text.replace(/\.?$/, "."));
  $("spoken").textContent = [
    ...(before ? recent : []).flatMap((round, place) => [...unheard(round.events, place), ...round.lines, score()]),
    own && before ? $("expected").lastChild.textContent : "",
    ...unheard(state.events, before ? recent.length : 0),
    ...(question ? [...question.lines, question.prompt] : []),
  ].join(" ");
  if (before?.question?.method === "cast") $("table").scrollIntoView({ block: "nearest" });
  animate(before);
}

const score = () => `Score: ${layout.names.map((name, seat) => `${name} ${short(state.totals[seat])}`).join(", ")}.`;

function showScore(totals) {
  const entry = (name, seat) => html("span", { class: seat === layout.seat ? "own" : "" }, ` ${seat === layout.seat ? "You" : name} `, html("b", {}, short(totals[seat])));
  const entries = layout.names.map(entry);
  $("score").replaceChildren(html("span", { class: "soft" }, "Score"), ...entries.splice(layout.seat, 1), ...entries);
}

function showQuestion({ prompt, lines, seal }) {
  seals.note(state.turn, seal);
  $("prompt").textContent = prompt;
  const plain = layout.kind === "plain";
  $("situation").textContent = plain ? [...state.events.map((event) => event.text), ...lines].join(" ") : "";
  const who = layout.names.length > 2 ? "The others' moves are" : "The machine's move is";
  $("seal").replaceChildren(...(seal ? [`${who} already sealed: `, html("code", { title: seal }, seal.slice(0, 8))] : []));
}

function showExpected({ expected }) {
  const top = Math.max(...expected.map((guess) => guess.chance));
  const likeliest = expected.filter((guess) => guess.chance > top - 0.01);
  let words = "It did not say what it expected this time.";
  if (expected.length) {
    const outcome = likeliest[0].played ? "and it was right" : "but you chose otherwise";
    words = likeliest.length > 1 ? "It had no clear guess." : `It expected ${likeliest[0].label} (${percent(top)}), ${outcome}.`;
  }
  const bar = (guess) =>
    html("div", { class: guess.played ? "guess played" : "guess" },
      html("span", {}, guess.label, guess.played && html("small", {}, " you")),
      html("span", { class: "track" }, html("i", { style: { width: percent(guess.chance) } })),
      html("span", {}, percent(guess.chance)));
  $("expected").replaceChildren(...expected.map(bar), html("p", {}, words));
}

function showEnd({ why, lines, forfeited, seals: opened }) {
  seals.check(opened);
  const mine = state.totals[layout.seat];
  const best = Math.max(...state.totals.filter((_, seat) => seat !== layout.seat));
  const result = Math.abs(mine - best) < 1e-9 ? "A draw" : mine > best ? "You win" : "The machine wins";
  $("winner").textContent = state.played ? `${result}, ${short(Math.max(mine, best))} to ${short(Math.min(mine, best))}` : "No round was played";
  if (forfeited.length) $("winner").textContent = `${forfeited.join(" and ")} forfeited`;
  const after = why && `${why} You had played ${counted(state.played, "round")}.`;
  $("verdict").replaceChildren(...[after, ...lines].filter(Boolean).map((line) => html("p", {}, line)));
  $("end").hidden = false;
  $("winner").focus();
}

function resultOf({ number, points, lines, sat_out: satOut }) {
  if (layout.kind === "plain") return lines.join(" ");
  const top = Math.max(...points);
  const winners = layout.names.filter((_, seat) => points[seat] === top && top > 0);
  const words = winners.length ? `${winners.join(" and ")} scored` : "nobody scored";
  return `${layout.kind === "dice" ? "Game" : "Round"} ${number + 1}: ${satOut && layout.kind !== "dice" ? "you sat out, and " : ""}${words}.`;
}

async function animate(before) {
  const [own, { question, recent, events, totals }] = [++playback, state];
  const steps = []; // each a drawing, and how long it stays
  const quick = calm() || (!before && state.turn > 0);
  let seen = before?.events.length ?? 0;
  const totalsBefore = (number) =>
    totals.map((total, seat) => recent.reduce((sum, round) => sum - (round.number >= number ? round.points[seat] : 0), total));
  const addEvents = (all) => {
    for (let count = seen + 1; count <= all.length && !quick && layout.kind === "dice"; count++) steps.push([() => scene.event(all.slice(0, count)), EVENT_MS]);
    seen = 0;
  };
  for (const round of quick ? recent.slice(-1) : recent) {
    addEvents(round.events);
    const last = round === recent.at(-1);
    const reveal = () => {
      scene.reveal(round, last && question);
      showScore(totalsBefore(round.number + 1));
      $("result").textContent = resultOf(round);
      $("result").className = round.points[layout.seat] > 0 ? "good" : "";
    };
    // A decision may depend on the new table, which must then not be kept waiting.
    const urgent = quick && (layout.kind === "dice" || question?.method === "cast");
    steps.push([reveal, urgent ? 0 : last ? scene.holdMs : PASSED_ROUND_MS]);
  }
  addEvents(events);
  if (question) steps.push([() => scene.ask(question, events), 0]);
  showScore(totalsBefore(0));
  // The buttons work at once, but are faint until the dice on the table are the player's own.
  $("ask").classList.toggle("early", layout.kind === "dice");
  for (const [draw, ms] of steps) {
    if (own !== playback) return;
    draw();
    if (ms) await new Promise((resolve) => setTimeout(resolve, ms));
  }
  if (own === playback) $("ask").classList.remove("early");
}

/** One request at a time. An answer names its turn, so the server plays a repeated one only once. */
async function exchange(work) {
  if (busy) return;
  busy = true;
  const slow = setTimeout(() => ($("typed").textContent = "Waiting for the machine…"), SLOW_MS);
  await attempt(work);
  clearTimeout(slow);
  $("typed").textContent = "";
  busy = false;
  document.body.dataset.turn = state?.turn;
}

function choose(option) {
  return exchange(async () => {
    const next = await request(`${path}/answer`, { turn: state.turn, option, since: curve.length });
    show(next);
    if (!next.accepted && next.question) throw new Error("That was not played, since your earlier choice had already counted. Choose again.");
  });
}

async function load() {
  const loaded = await request(`${path}?since=${curve.length}`);
  if (!layout) setUp((layout = loaded.layout));
  show(loaded);
}

$("stop").onclick = () => exchange(() => request(`${path}/stop`, {}).then(load));
$("again").onclick = () =>
  exchange(async () => {
    const wish = remembered("wish");
    location.assign(wish ? `/match/${(await request("/api/matches", wish)).key}` : "/");
  });
addEventListener("pageshow", (event) => event.persisted && exchange(load));
document.addEventListener("visibilitychange", () => document.hidden || exchange(load));
exchange(load);
