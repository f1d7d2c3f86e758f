// The chart of the running score: each seat's points above the table's average.

import { html, signed, svg, times } from "../elements.js";

const MOST_CORNERS = 400;
const COLOURS = 8;

export const seatColour = (seat) => `var(--seat-${seat % COLOURS})`;

/** Draws the chart into `root`, and returns a function that moves its cursor to a round. */
export function drawRace(root, match) {
  const { rounds, opening, names } = match;
  const leads = match.totals.slice(1).map((totals) => {
    const mean = totals.reduce((sum, total) => sum + total) / totals.length;
    return totals.map((total) => total - mean);
  });
  const reach = 1.1 * leads.reduce((most, row) => Math.max(most, ...row.map(Math.abs)), 0) || 1;
  const x = (round) => (rounds > 1 ? (100 * round) / (rounds - 1) : 50);
  const y = (lead) => 50 - (50 * lead) / reach;
  const at = (round, lead) => ({ left: `${x(round)}%`, top: `${y(lead)}%` });
  const stride = Math.ceil(rounds / MOST_CORNERS);
  const line = (seat, first, last, kind) => {
    const corners = [...times(Math.ceil((last - first) / stride), (step) => first + step * stride), last];
    return svg("polyline", { class: kind, style: { stroke: seatColour(seat) }, points: corners.map((round) => [x(round), y(leads[round][seat])]).join(" ") });
  };
  const lines = [], crosses = [];
  names.forEach((_, seat) => {
    const forfeit = match.forfeitRound(seat) ?? rounds;
    lines.push(line(seat, 0, Math.min(forfeit, rounds - 1), "played"));
    if (forfeit >= rounds) return;
    lines.push(line(seat, forfeit, rounds - 1, "stood-in"));
    crosses.push(html("b", { class: "cross", style: at(forfeit, leads[forfeit][seat]) }, "✕"));
  });
  const tick = Number((0.65 * reach).toPrecision(1));
  root.parentElement.style.setProperty("--digits", signed(tick).length);
  const cursor = html("i", { class: "cursor" });
  root.replaceChildren(
    html("i", { class: "opening", style: { width: `${opening ? Math.min(100, x(opening - 0.5)) : 0}%` } }),
    ...[tick, 0, -tick].map((lead) => html("span", { class: "level", style: { top: `${y(lead)}%` } }, html("span", {}, signed(lead)))),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines),
    ...crosses, cursor,
    html("span", { class: "from" }, "1"), html("span", { class: "until" }, String(rounds)),
  );
  return (round) => (cursor.style.left = `${x(round)}%`);
}
