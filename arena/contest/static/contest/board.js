// The public board. It asks often whether there is a new run, and only then fetches it.

import { $, counted, html, onChange, poll, svg } from "../page.js";
import { away, finalRun, rankRange, request, score, tag, when, whenExactly, whose } from "./shared.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [340, 200, 26, 16];
let board = { run: 0, standings: [] };
let past, own, followed;
let mayHaveChanged = true; // who is signed in, which another tab can alter

function drawStandings() {
  const { standings, fair_share: fair, excluded } = board;
  const [low, high] = [Math.min(fair, ...standings.map((each) => each.low)), Math.max(fair, ...standings.map((each) => each.high))];
  const at = (value) => (100 * (value - low)) / (high - low || 1);
  const line = (each) =>
    html("tr", { "data-agent": each.agent },
      html("td", {}, String(each.rank)),
      html("td", { class: "name" },
        html("button", { class: "link", onclick: () => follow(each.agent) }, each.agent),
        whose(each.agent, board), each.agent === own && tag("current", "you")),
      html("td", {}, score(each.score)),
      html("td", {}, rankRange(each)),
      html("td", { class: "bar" }, html("div", { role: "img", title: `${score(each.low)} to ${score(each.high)}` },
        html("u", { style: { left: `${at(fair)}%` } }),
        html("i", { style: { left: `${at(each.low)}%`, right: `${100 - at(each.high)}%` } }),
        html("b", { style: { left: `${at(each.score)}%` } }))));
  $("standings").replaceChildren(...standings.map(line));
  $("heading").textContent = board.final ? "The final result" : "The ladder";
  $("excluded").textContent = excluded.length ? `Excluded, since they could not play: ${excluded.map((each) => each.agent).join(", ")}.` : "";
  $("empty").hidden = true;
  $("board").hidden = false;
}

function follow(agent) {
  followed = agent;
  const shown = [agent, own].find((each) => each && Object.hasOwn(past.ranks, each)) ?? board.standings[0].agent;
  for (const row of $("standings").children) row.classList.toggle("followed", row.dataset.agent === shown);
  const { times, ranks } = past;
  const worst = Object.values(ranks).reduce((most, line) => Math.max(most, ...line), 2);
  const x = (run) => LEFT + ((WIDTH - LEFT - 6) * run) / Math.max(1, times.length - 1);
  const y = (rank) => EDGE + ((HEIGHT - 2.4 * EDGE) * (rank - 1)) / (worst - 1);
  const path = (line) => line.map((rank, run) => (rank ? `${line[run - 1] ? "L" : "M"}${x(run)} ${y(rank)}h0` : "")).join("");
  $("over-time").hidden = times.length < 2;
  $("history").replaceChildren(
    html("p", {}, html("b", {}, shown), `: ${ranks[shown].slice(-8).map((rank) => rank ?? "–").join(" → ")}`),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true },
      Object.values(ranks).map((line) => svg("path", { d: path(line) })),
      svg("path", { class: "chosen", d: path(ranks[shown]) }),
      [...new Set([1, Math.round((1 + worst) / 2), worst])].map((rank) => svg("text", { x: LEFT - 7, y: y(rank) + 3, "text-anchor": "end" }, String(rank))),
      svg("text", { x: LEFT, y: HEIGHT - 3 }, when(times[0])),
      svg("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, when(times.at(-1)))));
}

const drawBoard = onChange(() => {
  drawStandings();
  follow(followed);
});

async function refresh() {
  const { run, playing, deadline, closes } = await request("/api/status");
  if (mayHaveChanged) own = (await request("/api/alias")).alias;
  mayHaveChanged = false;
  if (run !== board.run) [board, past] = await Promise.all([request("/standings.json"), request("/history.json")]);
  if (board.run) drawBoard([board.run, own]);
  const words = [
    board.run && `Run ${board.run}, of ${counted(board.matches, "match")}, ended ${when(board.finished)}.`,
    playing && "A new run is being played.",
    deadline && !board.final && `The deadline ${1000 * deadline < Date.now() ? "was" : "is"} ${whenExactly(deadline)}.`,
    board.run || 1000 * closes > Date.now() ? finalRun(closes, board.final, deadline) : "",
  ].filter(Boolean).join(" ");
  if ($("status").textContent !== words) $("status").textContent = words;
}

for (const event of ["focus", "pageshow", "visibilitychange"]) addEventListener(event, () => (mayHaveChanged = true));
poll(() => refresh().then(() => away(""), (error) => away(error.message)), 3);
