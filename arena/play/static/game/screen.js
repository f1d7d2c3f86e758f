// Draws one moment of a match. It never sees the server's state, so no part can run ahead of another.

import { $, counted, html, isolated, percent, short } from "../page.js";
import { sceneFor } from "../scene/scenes.js";
import { luckChart } from "./chart.js";

const LOGGED_ROUNDS = 12;
const HYPHENATED = /([^\s\p{Bidi_Control}]+-[^\s\p{Bidi_Control}]+)/u; // without the marks of `isolated`, which must stay paired

const paragraphs = (lines, attributes = {}) => lines.filter(Boolean).map((line) => html("p", attributes, line));
const sentence = (text) => text.replace(/\.?$/, ".");

/** Isolates the names in one of the server's lines, such as "Mana: you 4, markov 1." */
const withNames = (text, names) => names.reduce((line, name) => line.replaceAll(name, () => isolated(name)), text);

/** Cuts a text into pieces, so that a line does not break inside the group of `pattern`, such as a name. */
const unbroken = (text, pattern) => text.split(pattern).map((part, place) => (place % 2 ? html("span", { class: "unbroken" }, part) : part));

export class Screen {
  constructor(layout) {
    this.layout = layout;
    document.title = `${layout.title} · Arena`;
    $("title").textContent = layout.title;
    const inFull = `${layout.rules_in_full}\nYou have seat ${layout.seat}.`;
    $("rules").replaceChildren(...(layout.rules.length ? paragraphs(layout.rules) : [html("pre", {}, inFull)]));
    if (layout.payoffs) $("rules").append(payoffTable(layout.payoffs));
    $("rules-in-full").textContent = inFull;
    $("rules-in-full").parentNode.hidden = !layout.rules.length;
    $("expected-card").hidden = layout.kind === "dice";
    $("match").hidden = false;
  }

  /** `curve` has the person's score after each round, and may go on beyond the moment. */
  draw(moment, curve) {
    const { layout } = this;
    const { names, past, result, end } = moment;
    const played = past.length ? past.at(-1).number + 1 : 0;
    const totals = past.at(-1)?.totals ?? names.map(() => 0);
    $("round").textContent = `${layout.unit} ${moment.round + 1} of ${layout.rounds}`;
    this.drawScore(names, totals);
    this.drawTable(moment);
    $("result").replaceChildren(...unbroken(withNames(result?.headline ?? "", layout.names), HYPHENATED));
    $("result").className = result?.points[layout.seat] > 0 ? "good" : "";
    this.drawQuestion(moment);
    $("ask").hidden = $("stop").hidden = Boolean(end);
    $("end").hidden = !end;
    if (end) this.drawEnd(end, totals, played);
    $("notes").replaceChildren(...paragraphs(moment.notes, { class: "warning" }));
    const own = past.findLast((round) => !round.sat_out);
    if (own) drawExpected(own);
    $("chart").replaceChildren(luckChart(curve.slice(0, played), layout));
    $("log").replaceChildren(...past.slice(-LOGGED_ROUNDS).reverse().map((round) => logLine(round, layout.names)));
    $("spoken").textContent = this.words(moment).join(" ");
    // A button low on a phone's page must not leave its result above the screen.
    if ($("score").getBoundingClientRect().top < 0) scrollTo(0, 0);
  }

  drawScore(names, totals) {
    const own = this.layout.seat;
    const entries = names.map((name, seat) =>
      html("span", { class: seat === own ? "own" : "" }, html("span", {}, seat === own ? "You" : name), " ", html("b", {}, short(totals[seat]))));
    $("score").replaceChildren(...entries.splice(own, 1), ...entries);
  }

  drawTable({ round, names, events, result, question }) {
    // Within a game, dice lie where they fell. Any other table is laid afresh for each moment.
    if (this.layout.kind !== "dice" || round !== this.round) this.scene = sceneFor($("table"), this.layout);
    this.round = round;
    this.scene.markStandIns(names.map((name, seat) => name !== this.layout.names[seat]));
    if (result) this.scene.reveal(result);
    else if (question) this.scene.ask(question, events);
    else if (events.length) this.scene.event(events);
  }

  drawQuestion({ names, question, result }) {
    const next = question && result && html("span", { class: "soft" }, `${this.layout.unit} ${question.round + 1}: `);
    $("prompt").replaceChildren(...[next, ...unbroken(question?.prompt ?? "", /(\S.*?(?:[.?]|$))/)].filter(Boolean));
    $("prompt").hidden = !question;
    $("situation").textContent = this.layout.kind === "plain" && question ? withNames(question.lines.join(" "), this.layout.names) : "";
    const who = names.length > 2 ? "The others' moves are" : "The machine's move is";
    const seal = question?.seal;
    $("seal").replaceChildren(...(seal ? [`${who} already sealed: `, html("code", { title: seal }, seal.slice(0, 8))] : []));
  }

  drawEnd({ why, lines, forfeited }, totals, played) {
    const mine = totals[this.layout.seat];
    const best = Math.max(...totals.filter((_, seat) => seat !== this.layout.seat));
    const result = Math.abs(mine - best) < 1e-9 ? "A draw" : mine > best ? "You win" : "The machine wins";
    $("winner").textContent = played ? `${result}, ${short(Math.max(mine, best))} to ${short(Math.min(mine, best))}` : "Nothing was played";
    if (forfeited.length) $("winner").textContent = `${forfeited.join(" and ")} forfeited`;
    $("verdict").replaceChildren(...paragraphs([why && `${why} You had played ${counted(played, this.layout.unit.toLowerCase())}.`, ...lines]));
    $("winner").focus({ preventScroll: true });
  }

  /** What a screen reader says in place of the table. */
  words({ names, events, result, question }) {
    const asked = question ? [...question.lines, question.prompt] : [];
    if (!result) return question ? asked : events.slice(-1).map((event) => sentence(event.text));
    const score = `Score: ${names.map((name, seat) => `${name} ${short(result.totals[seat])}`).join(", ")}.`;
    return [...result.lines, score, result.expected.length ? $("expected").lastChild.textContent : "", ...asked];
  }
}

function payoffTable([head, ...rows]) {
  const cells = (tag, texts) => texts.map((text) => html(tag, {}, text));
  return html("table", {}, html("tr", {}, html("td"), cells("th", head.slice(1))), rows.map(([move, ...points]) => html("tr", {}, html("th", {}, move), cells("td", points))));
}

const logLine = ({ number, events, lines }, names) =>
  html("li", { value: number + 1 }, withNames([...events.map((event) => event.text), ...lines].join(" · "), names));

function drawExpected({ number, expected }) {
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
  $("expected-round").textContent = `round ${number + 1}`;
  $("expected").replaceChildren(...expected.map(bar), ...handByHand(expected), html("p", {}, words));
}

function handByHand(expected) {
  const hands = expected.flatMap((guess) => guess.hands).sort((a, b) => a.stones - b.stones);
  const top = Math.max(...hands.map((hand) => hand.chance));
  const column = ({ stones, chance, played }) =>
    html("li", { class: played ? "played" : "", "aria-label": `${stones}: ${percent(chance)}${played ? ", which you held" : ""}` },
      html("small", {}, hands.length <= 8 && percent(chance)),
      html("i", { style: { height: `${(1.6 * chance) / top}rem` } }),
      html("b", {}, String(stones)));
  return hands.length ? [html("ol", { class: "by-hand", "aria-label": "Hand by hand" }, ...hands.map(column))] : [];
}
