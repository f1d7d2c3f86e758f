// Puts a watched round, and the end of its match, into words and small tables.

import { counted, html, percent, short, signed } from "../elements.js";
import { die, SIGNS } from "../scene/pieces.js";
import { clashes } from "../scene/scenes.js";

const ASKED = { act: "move", call: "call", cast: "spell" };
const SIGN_WORDS = { closed: "rock", open: "paper", scissors: "scissors" };

export const unitOf = (layout) => (layout.kind === "dice" ? "game" : "round");
export const scoreText = (score) => score.toFixed(4).replace("-", "−");
const listed = (names) => names.join(names.some((name) => name.includes(",")) ? "; " : ", ");
const together = (names) => (names.length > 1 ? `${listed(names.slice(0, -1))} and ${names.at(-1)}` : names[0]);
const players = (match, round) => match.names.map((name, seat) => (round.standIns[seat] ? `the stand-in for ${name}` : name));
const sentence = (text) => text.replace(/^the stand-in/, "The stand-in");

function whoScored(names, points) {
  const amounts = [...new Set(points)].filter(Boolean).sort((a, b) => b - a);
  const clause = (amount) => {
    const who = names.filter((_, seat) => points[seat] === amount);
    const verb = amount > 0 ? "score" : "lose";
    return who.length > 1 ? `${together(who)} ${verb} ${short(Math.abs(amount))} each` : `${who[0]} ${verb}s ${short(Math.abs(amount))}`;
  };
  return amounts.length ? sentence(`${amounts.map(clause).join("; ")}.`) : "Nobody scores.";
}

/** What the drawing shows, for those who cannot see it. */
function hands(names, { moves, words, scene }, kind) {
  const shows = {
    plain: (seat) => words[seat] && `plays ${words[seat]}`,
    signs: (seat) => `shows ${SIGN_WORDS[SIGNS[moves[seat]]]}`,
    stones: (seat) => scene.playing[seat] && `has ${scene.calls[seat]}${scene.spells?.[seat] ? `, casts ${scene.spells[seat]},` : ""} and shows ${counted(moves[seat], "stone")}`,
    dice: (seat) => `ends with ${counted(scene.chips[seat], "chip")}`,
  };
  return names.map((name, seat) => `${name} ${shows[kind](seat) || "sits out"}. `).join("");
}

/** A line for each hand that a spell was aimed at, or changed. The spells come in the order of their effect. */
function magic(names, { moves, chosen, veiled, scene }) {
  if (!scene.casts) return [];
  const casts = scene.casts.filter(Boolean).sort((a, b) => a.order - b.order);
  return names.flatMap((name, seat) => {
    const spells = casts.filter((cast) => cast.target === seat).map((cast) => cast.spell);
    const held = chosen[seat] < 0 ? moves[seat] : chosen[seat];
    if (!spells.length && held === moves[seat]) return [];
    const after = spells.length ? together(spells) : "the spells";
    const why = clashes(casts, seat).map((clash) => ` (${clash})`).join("");
    if (veiled[seat]) return `After ${after}, the hand of ${name} counts as ${moves[seat]}${why}.`;
    return sentence(`${name} held ${held}. After ${after}, that ${held === moves[seat] ? "still " : ""}counts as ${moves[seat]}${why}.`);
  });
}

/** Says how a round of elimination leaves its bout. */
function bout(names, { points, scene: { playing, right } }) {
  const wrong = names.filter((_, seat) => playing[seat] && !right[seat]);
  const anyRight = right.includes(true), over = points.some(Boolean);
  if (anyRight && wrong.length) {
    const verb = wrong.length > 1 ? "are" : "is";
    return sentence(`${together(wrong)} called wrong, and ${verb} out.${over ? " That ends the bout." : ""}`);
  }
  const all = `All called ${anyRight ? "right" : "wrong"}`;
  return over ? `${all}. Nobody has left for three rounds, so the point is shared.` : `${all}, so nobody leaves.`;
}

/** The lines that go below the table once a round is over. */
export function roundStory(match, round) {
  const { layout } = match.reel, { number } = round;
  const names = players(match, round);
  const forfeiting = match.names.filter((_, seat) => match.forfeitRound(seat) === number);
  return [
    ...forfeiting.map((name) => html("p", { class: "forfeit" }, `${name} forfeits in this ${unitOf(layout)}, and a random stand-in takes its seat.`)),
    html("p", { class: "said" },
      html("span", { class: "unseen" }, `${unitOf(layout)} ${number + 1}. ${hands(names, round, layout.kind)}`),
      round.sentence && html("span", { class: "count" }, `${round.sentence} `),
      html("b", {}, whoScored(names, round.points)),
      layout.bouts && ` ${bout(names, round)}`),
    ...magic(names, round).map((line) => html("p", { class: "aside" }, line)),
    number < match.opening && html("p", { class: "aside" }, "This is the opening: the moves are random, and the points do not count."),
    layout.kind === "dice" && !round.events.length && html("p", { class: "aside" }, "The throws of this game were not kept."),
  ].filter(Boolean);
}

/** A button for each throw of a game of dice. `choose` is given its place. */
export function throwList(match, round, choose) {
  const fate = (value, taken) => (taken === null ? "again" : `${value < 0 ? "pays" : "takes"} ${Math.abs(taken)}`);
  return round.events.map(({ scene: { seat, faces, against, value, taken } }, place) =>
    html("button", { onclick: () => choose(place), "aria-label": `${match.names[seat]}: ${faces.join(" ")}, ${signed(value)}, ${fate(value, taken)}` },
      html("span", { class: "who" }, match.names[seat]),
      html("span", { class: "faces" }, faces.map((face, n) => die(face, against[n]))),
      html("span", {}, signed(value)),
      html("span", {}, fate(value, taken))));
}

/** For a game without a scene of its own: the payoffs, or else the game's fields. */
export function plainTables(match, { fields, moves }) {
  const { payoffs } = match.reel.layout;
  const heads = (texts) => html("tr", {}, texts.map((text) => html(text ? "th" : "td", {}, text)));
  if (payoffs) {
    const cell = (row) => (text, column) => html("td", { class: row === moves[0] && column === moves[1] && "met" }, text);
    const [head, ...rows] = payoffs;
    return [
      html("p", { class: "aside" }, `${match.names[0]} picks a row, and gets the first number. ${match.names[1]} picks a column.`),
      html("table", {}, heads(head), rows.map(([move, ...points], row) => html("tr", {}, html("th", {}, move), points.map(cell(row))))),
    ];
  }
  const bySeat = fields.filter(([, value]) => Array.isArray(value));
  const shared = fields.filter(([, value]) => !Array.isArray(value));
  const row = (name, seat) => html("tr", {}, html("td", {}, String(seat)), html("th", {}, name), bySeat.map(([, values]) => html("td", {}, values[seat])));
  return [
    shared.length > 0 && html("p", {}, shared.map(([name, value]) => `${name}: ${value}`).join(", ")),
    bySeat.length > 0 && html("table", {}, heads(["seat", "agent", ...bySeat.map(([name]) => name)]), match.names.map(row)),
  ].filter(Boolean);
}

/** The chances that each agent gave its choices, and what it printed. */
export function mixesAndPrints(match, round) {
  const names = players(match, round);
  const bar = ([word, chance]) =>
    html("div", { class: "chance" }, html("span", {}, word), html("span", {}, html("i", { style: { width: percent(chance) } })), html("span", {}, chance < 0.005 ? "<1%" : percent(chance)));
  const mix = ({ seat, method, chances, more }) => {
    const choices = chances.length + more, rest = more ? ` and ${more} more` : "";
    const even = chances.every(([, chance]) => Math.abs(chance - 1 / choices) < 1e-4);
    const head = [html("b", {}, sentence(names[seat])), `, mix for its ${ASKED[method] ?? method}: `];
    return html("div", { class: "mix", "data-seat": seat },
      even
        ? html("p", {}, head, `evenly among ${choices > chances.length ? `${choices} choices` : together(chances.map(([word]) => word))}`)
        : [html("p", {}, head), chances.map(bar), rest && html("p", {}, rest)]);
  };
  return [
    round.lines.length > 0 && html("pre", { tabindex: 0 }, round.lines.join("\n")),
    html("div", { class: "mixes" }, round.mixes.map(mix)),
  ].filter(Boolean);
}

/** Says what the scores mean, and what of the match is not shown. */
export function scoreNotes(match) {
  const { names, scores, rounds, opening, of } = match;
  const unit = unitOf(match.reel.layout);
  if (!scores) return ["The match ended here, since an agent could not go on."];
  const differs = (score, seat) => !match.hasForfeited(seat) && Math.abs(score - match.totals[rounds][seat] / (rounds - opening)) > 1e-4;
  const forfeit = (name, seat) => {
    const round = match.forfeitRound(seat);
    return `${name} forfeited${round === null ? "" : ` in ${unit} ${round + 1}`}, and a random stand-in finished the match. So it gets the lowest score, whatever the points.`;
  };
  const { casts, held } = match.reel.columns;
  return [
    casts && !held && "The hands before the spells were not kept.",
    held?.values.includes(-1) && 'With "held ?", this page does not say what a hand held before the spells.',
    ...names.map((name, seat) => match.hasForfeited(seat) && forfeit(name, seat)),
    of && `This page holds the first ${rounds.toLocaleString("en")} of the match's ${counted(of, unit)}.`,
    !of && scores.some(differs)
      ? `The final score is in points a ${unit}, with luck taken out: a ${unit} counts what it was worth on average, given each agent's mix. So it differs from the points won.`
      : `The final score is in points a ${unit}.`,
  ].filter(Boolean);
}
