
"use strict";
// Steps through the rounds of a match. Users' text reaches the page only through textContent and Option.
const byId = (id) => document.getElementById(id);
const matches = JSON.parse(byId("matches").textContent);
const slider = byId("round");
const firstRound = Number(slider.dataset.first);
let shown = matches[0];

function addRow(table, tag, cells, words) {
  const row = table.insertRow();
  cells.forEach((text, index) => {
    const cell = row.appendChild(document.createElement(tag));
    cell.textContent = text;
    if (index === 1 || index >= words) cell.className = "name";
  });
  return row;
}

function showRound() {
  if (!shown) return;
  const last = shown.rounds.length - 1;
  slider.max = last;
  const round = Number(slider.value);
  const played = shown.rounds.slice(0, round + 1).map((kind) => shown.distinct[kind]);
  const [columns, shared, points] = played[round];
  const [mixes, lines] = shown.notes?.[round] ?? [null, []];
  const place = firstRound ? `${round + 1} of ${last + 1}` : `${round} (0 to ${last})`;
  byId("position").textContent = `Round ${place}. ${round < shown.opening ? "Opening, not scored. " : ""}${shared}`;
  byId("previous").disabled = round === 0;
  byId("next").disabled = round === last;
  const table = byId("seats");
  const words = shown.columns.length + 2;
  table.replaceChildren();
  addRow(table, "th", ["seat", "agent", ...shown.columns, ...(mixes ? ["mix"] : [])], words);
  shown.seating.forEach((name, seat) => {
    const total = played.slice(shown.opening).reduce((sum, each) => sum + each[2][seat], 0);
    const label = shown.forfeits[seat] ? `${name} (forfeited)` : name;
    const cells = [seat, label, ...columns.map((column) => column[seat]), +total.toFixed(3)];
    const row = addRow(table, "td", mixes ? [...cells, mixes[seat]] : cells, words);
    row.classList.toggle("won", points[seat] > Math.min(...points));
  });
  byId("notes").textContent = lines.join("\n");
}

function showMatch(match) {
  shown = match;
  slider.value = 0;
  showRound();
}

byId("previous").onclick = () => { slider.stepDown(); showRound(); };
byId("next").onclick = () => { slider.stepUp(); showRound(); };
slider.oninput = showRound;
showRound();
