
"use strict";
// Users' text reaches the page only through textContent and Option.
const byId = (id) => document.getElementById(id);
const matches = JSON.parse(byId("matches").textContent);
const slider = byId("round");

function addRow(table, tag, cells) {
  const row = table.insertRow();
  cells.forEach((text, index) => {
    const cell = row.appendChild(document.createElement(tag));
    cell.textContent = text;
    if (index === 1) cell.className = "name";
  });
  return row;
}

function showRound() {
  const match = matches[byId("match").selectedIndex];
  if (!match) return;
  slider.max = match.rounds.length - 1;
  const round = Number(slider.value);
  const played = match.rounds.slice(0, round + 1).map((kind) => match.distinct[kind]);
  const [columns, shared, points] = played[round];
  byId("position").textContent = `Round ${round + 1} of ${match.rounds.length}. ${shared}`;
  byId("previous").disabled = round === 0;
  byId("next").disabled = round === match.rounds.length - 1;
  const table = byId("seats");
  table.replaceChildren();
  addRow(table, "th", ["seat", "agent", ...match.columns]);
  match.seating.forEach((name, seat) => {
    const total = played.reduce((sum, each) => sum + each[2][seat], 0);
    const label = match.forfeits[seat] ? `${name} (forfeited)` : name;
    const cells = [seat, label, ...columns.map((column) => column[seat]), +total.toFixed(3)];
    addRow(table, "td", cells).classList.toggle("won", points[seat] > Math.min(...points));
  });
}

function showSquare({ target }) {
  if (!target.dataset.score) return;
  const row = target.parentElement;
  const other = row.parentElement.rows[0].cells[target.cellIndex].textContent;
  byId("cell").textContent =
    `${row.cells[0].textContent} scores ${target.dataset.score} with ${other} at the table.`;
}

function openLinked() {
  const section = byId(location.hash.slice(1));
  if (section instanceof HTMLDetailsElement) section.open = true;
}

for (const match of matches) byId("match").add(new Option(match.seating.join(" v ")));
byId("match").onchange = () => { slider.value = 0; showRound(); };
byId("previous").onclick = () => { slider.stepDown(); showRound(); };
byId("next").onclick = () => { slider.stepUp(); showRound(); };
slider.oninput = showRound;
for (const event of ["pointerover", "click"]) {
  document.querySelector(".heat").addEventListener(event, showSquare);
}
addEventListener("hashchange", openLinked);
openLinked();
showRound();
